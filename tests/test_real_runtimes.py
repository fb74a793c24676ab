"""The adapters and templates against built runtimes, found through TESTGEN_RUNTIMES."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from support import (
    MAIN_JOB,
    SMALL,
    WARNINGS,
    cli,
    codes,
    move_expected,
    runtime_root,
    shell,
)
from testgen import Conv2D, Quantization, Tensor, generate, run_suite, write_suite
from testgen.resources import HARNESS
from testgen.runtimes._defect_conditions import shifts_its_window
from testgen.runtimes._defects import defects_of


@pytest.mark.parametrize("options", ["", "--standalone"])
@pytest.mark.parametrize("runtime", ["utensor", "tflm"])
def test_the_main_job_passes_and_one_moved_value_fails_it(runtime, options):
    root = runtime_root(runtime)
    cli(f"conv2d {MAIN_JOB} --count 2 --runtime {runtime} --out s {options}")
    assert "4 passed, 0 failed" in cli("run s --runtime-root", root)
    move_expected("s", "random_1_int8")
    move_expected("s", "random_0_float32")
    assert "2 passed, 2 failed" in cli("run s --runtime-root", root, status=1)


@pytest.mark.parametrize(
    ("runtime", "flags"),
    [
        ("utensor", "-std=c++11 -lutensor -lutensor_core"),
        ("tflm", "-std=c++17 -DTF_LITE_STATIC_MEMORY -ltensorflow-microlite"),
    ],
)
def test_standalone_files_need_only_the_runtime_and_googletest(runtime, flags):
    root = runtime_root(runtime)
    cli(f"conv2d {SMALL} --dtype int8,float32 --runtime {runtime} --out s --standalone")
    flags = f"-O2 -fno-rtti {WARNINGS} {flags} -lgtest -lgtest_main -pthread".split()
    shell("g++", "s/test_conv2d.cpp", "-isystem", root / "include", f"-L{root}/lib", *flags)
    assert "[  PASSED  ] 2 tests" in shell("./a.out")


@pytest.mark.parametrize(("target", "level"), [("host", "thorough"), ("mps2-an386", "default")])
def test_everything_passes_on_tflm(target, level):
    root = runtime_root("tflm", target)
    suite = generate("conv2d", "s", runtime="tflm", level=level)
    run = run_suite("s", target, runtime_root=root)
    assert (run.exit_status, run.counts["passed"]) == (0, len(suite.cases))


@pytest.mark.parametrize("standalone", [False, True])
@pytest.mark.parametrize("target", ["host", "mps2-an386"])
def test_tflm_is_judged_at_every_kind_of_port(target, standalone):
    """test_real_operators.py runs these operators' default suites."""
    root, cases, wrong = runtime_root("tflm", target), [], set()
    for operator in ("leaky-relu", "concatenation", "split", "greater", "svdf"):
        smoke = generate(operator, "one", runtime="tflm", level="smoke").cases
        smoke = [
            c for c in smoke if not any(d.condition(c) for d in defects_of("tflm", c.operator))
        ]
        right = [case.renamed(f"{type(case.operator).__name__}_{case.name}") for case in smoke]
        cases += right[:: len(right) // 8 or 1]
        for name, tensor in right[0].outputs.items():
            moved = tensor.data.copy()
            moved.flat[-1] ^= True
            cases.append(right[0].renamed(f"{right[0].name}_{name}").with_outputs({name: moved}))
            wrong.add(cases[-1].name)
    write_suite(cases, "s", "tflm", standalone=standalone)
    run = run_suite("s", target, runtime_root=root, runner="small")
    assert {result.name for result in run.failures} == wrong
    assert run.counts["passed"] == len(cases) - len(wrong)


def test_single_rounding_matches_only_a_tflm_built_for_it():
    single, usual = runtime_root("tflm", "host-single-rounding"), runtime_root("tflm")
    generate("conv2d", "s", runtime="tflm", rounding="single")
    assert run_suite("s", runtime_root=single).exit_status == 0
    assert run_suite("s", runtime_root=usual).exit_status == 1


@pytest.mark.parametrize("options", ["", "--standalone"])
@pytest.mark.parametrize("build", ["host", "host-dynamic-memory"])
def test_a_static_memory_mismatch_is_named(build, options):
    root = runtime_root("tflm", build)
    cli(f"conv2d {SMALL} --runtime tflm --out s {options}")
    assert "1 passed" in cli("run s --runner small --runtime-root", root)
    run = f"run s --runner small --include {root}/include"
    library = root / "lib/libtensorflow-microlite.a"
    assert "1 passed" in cli(f"{run} --library {library}")
    wrong = f"--library {library} --define TF_LITE_STATIC_MEMORY"
    if build == "host":  # testgen reads the symbols of a library, but not of a link flag.
        shell("cc", "-xc", "-c", "/dev/null", "-o", "empty.o")
        wrong = f"--library empty.o --link-flag {library}"
    assert "TF_LITE_STATIC_MEMORY" in cli(f"{run} {wrong}", status=3)


@pytest.mark.parametrize("target", ["host", "mps2-an386"])
def test_utensor_fails_exactly_where_its_padding_goes_negative(target):
    root = runtime_root("utensor", target)
    suite = generate("conv2d", "s", runtime="utensor")
    failed = {result.name for result in run_suite("s", target, runtime_root=root).failures}
    assert failed == {case.name for case in suite.cases if shifts_its_window(case)}
    assert any(name.startswith("crossed_") for name in failed)


@pytest.mark.parametrize(
    ("runtime", "image", "operator", "right", "wrong"),
    [
        ("utensor", [1, 9, 3], Conv2D(stride=(1, 3), padding="same"), [1, 1], [9, 9]),
        ("utensor-symquant", [1, 2], Conv2D(), [1, 1, 2, 2], [0, 0, 1, 1]),
    ],
)
def test_the_smallest_cases_of_utensors_defects(runtime, image, operator, right, wrong):
    root = runtime_root(runtime)
    weights = codes(np.ones((2, 1, 1, 1)), scale=[1, 1], axis=0)
    image = codes(np.reshape(image, (1, 1, -1, 1)))
    case = operator.case("defect", image, weights, Tensor([0, 0]), output=Quantization(1.0))
    write_suite([case], "s", runtime)
    (result,) = run_suite("s", runtime_root=root, runner="small").results
    assert (case.output.data.ravel().tolist(), result.observed.ravel().tolist()) == (right, wrong)


def test_the_default_suite_exposes_utensor_symquants_dimensions():
    root = runtime_root("utensor")
    generate("conv2d", "s", runtime="utensor-symquant")
    run = run_suite("s", runtime_root=root)
    assert run.counts["failed"] > 0.9 * (run.counts["failed"] + run.counts["passed"])
    # The catalogue has no such fault, and saturated outputs must not pass for a match.
    assert run.findings[0].cause == "no known cause"


def test_a_users_own_runtime_target_and_a_built_checkout():
    root = runtime_root("utensor")
    shutil.copytree(root / "include", "checkout/src")
    shutil.copytree(root / "lib", "checkout/build/src/uTensor")
    assert "1 passed" in cli(
        f"conv2d {SMALL} --runtime utensor --out s --run --runtime-root checkout"
    )

    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(mine C CXX)
        enable_testing()
        add_library(runtime INTERFACE)
        target_include_directories(runtime SYSTEM INTERFACE {root}/include)
        target_link_libraries(runtime INTERFACE
          {root}/lib/libutensor.a {root}/lib/libutensor_core.a)
        include({HARNESS}/cmake/Testgen.cmake)
        testgen_add_suite(s RUNTIME_TARGET runtime)""")
    shell("cmake", "-B", "build")
    shell("cmake", "--build", "build")
    assert "   Passed" in shell("ctest", "--test-dir", "build")
