"""Turns a heap of failures into one shrunk case for each cause."""

import hashlib
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from testgen.analysis.diagnose import diagnose
from testgen.case import Case, Fault
from testgen.hunt import needs
from testgen.hunt.judge import Judge, OutOfTimeError, way_of
from testgen.hunt.needs import Need
from testgen.hunt.search import Failure
from testgen.hunt.shrink import Shrinker
from testgen.hunt.stream import Stream
from testgen.hunt.wire import payload_of
from testgen.run.finding import Finding
from testgen.run.results import CaseResult, RunResult, Status

_LIKENESS_OF_ONE_CAUSE = 0.6
_MOST_SHRINKS = 24
_SECONDS_TO_SHRINK = 45
_SECONDS_TO_VARY = 20
# After this, only a failure that looks new to the harness is shrunk.
_SECONDS_IN_ALL = 120


@dataclass
class Bug:
    """The smallest failure of one cause, and what is known of it."""

    smallest: Failure
    first: Case
    """What it was shrunk from."""
    finding: Finding
    needs: list[Need] | None = None
    """None if they could not all be tried."""
    conditions: str = "Shrinking was cut short, so what it needs is not known."
    dtypes: set[str] = field(default_factory=set)
    count: int = 1
    others: list["Bug"] = field(default_factory=list)
    """Shrunk cases that seem to have the same cause, and meet other conditions."""

    @property
    def forms(self) -> list["Bug"]:
        return [self, *self.others]

    def explains(self, failure: Failure) -> bool:
        finding = failure.result.finding
        if finding is self.finding and finding.cause.startswith("the output matches"):
            return True
        return any(form._is_like(failure) for form in self.forms)

    def likeness(self, other: "Bug") -> float:
        """The share of their needs that both have. Two kinds of failure must agree in all."""
        if way_of(self.smallest.result) != way_of(other.smallest.result):
            return bool(self.needs) and self.needs == other.needs
        ours, theirs = (
            {n.name.replace("height", "width") for n in each.needs or ()} for each in (self, other)
        )
        return len(ours & theirs) / len(ours | theirs) if ours | theirs else 1

    def _is_like(self, failure: Failure) -> bool:
        if way_of(failure.result) != way_of(self.smallest.result):
            return False
        if self.needs is None or failure.case.describe() == self.first.describe():
            return True
        return failure.case.dtype in self.dtypes and needs.meets(failure.case, self.needs)


class Sorter:
    """`bugs` is good at any moment, so that an interruption loses nothing."""

    def __init__(self, stream: Stream, say: Callable[[str], None]) -> None:
        self._stream = stream
        self._say = say
        self.bugs: list[Bug] = []
        self.left: list[Failure] = []
        """Failures that no bug explains yet."""
        self.slow: list[Case] = []
        """Cases that ran out of time once, and passed when they ran again."""

    def sort(self, failures: Sequence[Failure], passing: Sequence[Case]) -> None:
        self.left = sorted(failures, key=lambda failure: failure.case.nbytes)
        results = [failure.result for failure in failures]
        results += [CaseResult(case.name, Status.PASSED) for case in passing]
        diagnose(RunResult(results), [*(failure.case for failure in failures), *passing])
        # A known fault explains the most, and what it takes is not shrunk again.
        self.left.sort(key=lambda failure: _finding_of(failure).fault is None)
        deadline = time.monotonic() + _SECONDS_IN_ALL
        for _ in range(_MOST_SHRINKS):
            ways = {way_of(bug.smallest.result) for bug in self.bugs}
            new = [failure for failure in self.left if way_of(failure.result) not in ways]
            if not (waiting := new or (self.left if time.monotonic() < deadline else [])):
                return
            self.left = [failure for failure in self.left if failure is not waiting[0]]
            self._examine(waiting[0])
            self._strike_off()

    def finished(self) -> list[Bug]:
        """With a name that follows from the case, and a diagnosis."""
        if self.left and not self.bugs:
            self._open(self.left.pop(0))
        for bug in (form for each in self.bugs for form in each.forms):
            case, result = bug.smallest
            digest = hashlib.sha256(payload_of(case, self._stream.runtime)).hexdigest()[:6]
            name = f"{result.kind}_{case.dtype}_{digest}".replace("-", "_")
            fault: Fault | None = bug.finding.fault
            case = replace(case, name=name, aims=(str(fault),) if fault else (), origin={})
            result = replace(result, name=name)
            diagnose(RunResult([result]), [case])
            cause = re.sub(r", in \d+ of them", "", bug.finding.cause)
            result.finding = Finding([name], cause, fault, conditions=bug.conditions)
            bug.smallest = Failure(case, result)
        return sorted(self.bugs, key=lambda bug: -bug.count)

    def _open(self, failure: Failure) -> Bug:
        self.bugs.append(Bug(failure, failure.case, _finding_of(failure)))
        self.bugs[-1].dtypes.add(failure.case.dtype)
        return self.bugs[-1]

    def _examine(self, failure: Failure) -> None:
        self._say(f"Shrinking {failure.case.describe()} ({failure.result.kind})")
        bug, judge = self._open(failure), Judge(self._stream, failure.result, _SECONDS_TO_SHRINK)
        again = judge.verdict(lambda: failure.case)
        if again is True and failure.result.kind == "hang":
            self.slow.append(self.bugs.pop().first)  # The machine was busy.
            return
        if not isinstance(again, Failure):
            bug.conditions = "It did not fail in that way again: it depends on what ran before."
            return
        shrinker = Shrinker(judge, failure)
        try:
            with suppress(OutOfTimeError):
                shrinker.shrink()
        finally:
            bug.smallest = shrinker.best
        judge = Judge(self._stream, failure.result, _SECONDS_TO_VARY)
        with suppress(OutOfTimeError):
            bug.needs = needs.needs_of(judge, bug.smallest.case)
            bug.conditions = needs.describe(bug.needs)
        self._merge(bug)

    def _merge(self, bug: Bug) -> None:
        """Into an earlier bug, if the shrunk case turns out to be one of its."""
        for earlier in self.bugs[:-1]:
            known = earlier.explains(bug.smallest)
            if known or max(map(bug.likeness, earlier.forms)) >= _LIKENESS_OF_ONE_CAUSE:
                earlier.count += 1
                earlier.dtypes |= self.bugs.pop().dtypes
                earlier.others += [] if known else [bug]
                return

    def _strike_off(self) -> None:
        left = []
        for failure in self.left:
            if bug := next((bug for bug in self.bugs if bug.explains(failure)), None):
                bug.count += 1
                bug.dtypes.add(failure.case.dtype)
            else:
                left.append(failure)
        self.left = left


def _finding_of(failure: Failure) -> Finding:
    return failure.result.finding or Finding([failure.case.name], "no known cause")
