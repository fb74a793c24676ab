"""A stream to a kernel that was compiled with hooks, and what they saw of each case."""

import struct
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from enum import IntFlag
from typing import Any, NamedTuple

from testgen.model.case import Case
from testgen.run.link import Link
from testgen.run.records import read_record
from testgen.run.results import CaseResult, Status
from testgen.search.stream import Parcel, Stream
from testgen.search.wire import payload_of

Edge = tuple[int, int]
"""The places of two blocks that ran one after the other. A kernel is entered from 0.

A comparison that was equal counts as an edge from its place to itself, since a branch that only
picks a value has no block of its own.
"""


class Outcome(IntFlag):
    LESS = 1
    EQUAL = 2
    GREATER = 4


_LEFT_IS_CONSTANT = 8
_SECONDS_FOR_A_TRACE = 10
_WITHOUT_TRACE = ("crash", "hang", "stack-overflow", "undefined-behavior")


class Comparison(NamedTuple):
    """All that happened at one place."""

    outcomes: int
    left: int
    right: int
    """The closest two that were not equal, if there were any."""
    left_is_constant: bool

    @property
    def gap(self) -> int:
        return self.right - self.left

    @property
    def was_equal(self) -> bool:
        return bool(self.outcomes & Outcome.EQUAL.value)


class Trace(NamedTuple):
    """It is empty if the case took the runner down."""

    edges: frozenset[Edge] = frozenset()
    comparisons: dict[int, Comparison] = {}  # noqa: RUF012
    switches: int = 0
    """How often the kernel passed a place that can be mutated."""
    is_whole: bool = False

    @property
    def places(self) -> set[int]:
        return {place for _, place in self.edges}


class Trial(NamedTuple):
    case: Case
    result: CaseResult
    trace: Trace

    @property
    def failed(self) -> bool:
        return self.result.status is Status.FAILED

    @property
    def passed(self) -> bool:
        return self.result.status is Status.PASSED


def request(traces: bool, mutant: int = 0, fuel: int = 0) -> bytes:
    """As testgen::ProbeRequest. `fuel` is how many switches the kernel may pass, if not 0."""
    return struct.pack("<4I", 0, traces, mutant, min(-(-fuel // 1000), 2**32 - 1))


class ProbedStream(Stream):
    _wants_trace = False
    _trace = Trace()

    def trial(self, case: Case) -> Trial:
        """`case` is bound to the runtime."""
        self._wants_trace, self._trace = True, Trace()
        parcel = Parcel(request(True) + payload_of(case, self.runtime), lambda: case)
        ((_, result),) = self.results([parcel])
        return Trial(case, result, self._trace)

    def until_failure(self, parcels: Iterable[Parcel]) -> list[Status]:
        """In a new process, since an earlier mutant may have left anything behind."""
        self.close()
        self._wants_trace, statuses = False, []
        with closing(self.results(parcels)) as results:
            for _, result in results:
                statuses.append(result.status)
                if result.status is Status.FAILED:
                    break
        return statuses

    def _locate(self, pc: int, lr: int) -> str:
        """Nobody reads these messages, and a look-up takes longer than most cases."""
        return ""

    def _result(self, link: Link, sent: Any) -> CaseResult:
        result = super()._result(link, sent)
        # Only the cases that the harness itself ended are sure to be followed by a trace.
        if self._wants_trace and not self._has_ended and result.kind not in _WITHOUT_TRACE:
            with suppress(TimeoutError):
                self._trace = _read_trace(link)
        return result


def _read_trace(link: Link) -> Trace:
    deadline = time.monotonic() + _SECONDS_FOR_A_TRACE
    numbers: dict[str, list[int]] = {"edges": [], "compared": [], "probed": []}
    while not numbers["probed"]:
        if (line := link.read_line(deadline)) is None:
            return Trace()
        if (record := read_record(line)) and record[0] in numbers:
            numbers[record[0]] += map(int, record[1].split())
    edges, compared, (switches, overflowed) = numbers.values()
    # They come in the order of a hash of their addresses, on which a search must not depend.
    rows = sorted(zip(*(compared[n::4] for n in range(4)), strict=True))
    comparisons = {
        place: Comparison(flags & ~_LEFT_IS_CONSTANT, left, right, flags >= _LEFT_IS_CONSTANT)
        for place, flags, left, right in rows
    }
    pairs = frozenset(zip(edges[::2], edges[1::2], strict=True))
    pairs |= {(place, place) for place, seen in comparisons.items() if seen.was_equal}
    return Trace(pairs, comparisons, switches, not overflowed)
