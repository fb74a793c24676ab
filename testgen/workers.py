"""Does independent tasks on every core."""

import multiprocessing
import os
import re
import signal
import sys
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")

# A forked worker inherits these, so a task need not be picklable.
_tasks: Sequence[Callable[[], Any]] = ()


def parallel_jobs() -> int:
    chosen = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", "").strip()
    return int(chosen) if re.fullmatch("[1-9][0-9]{0,3}", chosen) else os.cpu_count() or 1


def in_parallel(tasks: Sequence[Callable[[], T]]) -> Generator[T, None, None]:
    """Their results, in order. A task's error is raised in its turn."""
    global _tasks
    if min(parallel_jobs(), len(tasks)) < 2 or sys.platform != "linux":
        yield from (task() for task in tasks)
        return
    _tasks = tasks
    with multiprocessing.get_context("fork").Pool(min(parallel_jobs(), len(tasks)), _start) as pool:
        yield from pool.imap(_do, range(len(tasks)))


def _start() -> None:
    """The parent takes Ctrl-C, and ends its workers."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _do(index: int) -> Any:
    return _tasks[index]()
