"""`testgen conv2d`, up to the files that it writes."""

import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import SMALL, cli, manifest, shell
from testgen import generate, read_suite
from testgen.render import literals


def test_manifest_and_vectors_have_the_documented_form():
    cli(
        f"conv2d {SMALL} --stride 1x2 --padding same --activation RELU6 --dtype int4 --runtime tflm"
    )
    written = manifest("generated/conv2d-tflm")
    (case,) = written["cases"]
    assert (written["format"], written["runtime"], written["seed"]) == (1, "tflm", 0)
    assert (case["operator"], case["rounding"], case["tolerance"]) == ("conv2d", "double", 0)
    params, weights = case["params"], case["tensors"]["filter"]
    assert (params["stride"], params["pads"], params["activation"]) == (
        [1, 2],
        [1, 1, 1, 1],
        "relu6",
    )
    assert len(params["multiplier"]) == len(params["shift"]) == len(weights["scale"]) == 4
    assert (weights["dtype"], weights["shape"], weights["axis"]) == ("int4", [4, 3, 3, 3], 0)
    vectors = np.load("generated/conv2d-tflm/vectors.npz")
    assert set(vectors) == {f"random_0_int4/{r}" for r in ("input", "filter", "bias", "output")}
    stored = vectors["random_0_int4/filter"]
    assert (stored.dtype, stored.shape, np.abs(stored).max()) == (np.int8, (4, 3, 3, 3), 7)


def test_the_default_suite_touches_every_parameter(conv2d_suite):
    cases = read_suite(conv2d_suite()).cases
    for dtype in ("int8", "int4", "int16", "uint8", "float32"):
        own = [case for case in cases if case.dtype == dtype]
        seen = {name: {case.params.get(name) for case in own} for name in own[0].params}
        assert seen["padding"] == {"same", "valid", "explicit"}
        assert seen["activation"] == {"none", "relu", "relu6", "relu_n1_to_1"}
        assert any(height != width for height, width in seen["stride"])
        assert any(height != width for height, width in seen["dilation"])
        assert max(seen["groups"]) > 1
        assert any(case.operator.clamp for case in own)
        assert any("bias" not in case.tensors for case in own)
        assert any(case.input.shape[0] >= 3 for case in own)
    assert {case.rounding for case in cases if case.dtype == "int16"} == {"double", "reduced"}


def test_a_case_depends_only_on_the_seed_and_its_name():
    def outputs(**options):
        cases = generate("conv2d", input="1x4x4x2", **options).cases
        return {case.name: case.output.data.tolist() for case in cases}

    alone = outputs()
    assert alone.items() <= outputs(count=3, dtype="float32,int8").items()
    assert alone != outputs(seed=1)


def test_generation_imports_no_framework():
    job = "testgen.generate('conv2d', runtime='tflm', level='smoke')"
    code = f"import sys, testgen; {job}; print(*sys.modules)"
    modules = shell(sys.executable, "-c", code).split()
    assert "testgen.render.tflite" in modules
    assert not {"tensorflow", "tflite_micro", "rich"} & set(modules)


def test_single_rounding_replaces_double_and_leaves_reduced():
    usual, single = (generate("conv2d", level="smoke", rounding=r).cases for r in (None, "single"))
    pairs = list(zip(usual, single, strict=True))
    assert {(a.rounding, b.rounding) for a, b in pairs} == {
        ("double", "single"),
        ("reduced", "reduced"),
        (None, None),
    }
    differing = {a.rounding for a, b in pairs if not np.array_equal(a.output.data, b.output.data)}
    assert differing == {"double"}


def test_utensors_tolerance_is_one_for_ordinary_data_and_grows_when_it_must():
    assert generate("conv2d", count=1, runtime="utensor").cases[0].tolerance == 1
    suite = generate("conv2d", runtime="utensor", dtype="int8")
    tolerances = {case.name: case.tolerance for case in suite.cases}
    assert tolerances["valid_padding_int8"] == 1 < tolerances["long_sum_1x1_int8"]


def test_a_default_suite_lists_what_the_runtime_lacks():
    assert "utensor has no dilation" in cli("conv2d --runtime utensor --level smoke --out s")
    assert {"name": "dilation_int8", "reason": "utensor has no dilation"} in manifest("s")[
        "skipped"
    ]
    cli("conv2d --runtime utensor --level smoke --out s --fail-on-skip", status=1)


def test_quantization_types_reach_the_tensors():
    cli(
        f"conv2d {SMALL} --out s --input-quant PER_TENSOR_SYMMETRIC --runtime utensor "
        "--filter-quant per-channel-asymmetric --output-quant per_tensor_symmetric"
    )
    case = read_suite("s").cases[0]
    assert (case.input.zero_point.item(), case.output.zero_point.item()) == (0, 0)
    assert case.tensors["filter"].zero_point.any()


