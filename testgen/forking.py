"""Runs batches of tasks in forked workers, which inherit them, and brings the results back.

multiprocessing's pool takes ten times as long to start, and waits forever for a killed worker.
"""

import copyreg
import io
import os
import pickle
import select
import signal
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from types import MappingProxyType
from typing import Any, NamedTuple

from testgen.errors import TestgenError, ToolError

Batch = Sequence[Callable[[], Any]]

_NUMBER_BYTES = 8

_is_worker = False


class _Outcome(NamedTuple):
    batch: int
    results: list[Any]
    """Up to any task that raised an error."""
    error: Exception | None


def results(batches: Sequence[Batch], workers: int) -> Generator[Any, None, None]:
    """Of every task, in order. A task's error is raised in its turn. A worker forks no others."""
    with ExitStack() as stack:
        # Each worker takes the number of its next batch from this pipe.
        taking, giving = os.pipe()
        stack.callback(os.close, taking)
        stack.callback(os.close, giving)
        replies: list[int] = []
        with suppress(OSError):  # The system may allow fewer processes, or none.
            while len(replies) < workers and not _is_worker:
                replies.append(_start_worker(batches, taking, giving, stack))
        if not replies:
            yield from (task() for batch in batches for task in batch)
            return
        outcomes, early = _as_they_come(len(batches), giving, replies), {}
        for number in range(len(batches)):
            while number not in early:
                outcome = next(outcomes)
                early[outcome.batch] = outcome
            outcome = early.pop(number)
            yield from outcome.results
            if outcome.error is not None:
                raise outcome.error


def _as_they_come(count: int, giving: int, replies: list[int]) -> Iterator[_Outcome]:
    waiting, given = select.poll(), 0
    for reply in replies:
        waiting.register(reply, select.POLLIN)
    for received in range(count):
        # Only a few ahead, so that results cannot pile up.
        while given < min(received + 2 * len(replies), count):
            os.write(giving, given.to_bytes(_NUMBER_BYTES))
            given += 1
        reply = waiting.poll()[0][0]
        yield pickle.loads(_read(reply, int.from_bytes(_read(reply, _NUMBER_BYTES))))


def _start_worker(batches: Sequence[Batch], taking: int, giving: int, stack: ExitStack) -> int:
    """Returns the pipe that it replies on. The stack ends it."""
    reading, writing = os.pipe()
    stack.callback(os.close, reading)
    # A signal just after the fork would send the worker up the parent's stack.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        if (pid := os.fork()) == 0:
            try:
                signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends its workers.
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
                # So that the parent's death closes both pipes.
                os.close(giving)
                os.close(reading)
                _work(batches, taking, writing)
            finally:
                os._exit(0)
        stack.callback(_end_worker, pid)
    finally:
        os.close(writing)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return reading


def _end_worker(pid: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):  # As where SIGCHLD is ignored.
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def _work(batches: Sequence[Batch], taking: int, writing: int) -> None:
    global _is_worker
    _is_worker = True
    with os.fdopen(writing, "wb") as reply:
        while request := os.read(taking, _NUMBER_BYTES):
            number, done = int.from_bytes(request), []
            try:
                for task in batches[number]:
                    done.append(task())
                message = _pickled(_Outcome(number, done, None))
            except Exception as error:
                message = _pickled(_Outcome(number, done, _with_traceback(error)))
            reply.write(len(message).to_bytes(_NUMBER_BYTES))
            reply.write(message)
            reply.flush()


def _with_traceback(error: Exception) -> Exception:
    """Pickling drops it, and a bug of testgen's own would be hard to find without it."""
    if not isinstance(error, TestgenError):
        import traceback

        error.add_note("".join(["In a worker:\n", *traceback.format_tb(error.__traceback__)]))
    return error


def _read_only(mapping: dict[Any, Any]) -> Any:
    return MappingProxyType(mapping)


def _pickled(outcome: _Outcome) -> memoryview:
    # This protocol keeps an array read-only.
    pickler = pickle.Pickler(buffer := io.BytesIO(), protocol=5)
    of_cases: Any = {MappingProxyType: lambda mapping: (_read_only, (dict(mapping),))}
    pickler.dispatch_table = copyreg.dispatch_table | of_cases
    pickler.dump(outcome)
    return buffer.getbuffer()


def _read(pipe: int, count: int) -> bytearray:
    message = bytearray(count)
    rest = memoryview(message)
    while rest:
        if not (length := os.readv(pipe, [rest])):
            raise ToolError(
                "One of testgen's own processes has died, perhaps for lack of memory. "
                "CMAKE_BUILD_PARALLEL_LEVEL=1 does all the work in one."
            )
        rest = rest[length:]
    return message
