"""The forms of an operator that only extended suites have, and cases on which a runtime aborts."""

import numpy as np
import pytest

from support import cli, codes, manifest
from testgen import (
    AveragePool2D,
    FullyConnected,
    Logistic,
    MaxPool2D,
    Quantization,
    Requantize,
    Softmax,
    Tanh,
    Tensor,
    TransposeConv2D,
    generate,
    read_suite,
    run_suite,
    shrink_case,
    write_suite,
)
from testgen.oracles import verify


def row(*values):
    return Tensor(np.array(values, np.float32).reshape(1, 1, -1, 1))


@pytest.mark.parametrize(
    ("width", "kernel", "stride", "pad", "ceil_mode", "count_padding", "in_pytorch"),
    [
        (5, 2, 2, 0, False, False, [18, 42]),
        (5, 2, 2, 0, True, False, [18, 42, 60]),
        (5, 2, 2, 0, True, True, [18, 42, 60]),
        (5, 3, 2, 1, False, False, [18, 36, 54]),
        (5, 3, 2, 1, False, True, [12, 36, 36]),
        (5, 2, 2, 1, True, False, [12, 30, 54]),
        (5, 2, 2, 1, True, True, [6, 30, 54]),
        (5, 4, 3, 1, True, True, [18, 36]),
    ],
)
def test_average_pool_gives_what_pytorch_gives(
    width, kernel, stride, pad, ceil_mode, count_padding, in_pytorch
):
    """The values are those of torch.nn.functional.avg_pool2d in PyTorch 2.13."""
    modes = {"ceil_mode": ceil_mode, "count_padding": count_padding}
    pool, values = (
        AveragePool2D((1, kernel), (1, stride), (0, 0, pad, pad), **modes),
        12 * np.arange(1, width + 1),
    )
    assert pool.case("c", row(*values)).output.data.ravel().tolist() == in_pytorch
    coded = codes(values.reshape(1, 1, -1, 1) + 7, zero_point=7)
    assert pool.case("c", coded).output.centred.ravel().tolist() == in_pytorch


@pytest.mark.parametrize("operator", [Logistic, Tanh])
def test_an_int16_scale_on_which_tflite_micro_asserts_is_skipped_for_it(operator):
    fine, coarse = (operator().case("c", codes([5], scale, dtype=np.int16)) for scale in (2.6, 2.7))
    suite = write_suite([fine.renamed("fine"), coarse], "s", "tflm", skip_unsupported=True)
    assert [each.name for each in suite.skipped] == ["c"]


def test_explicit_pads_take_no_part_in_a_maximum_and_are_cut_from_a_transposed_output():
    largest = MaxPool2D((1, 3), 1, (0, 0, 2, 1)).case("c", row(-5, -3, -4))
    assert largest.output.data.ravel().tolist() == [-5, -3, -3, -3]
    spread = TransposeConv2D((1, 2), (0, 0, 1, 0)).case("c", row(1, 10), row(1, 2, 3))
    assert spread.output.data.ravel().tolist() == [2, 13, 20, 30]


def test_wider_outputs():
    halves = Softmax(int16_output=True).case("c", codes([[3, 3]], 0.1))
    assert (halves.output.dtype, halves.output.data.tolist()) == ("int16", [[0, 0]])
    wide = Requantize(to="int32").case("c", codes([-128, 127], 1000), output=Quantization(1.0))
    assert wide.output.data.tolist() == [-128_000, 127_000]


@pytest.mark.parametrize(("flag", "shape"), [("", (30, 64)), ("--keep-dims", (1, 30, 64))])
def test_fully_connected_on_three_axes(flag, shape):
    assert "2 passed" in cli(
        f"fully-connected --input 1x30x5 {flag} --dtype int8,float32 --out s --run --runner small"
    )
    cases = read_suite("s").cases
    assert {(case.input.shape, case.output.shape) for case in cases} == {((1, 30, 5), shape)}
    assert len(verify(cases, "tflite-micro").agreed) == 2
    np.save("x.npy", x := np.arange(150.0).reshape(1, 30, 5))
    own = generate("fully-connected", input_data="x.npy", keep_dims=bool(flag), dtype="float32")
    assert np.array_equal(own.cases[0].input.data, x) and own.cases[0].output.shape == shape


ROWS_BY_FIRST_AXIS = """
#include "testgen/operators.h"
testgen_status testgen_fully_connected(const testgen_call* call,
                                       const testgen_fully_connected_params* params) {
  const int outputs = call->filter.shape[0], depth = call->filter.shape[1];
  const float *x = call->input.data, *w = call->filter.data, *bias = call->bias.data;
  for (int i = 0; i < call->input.shape[0] * outputs; ++i) {
    float sum = bias ? bias[i % outputs] : 0;
    for (int k = 0; k < depth; ++k) sum += x[i / outputs * depth + k] * w[i % outputs * depth + k];
    if (sum < params->clamp_float[0]) sum = params->clamp_float[0];
    ((float*)call->result)[i] = sum > params->clamp_float[1] ? params->clamp_float[1] : sum;
  }
  return TESTGEN_OK;
}
"""


