"""Ranges, the bounds on small results, and --tolerance."""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import testgen
from support import ROOT, WARNINGS, cli, runtime_root, shell
from testgen import Tensor, run_suite, write_suite
from testgen.resources import HARNESS

KERNELS = ROOT / "tests/data/slightly_wrong_floats.cpp"


def floats(values):
    return Tensor(np.array(values, np.float32))


def product(name, values, **settings):
    return testgen.FullyConnected(**settings).case(name, floats(values), floats([[0.7]]))


def cases_with_bounds_of_their_own():
    pairs = [[0.3, 0.9], [3e-9, 1e-9]]
    pool = testgen.AveragePool2D(kernel=(1, 2), padding="valid")
    return [
        testgen.Mean(axes=(1,)).case("small_mean", floats(pairs)),
        pool.case("small_average", floats(np.reshape(pairs, (1, 2, 2, 1)))),
        product("small_product", [[1.1], [3e-9]]),
        product("short_of_the_clamp", [[1.1], [13.3]], activation="relu6"),
    ]


def cases_with_implied_bounds():
    return [
        testgen.Softmax().case("small_share", floats([[0, -1, -25]])),
        testgen.Softmax().case("negative_share", floats([[0, -1, -95]])),
        testgen.Logistic().case("small_logistic", floats([[1, -25, -95]])),
        testgen.Tanh().case("small_tanh", floats([[1, 3e-9, 1e-40]])),
        testgen.Tanh().case("tanh_above_one", floats([[1, 30]])),
        product("negative_relu", [[1.1], [-1.3]], activation="relu"),
    ]


CASES = [*cases_with_implied_bounds(), *cases_with_bounds_of_their_own()]


def run(*defines, **options):
    return run_suite("s", kernel_sources=[KERNELS], defines=defines, runner="small", **options)


@pytest.mark.parametrize("target", ["host", "microbit"])
def test_errors_within_the_absolute_tolerance_fail_and_flushed_denormals_pass(target):
    write_suite(CASES, "s")
    assert run(target=target).summary == f"{len(CASES)} passed, 0 failed"
    results = {result.name: result for result in run("WRONG=1", target=target).results}
    for case in CASES:
        result = results[case.name]
        assert result.kind == "wrong-values", case.name
        assert 0 < result.largest_error <= case.tolerance
        assert result.message.startswith(f"{case.wrong_outputs(result.observed).sum()} of ")
    assert "out of range" in results["negative_share"].message


def test_a_suite_stored_without_bounds_gets_those_that_its_parameters_imply():
    cases = cases_with_implied_bounds()
    write_suite(cases, "s")
    for header in Path("s").glob("constants_*"):
        text = re.sub(r"const testgen::Bounds .*\n|, &bounds", "", header.read_text())
        assert "bounds" not in text
        header.write_text(text)
    assert run().summary == f"{len(cases)} passed, 0 failed"
    assert run("WRONG=1").summary == f"0 passed, {len(cases)} failed"


def test_the_harness_implies_the_relative_bounds_that_the_operators_derive():
    header = (HARNESS / "core/testgen/bounds.h").read_text()
    softmax, _, logistic, tanh, *_ = (c.bounds.relative * 2**24 for c in CASES)
    for text in (f"+ {softmax - 3:.0f}))", f"(0, 1, {logistic:.0f})", f"(-1, 1, {tanh:.0f})"):
        assert text in header


def test_stored_suites_build_when_the_structs_of_the_call_gain_fields():
    core = shutil.copytree(HARNESS / "core", Path("core"))
    header = core / "testgen/kernel.h"
    text, count = re.subn(r"\} testgen_(call|tensor);", r"  int more;\n\g<0>", header.read_text())
    assert count == 2
    header.write_text(text)
    source = ROOT / "tests/data/format-1/test_conv2d.cpp"
    shell("c++", *WARNINGS.split(), "-fsyntax-only", "-Icore", f"-I{HARNESS}/runner/small", source)


def test_a_tolerance_that_was_widened_on_purpose_keeps_only_the_range():
    write_suite([replace(case, tolerance=1e-3) for case in CASES], "s")
    failed = {result.name for result in run("WRONG=1").failures}
    assert failed == {"small_share", "negative_share", "tanh_above_one", "negative_relu"}


def test_a_hunt_applies_the_bounds():
    Path("tanh.c").write_text("""#include <math.h>
#include "testgen/operators.h"
testgen_status testgen_tanh(const testgen_call* call, const testgen_tanh_params* params) {
  (void)params;
  for (size_t i = 0; i < testgen_elements(&call->output); ++i) {
    const float value = tanhf(((const float*)call->input.data)[i]);
    ((float*)call->result)[i] = fabsf(value) < 0.05f ? value + 2e-7f : value;
  }
  return TESTGEN_OK;
}
""")
    hunt = "hunt tanh --dtype float32 --kernel-source tanh.c --cases 40"
    assert "values differ" in cli(hunt, status=1)
    cli(f"{hunt} --tolerance 1e-6")


