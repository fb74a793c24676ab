"""TFLite Micro with CMSIS-NN, ESP-NN, muRISCV-NN and CMSIS-NN's releases, from TESTGEN_RUNTIMES.

docs/defects.md lists the defects that are named here.
"""

import numpy as np
import pytest

import testgen
from support import cli, codes, runtime_root
from testgen import Quantization, Tensor, generate, run_all, run_suite, write_suite

WITH_CMSIS = "tflm-cmsis-nn"
FLOAT_DEFECTS = {
    "CMSIS-NN's float32 exp stops at e^-80",
    "CMSIS-NN's float32 tanh is a table, good to 7e-4",
    "CMSIS-NN's float 3x3 kernels take a window to overhang an end by at most 1",
}
UNWRITTEN = -91  # What the harness fills an output with.


def ones(*shape, value=1, **more):
    return codes(np.full(shape, value), **more)


def counting(*shape, **more):
    return codes(np.arange(1, np.prod(shape) + 1).reshape(shape), **more)


def scaled(operator, *operands, scale=1.0, **more):
    return operator.case("d", *operands, output=Quantization(scale), **more)


def grouped(dtype="i1"):
    image, bias = counting(1, 1, 1, 2, dtype=dtype), Tensor([0, 0])
    return scaled(testgen.Conv2D(groups=2), image, ones(2, 1, 1, 1), bias)


WIDE_ONE, ONE = ones(1, 1, 1, 1, dtype="i2"), ones(1, 1, 1, 1)
SMALLEST = [
    (WITH_CMSIS, grouped("i2"), [1, 2], [3, -273]),
    (WITH_CMSIS, scaled(testgen.Conv2D(), WIDE_ONE, ONE, scale=2.5), [0], [1]),
    (
        WITH_CMSIS,
        scaled(
            testgen.FullyConnected(),
            ones(1, 1, dtype="i2"),
            ones(1, 1),
            Tensor([-5]),
            bias_bits=32,
        ),
        [-4],
        "stray-read",
    ),
    (
        WITH_CMSIS,
        scaled(testgen.FullyConnected(keep_dims=True), ones(1, 1, 1, 1, 1), ones(1, 1)),
        [1],
        "crash",
    ),
    (
        WITH_CMSIS,
        scaled(testgen.FullyConnected(keep_dims=True), ones(2, 1, 4), ones(1, 4)),
        [4, 4],
        "crash",
    ),
    (
        WITH_CMSIS,
        scaled(testgen.TransposeConv2D(activation="relu"), ones(1, 1, 1, 1, value=-1), ONE),
        [0],
        [-1],
    ),
    (WITH_CMSIS, scaled(testgen.TransposeConv2D(), WIDE_ONE, ONE), [1], "crash"),
    (WITH_CMSIS, scaled(testgen.TransposeConv2D((1, 2)), ONE, ONE), [1, 0], "stray-write"),
    (WITH_CMSIS, testgen.Maximum().case("d", *[ones(1, 1, 1, 1, 1)] * 2), [1], "crash"),
    (
        WITH_CMSIS,
        testgen.Pad((1, *[0] * 9)).case("d", ones(1, 1, 1, 1, 1)),
        [0, 1],
        [1, UNWRITTEN],
    ),
    (
        WITH_CMSIS,
        testgen.Transpose((0, 1, 2, 4, 3)).case("d", counting(1, 1, 1, 2, 2)),
        [1, 3, 2, 4],
        [UNWRITTEN] * 4,
    ),
    ("esp-nn", grouped(), [1, 2], [3, -128]),
]


@pytest.mark.parametrize(("runtime", "case", "right", "wrong"), SMALLEST)
def test_the_smallest_case_of_each_defect(runtime, case, right, wrong):
    root = runtime_root(runtime)
    write_suite([case], "s", runtime)
    run = run_suite("s", runtime_root=root, runner="small")
    (result,) = run.results
    assert case.output.data.ravel().tolist() == right
    seen = result.observed.ravel().tolist() if result.kind == "wrong-values" else result.kind
    assert seen == wrong
    assert run.findings[0].known_defects


def test_the_smallest_cases_of_what_was_mended_after_release_7():
    root = runtime_root("cmsis-nn", "host-v7.0.0")
    top_pad = scaled(testgen.TransposeConv2D((2, 1), (1, 0, 0, 0)), ONE, counting(1, 2, 1, 1))
    write_suite([grouped().renamed("grouped"), top_pad], "s", "cmsis-nn")
    run = run_suite("s", runtime_root=root, runner="small")
    assert run.results[0].kind == "stray-write"
    assert (top_pad.output.data.item(), run.results[1].observed.item()) == (2, UNWRITTEN)
    assert all(finding.known_defects for finding in run.findings)


@pytest.mark.parametrize(
    ("runtime", "library", "target"),
    [
        (WITH_CMSIS, "host", "host"),
        (WITH_CMSIS, "mps2-an386", "mps2-an386"),
        ("esp-nn", "host", "host"),
        ("esp-nn", "riscv32", "riscv32"),
        ("cmsis-nn", "host-v7.0.0", "host"),
    ],
)
def test_every_failure_is_a_listed_defect(runtime, library, target):
    root = runtime_root(runtime, library)
    run = run_all("s", target, runtime=runtime, runtime_root=root, runner="small")
    assert run.error is None
    assert [finding.cases[0] for finding in run.findings if not finding.known_defects] == []
    assert run.counts["passed"] > 2000
    if runtime == WITH_CMSIS:
        named = {defect for finding in run.findings for defect in finding.known_defects}
        assert "the LSTM's state is lost between invocations" in named
        assert any("end of the scratch" in result.message for result in run.failures)


@pytest.mark.parametrize(
    ("release", "lacking"), [("v4.1.0", "conv2d"), ("v5.0.0", "batch-matmul"), ("v6.0.0", "pad")]
)
def test_an_older_release_skips_what_it_lacks_and_names_it(release, lacking):
    root = runtime_root("cmsis-nn", f"host-{release}")
    run = run_all("s", runtime="cmsis-nn", level="smoke", runtime_root=root, runner="small")
    skips = [each for each in run.results if each.status == "skipped" and each.operator == lacking]
    assert run.error is None
    assert run.counts["passed"] > 100
    assert any("arm_" in each.message for each in skips)


def test_cmsis_nns_float_kernels_fail_only_at_listed_defects():
    root, dtypes = runtime_root("cmsis-nn", "host-float"), "float32"
    run = run_all("s", runtime="cmsis-nn", dtype=dtypes, runtime_root=root, runner="small")
    assert [finding.cases[0] for finding in run.findings if not finding.known_defects] == []
    assert {name for finding in run.findings for name in finding.known_defects} >= FLOAT_DEFECTS
    assert run.counts["passed"] > 2000


@pytest.mark.parametrize("bits", [128, 512])
def test_muriscv_nns_vector_depthwise_takes_a_left_shift_for_a_right_shift(bits):
    root = runtime_root("muriscv-nn", "riscv32-vector")
    generate("depthwise-conv2d", "s", runtime="cmsis-nn", dtype="int8")
    options = f"--target riscv32-vector --vector-length {bits} --no-suspects"
    output = cli(f"run s {options} --runtime-root", root, status=1)
    assert "a left shift is taken for a right shift" in output
    assert "muRISCV-NN's vector kernel takes every shift for a right shift" in output


def test_a_tflite_micro_without_cmsis_nn_is_refused():
    run = f"relu --count 1 --runtime {WITH_CMSIS} --run --runtime-root"
    assert "Use --runtime tflm" in cli(run, runtime_root("tflm"), status=2)
