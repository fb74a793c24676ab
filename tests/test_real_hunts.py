"""Hunts in the real runtimes, and their reproducers built with no part of testgen."""

import pytest
from test_hunt import assert_no_false_alarm

from support import ROOT, runtime_root, shell
from testgen import hunt_operator, read_suite, run_suite, verify_suite
from testgen.runtimes import runtime_named
from testgen.runtimes._defects import defects_of
from testgen.search.write_up import reproducer
from testgen.targets.load import load_target


def linking(root):
    return [f"-isystem{root}/include", *sorted(root.glob("lib/*.a"))]


def found_in(runtime, target, **options):
    root = runtime_root(runtime, target)
    result = hunt_operator(
        "conv2d", "found", runtime=runtime, target=target, runtime_root=root, seed=1, **options
    )
    assert (result.exit_status, result.error) == (1, None)
    return result, root


def test_the_helium_defect_shrinks_and_its_reproducer_fails_alone():
    result, root = found_in("cmsis-nn", "mps3-an547", dtype="int8", cases=1500)
    m4 = run_suite("found", "mps2-an386", runtime_root=runtime_root("cmsis-nn", "mps2-an386"))
    right_on_m4 = {each.name for each in m4.results if each.status == "passed"}
    case, report = next(
        (bug.smallest.case, report)
        for bug, report in zip(result.bugs, result.reports, strict=True)
        if bug.smallest.case.name in right_on_m4 and bug.smallest.result.kind == "wrong-values"
    )
    assert case.input.data.size <= 64
    assert case.name in verify_suite("found", "tflite-micro").agreed

    target = load_target("mps3-an547")
    shell(
        "arm-none-eabi-gcc",
        *target.architecture.cpu_flags(target),
        "-c",
        ROOT / "tests/data/bare_start.c",
    )
    layout = ["--specs=rdimon.specs", "-Wl,--section-start=.vectors=0", "bare_start.o"]
    source = report.with_suffix(".cpp")
    shell(
        "arm-none-eabi-g++",
        *target.architecture.cpu_flags(target),
        source,
        *linking(root),
        *layout,
        "-o",
        "alone",
    )
    command = [word.replace("{elf}", "alone") for word in target.launch_command]
    assert "values differ" in shell("timeout", 20, *command, status=1)


def test_b1_shrinks_to_four_values_and_its_reproducer_fails_alone():
    result, root = found_in("utensor-symquant", "host", cases=500)
    bug, report = result.bugs[0], result.reports[0]
    assert bug.smallest.case.input.data.size <= 4
    shell(
        "c++", "-std=c++11", "-fno-rtti", report.with_suffix(".cpp"), *linking(root), "-o", "alone"
    )
    assert "values differ" in shell("./alone", status=1)


def test_a_reproducer_for_tflite_micro_passes_and_fails_alone(tmp_path):
    root, runtime = runtime_root("tflm"), runtime_named("tflm")
    case = read_suite(ROOT / "tests/data/format-1-operators").cases[0]
    for each, status in ((case, 0), (case.with_output(~case.output.data), 1)):
        (tmp_path / "case.cpp").write_bytes(reproducer(runtime.bind(each), runtime, True))
        flags = ["-std=c++17", "-fno-rtti", "-DTF_LITE_STATIC_MEMORY"]
        shell("c++", *flags, tmp_path / "case.cpp", *linking(root), "-o", "alone")
        shell("./alone", status=status)


# A hunt meets the listed defects of these.
DEFECTIVE = ("add-n", "cumsum", "div", "greater", "space-to-batch-nd", "svdf")


@pytest.mark.parametrize("operator", DEFECTIVE)
def test_a_hunt_of_tflite_micro_finds_only_the_listed_defects(operator):
    options = {"runtime": "tflm", "runtime_root": runtime_root("tflm"), "cases": 300, "seed": 1}
    smallest = [bug.smallest.case for bug in hunt_operator(operator, "found", **options).bugs]
    assert smallest
    for case in smallest:
        assert any(each.condition(case) for each in defects_of("tflm", case.operator)), case


@pytest.mark.parametrize("operator", sorted(set(runtime_named("tflm").dtypes) - set(DEFECTIVE)))
def test_neither_a_hunt_nor_a_step_of_shrinking_raises_a_false_alarm_on_tflite_micro(operator):
    assert_no_false_alarm(operator, "tflm", 300, runtime_root=runtime_root("tflm"))
