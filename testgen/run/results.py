"""What became of each case, and of the run."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from testgen.quant.arrays import Array
from testgen.run.coverage.counts import Counts
from testgen.run.finding import Finding
from testgen.run.whole_run import WholeRun

_MANY_SKIPS = 0.25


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
    """What a failing kernel left in `tensor`, in that tensor's shape, with bool as uint8.

    In a series, every step but the one that was wrong holds the expected values.
    """
    layout: str = "first"
    """Which run it failed in: first, refilled or shifted."""
    buffer: str = ""
    """The one that was overrun or changed, or whose alignment matters: input, scratch, ..."""
    side: str = ""
    """Of a stray read or write: before or after."""
    trigger: str = ""
    """What an experiment showed the failure to depend on: alignment, fill or earlier-calls."""
    scratch_asked: int | None = None
    scratch_touched: int | None = None
    peak_stack: int | None = None
    """Each of these three is in bytes."""
    read_slack: int = 0
    """How many bytes the kernel was allowed to read past the end of a buffer."""
    largest_error: float | None = None
    """Between any output and its expected value, where the harness reported it."""
    cost: int | None = None
    cost_unit: str | None = None
    baseline_cost: int | None = None
    seconds: float = 0
    diagnosis: list[str] = field(default_factory=list)
    finding: Finding | None = None
    tensor: str | None = None
    """The name of the written tensor that `observed` is. None stands for the first output."""
    step: int | None = None
    """Which call of a series failed, from 0. No later one was made."""
    whole: WholeRun | None = None
    """Of a whole model, once its first layer has started."""
    operator: str = ""
    multiplications: int | None = None
    """If its operator sums products."""
    nanoseconds: int | None = None
    """Of one call on the host, which is too noisy to be a cost."""
    values_seen: int | None = None
    """If only so many of the first values of `observed` came from the kernel."""

    @property
    def cost_per_multiplication(self) -> float | None:
        return self.cost / self.multiplications if self.cost and self.multiplications else None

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
    tolerance: float | None = None
    """The user's own, from --tolerance."""
    coverage: Counts | None = None
    was_interrupted: bool = False
    """By the user, while failed cases were being run again."""
    broken_gates: list[str] = field(default_factory=list)
    """Reasons why the run fails that belong to no one case."""
    error_status: int = 3
    """The exit status of the `error`, which is 2 if it was bad input."""

    def __post_init__(self) -> None:
        if slack := max((result.read_slack for result in self.results), default=0):
            note = (
                f"Reads of up to {slack} bytes past the end of a buffer were allowed. "
                "--read-slack 0 allows none."
            )
            self.notes = list(dict.fromkeys([*self.notes, note]))

    @property
    def counts(self) -> Counter[Status]:
        return Counter(result.status for result in self.results)

    @property
    def summary(self) -> str:
        counts, usual = self.counts, (Status.PASSED, Status.FAILED)
        return ", ".join(f"{counts[s]} {s}" for s in Status if counts[s] or s in usual)

    @property
    def skip_warning(self) -> str:
        share = self.counts[Status.SKIPPED] / max(len(self.results), 1)
        if not _MANY_SKIPS <= share < 1 or self.built_only:
            return ""
        return f"Warning: {share:.0%} of the cases were skipped, and say nothing of the kernel."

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
            return self.error_status
        skips_fail = self.fail_on_skip and counts[Status.SKIPPED]
        return int(bool(counts[Status.FAILED] or skips_fail or self.broken_gates or self.none_ran))
