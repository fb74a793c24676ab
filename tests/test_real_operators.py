"""The operators beside Conv2D on built runtimes. docs/defects.md lists the defects named here."""

import numpy as np
import pytest
from test_shipped_runtimes import FLOAT_DEFECTS, UNWRITTEN

import testgen
from support import codes, runtime_root
from testgen import Quantization, Tensor, generate, run_suite, write_suite
from testgen.ops import spec_named
from testgen.runtimes import runtime_named
from testgen.runtimes._defects import DSP, HELIUM, PLAIN, defects_of

BUILDS = {"host": PLAIN, "mps2-an386": DSP, "mps3-an547": HELIUM}
ONLY_IN_THOROUGH = "CMSIS-NN's 16-bit offsets overflow when it gathers from long rows"
RUNS = [
    *(("tflm", "host"), ("tflm", "mps2-an386"), ("utensor", "host")),
    *(("utensor-symquant", "host"), ("utensor-symquant", "mps2-an386")),
    *(("cmsis-nn", target) for target in BUILDS),
]


def defects_in(runtime, target, case):
    """Those that its operator has in this build."""
    return [each for each in defects_of(runtime, case.operator) if BUILDS[target] in each.builds]


def summaries_fitting(runtime, target, case):
    return {each.summary for each in defects_in(runtime, target, case) if each.condition(case)}


def whole_suite(runtime, level="default", **options):
    chosen = runtime_named(runtime)
    names = [
        n
        for n in chosen.dtypes
        if n != "conv2d" and chosen.usual_dtypes(spec_named(n).operator, False)
    ]
    cases = [
        case.renamed(f"{name.replace('-', '_')}_{case.name}")
        for name in names
        for case in generate(name, "one", runtime=runtime, level=level).cases
    ]
    return {case.name: case for case in write_suite(cases, "s", runtime, **options).cases}


@pytest.mark.parametrize(("runtime", "target"), RUNS)
def test_the_default_suites_expose_each_defect_and_fail_nowhere_else(runtime, target):
    root, cases = runtime_root(runtime, target), whole_suite(runtime)
    run = run_suite("s", target, runtime_root=root, runner="small")
    assert (run.error, run.counts["skipped"]) == (None, 0)
    assert all(finding.known_defects for finding in run.findings)
    fits = {
        each.name: summaries_fitting(runtime, target, cases[each.name]) for each in run.failures
    }
    assert [name for name, summaries in fits.items() if not summaries] == []
    # Each must be the only one that fits some failure, or another could be its cause.
    alone = {(cases[name].operator.name, *summaries) for name, summaries in fits.items()}
    listed = {
        (case.operator.name, defect.summary)
        for case in cases.values()
        for defect in defects_in(runtime, target, case)
    }
    assert {summary for _, summary in listed - alone} <= {ONLY_IN_THOROUGH, *FLOAT_DEFECTS}


@pytest.mark.parametrize("runtime", ["utensor", "utensor-symquant", "tflm", "cmsis-nn"])
def test_standalone_files_give_the_adapters_verdicts(runtime):
    root, verdicts = runtime_root(runtime), []
    for standalone in (False, True):
        cases = whole_suite(runtime, "smoke", standalone=standalone)
        # Without guards, uTensor's stray writes may not show, or may crash a later case.
        harmless = [name for name in cases if not name.startswith("softmax_shape")]
        run = run_suite("s", runtime_root=root, only=harmless)
        verdicts.append({result.name: result.status for result in run.results})
    assert verdicts[0] == verdicts[1]


@pytest.mark.parametrize("runtime", ["tflm", "cmsis-nn"])
def test_single_rounding_passes_on_a_library_built_for_it(runtime):
    root = runtime_root(runtime, "host-single-rounding")
    cases = whole_suite(runtime, rounding="single", skip_unsupported=True)
    failed = [each.name for each in run_suite("s", runtime_root=root, runner="small").failures]
    assert [name for name in failed if not summaries_fitting(runtime, "host", cases[name])] == []


def row(*values, channels=1, **more):
    return codes(np.repeat(values, channels).reshape(1, 1, -1, channels), **more)


def depthwise(taps, **settings):
    weights = codes(np.ones((1, 1, taps, 2)), [1, 1], axis=3)
    operands = row(1, 2, 3, channels=2), weights, Tensor([0, 0])
    return testgen.DepthwiseConv2D(**settings).case("d", *operands, output=Quantization(1.0))


def unscaled(operator, *operands):
    return operator.case("d", *operands, output=Quantization(1.0))


