"""What became of each case, and of the run."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from testgen.quant.arrays import Array


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    KNOWN_FAILURE = "failed as known"
    NOT_RUN = "not run"


@dataclass
class CaseResult:
    name: str
    status: Status
    kind: str = ""
    """How it failed or why it was skipped, such as wrong-values, refused, crash or no-memory."""
    message: str = ""
    observed: Array | None = None
    """A failing case's whole output."""
    layout: str = "first"
    """Which run it failed in: first, refilled or shifted."""
    cost: int | None = None
    cost_unit: str | None = None
    seconds: float = 0


@dataclass
class RunResult:
    results: list[CaseResult]
    error: str | None = None
    """Why the run cannot be trusted to be whole."""
    fail_on_skip: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def counts(self) -> Counter[Status]:
        return Counter(result.status for result in self.results)

    @property
    def failures(self) -> list[CaseResult]:
        return [result for result in self.results if result.status is Status.FAILED]

    @property
    def none_ran(self) -> bool:
        return all(result.status in (Status.SKIPPED, Status.NOT_RUN) for result in self.results)

    @property
    def exit_status(self) -> int:
        counts = self.counts
        if self.error or counts[Status.NOT_RUN]:
            return 3
        skips_fail = self.fail_on_skip and counts[Status.SKIPPED]
        return 1 if counts[Status.FAILED] or skips_fail or self.none_ran else 0