@pytest.mark.parametrize(
    ("layout", "axes"), [("ohwi", (0, 1, 2, 3)), ("hwio", (1, 2, 3, 0)), ("OIHW", (0, 3, 1, 2))]
)
def test_the_users_own_tensors_as_they_are_saved(layout, axes):
    rng = np.random.default_rng(0)
    image, weights, bias = rng.normal(size=(5, 6, 3)), rng.normal(size=(4, 2, 5, 3)), np.arange(4)
    np.save("x.npy", np.asfortranarray(image))
    np.save("w.npy", weights.transpose(axes).astype(">f8"))
    np.save("b.npy", bias.reshape(1, 4))
    cli(
        "conv2d --input-data x.npy --filter-data w.npy --bias-data b.npy --out s "
        f"--filter-layout {layout} --dtype float32,int8"
    )
    floats, quantized = read_suite("s").cases
    windows = np.lib.stride_tricks.sliding_window_view(image, (2, 5), (0, 1))
    expected = np.einsum("yxchw,ohwc->yxo", windows, weights)[None] + bias
    assert np.allclose(floats.output.data, expected, atol=1e-5)
    assert np.allclose(quantized.output.dequantize().data, expected, atol=0.3)


def test_int8_files_are_taken_as_codes():
    image, weights = np.int8([[[5], [-128]]]), np.int8([[[[3]]], [[[-7]]]])
    case = generate("conv2d", input_data=image, filter_data=weights, bias_data=[10, 20]).cases[0]
    assert case.input.data.ravel().tolist() == [5, -128]
    assert case.tensors["filter"].data.ravel().tolist() == [3, -7]
    assert case.tensors["bias"].data.tolist() == [10, 20]


@given(st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=1))
def test_float_literals_round_trip(values):
    expected = np.array(values, np.float32)
    text = literals.array("a", expected).partition("{")[2].partition("}")[0]
    words = text.replace(",", " ").split()
    assert all("." in word and word.endswith("f") for word in words)
    assert np.array([word[:-1] for word in words], np.float32).tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--input 1x0x4x3", "input must be three or four whole numbers"),
        ("--input 4x4", "input must be"),
        ("--input 1x99999x99999x99", "limit"),
        ("--input 1x4x4x1 --padding 0,0,0,999999999", "limit"),
        ("--count 999999", "limit"),
        ("--count 0", "count must be"),
        ("--input 1x2x2x3", "3x3 kernel is larger than the 2x2 input"),
        ("--input 1x4x4x3 --dilation 2", "5x5 dilated"),
        ("--groups 3", "3 groups do not divide the 32 input channels"),
        ("--groups 2 --filters 5", "do not divide the 5 filters"),
        ("--stride 0", "stride must be"),
        ("--padding 1,2", "same, valid or four numbers"),
        ("--activation gelu", "one of none, relu"),
        ("--activation relu --clamp 0,5", "not both"),
        ("--clamp -300,5", "from -128 to 127"),
        ("--dtype int7", "one of int8"),
        ("--bias-bits 64 --dtype int8", "is for 16x8"),
        ("--runtime tvm", "not a runtime"),
        ("--runtime utensor --dtype int16", "utensor has no int16"),
        ("--runtime utensor --dilation 2", "utensor has no dilation"),
        ("--runtime utensor --rounding single", "no build with single rounding"),
        ("--runtime utensor-symquant --no-bias", "without a bias"),
        ("--runtime tflm --padding 1,0,0,0", "tflm has no explicit padding"),
        ("--runtime tflm --clamp -5,5", "no explicit clamp"),
        ("--runtime tflm --filter-quant per-channel-asymmetric", "no zero point"),
        ("--runtime tflm --dtype int16 --input-quant per-tensor-asymmetric", "no zero point"),
        ("--input-quant per-channel-symmetric", "one scale for the input"),
        ("--dtype float32 --filter-quant per-tensor-symmetric", "would ignore"),
        ("--emit-tflite --padding 1,0,0,0", "drop --emit-tflite"),
        ("--level smoke --filters 2", "--level"),
        ("--junit x.xml", "Add --run"),
        ("--input-data absent.npy", "absent.npy: No such file"),
        ("--input-data nan.npy", "nan.npy: The data holds NaN at [0, 0, 0]"),
        ("--input-data text.npy", "not a .npy file"),
        ("--input-data cut.npy", "cut short"),
        ("--input-data header.npy", "header is damaged"),
        ("--input-data many.npz", ".npz"),
        ("--input-data objects.npy", "not real numbers"),
        ("--filter-data image.npy", "Reshape it to OHWI"),
        ("--input-data image.npy --input 1x9x9x9", "the data has 1x4x4x3"),
        ("--bias-data image.npy --no-bias", "contradict"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(options, message):
    np.save("image.npy", np.ones((4, 4, 3)))
    np.save("nan.npy", np.full((4, 4, 3), np.nan))
    np.save("objects.npy", np.array([{}]))
    np.savez("many.npz", np.ones(3))
    whole = Path("image.npy").read_bytes()
    Path("text.npy").write_text("1, 2, 3, 4, 5")
    Path("cut.npy").write_bytes(whole[:-9])
    Path("header.npy").write_bytes(whole.replace(b"'shape': (", b"'shape': ["))
    output = cli(f"conv2d {options}", status=2)
    assert message in output
    assert output.count("\n") == 1
    assert not Path("generated").exists()


def test_scales_for_each_channel_of_an_input_are_refused_with_the_choices():
    refusal = cli("conv2d --input-quant per-channel-symmetric", status=2)
    assert refusal.endswith("Use --input-quant per-tensor-asymmetric or per-tensor-symmetric.\n")
