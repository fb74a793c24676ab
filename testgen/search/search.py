"""Runs random cases until the time or the count is up, and keeps some of those that fail."""

import multiprocessing
import os
import signal
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from multiprocessing.connection import Connection
from typing import NamedTuple, Protocol

from testgen.analysis.error_size import largest_error
from testgen.errors import TestgenError, ToolError
from testgen.model.case import Case
from testgen.run.results import CaseResult, Status
from testgen.runtimes import Runtime
from testgen.search.stream import Parcel, Stream
from testgen.search.wire import payload_of

# These bound the memory of a hunt, however long it is.
_FAILURES_OF_A_KIND = 150
_PASSES = 300

_BATCH = 16
_MOST_WORKERS = 8


class Drawer(Protocol):
    runtime: Runtime

    def case(self, number: int) -> Case: ...


class Failure(NamedTuple):
    case: Case
    result: CaseResult


@dataclass
class Tally:
    counts: Counter[Status] = field(default_factory=Counter)
    seconds: float = 0
    failures: list[Failure] = field(default_factory=list)
    """The first of each kind and dtype, and each that is further off than all before it."""
    numbers: dict[str, int] = field(default_factory=dict)
    """For each of those, by name, how many cases ran before it."""
    passes: list[Callable[[], Case]] = field(default_factory=list)
    """The first few."""
    skip_reason: str = ""
    largest_error: float | None = None
    """In any case, passing or not."""

    def count(self, result: CaseResult) -> None:
        self.counts[result.status] += 1
        if result.largest_error is not None:
            self.largest_error = max(self.largest_error or 0, result.largest_error)


def search(
    stream: Stream,
    drawing: Drawer,
    tally: Tally,
    seconds: float | None,
    cases: int | None,
    progress: Callable[[Tally], None],
) -> None:
    """Fills in the tally as it goes, so that an interruption loses nothing."""
    start, kept = time.monotonic(), Counter[tuple[str, str]]()
    worst: dict[str, float] = {}
    with closing(_parcels(drawing, cases)) as parcels, closing(stream.results(parcels)) as results:
        for number, (parcel, result) in enumerate(results):
            if result.status is Status.FAILED:
                case = parcel.case()
                kept[result.kind, case.dtype] += 1
                error, record = largest_error(case, result), worst.get(case.dtype, 0)
                worst[case.dtype] = max(error, record)
                if kept[result.kind, case.dtype] <= _FAILURES_OF_A_KIND or error > record:
                    tally.failures.append(Failure(case, result))
                    tally.numbers[case.name] = number
            elif result.status is Status.SKIPPED:
                tally.skip_reason = tally.skip_reason or result.message
            elif len(tally.passes) < _PASSES:
                tally.passes.append(parcel.case)
            tally.count(result)
            tally.seconds = time.monotonic() - start
            progress(tally)
            if seconds is not None and tally.seconds >= seconds:
                return


def _parcels(drawing: Drawer, cases: int | None) -> Generator[Parcel, None, None]:
    """Drawing takes longer than running, so every core draws. Batches come back in turns."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count, forking = min(cores or 1, _MOST_WORKERS), multiprocessing.get_context("fork")
    limit = 2**62 if cases is None else cases
    workers, ends = [], deque[Connection]()
    try:
        for index in range(count):
            ours, theirs = forking.Pipe(duplex=False)
            ends.append(ours)
            starts = range(index * _BATCH, limit, count * _BATCH)
            arguments = drawing, starts, limit, theirs, ends
            workers.append(forking.Process(target=_draw, args=arguments, daemon=True))
            workers[-1].start()
            theirs.close()
        for start in range(0, limit, _BATCH):
            for number, payload in enumerate(_received(ends[0]), start):
                yield Parcel(payload, cache(partial(drawing.case, number)))
            ends.rotate(-1)
    finally:
        for worker in workers:
            worker.kill()
            worker.join()
        for end in ends:
            end.close()


def _received(end: Connection) -> list[bytes]:
    try:
        batch: list[bytes] | Exception = end.recv()
    except EOFError:
        raise ToolError("A process that draws cases has died.") from None
    if isinstance(batch, Exception):
        raise batch
    return batch


def _draw(
    drawing: Drawer, starts: range, limit: int, end: Connection, others: deque[Connection]
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    for other in others:
        other.close()
    with suppress(BrokenPipeError):
        try:
            for start in starts:
                cases = map(drawing.case, range(start, min(start + _BATCH, limit)))
                end.send([payload_of(case, drawing.runtime) for case in cases])
        except TestgenError as error:
            end.send(error)


def _exit_with_parent() -> None:
    """A batch of large cases can take minutes, so a failed send would come too late."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