@pytest.mark.parametrize("runtime", ["reference", "tflm", "utensor"])
def test_standalone_suites_apply_the_bounds(runtime):
    root = {} if runtime == "reference" else {"runtime_root": runtime_root(runtime)}
    cases = [case for case in CASES if case.name in ("small_share", "small_product")]
    moved = [c.renamed(f"moved_{c.name}").with_output(c.output.data + 1e-9) for c in cases]
    write_suite(cases + moved, "s", runtime, standalone=True)
    result = run_suite("s", runner="small", **root)
    assert {each.name for each in result.failures} == {case.name for case in moved}
    assert result.summary == "2 passed, 2 failed"


def test_every_report_gives_the_users_tolerance_and_the_largest_error():
    write_suite([case for case in CASES if case.name.endswith(("logistic", "relu", "mean"))], "s")
    options = "--define WRONG=1 --runner small --junit r.xml --html r.html --tolerance 1e-6"
    output = cli(f"run s {options} --only small* --kernel-source", KERNELS)
    said = re.search(
        r"--tolerance 1e-06 was used. The largest error seen is (\S+), in (\w+)", output
    )
    assert (float(said[1]), said[2]) == (pytest.approx(2e-9, rel=1e-6), "small_mean")
    assert said[0] in Path("r.html").read_text()
    suite = ElementTree.parse("r.xml").find("testsuite")
    properties = {each.get("name"): each.get("value") for each in suite.find("properties")}
    assert (properties["tolerance"], properties["largest_error"]) == ("1e-06", said[1])
    assert "out of range" in cli(f"run s {options} --kernel-source", KERNELS, status=1)

    variables = {"HARNESS": HARNESS, "TOLERANCE": 0.5, "RUNNER": "small"}
    shell("cmake", "-Ss", "-Bb", *(f"-DTESTGEN_{k}={v}" for k, v in variables.items()))
    shell("cmake", "--build", "b")
    printed = shell("ctest", "--test-dir", "b", "--verbose")
    assert printed.count("A tolerance of 0.5 was used. The largest error is ") == 3


COMPARISONS = r"""
#include <math.h>
#include <stdio.h>
#include "testgen/compare.h"
template <typename T>
void Try(testgen_dtype dtype, T expected, T actual, float tolerance = 0, int count = 1,
         const testgen::Bounds* bounds = nullptr) {
  const testgen_tensor tensor = {nullptr, dtype, 1, {count}};
  const testgen::Expected right = {
      tensor, &expected, tolerance, bounds, nullptr, nullptr, testgen::kNoStep};
  testgen::Message report;
  printf("%s", testgen::FindMismatch(right, &actual, report) ? report.c_str() : "right\n");
}
void TrySpecial(float expected, float actual, bool signed_zeros, bool may_saturate) {
  const testgen::Bounds bounds = {{}, {-FLT_MAX, FLT_MAX}, 0, nullptr, signed_zeros, may_saturate};
  Try(TESTGEN_FLOAT32, expected, actual, 0, 1, &bounds);
}
int main() {
  Try<int32_t>(TESTGEN_INT32, 1 << 30, (1 << 30) + 2);
  Try<int32_t>(TESTGEN_INT32, 1 << 30, (1 << 30) + 3);
  Try<int32_t>(TESTGEN_INT32, 1 << 30, (1 << 30) + 3, 3);
  Try<int64_t>(TESTGEN_INT64, INT64_MIN, INT64_MAX);
  Try<uint8_t>(TESTGEN_INT4, 0x71, 0x81, 0, 2);
  Try<uint8_t>(TESTGEN_UINT8, 127, 129);
  Try<float>(TESTGEN_FLOAT32, 1, 3.5f);
  Try<float>(TESTGEN_FLOAT32, 1, NAN);
  TrySpecial(NAN, -NAN, false, false);
  TrySpecial(NAN, INFINITY, false, true);
  TrySpecial(-INFINITY, -FLT_MAX, false, true);
  TrySpecial(-INFINITY, -FLT_MAX, false, false);
  TrySpecial(-0.0f, 0.0f, false, false);
  TrySpecial(-0.0f, 0.0f, true, false);
}
"""


def test_every_dtype_is_compared_exactly():
    Path("main.cpp").write_text(COMPARISONS)
    sources = [
        HARNESS / f"{name}.cpp" for name in ("core/compare", "core/text", "arch/host/platform")
    ]
    shell("c++", "-DTESTGEN_TOLERANCE=2.5", f"-I{HARNESS}/core", "main.cpp", *sources)
    assert [line.strip() for line in shell("./a.out").splitlines() if " of " not in line] == [
        "right",
        "[0] expected 1073741824 +/- 2, got 1073741827",
        "right",
        "[0] expected -9223372036854775808 +/- 2, got 9223372036854775807",
        "[1] expected 7 +/- 2, got -8",
        "right",
        "right",
        "[0] expected 1 +/- 2.5, got nan",
        "right",
        "[0] expected nan, got inf",
        "right",
        "[0] expected -inf, got -3.40282347e38",
        "right",
        "[0] expected -0 +/- 2.5, got 0",
    ]


def test_an_integer_tolerance_does_not_widen_a_clamp():
    source = Tensor(np.array([[-9, 9]], np.int8), testgen.Quantization(1.0))
    case = testgen.Relu().case("relu", source, output=source.quantization)
    wrong = replace(case, tolerance=1).wrong_outputs(case.output.data - 1)
    assert wrong.tolist() == [[True, False]]
