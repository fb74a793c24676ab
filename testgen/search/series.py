"""Finds the earlier calls that a failure needs, when its case passes alone."""

import time
from collections.abc import Callable, Sequence

from testgen.model.case import Case
from testgen.run.results import Status
from testgen.search.judge import Trials
from testgen.search.search import Failure

History = Callable[[Case], Sequence[Case]]
"""The cases that ran before this one, in order."""

_SECONDS = 30
# A suite runs no more than 400 cases in one process.
_LONGEST = 399


class Series:
    """`earlier` and `failure` were always seen together in a new process, once there are any."""

    def __init__(self, trials: Trials, failure: Failure) -> None:
        self._trials = trials
        self._deadline = time.monotonic() + _SECONDS
        self.failure = failure
        self._earlier: list[Case] = []

    @property
    def earlier(self) -> list[Case]:
        """Empty if no series was found that a suite could hold."""
        return self._earlier if len(self._earlier) <= _LONGEST else []

    def find(self, history: Sequence[Case]) -> None:
        """The latest calls first, then more of them. Then drops halves, quarters and so on."""
        count = 1
        while not self._fails_after(history[-count:]):
            if count >= len(history):
                return
            count *= 4
        size = len(self._earlier) // 2
        while size:
            start = 0
            while start < len(self._earlier):
                if not self._fails_after(self._earlier[:start] + self._earlier[start + size :]):
                    start += size
            size //= 2

    def _fails_after(self, earlier: Sequence[Case]) -> bool:
        if not earlier or time.monotonic() > self._deadline:
            return False
        case, before = self.failure
        result = self._trials.in_series([*earlier, case])
        if result.status is not Status.FAILED or result.kind != before.kind:
            return False
        self._earlier, self.failure = list(earlier), Failure(case, result)
        return True
