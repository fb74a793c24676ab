"""Kills what testgen started, if testgen dies without doing so.

It runs as a script, so it imports nothing of testgen's. It reads a line "+pid" for each child and
"-pid" when that has ended. However testgen dies, the input then ends.
"""

import os
import signal
import sys
from contextlib import suppress


def kill_family(child: int) -> None:
    """The child, its session and their descendants: Ninja and `timeout` leave its process group."""
    stopped: set[int] = set()
    # A stopped process starts no others, and its children can still be traced to it.
    while found := _family(child) - stopped:
        for pid in found:
            _send(pid, signal.SIGSTOP)
        stopped |= found
    for pid in (*stopped, -child):
        _send(pid, signal.SIGKILL)


def _family(child: int) -> set[int]:
    """Only the child itself, on a system without /proc."""
    family = {child}
    for name in filter(str.isdigit, _entries("/proc")):
        with suppress(OSError):
            if os.getsid(int(name)) == child:
                family.add(int(name))
    newest = family
    while newest := {each for pid in newest for each in _children(pid)} - family:
        family |= newest
    return family


def _children(pid: int) -> list[int]:
    found: list[int] = []
    for thread in _entries(f"/proc/{pid}/task"):
        with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children", "rb") as file:  # noqa: PTH123
            found += map(int, file.read().split())
    return found


def _entries(folder: str) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208
    except OSError:
        return []


def _send(pid: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)


def _guard() -> None:
    children: set[int] = set()
    for line in sys.stdin:
        (children.add if line[0] == "+" else children.discard)(int(line[1:]))
    for child in children:
        kill_family(child)


if __name__ == "__main__":
    _guard()
