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
    """Empty on a system without /proc."""
    family, parents = set(), {}
    for name in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else ()):  # noqa: PTH112, PTH208
        with suppress(OSError, ValueError), open(f"/proc/{name}/stat", "rb") as file:  # noqa: PTH123
            _, parent, _, session = file.read().rpartition(b")")[2].split()[:4]
            parents[int(name)] = int(parent)
            if child in (int(name), int(session)):
                family.add(int(name))
    while more := {pid for pid, parent in parents.items() if parent in family} - family:
        family |= more
    return family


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
