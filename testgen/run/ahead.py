"""Runs images side by side, and gives their results as if one had run after the other."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any, TypeVar

from testgen.run import children

T = TypeVar("T")

_END = object()


def in_turn(runs: Sequence[Generator[T, None, None]], at_once: int) -> Generator[T, None, None]:
    """What each run yields or raises. Closing it ends the programs that they have started."""
    if min(at_once, len(runs)) < 2:
        for run in runs:
            yield from run
        return
    queues: list[SimpleQueue[Any]] = [SimpleQueue() for _ in runs]
    waiting, stopped = iter(list(zip(runs, queues, strict=True))), Event()
    threads = [Thread(target=_drain, args=(waiting, stopped), daemon=True) for _ in runs[:at_once]]
    try:
        for thread in threads:
            thread.start()
        for queue in queues:
            while (item := queue.get()) is not _END:
                if isinstance(item, Exception):
                    raise item
                yield item
    finally:
        stopped.set()
        for thread in threads:
            children.end_thread(thread)


def _drain(waiting: Iterator[tuple[Generator[Any, None, None], Any]], stopped: Event) -> None:
    while not stopped.is_set() and (taken := next(waiting, None)):
        run, queue = taken
        try:
            with closing(run):
                for item in run:
                    queue.put(item)
        except Exception as error:
            stopped.set()  # The results of later runs would not be asked for.
            queue.put(error)
        queue.put(_END)
