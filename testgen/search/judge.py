"""Tells whether a changed case still fails in the way that the first one did."""

import time
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from testgen.analysis.error_size import is_slight, slight_error
from testgen.analysis.seen_causes import EARLIER_CALLS
from testgen.errors import InputError
from testgen.model.case import Case
from testgen.run.results import CaseResult, Status
from testgen.search import edits
from testgen.search.search import Failure
from testgen.search.stream import Stream
from testgen.search.wire import payload_of

Candidate = Callable[[], Case]
"""Raises InputError if there is no such case."""


class OutOfTimeError(Exception):
    pass


class Verdict(Enum):
    """Of a candidate that does not fail in the same way."""

    PASSES = auto()
    SLIGHTLY_OFF = auto()
    """Where the first case was far off, so this may be another fault."""
    UNKNOWN = auto()
    """There is no such case, or it is skipped, or it fails in another way."""


class Way(NamedTuple):
    """What the harness saw, down to the buffer."""

    kind: str
    trigger: str
    buffer: str
    side: str


def way_of(failure: Failure) -> Way:
    """The tensors of a variadic port count as one, since shrinking renumbers them."""
    case, result = failure
    port = case.ports.get(result.buffer)
    return Way(result.kind, result.trigger, port.name if port else result.buffer, result.side)


def _is_miscalculated(result: CaseResult) -> bool:
    """Otherwise the size of its error says nothing of the cause."""
    return result.kind == "wrong-values" and not result.trigger


class Trials:
    """Runs cases in a new process, in which no earlier case has left anything behind."""

    def __init__(self, stream: Stream, restarts_quickly: bool, tolerance: float | None) -> None:
        self.stream = stream
        self.tolerance = tolerance
        self.always_restarts = restarts_quickly
        """Otherwise a process is used again until the kernel is seen to keep state."""

    def alone(self, case: Case) -> CaseResult:
        return self.in_series([case])

    def in_series(self, cases: Sequence[Case]) -> CaseResult:
        """The last case's result."""
        self.stream.close()
        return [self.stream.run(case) for case in cases][-1]

    def is_slight(self, failure: Failure) -> bool:
        return _is_miscalculated(failure.result) and is_slight(*failure, self.tolerance)


class Judge:
    """Runs no case twice. Raises OutOfTimeError once `seconds` have gone.

    With `confirms`, every failure that it returns was seen alone in a new process.
    """

    def __init__(self, trials: Trials, like: Failure, seconds: float, confirms: bool) -> None:
        self._trials = trials
        self._way = way_of(like)
        self._confirms = confirms
        self._wants_gross = _is_miscalculated(like.result) and not trials.is_slight(like)
        self._deadline = time.monotonic() + seconds
        self._results: dict[int, CaseResult] = {}

    def verdict(self, candidate: Candidate) -> Failure | Verdict:
        """The failure, if it is the same."""
        if time.monotonic() > self._deadline:
            raise OutOfTimeError
        if (case := self.bound(candidate)) is None:
            return Verdict.UNKNOWN
        key = hash(payload_of(case, self._trials.stream.runtime))
        if key not in self._results:
            self._results[key] = self._run(case)
        failure = Failure(case, result := self._results[key])
        if result.status is not Status.FAILED or way_of(failure) != self._way:
            return Verdict.PASSES if result.status is Status.PASSED else Verdict.UNKNOWN
        slid = self._wants_gross and self._trials.is_slight(failure)
        return Verdict.SLIGHTLY_OFF if slid else failure

    def bound(self, candidate: Candidate) -> Case | None:
        """None if there is no such case, or the runtime lacks it."""
        try:
            return self._trials.stream.runtime.bind(candidate())
        except InputError:
            return None

    def with_other_numbers(self, candidate: Candidate, tries: int = 2) -> Iterator[Candidate]:
        """A change of shape can hide a fault merely by which numbers are left."""
        yield from self.with_small_numbers(candidate, 1)
        for seed in range(tries):
            yield partial(lambda seed: edits.with_new_numbers(candidate(), seed), seed)

    def with_small_numbers(self, candidate: Candidate, seed: int) -> Iterator[Candidate]:
        yield lambda: edits.with_small_numbers(candidate(), seed)
        if self._wants_gross:
            yield lambda: self._amplified(edits.with_small_numbers(candidate(), seed))

    def _amplified(self, case: Case) -> Case:
        """So that one lost product is more than a slight error."""
        factor = slight_error(case, self._trials.tolerance) // 1 + 1
        first = {name: case.tensors[name] for name in case.operator.ports[0].names_in(case.tensors)}
        louder = {name: edits.with_levels(t, t.levels * factor) for name, t in first.items()}
        return edits.remade(case, case.inputs | louder)

    def _run(self, case: Case) -> CaseResult:
        trials = self._trials
        if trials.always_restarts:
            return trials.alone(case)
        result = trials.stream.run(case)
        suspect = result.trigger == EARLIER_CALLS
        if not (suspect or (self._confirms and result.status is Status.FAILED)):
            return result
        alone = trials.alone(case)
        if suspect or way_of(Failure(case, alone)) != way_of(Failure(case, result)):
            trials.always_restarts = True
            self._results.clear()
        return alone
