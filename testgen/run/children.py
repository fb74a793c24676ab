"""Starts other programs so that none outlives testgen, even if that is killed."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from threading import Thread, current_thread
from typing import Any

from testgen.run import guardian

_running: dict[int, Thread] = {}
"""The thread that started each."""


def start(command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Takes the options of Popen. Its errors go to its output. The caller must `end` it."""
    _guardian_pipe()
    options = {"stdin": subprocess.DEVNULL, "start_new_session": True, **options}
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    _tell_guardian(f"+{process.pid}\n")
    _running[process.pid] = current_thread()
    return process


def end(process: subprocess.Popen[bytes]) -> None:
    """Kills it and all that it started."""
    if process.pid in _running:
        guardian.kill_family(process.pid)
    process.kill()
    _forget(process)


def end_thread(thread: Thread) -> None:
    """Kills whatever it starts, until it has finished."""
    while thread.is_alive():
        for pid, starter in list(_running.items()):
            if starter is thread:
                guardian.kill_family(pid)
        thread.join(0.05)


def run(
    command: Sequence[str],
    environment: Mapping[str, str] | None = None,
    timeout: float | None = None,
    may_prompt: bool = False,
) -> tuple[int, str]:
    """Its exit status and output. With `may_prompt` it keeps the terminal, to ask a password."""
    process = start(command, env=environment, start_new_session=not (may_prompt and os.isatty(0)))
    try:
        output, _ = process.communicate(timeout=timeout)
    except BaseException:
        end(process)
        raise
    _forget(process)
    return process.returncode, output.decode(errors="replace")


def _forget(process: subprocess.Popen[bytes]) -> None:
    _tell_guardian(f"-{process.pid}\n")
    _running.pop(process.pid, None)
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        pipe.close()


def _tell_guardian(line: str) -> None:
    with suppress(BrokenPipeError):  # Someone killed it. The run is no less valid.
        os.write(_guardian_pipe(), line.encode())


@cache
def _guardian_pipe() -> int:
    """The guardian has a session of its own, so that a signal to testgen's group spares it."""
    theirs, ours = os.pipe()
    silent = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_WRONLY, 0) for number in (1, 2)]
    os.posix_spawn(
        sys.executable,
        [sys.executable, "-I", "-S", guardian.__file__],
        os.environ,
        file_actions=[(os.POSIX_SPAWN_DUP2, theirs, 0), *silent],
        setsid=True,
    )
    os.close(theirs)
    return ours


def _leave_to_parent() -> None:
    """A forked copy of the pipe would keep the guardian waiting after the parent's death."""
    if _guardian_pipe.cache_info().currsize:
        os.close(_guardian_pipe())
    _guardian_pipe.cache_clear()
    _running.clear()


if sys.platform != "win32":  # `report` imports this module there, and starts nothing.
    os.register_at_fork(after_in_child=_leave_to_parent)
