"""Tells whether a changed case still fails in the way that the first one did."""

import re
import time
from collections.abc import Callable, Iterator
from functools import partial

from testgen.case import Case
from testgen.errors import InputError
from testgen.hunt import edits
from testgen.hunt.search import Failure
from testgen.hunt.stream import Stream
from testgen.hunt.wire import payload_of
from testgen.run.results import CaseResult, Status

Candidate = Callable[[], Case]
"""Raises InputError if there is no such case."""


class OutOfTimeError(Exception):
    pass


def way_of(result: CaseResult) -> tuple[str, ...]:
    """What the harness saw, down to the buffer that was damaged."""
    damage = re.search(
        r"(past the end|before the start) of the [a-z ]+|changed its \w+", result.message
    )
    return result.kind, result.layout, damage[0] if damage else ""


class Judge:
    """Runs no case twice. Raises OutOfTimeError once `seconds` have gone."""

    def __init__(self, stream: Stream, like: CaseResult, seconds: float) -> None:
        self._stream = stream
        self._way = way_of(like)
        self._deadline = time.monotonic() + seconds
        self._results: dict[int, CaseResult] = {}

    def verdict(self, candidate: Candidate) -> Failure | bool:
        """The failure if it is the same; else whether the case exists and passes."""
        if time.monotonic() > self._deadline:
            raise OutOfTimeError
        try:
            case = self._stream.runtime.bind(candidate())
        except InputError:
            return False
        key = hash(payload_of(case, self._stream.runtime))
        if key not in self._results:
            self._results[key] = self._stream.run(case)
        result = self._results[key]
        if result.status is Status.FAILED and way_of(result) == self._way:
            return Failure(case, result)
        return result.status is Status.PASSED


def with_other_numbers(candidate: Candidate, tries: int = 2) -> Iterator[Candidate]:
    """A change of shape can hide a fault merely by which numbers are left."""
    yield lambda: edits.with_small_numbers(candidate(), 1)
    for seed in range(tries):
        yield partial(lambda seed: edits.with_new_numbers(candidate(), seed), seed)
