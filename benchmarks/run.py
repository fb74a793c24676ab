"""Measures testgen against its speed and memory targets. Usage: run.py [PART ...]

It exits with 1 if a target is missed. It needs what scripts/test installs, and an idle machine.
"""

import compileall
import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

from library import LIBRARY_PARTS
from measuring import TESTGEN, from_nothing, measure, median, misses, resident_mebibytes, row
from release import LAYER, PERSON_DETECT, against_the_release

import testgen

HERE = Path(__file__).resolve().parent
IMPORTS = [sys.executable, "-c", "import numpy, jinja2, click"]
BASELINE = [sys.executable, HERE / "baseline.py"]
PAIRS = f"{LAYER} --dtype float32,int8"
HUNT = [*TESTGEN, "hunt", "conv2d", "--seed", "0"]
# In a process of its own, because a child inherits its parent's peak memory.
MOBILENET = """
import keras, pathlib
from testgen.sources.keras_model import converted
keras.utils.set_random_seed(0)
keras.applications.MobileNetV2(weights=None).save("net.keras")
model = converted(pathlib.Path("net.keras"), "int8", lambda shapes: [], 0)
pathlib.Path("net.tflite").write_bytes(model)
"""


def main_job():
    for runtime in ("reference", "utensor", "tflm"):
        # In turns, so that a busy moment weighs on both alike.
        turns = [
            (from_nothing(f"{PAIRS} --count 2 --runtime {runtime}"), measure(IMPORTS))
            for _ in range(21)
        ]
        ours, bare = map(median, zip(*turns, strict=True))
        row(f"Two float32 and int8 pairs for {runtime}", ours.seconds, "s")
        row(
            "  against importing numpy, jinja2 and click", ours.seconds / bare.seconds, "times", 1.5
        )
        row("  peak memory", ours.mebibytes, "MiB", 80)


def against_the_baseline():
    def compare(work, theirs, ours, least):
        row(f"{work}: the baseline", theirs, "s")
        row("  testgen", ours * 1000, "ms")
        row("  faster by", theirs / ours, "times", least=least)

    theirs = [
        median(measure([*BASELINE, n, "float32,int8"]) for _ in range(3)) for n in ("2", "52")
    ]
    ours = [from_nothing(f"{PAIRS} --count {n}", times=7) for n in (2, 202)]
    compare("Two pairs", theirs[0].seconds, ours[0].seconds, 15)
    further = [(more.seconds - two.seconds) / n for (two, more), n in ((theirs, 50), (ours, 200))]
    compare("Each further pair", *further, 40)
    whole = (
        measure([*BASELINE, "100", "int8", "--run"]),
        from_nothing(f"{LAYER} --count 100 --run", 3),
    )
    compare("Generate, compile and run 100 int8 cases", *(cost.seconds for cost in whole), 12)


def default_suites():
    for options, limit in (("--dtype int8", 1), ("", None)):
        seconds = from_nothing(f"conv2d {options}", times=7).seconds
        row(f"Generate the default suite {options or 'in every dtype'}", seconds, "s", limit)


def runs():
    for target, limit in (("mps2-an386", 15), ("host", None)):
        seconds = from_nothing(f"conv2d --run --target {target}", times=3).seconds
        row(f"Generate, build and run the default suite on {target}", seconds, "s", limit)
        before = built_files()
        row("  run it again", measure([*TESTGEN, "run", "suite", "--target", target]).seconds, "s")
        row("  files compiled or linked by that", len(built_files() - before), "", 1)


def edit_and_rerun():
    measure([*TESTGEN, "adapter", "conv2d", "--out", "mine.c"])
    from_nothing("conv2d --run --kernel-source mine.c")
    costs, compiled = [], 0
    for _ in range(5):
        before = built_files("*.o")
        Path("mine.c").write_text(Path("mine.c").read_text() + "/* Edited. */\n")
        costs.append(measure([*TESTGEN, "run", "suite", "--kernel-source", "mine.c"]))
        compiled = max(compiled, len(built_files("*.o") - before))
    row("Edit a kernel, and run the default suite again", median(costs).seconds, "s", 2)
    row("  files compiled", compiled, "", 2)


def built_files(*patterns):
    patterns = patterns or ("*.o", "*.obj", "*.elf", "testgen_suite")
    files = {(path, path.stat().st_mtime_ns) for p in patterns for path in Path("suite").rglob(p)}
    assert files
    return files


