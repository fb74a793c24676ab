"""Measures testgen against its speed and memory targets. Usage: python benchmarks/run.py

Every figure is of a whole process. It exits with 1 if a target is missed.
"""

import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import testgen

TESTGEN = [sys.executable, "-m", "testgen"]
IMPORTS = [sys.executable, "-c", "import numpy, jinja2, click"]
MAIN_JOB = "--input 1x14x14x32 --filters 64 --kernel 3x3 --padding valid --dtype float32,int8"

misses = []


def measure(command):
    """Seconds on the clock, and peak resident MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} exited with {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def from_nothing(arguments):
    shutil.rmtree("suite", ignore_errors=True)
    return measure([*TESTGEN, *arguments.split(), "--out", "suite"])


def row(work, figure, unit, limit=None):
    missed = limit is not None and figure >= limit
    target = "" if limit is None else f"under {limit}{' MISSED' if missed else ''}"
    print(f"{work:<62}{figure:>8.2f} {unit:<6}{target}", flush=True)
    misses.extend([work] * missed)


def main_job():
    for runtime in ("reference", "utensor", "tflm"):
        # In turns, so that a busy moment weighs on both alike.
        job = f"conv2d {MAIN_JOB} --count 2 --runtime {runtime}"
        pairs = [(from_nothing(job), measure(IMPORTS)) for _ in range(21)]
        seconds, bare = (statistics.median(pair[side][0] for pair in pairs) for side in (0, 1))
        row(f"Two float32 and int8 pairs for {runtime}", seconds, "s")
        row("  against importing numpy, jinja2 and click", seconds / bare, "times", 1.5)
        row("  peak memory", max(pair[0][1] for pair in pairs), "MiB", 80)


def default_suites():
    for options, limit in (("--dtype int8", 1), ("", None)):
        seconds = statistics.median(from_nothing(f"conv2d {options}")[0] for _ in range(7))
        row(f"Generate the default suite {options or 'in every dtype'}", seconds, "s", limit)


def runs():
    for target, limit in (("mps2-an386", 15), ("host", None)):
        job = f"conv2d --run --target {target}"
        seconds = statistics.median(from_nothing(job)[0] for _ in range(3))
        row(f"Generate, build and run the default suite on {target}", seconds, "s", limit)
        before = built_files()
        row("  run it again", measure([*TESTGEN, "run", "suite", "--target", target])[0], "s")
        row("  files compiled or linked by that", len(built_files() - before), "", 1)


def built_files():
    patterns = ("*.o", "*.obj", "*.elf", "testgen_suite")
    files = {(path, path.stat().st_mtime_ns) for p in patterns for path in Path("suite").rglob(p)}
    assert files
    return files


if __name__ == "__main__":
    # An installed package has its bytecode; a checkout may not.
    compileall.compile_dir(Path(testgen.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for part in (main_job, default_suites, runs):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
    sys.exit(1 if misses else 0)
