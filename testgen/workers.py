"""Does independent tasks on every core, where that pays, and gives their results in order."""

import math
import os
import re
import sys
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# A worker needs this much to do to pay for itself, and is given less at a time.
_SECONDS_FOR_A_WORKER, _SECONDS_IN_A_BATCH = 0.015, 0.008
_SECONDS_TO_ESTIMATE = 0.003
# More would wait for the one process that takes in their results.
_MOST_WORKERS_FOR_ITEMS = 8


def parallel_jobs() -> int:
    chosen = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", "").strip()
    return int(chosen) if re.fullmatch("[1-9][0-9]{0,3}", chosen) else os.cpu_count() or 1


def in_parallel(tasks: Sequence[Callable[[], Result]]) -> Generator[Result, None, None]:
    """Their results, in order. A task's error is raised in its turn."""
    return _in_order([[task] for task in tasks], parallel_jobs())


def shared_out(
    function: Callable[[Item], Result], items: Sequence[Item], are_slow: bool = False
) -> Generator[Result, None, None]:
    """As `map`, for a function that changes nothing. It uses workers only where that is safe.

    Unless the items `are_slow`, the first few show how long the others will take.
    """
    tasks = [partial(function, item) for item in items]
    jobs = min(parallel_jobs(), _MOST_WORKERS_FOR_ITEMS) if len(tasks) > 1 else 1
    done, in_a_batch = 0, 1
    if jobs > 1 and not are_slow:
        yield tasks[0]()  # Untimed, since it imports and caches what the others need.
        done, seconds = 1, 1e-9
        while done < len(tasks) and seconds < _SECONDS_TO_ESTIMATE:
            start = time.perf_counter()
            result = tasks[done]()
            done, seconds = done + 1, seconds + time.perf_counter() - start
            yield result
        each = seconds / (done - 1)
        jobs = min(jobs, int(each * (len(tasks) - done) / _SECONDS_FOR_A_WORKER))
        in_a_batch = math.ceil(_SECONDS_IN_A_BATCH / each)
    batches = [tasks[at : at + in_a_batch] for at in range(done, len(tasks), in_a_batch)]
    yield from _in_order(batches, jobs if jobs > 1 and _has_one_thread() else 1)


def _has_one_thread() -> bool:
    """Another, such as TensorFlow's, could hold a lock that a worker would wait for forever."""
    with suppress(OSError):
        return len(os.listdir("/proc/self/task")) == 1  # noqa: PTH208
    return False


def _in_order(
    batches: Sequence[Sequence[Callable[[], Result]]], jobs: int
) -> Generator[Result, None, None]:
    if min(jobs, len(batches)) > 1 and sys.platform == "linux":
        from testgen import forking

        return forking.results(batches, min(jobs, len(batches)))
    return (task() for batch in batches for task in batch)
