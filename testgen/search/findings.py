"""Turns a heap of failures into one shrunk case for each cause."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from testgen.analysis.diagnose import NO_KNOWN_CAUSE, diagnose
from testgen.analysis.seen_causes import EARLIER_CALLS
from testgen.model.case import Case
from testgen.run.finding import Finding
from testgen.run.results import CaseResult, RunResult, Status
from testgen.search.bug import Bug
from testgen.search.conditions import survey_of
from testgen.search.judge import Judge, OutOfTimeError, Trials, way_of
from testgen.search.search import Failure
from testgen.search.series import History, Series
from testgen.search.shrink import Shrinker
from testgen.words import counted

_LIKENESS_OF_ONE_CAUSE = 0.6
_MOST_SHRINKS = 24
_SECONDS_TO_RETRY = 15
_SECONDS_TO_SHRINK = 45
_SECONDS_TO_VARY = 20
# After this, only a failure that looks new to the harness is shrunk.
_SECONDS_IN_ALL = 120


class Sorter:
    """`bugs` is good at any moment, so that an interruption loses nothing."""

    def __init__(self, trials: Trials, say: Callable[[str], None]) -> None:
        self._trials = trials
        self._say = say
        self.bugs: list[Bug] = []
        self.left: list[Failure] = []
        """Failures that no bug explains yet."""
        self.slow: list[Case] = []
        """Cases that ran out of time once, and passed when they ran again."""
        self._fails_alone: dict[str, bool] = {}

    def sort(self, failures: Sequence[Failure], passing: Sequence[Case], history: History) -> None:
        """`failures` are in the order in which they ran."""
        self.left = list(failures)
        self._retry_each()
        self._diagnose(passing)
        deadline = time.monotonic() + _SECONDS_IN_ALL
        for _ in range(_MOST_SHRINKS):
            ways = {way_of(bug.smallest) for bug in self.bugs}
            new = [failure for failure in self.left if way_of(failure) not in ways]
            if not (waiting := new or (self.left if time.monotonic() < deadline else [])):
                return
            self.left = [failure for failure in self.left if failure is not waiting[0]]
            self._examine(waiting[0], history)
            self._strike_off()

    def finished(self) -> list[Bug]:
        if self.left and not self.bugs:
            self._open(self.left.pop(0))
        for bug in (form for each in self.bugs for form in each.forms):
            bug.finish(self._trials.stream.runtime, self._trials.tolerance)
        return sorted(self.bugs, key=lambda bug: -bug.count)

    def _retry_each(self) -> None:
        """Alone, so that what earlier calls caused is not blamed on the cases themselves."""
        deadline = time.monotonic() + _SECONDS_TO_RETRY
        kinds: set[str] = set()
        for index, failure in enumerate(self.left):
            kind = failure.result.kind
            # Where that is slow, the first of each kind tells whether the kernel keeps state.
            quick = self._trials.always_restarts and kind != "hang"
            if kind not in kinds or (quick and time.monotonic() < deadline):
                self.left[index] = self._retried(failure)
            kinds.add(kind)

    def _retried(self, failure: Failure) -> Failure:
        case, result = failure
        if case.name in self._fails_alone:
            return failure
        alone = self._trials.alone(case)
        self._fails_alone[case.name] = alone.status is Status.FAILED
        is_alike = way_of(Failure(case, alone)) == way_of(failure)
        if not is_alike and result.kind != "hang":
            self._trials.always_restarts = True
        if alone.status is not Status.FAILED:
            return Failure(case, replace(result, trigger=EARLIER_CALLS, finding=None))
        alone.finding = result.finding if is_alike else None
        return Failure(case, alone)

    def _diagnose(self, passing: Sequence[Case]) -> None:
        """And puts first what is best to shrink."""
        results = [failure.result for failure in self.left]
        results += [CaseResult(case.name, Status.PASSED) for case in passing]
        cases = [*(failure.case for failure in self.left), *passing]
        diagnose(RunResult(results, tolerance=self._trials.tolerance), cases)

        def rank(failure: Failure) -> tuple[bool, bool, int]:
            if failure.result.trigger == EARLIER_CALLS:
                return True, True, 2**62  # The earliest has the fewest calls before it.
            # A known fault explains the most, and what it takes is not shrunk again.
            finding = self._finding_of(failure)
            typical = finding.cases[0] == failure.case.name
            return finding.fault is None, not typical, failure.case.nbytes

        self.left.sort(key=rank)

    def _finding_of(self, failure: Failure) -> Finding:
        if failure.result.finding is None:
            run = RunResult([failure.result], tolerance=self._trials.tolerance)
            diagnose(run, [failure.case])
        return failure.result.finding or Finding([failure.case.name], NO_KNOWN_CAUSE)

    def _open(self, failure: Failure) -> Bug:
        bug = Bug(failure, failure.case, self._finding_of(failure))
        bug.take(failure.case)
        if self._fails_alone.get(failure.case.name):
            bug.conditions = "Shrinking was cut short, so its conditions are not known."
            bug.reproduces = True
        self.bugs.append(bug)
        return bug

    def _examine(self, failure: Failure, history: History) -> None:
        self._say(f"Shrinking {failure.case.describe()} ({failure.result.kind})")
        try:
            failure = self._retried(failure)
        finally:
            bug = self._open(failure)
        if bug.reproduces:
            self._shrink(bug)
        elif any(each.explains(failure) for each in self.bugs[:-1]):
            self.left.append(self.bugs.pop().smallest)  # Now that it is known to pass alone.
        else:
            self._find_series(bug, history)

    def _shrink(self, bug: Bug) -> None:
        failure = bug.smallest
        shrinker = Shrinker(Judge(self._trials, failure, _SECONDS_TO_SHRINK, True), failure)
        try:
            with suppress(OutOfTimeError):
                shrinker.shrink()
        finally:
            bug.smallest = shrinker.best
            bug.take(shrinker.best.case)
        judge = Judge(self._trials, failure, _SECONDS_TO_VARY, False)
        with suppress(OutOfTimeError):
            bug.survey = survey_of(judge, bug.smallest.case)
            bug.conditions = bug.survey.describe()
        self._merge(bug)

    def _find_series(self, bug: Bug, history: History) -> None:
        bug.passes_alone = True
        bug.conditions = (
            "It passes alone, and no series of calls was found that makes it fail again, "
            "so no reproducer is saved."
        )
        series = Series(self._trials, bug.smallest)
        try:
            series.find(history(bug.first))
        finally:
            if series.earlier:
                case, result = series.failure
                bug.smallest = Failure(case, replace(result, trigger=EARLIER_CALLS))
                bug.earlier, bug.reproduces = series.earlier, True
                bug.conditions = (
                    f"It passes alone, and fails after {counted(len(bug.earlier), 'other case')}, "
                    "which are saved with it."
                )
        if not bug.reproduces and bug.smallest.result.kind == "hang":
            self.slow.append(self.bugs.pop().first)  # The machine was busy.

    def _merge(self, bug: Bug) -> None:
        """Into an earlier bug, if the shrunk case turns out to be one of its."""
        for earlier in self.bugs[:-1]:
            if earlier.passes_alone or self._is_milder(earlier, bug.smallest):
                continue
            known = earlier.explains(bug.smallest)
            if known or max(map(bug.likeness, earlier.forms)) >= _LIKENESS_OF_ONE_CAUSE:
                earlier.count += 1
                earlier.take(self.bugs.pop().first)
                earlier.take(bug.smallest.case)
                earlier.others += [] if known else [bug]
                return

    def _strike_off(self) -> None:
        left = []
        for failure in self.left:
            if bug := next((bug for bug in self.bugs if self._explains(bug, failure)), None):
                bug.count += 1
                bug.take(failure.case)
            else:
                left.append(failure)
        self.left = left

    def _explains(self, bug: Bug, failure: Failure) -> bool:
        return bug.explains(failure) and (bug.passes_alone or not self._is_milder(bug, failure))

    def _is_milder(self, bug: Bug, failure: Failure) -> bool:
        """A slight error stands for a gross one only if a known fault gives both."""
        if bug.finding.matched and failure.result.finding is bug.finding:
            return False
        return self._trials.is_slight(bug.smallest) and not self._trials.is_slight(failure)
