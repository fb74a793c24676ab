"""The part of run.py that times each command of the earlier release, then and today."""

import io
import shutil
import subprocess
import sys
import tarfile
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

from measuring import TESTGEN, measure, median, row

ROOT = Path(__file__).resolve().parent.parent
PERSON_DETECT = ROOT.parent / "shared/data/models/person_detect.tflite"
RELEASE = "f246b70"
FIRST_TWENTY = (
    *("conv2d", "depthwise-conv2d", "transpose-conv2d", "fully-connected", "max-pool2d"),
    *("average-pool2d", "add", "sub", "mul", "softmax", "relu", "logistic", "tanh", "mean", "pad"),
    *("reshape", "quantize", "dequantize", "requantize", "fake-quant"),
)
LAYER = "conv2d --input 1x14x14x32 --filters 64 --kernel 3x3 --padding valid"
BROKEN = "--kernel-source ../broken.c"
# In a process of its own, because a child inherits its parent's peak memory.
WEIGHTS = """
import numpy as np
np.save("weights.npy", np.random.default_rng(0).standard_normal((64, 288), np.float32))
"""


class Job(NamedTuple):
    command: str
    turns: int = 15
    before: str = ""
    """A command that is run once first, and not timed. What it writes in `suite` is kept."""
    status: int = 0


JOBS = [
    *map(Job, ("--help", "conv2d --help", "list", "doctor", "harness")),
    Job("adapter conv2d --out mine.c"),
    Job("compare ../weights.npy"),
    *(Job(name, 9) for name in FIRST_TWENTY),
    Job(f"{LAYER} --dtype float32,int8 --count 2"),
    Job(f"{LAYER} --dtype float32,int8 --count 200", 5),
    *([Job("from-model ../person_detect.tflite")] if PERSON_DETECT.exists() else []),
    Job("plan ../plan.toml", 3),
    Job("score suite", 3, "conv2d --out suite"),
    Job("score suite", 9, "add --out suite"),
    Job("verify suite --oracle tflite-micro", 3, "conv2d --dtype int8 --out suite"),
    Job("verify suite --oracle tensorflow", 3, "conv2d --dtype int8 --out suite"),
    Job("add --run", 5),
    Job("conv2d --run", 3),
    Job(f"{LAYER} --count 100 --run", 3),
    Job("add --run --target mps2-an386", 5),
    Job("conv2d --run --target mps2-an386", 3),
    Job("run suite", 9, "add --run --out suite"),
    Job("run suite", 5, "conv2d --run --out suite"),
    Job("run suite --target mps2-an386", 3, "conv2d --run --target mps2-an386 --out suite"),
    Job(f"conv2d --dtype int8 --run {BROKEN}", 3, status=1),
    Job("hunt conv2d --seed 0 --cases 10000", 3),
    Job("hunt conv2d --seed 0 --cases 1000 --target mps2-an386", 3),
    Job(f"hunt conv2d --seed 0 --cases 50 {BROKEN}", 3, status=1),
    Job(f"shrink suite random_0_int8 {BROKEN}", 3, f"{LAYER} --out suite", status=1),
]


def released_testgen():
    """The command that runs the earlier release, from this checkout's history."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall("released")
    subprocess.run([sys.executable, "-m", "compileall", "-q", "released/testgen"], check=True)
    return testgen_in(Path("released"))


def testgen_in(checkout):
    return ["env", f"PYTHONPATH={checkout.resolve()}", *TESTGEN]


def write_plan():
    Path("plan.toml").write_text("".join(f'[[suite]]\noperator = "{n}"\n' for n in FIRST_TWENTY))


def write_inputs():
    write_plan()
    measure([sys.executable, "-c", WEIGHTS])
    kernels = (ROOT / "tests/data/broken_kernels.c").read_text()
    Path("broken.c").write_text(f"#define BUG FIRST_SHIFT_FOR_ALL\n{kernels}")
    if PERSON_DETECT.exists():
        shutil.copy(PERSON_DETECT, ".")


def seconds_of(job, programs):
    """The median time of each program, which works in a folder of its own."""
    costs = {folder: [] for folder in programs}
    for folder, program in programs.items():
        shutil.rmtree(folder, ignore_errors=True)
        Path(folder).mkdir()
        if job.before:
            with chdir(folder):
                measure([*program, *job.before.split()])
    for _ in range(job.turns):  # In turns, so that a busy moment weighs on both alike.
        for folder, program in programs.items():
            with chdir(folder):
                shutil.rmtree("generated", ignore_errors=True)
                Path("mine.c").unlink(missing_ok=True)
                costs[folder].append(measure([*program, *job.command.split()], job.status))
    return [median(each).seconds for each in costs.values()]


def against_the_release():
    write_inputs()
    programs = {"then": released_testgen(), "today": testgen_in(ROOT)}
    for job in JOBS:
        then, today = seconds_of(job, programs)
        work = job.command + (f", of {job.before.split()[0]}" if job.before else "")
        work = work.replace(LAYER, "conv2d LAYER").replace(BROKEN, "BROKEN")
        row(f"{work[:50]:<50}{then:>7.2f} s, now", today / then, "times", 1)