SAME = {"kernel": (1, 2), "stride": 1, "padding": "same"}
ONE_TO_SIX = codes(np.arange(1, 7).reshape(1, 2, 3))
TWO_ROWS = codes(np.ones((1, 2, 1, 1)))
SMALLEST = [
    ("tflm", unscaled(testgen.AddN(), [codes([10], 1, 10)] * 2), [0], [-10]),
    ("tflm", unscaled(testgen.Cumsum(), codes([10, 10], 1, 10)), [0, 0], [-10, -10]),
    (
        "tflm",
        testgen.Div().case("d", codes([1], 0.05), codes([100], 0.05), output=Quantization(0.5)),
        [0],
        "crash",
    ),
    ("utensor", testgen.ArgMax().case("d", codes([[5, 5]])), [0], [1]),
    (
        "utensor",
        testgen.Transpose((1, 2, 0)).case("d", ONE_TO_SIX),
        [1, 2, 3, 4, 5, 6],
        [1, 4, 2, 5, 3, 6],
    ),
    (
        "cmsis-nn",
        testgen.Transpose((0, 1)).case("d", codes([[1, 2], [3, 4]])),
        [1, 2, 3, 4],
        [1, 3, 2, 4],
    ),
    (
        "cmsis-nn",
        testgen.Maximum().case("d", codes([[[1]], [[2]], [[3]]]), codes(np.zeros((3, 2, 1)))),
        [1, 1, 2, 2, 3, 3],
        [1, 1, 3, 3, 0, 0],
    ),
    ("utensor-symquant", depthwise(3), [6, 6], [3, 3]),
    ("utensor-symquant", depthwise(1, stride=(1, 2)), [1, 1, 3, 3], [1, 1, 2, 2]),
    (
        "utensor-symquant",
        unscaled(testgen.FullyConnected(), codes([[1]]), codes([[1]])),
        [1],
        "refused",
    ),
    ("utensor", testgen.MaxPool2D(**SAME).case("d", row(-5, -3)), [-3, -3], [-3, 0]),
    ("utensor", testgen.AveragePool2D(**SAME).case("d", row(4, 4)), [4, 4], [4, 2]),
    ("utensor", testgen.AveragePool2D((1, 2)).case("d", row(100, 100)), [100], [-28]),
    ("utensor", testgen.AveragePool2D((1, 2)).case("d", row(1, 2)), [2], [1]),
    ("utensor", testgen.Softmax().case("d", codes([[127, 127]], 0.1)), [0, 0], [127, 127]),
    ("utensor", testgen.Tanh().case("d", codes([127], 0.1)), [127], [-128]),
    ("utensor", testgen.Tanh().case("d", Tensor([0.0])), [0], "crash"),
    ("cmsis-nn", unscaled(testgen.TransposeConv2D((1, 2)), row(1), row(1)), [1, 0], "stray-write"),
    (
        "cmsis-nn",
        unscaled(testgen.TransposeConv2D((2, 1), output_size=1), row(1), row(1)),
        [1],
        "stray-write",
    ),
    (
        "cmsis-nn",
        unscaled(testgen.TransposeConv2D((2, 1), output_size=(3, 1)), row(1), TWO_ROWS),
        [1, 1, 0],
        [1, 1, UNWRITTEN],
    ),
    (
        "cmsis-nn",
        unscaled(testgen.TransposeConv2D((1, 2), output_size=(1, 3)), row(1), row(1, 1)),
        [1, 1, 0],
        [1, 1, 127],
    ),
    (
        "cmsis-nn",
        unscaled(testgen.DepthwiseConv2D(padding=(2, 0, 0, 0)), row(1), row(1, bits=4)),
        [0, 0, 1],
        "stray-write",
    ),
    (
        "cmsis-nn",
        unscaled(
            testgen.DepthwiseConv2D(depth_multiplier=2),
            row(1, 1),
            codes([[[[1, 2], [3, 4]]]], bits=4),
        ),
        [4, 6],
        [3, 5],
    ),
    (
        "cmsis-nn",
        unscaled(
            testgen.DepthwiseConv2D(padding=(0, 0, 0, 2)),
            codes(np.ones((1, 3, 2, 1))),
            codes(np.ones((1, 3, 3, 1))),
        ),
        [6, 3],
        [6, -86],  # It has read the harness's guard.
    ),
]


@pytest.mark.parametrize(("runtime", "case", "right", "wrong"), SMALLEST)
def test_the_smallest_case_of_each_defect(runtime, case, right, wrong):
    root = runtime_root(runtime)
    write_suite([case], "s", runtime)
    (result,) = run_suite("s", runtime_root=root, runner="small").results
    assert case.output.data.ravel().tolist() == right
    assert (
        result.observed.ravel().tolist() if result.kind == "wrong-values" else result.kind
    ) == wrong


def test_helium_cannot_transpose_long_rows():
    root = runtime_root("cmsis-nn", "mps3-an547")
    rows = {n: codes(np.arange(8 * n).reshape(8, n) % 101) for n in (9362, 9363)}
    write_suite([testgen.Transpose().case(f"of_{n}", x) for n, x in rows.items()], "s", "cmsis-nn")
    (finding,) = run_suite("s", "mps3-an547", runtime_root=root, runner="small").findings
    assert (finding.cases, finding.known_defects) == (["of_9363"], (ONLY_IN_THOROUGH,))
