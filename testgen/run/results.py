"""What became of each case, and of the run."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from testgen.case import Fault
from testgen.quant.arrays import Array


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    KNOWN_FAILURE = "failed as known"
    NOT_RUN = "not run"


@dataclass
class Finding:
    """Failures that seem to have one cause."""

    cases: list[str]
    """Smallest first."""
    cause: str
    fault: Fault | None = None
    shared: tuple[str, ...] = ()
    """What they all have; 'not ' starts what they all lack."""
    passing_alike: int = 0
    """How many passing cases have all of `shared` too."""
    conditions: str = ""
    """What varying a shrunk case has shown."""

    def lines(self) -> list[str]:
        lines = [f"Cause: {self.cause}." + (f" Class: {self.fault}." if self.fault else "")]
        have = [trait for trait in self.shared if not trait.startswith("not ")]
        lack = [trait.removeprefix("not ") for trait in self.shared if trait not in have]
        if self.shared:
            has = " and ".join(have)
            lacks = f", and none has {' or '.join(lack)}" if lack else ""
            what = (
                f"All {len(self.cases)} have {has}{lacks}"
                if have
                else f"All {len(self.cases)} lack {' and '.join(lack)}"
            )
            alike = (
                f"The same holds for {self.passing_alike} passing case(s)"
                if self.passing_alike
                else "No passing case is like that"
            )
            lines.append(f"{what}. {alike}.")
        return lines + [self.conditions] * bool(self.conditions)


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
    baseline_cost: int | None = None
    seconds: float = 0
    diagnosis: list[str] = field(default_factory=list)
    finding: Finding | None = None

    @property
    def explanation(self) -> str:
        """The harness's message, and what a diagnosis has added to it."""
        return "\n".join(filter(None, [self.message, *self.diagnosis]))


@dataclass
class RunResult:
    results: list[CaseResult]
    error: str | None = None
    """Why the run cannot be trusted to be whole."""
    fail_on_skip: bool = False
    built_only: bool = False
    """With --build-only or --debug, no case is meant to run."""
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def counts(self) -> Counter[Status]:
        return Counter(result.status for result in self.results)

    @property
    def summary(self) -> str:
        counts, usual = self.counts, (Status.PASSED, Status.FAILED)
        return ", ".join(f"{counts[s]} {s}" for s in Status if counts[s] or s in usual)

    @property
    def failures(self) -> list[CaseResult]:
        return [result for result in self.results if result.status is Status.FAILED]

    @property
    def measured(self) -> list[CaseResult]:
        return [result for result in self.results if result.cost is not None]

    @property
    def none_ran(self) -> bool:
        return not self.built_only and all(
            result.status in (Status.SKIPPED, Status.NOT_RUN) for result in self.results
        )

    @property
    def exit_status(self) -> int:
        counts = self.counts
        if self.error or counts[Status.NOT_RUN]:
            return 3
        skips_fail = self.fail_on_skip and counts[Status.SKIPPED]
        return 1 if counts[Status.FAILED] or skips_fail or self.none_ran else 0