def large_suites():
    few, many = (
        from_nothing(f"conv2d --input 1x4x4x3 --filters 4 --count {n} --run") for n in (1000, 10000)
    )
    row("Generate, build and run 10,000 small cases", many.seconds, "s")
    row("  against 1,000", many.seconds / few.seconds, "times", 11)
    row("  peak memory of any process, compilers included", many.mebibytes, "MiB", 500)
    row(
        "Generate 1,000 cases of the main job's shape",
        from_nothing(f"{LAYER} --count 1000").mebibytes,
        "MiB",
        200,
    )


def hunts():
    for target, least in (("host", 1000), ("mps2-an386", 100)):
        measure([*HUNT, "--target", target, "--cases", "1"])
        seconds = measure([*HUNT, "--target", target, "--cases", str(15 * least)]).seconds
        row(f"Hunt on {target}, as a whole process", 15 * least / seconds, "cases/s", least=least)


def long_hunt():
    hunt = subprocess.Popen([*HUNT, "--seconds", "600"], stderr=subprocess.DEVNULL)
    samples = []
    for pause in (60, 535):
        time.sleep(pause)
        samples.append(resident_mebibytes(hunt.pid))
    if hunt.wait() != 0:
        sys.exit("The hunt failed.")
    row("Memory of a hunt's processes after one minute", samples[0], "MiB")
    row("  after ten, against that", samples[1] / samples[0], "times", 1.05)


def models():
    if PERSON_DETECT.exists():
        seconds = from_nothing(f"from-model {PERSON_DETECT}", 7).seconds
        row("from-model on person_detect", seconds, "s", 1)
    else:
        print(f"from-model on person_detect is not measured: there is no {PERSON_DETECT}")
    measure([sys.executable, "-c", MOBILENET])
    cost = from_nothing("from-model net.tflite", 3)
    row("from-model on an int8 MobileNetV2 at 224x224", cost.seconds, "s", 5)
    row("  peak memory", cost.mebibytes, "MiB", 500)
    written = sum(path.stat().st_size for path in Path("suite").iterdir())
    row("  the suite's size", written / 1e6, "MB", 48)
    cost = from_nothing("from-model net.tflite --whole", 3)
    row("  with --whole", cost.seconds, "s", 5)
    row("  peak memory with --whole", cost.mebibytes, "MiB", 500)


def quantizing():
    import numpy as np

    from testgen.quant.conventions import CONVENTIONS

    def best(work):
        return min(timeit.repeat(work, number=1, repeat=5))

    for shape, axis in (((1000, 10_000), 0), ((10_000, 1000), 1), ((100_000, 100), 0)):
        x = np.random.default_rng(0).standard_normal(shape, np.float32)
        scale = np.abs(x).max(1 - axis, keepdims=True) / 127
        plain = best(lambda x=x, scale=scale: np.rint(x / scale))
        ratios = {}
        for name in set(CONVENTIONS) - {"onnx"}:  # It has no per-channel form.
            kind = testgen.QuantizationType[f"PER_CHANNEL_{'A' * name.startswith('tf-')}SYMMETRIC"]
            ratios[name] = (
                best(
                    lambda a=(x, kind, axis, name): testgen.Tensor(a[0]).quantize(
                        *a[1:3], convention=a[3]
                    )
                )
                / plain
            )
        slowest = max(ratios, key=ratios.get)
        row(
            f"Quantize {shape[0]}x{shape[1]} on axis {axis}, against np.rint(x / s)",
            ratios["tflite"],
            "times",
            5,
        )
        row(f"  the slowest convention, {slowest}", ratios[slowest], "times", 5)


PARTS = [
    main_job,
    against_the_baseline,
    against_the_release,
    default_suites,
    runs,
    edit_and_rerun,
    *LIBRARY_PARTS,
    large_suites,
    models,
    quantizing,
    hunts,
    long_hunt,
]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - {part.__name__ for part in PARTS}:
        sys.exit(f"No part {unknown.pop()}. Use {', '.join(part.__name__ for part in PARTS)}.")
    # An installed package has its bytecode; a checkout may not.
    compileall.compile_dir(Path(testgen.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for part in PARTS:
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
    sys.exit(1 if misses else 0)
