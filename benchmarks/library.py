"""The parts of run.py that time a whole library's tests."""

import shutil
from pathlib import Path

from measuring import TESTGEN, measure, median, row
from release import RELEASE, released_testgen, write_plan


def whole_plan():
    write_plan()
    seconds = []
    for program in (released_testgen(), TESTGEN):
        shutil.rmtree("generated", ignore_errors=True)
        seconds.append([measure([*program, "plan", "plan.toml", "--run"]).seconds for _ in "12"])
    works = ("A plan of twenty operators, from nothing", 3), ("The same again, unchanged", 6)
    for (work, least), before, now in zip(works, *seconds, strict=True):
        row(f"{work}: {RELEASE}", before, "s")
        row("  today", now, "s")
        row("  faster by", before / now, "times", least=least)


def edit_a_library():
    measure([*TESTGEN, "adapter", "conv2d", "add", "relu", "--runtime", "lib.toml"])
    rerun = [*TESTGEN, "all", "--runtime", "lib.toml", "--operators", "conv2d", "--run"]
    measure(rerun)
    kernel, costs = Path("lib_adapters/conv.c"), []
    for number in range(5):
        kernel.write_text(kernel.read_text() + f"int edit_{number};\n")
        costs.append(measure(rerun))
    row("Edit one kernel file of a library, and rerun its operator", median(costs).seconds, "s", 2)


def large_score():
    costs = []
    for height in (100, 1000):
        shape = f"conv2d --input 1x{height}x100x32 --filters 32 --out large"
        measure([*TESTGEN, *shape.split()])
        costs.append(measure([*TESTGEN, "score", "large"]))
    row("score on one case of 1x100x100x32 with 32 filters", costs[0].seconds, "s", 2)
    row("  peak memory", costs[0].mebibytes, "MiB", 300)
    row("  at ten times the size, against that", costs[1].seconds / costs[0].seconds, "times", 11)


def smoke_of_all():
    shutil.rmtree("generated", ignore_errors=True)
    seconds = measure([*TESTGEN, "all", "--level", "smoke", "--run"]).seconds
    row("testgen all --level smoke --run, from nothing", seconds, "s", 30)


LIBRARY_PARTS = [whole_plan, edit_a_library, large_score, smoke_of_all]
