"""Against CMSIS-NN at 99f736a, from TESTGEN_RUNTIMES. docs/defects.md lists its defects."""

import numpy as np
import pytest

from support import SMALL, cli, codes, runtime_root
from testgen import (
    Conv2D,
    DepthwiseConv2D,
    FullyConnected,
    InputError,
    Quantization,
    generate,
    run_suite,
    write_suite,
)
from testgen.runtimes import _defects, runtime_named
from testgen.runtimes._defect_conditions import row_with_uneven_ends

HOST, M4, HELIUM = "host", "mps2-an386", "mps3-an547"
BUILDS = {HOST: _defects.PLAIN, M4: _defects.DSP, HELIUM: _defects.HELIUM}
DEFECTS = {
    target: [d.condition for d in _defects.defects_of("cmsis-nn", Conv2D()) if build in d.builds]
    for target, build in BUILDS.items()
}


@pytest.mark.parametrize("target", DEFECTS)
def test_the_default_suite_exposes_each_defect_and_fails_nowhere_else(target):
    root = runtime_root("cmsis-nn", target)
    cases = {case.name: case for case in generate("conv2d", "s", runtime="cmsis-nn").cases}
    run = run_suite("s", target, runtime_root=root)
    assert run.error is None
    causes = {r.name: {d for d in DEFECTS[target] if d(cases[r.name])} for r in run.failures}
    assert [name for name, defects in causes.items() if not defects] == []
    assert set().union(*causes.values()) == set(DEFECTS[target])
    assert all(finding.known_defects for finding in run.findings)
    if target == HELIUM:
        kinds = {r.kind for r in run.failures if row_with_uneven_ends in causes[r.name]}
        assert kinds >= {"refused", "wrong-values"}


def ones(*shape, value=1, **more):
    return codes(np.full(shape, value), **more)


def counting(*shape):
    return codes(np.arange(1, np.prod(shape) + 1).reshape(shape))


@pytest.mark.parametrize(
    ("target", "operator", "image", "weights", "scale", "right", "wrong"),
    [
        (HOST, Conv2D(groups=2), ones(1, 1, 1, 2), ones(2, 1, 1, 1), 1, [1, 1], "crash"),
        (
            HELIUM,
            Conv2D(padding=(1, 0, 0, 0)),
            ones(1, 1, 1, 4),
            ones(1, 1, 1, 4),
            1,
            [0, 4],
            [4, -91],
        ),
        (HELIUM, Conv2D(stride=(1, 4)), counting(1, 1, 7, 1), ones(1, 1, 2, 1), 1, [3, 11], [3, 5]),
        (HELIUM, Conv2D(stride=(1, 4)), counting(1, 1, 4, 1), ones(1, 1, 2, 1), 1, [3], "refused"),
        (
            HELIUM,
            Conv2D(stride=(1, 4), padding="same"),
            ones(1, 1, 9, 1),
            ones(1, 1, 5, 1),
            1,
            [3, 5, 3],
            [3, 5, -88],
        ),
        (
            HELIUM,
            Conv2D(stride=(1, 4)),
            ones(1, 1, 2, 16),
            ones(1, 1, 2, 16),
            1,
            [32],
            "stray-read",
        ),
        (
            HELIUM,
            Conv2D(padding="same"),
            ones(1, 1, 1, 4),
            ones(1, 1, 3, 4, bits=4),
            1,
            [4],
            "refused",
        ),
        (
            HELIUM,
            Conv2D(stride=(1, 4), padding="same"),
            ones(1, 1, 5, 1),
            codes([[[[1], [2], [3]]]], bits=4),
            1,
            [5, 3],
            [3, 3],
        ),
        (
            HELIUM,
            FullyConnected(),
            ones(1, 1),
            codes(np.full((4, 1), 2), [1, 2, 3, 4], 1, axis=0),
            1,
            [1, 2, 3, 4],
            [1, 1, 1, 1],
        ),
        (
            M4,
            Conv2D(),
            ones(1, 1, 2, 513, dtype="i2"),
            ones(1, 1, 1, 513),
            1,
            [513, 513],
            [422, 32767],
        ),
        (
            HOST,
            Conv2D(),
            ones(1, 1, 1, 517, dtype="i2", value=32767),
            ones(1, 1, 1, 517, value=127),
            2**17,
            [16414],
            [-16354],
        ),
    ],
)
def test_the_smallest_case_of_each_defect(target, operator, image, weights, scale, right, wrong):
    root = runtime_root("cmsis-nn", target)
    case = operator.case("defect", image, weights, output=Quantization(scale))
    write_suite([case], "s", "cmsis-nn")
    (result,) = run_suite("s", target, runtime_root=root, runner="small").results
    assert case.output.data.ravel().tolist() == right
    assert (result.kind if result.observed is None else result.observed.ravel().tolist()) == wrong


def test_single_rounding_matches_only_a_library_built_for_it():
    single, usual = runtime_root("cmsis-nn", "host-single-rounding"), runtime_root("cmsis-nn")
    generate("conv2d", "s", runtime="cmsis-nn", level="smoke", rounding="single")
    assert run_suite("s", runtime_root=single).exit_status == 0
    assert "try `--rounding double`" in run_suite("s", runtime_root=usual).findings[0].cause


def test_standalone_files_inline_the_adapter():
    options = f"conv2d {SMALL} --runtime cmsis-nn --dtype int8,int4,int16 --standalone --run"
    assert "3 passed" in cli(options, "--runtime-root", runtime_root("cmsis-nn"))


@pytest.mark.parametrize("operator", [Conv2D, DepthwiseConv2D])
def test_only_a_trailing_pad_that_its_interface_cannot_express_is_left_out(operator):
    def bind(kernel, pads, stride=1):
        operands = ones(1, 3, 3, 1), ones(1, *kernel, 1)
        case = operator(padding=pads, stride=stride).case("c", *operands, output=Quantization(1.0))
        return runtime_named("cmsis-nn").bind(case)

    for kernel, pads in [((1, 1), (0, 0, 0, 1)), ((1, 1), (0, 2, 0, 0)), ((1, 3), (0, 1, 1, 1))]:
        with pytest.raises(InputError, match="no trailing pad"):
            bind(kernel, pads)
    bind((1, 1), (1, 1, 1, 1))
    bind((2, 2), (0, 1, 0, 1))
    bind((1, 1), (0, 1, 0, 1), stride=2)  # No window reaches it.


def test_helium_reads_ahead_within_the_slack_that_its_runtime_declares():
    root = runtime_root("cmsis-nn", HELIUM)
    cli(f"conv2d {SMALL} --runtime cmsis-nn --out s")
    run = f"run s --target {HELIUM} --runtime-root {root}"
    assert "up to 16 bytes past the end" in cli(run)
    assert "past the end of the filter" in cli(f"{run} --read-slack 0", status=1)
