"""What users do with conventions: Conv2D under each, `compare`, and the Python interface."""

import numpy as np
import pytest

from support import SMALL, cli, codes
from testgen import (
    Conv2D,
    InputError,
    Quantization,
    SmallFloat,
    Tensor,
    compare_conventions,
    generate,
    read_suite,
    run_suite,
    write_suite,
)
from testgen import QuantizationType as Q
from testgen.quant.conventions import CONVENTIONS


def test_conv2d_runs_under_every_convention():
    lines = [f"--convention {name}" for name in CONVENTIONS]
    lines += [f"--convention {name} --dtype uint8" for name in ("pytorch", "onnx", "utensor")]
    lines += ["--convention pytorch --filter-quant per-channel-asymmetric"]
    lines += ["--convention pytorch --dtype uint8 --filter-quant per-channel-symmetric"]
    cases = []
    for number, line in enumerate(lines):
        cli(f"conv2d {SMALL} {line} --out one")
        (case,) = read_suite("one").cases
        assert case.input.quantization.convention == line.split()[1]
        assert len(np.unique(case.output.data)) > 12
        cases.append(case.renamed(f"c{number}"))
    assert {case.dtype for case in cases} == {"int8", "uint8"}
    assert cases[-2].tensors["filter"].zero_point.any()
    write_suite(cases, "s")
    assert run_suite("s", runner="small").counts["passed"] == len(cases)
    assert "no zero point for the int8 filter" in cli(
        f"conv2d {lines[-2]} --runtime tflm", status=2
    )


def test_conv2d_quantizes_the_users_data_as_the_convention_does():
    image = np.random.default_rng(0).normal(size=(1, 4, 4, 2))
    case = generate("conv2d", input_data=image, convention="utensor").cases[0]
    theirs = Tensor(image).quantize(Q.PER_TENSOR_SYMMETRIC, convention="utensor")
    assert np.array_equal(case.input.data, theirs.data)
    assert not np.array_equal(theirs.data, Tensor(image).quantize(Q.PER_TENSOR_SYMMETRIC).data)


def test_a_convention_chooses_among_the_default_cases():
    cases = generate("fake-quant", convention="paddle").cases
    assert len(cases) > 10
    assert {case.params["convention"] for case in cases} == {"paddle"}


def test_a_large_bias_raises_the_scale_only_of_weights_that_testgen_quantized():
    image, bias = codes([[[[1]]]], 0.01), Tensor([1e3])
    weights = Tensor([[[[1e-6]]]]).quantize(Q.PER_CHANNEL_SYMMETRIC, narrow_range=True)
    assert Conv2D().case("c", image, weights, bias).tensors["bias"].data.tolist() == [2**30]
    with pytest.raises(InputError, match="does not fit 32 bits"):
        Conv2D().case("c", image, Tensor(weights.data, weights.quantization), bias)


def test_compare_shows_where_conventions_part():
    np.save("x.npy", np.array([-3, 0.5, 1.5, 2.5, 252], "f4"))
    rows = {row.convention: row for row in compare_conventions("x.npy")}
    assert rows["tflite"].quantized.data.tolist() == [-128, -124, -123, -122, 127]
    assert [rows[name].differing for name in ("tflite", "onnx", "pytorch", "utensor")] == [
        0,
        2,
        1,
        3,
    ]
    output = cli("compare x.npy --against onnx")
    assert output.splitlines()[1].split() == ["onnx", "uint8", "1", "3", "49.28", "0", "of", "5"]
    assert "No onnx: The onnx convention has 8 bits, not 4." in cli("compare x.npy --bits 4")
    assert "No convention takes this" in cli("compare x.npy --bits 40", status=2)
    assert "No such file" in cli("compare y.npy", status=2)


def test_utensors_32_bits_saturate_and_its_zero_point_does_not_wrap():
    wide = Quantization(1.0, bits=32, convention="utensor")
    assert Tensor([3e9, -3e9]).quantize_with(wide).data.tolist() == [2**31 - 1, -(2**31)]
    assert codes([0], 1, 10, "u1", convention="utensor").dequantize().data.tolist() == [-10]
    unsigned = Tensor([-3.0, 1]).quantize(Q.PER_TENSOR_ASYMMETRIC, convention="utensor", bits=32)
    assert (unsigned.dtype, unsigned.dequantize().data.tolist()) == ("uint32", [-3, 1])


def test_the_drafts_groups_each_have_their_own_parameters():
    values = np.random.default_rng(0).normal(3, 1, (3, 10))
    options = {"convention": "keras-gptq-draft", "bits": 4}
    whole = Tensor(values).quantize(Q.PER_CHANNEL_ASYMMETRIC, group_size=4, **options)
    parts = [
        Tensor(values[:, n : n + 4]).quantize(Q.PER_CHANNEL_ASYMMETRIC, **options)
        for n in (0, 4, 8)
    ]
    assert np.array_equal(whole.data, np.hstack([part.data for part in parts]))
    assert whole.scale.shape == (3, 3)


@pytest.mark.parametrize("shape", [(300_001, 3), (3, 300_001), (40, 70, 90), (100_003, 2, 2)])
def test_large_tensors_give_the_codes_of_the_plain_formula(shape):
    values = np.random.default_rng(0).normal(size=shape).astype("f4")
    for axis in range(len(shape)):
        tensor = Tensor(values).quantize(Q.PER_CHANNEL_SYMMETRIC, axis, convention="pytorch")
        others = tuple(other for other in range(len(shape)) if other != axis)
        scale = np.abs(values).max(others, keepdims=True) * 2 / np.float32(255)
        assert np.array_equal(tensor.data, np.clip(np.rint(values / scale), -128, 127))


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        (
            Q.PER_TENSOR_SYMMETRIC,
            {"convention": "pytorch", "signed": False},
            "no unsigned symmetric",
        ),
        (Q.PER_TENSOR_SYMMETRIC, {"convention": "utensor", "bits": 16}, "8 or 32 bits"),
        (Q.PER_TENSOR_SYMMETRIC, {"convention": "keras-gptq", "bits": 16}, "2 to 8 bits"),
        (Q.PER_TENSOR_SYMMETRIC, {"convention": "paddle", "reduce_range": True}, "no reduce_range"),
        (Q.PER_CHANNEL_SYMMETRIC, {"convention": "paddle", "axis": 2}, "axis 0 or 1"),
        (Q.PER_CHANNEL_ASYMMETRIC, {"convention": "onnx"}, "tf2onnx cannot convert"),
        (Q.PER_CHANNEL_ASYMMETRIC, {"convention": "keras-gptq", "group_size": 0}, "from 1"),
    ],
)
def test_what_a_framework_lacks_is_an_error_that_says_so(kind, options, message):
    with pytest.raises(InputError, match=message):
        Tensor(np.arange(-4.0, 4).reshape(2, 2, 2)).quantize(kind, **options)


def test_small_floats_refuse_nan_and_saturate_infinity():
    assert SmallFloat.named("FP4").decode(SmallFloat(2, 1).encode([np.inf, -7])).tolist() == [6, -6]
    with pytest.raises(InputError, match="NaN"):
        SmallFloat(4, 3).encode([np.nan])