def test_an_adapter_for_the_plain_form_passes_until_the_suite_is_extended(tmp_path):
    (tmp_path / "mine.c").write_text(ROWS_BY_FIRST_AXIS)
    job = "fully-connected --dtype float32 --level smoke --out s --run --runner small"
    assert " 0 failed" in cli(f"{job} --kernel-source mine.c")
    assert " 2 failed" in cli(f"{job} --kernel-source mine.c --extended", status=1)
    (bug,) = shrink_case("s", "input_2x3x19_kept_float32", "small", kernel_sources="mine.c").bugs
    assert bug.smallest.case.input.shape == (1, 2, 1)


@pytest.mark.parametrize("name", ["softmax", "requantize", "max-pool2d", "transpose-conv2d"])
def test_only_an_extended_suite_for_reference_has_the_rarer_forms(name):
    plain = generate(name, "a", level="smoke").names
    assert set(plain) < set(generate(name, "b", level="smoke", extended=True).names)
    for_micro = generate(name, "c", level="smoke", runtime="tflm")
    assert {*for_micro.names, *(each.name for each in for_micro.skipped)} > set(plain)


@pytest.mark.parametrize("runtime", ["tflm", "cmsis-nn"])
def test_a_case_on_which_the_runtime_aborts_is_written_on_request(runtime, tmp_path):
    np.save("x.npy", np.zeros((1, 512), np.int8))
    job = f"softmax --input-data x.npy --runtime {runtime} --emit-tflite --out s"
    assert "add up to 512; use shorter rows, or --allow-aborts" in cli(job, status=2)
    cli(f"{job} --allow-aborts")
    (case,) = read_suite("s").cases
    assert set(case.output.data.ravel().tolist()) <= {-128, -127}
    assert (tmp_path / "s/models/data_0_int8.tflite").exists()
    assert len(verify([case], "tflite-micro").unjudged) == 1


def quarter_and_a_bit():
    """Double rounding takes 5 x 1/4 to 3 halves, and those to 2."""
    return FullyConnected().case("c", codes([[5, 0]]), codes([[1, 1]]), output=Quantization(4.0))


def test_float64_rounding_is_what_tensorflows_fully_connected_does():
    assert quarter_and_a_bit().output.data.tolist() == [[2]]
    (case,) = write_suite([quarter_and_a_bit()], "one", rounding="float64").cases
    assert case.output.data.tolist() == [[1]]

    suite = generate("fully-connected", "s", dtype="int8,int16", level="smoke", rounding="float64")
    result = verify(read_suite("s").cases, "tensorflow")
    assert (len(result.agreed), result.disagreed) == (len(suite.cases), {})
    assert not any("1x1" in how for how in result.stand_ins)
    assert run_suite("s", runner="small").counts == {"passed": len(suite.cases)}


def test_each_operator_can_have_a_rule_of_its_own(tmp_path):
    (tmp_path / "plan.toml").write_text(
        'rounding = "single, Fully_Connected = float64, mul=double"\ndtype = "int8"\ncount = 1\n'
        + "".join(f'[[suite]]\noperator = "{n}"\n' for n in ("add", "mul", "fully-connected"))
    )
    cli("plan plan.toml")
    found = {
        path.name: manifest(path)["cases"][0]["rounding"]
        for path in tmp_path.glob("generated/[!.]*")
    }
    assert found == {
        "add-reference": "single",
        "mul-reference": "double",
        "fully-connected-reference": "float64",
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("add --rounding add=float64", "add has no float64 rounding"),
        ("add --rounding ad=single", "'ad' is not an operator"),
        ("add --rounding single,double", "two rules"),
        ("add --rounding half", "rounding must be double, single or float64"),
        ("fully-connected --count 1 --rounding float64 --runtime tflm", "no float64 rounding here"),
        ("softmax --int16-output --dtype float32", "Only int8 softmax"),
        ("max-pool2d --padding 2,0,0,0", "wholly in these pads"),
        ("average-pool2d --kernel 3 --ceil-mode --runtime tflm", "no ceil mode"),
        (
            "average-pool2d --padding 1,1,1,1 --count-padding --runtime cmsis-nn",
            "no counted padding",
        ),
        ("transpose-conv2d --padding 9,9,0,0", "take away the whole output"),
    ],
)
def test_bad_requests_get_one_message(line, message, tmp_path):
    output = cli(line, status=2)
    assert message in output
    assert (output.count("\n"), list(tmp_path.iterdir())) == (1, [])
