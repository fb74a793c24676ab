"""Runs whole processes, and prints figures beside their targets."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

TESTGEN = [sys.executable, "-m", "testgen"]
misses = []


class Cost(NamedTuple):
    seconds: float
    mebibytes: float
    """The peak of the process, or of any one that it started."""


def measure(command, status=0):
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, ending, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ending)
    if process.returncode != status:
        sys.exit(f"{' '.join(map(str, command))} exited with {process.returncode}")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(time.perf_counter() - start, usage.ru_maxrss / unit)


def resident_mebibytes(pid):
    """Of a process and its children, on Linux."""
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20 + sum(map(resident_mebibytes, children))


def median(costs):
    costs = list(costs)
    return Cost(statistics.median(c.seconds for c in costs), max(c.mebibytes for c in costs))


def from_nothing(arguments, times=1):
    def once():
        shutil.rmtree("suite", ignore_errors=True)
        return measure([*TESTGEN, *arguments.split(), "--out", "suite"])

    return median(once() for _ in range(times))


def row(work, figure, unit, under=None, least=None):
    missed = (under is not None and figure >= under) or (least is not None and figure < least)
    target = f"under {under}" if under is not None else f"at least {least}" if least else ""
    print(f"{work:<66}{figure:>9.2f} {unit:<8}{target}{' MISSED' * missed}", flush=True)
    misses.extend([work] * missed)
