"""The NumPy reference against TensorFlow and TFLite Micro."""

import random
from pathlib import Path

import numpy as np
import pytest
import tflite

from support import SMALL, cli, manifest
from testgen import (
    InputError,
    LeakyRelu,
    Quantization,
    Softmax,
    Tensor,
    UnsupportedError,
    generate,
    read_suite,
    write_suite,
)
from testgen.cases.formats import Format
from testgen.cases.requests import Requested
from testgen.ops import spec_named
from testgen.oracles import ORACLES, verify

FORMATS = [
    Format("int8"),
    Format("int4"),
    Format("int16", 64),
    Format("int16", 32),
    Format("float32"),
]


def random_cases(count):
    spec, rng, made = spec_named("conv2d"), random.Random(2), 0
    while made < count:
        groups = rng.choice([1, 1, 1, 2, 3])
        options = {
            "input": [rng.randint(1, top) for top in (3, 9, 9)] + [groups * rng.randint(1, 9)],
            "filters": groups * rng.randint(1, 6),
            "kernel": [rng.randint(1, 4), rng.randint(1, 4)],
            "stride": [rng.randint(1, 4), rng.randint(1, 4)],
            "dilation": [rng.choice([1, 1, 2, 3]), rng.choice([1, 1, 2, 3])],
            "padding": rng.choice(["same", "valid", [rng.randint(0, 3) for _ in range(4)]]),
            "groups": groups,
            "activation": rng.choice(["none", "relu", "relu6", "relu_n1_to_1"]),
            "no_bias": rng.random() < 0.2,
        }
        formats = [FORMATS[made % len(FORMATS)]]
        try:
            recipe = spec.recipe.requested(spec.operator, options, {}, formats)
            yield from Requested(recipe, formats, made, 1)
            made += 1
        except InputError as error:
            assert "is larger than" in str(error)


@pytest.mark.parametrize("oracle", ORACLES)
def test_no_mismatch_on_random_cases(oracle):
    result = verify(random_cases(1500), oracle)
    assert (result.disagreed, result.unjudged, len(result.agreed)) == ({}, [], 1500)


@pytest.mark.long
@pytest.mark.parametrize("oracle", ORACLES)
def test_no_mismatch_on_the_thorough_suite(oracle, conv2d_suite):
    cases = read_suite(conv2d_suite("thorough", seed=3)).cases
    result = verify(cases, oracle)
    lacking = [case.name for case in cases if case.dtype == "uint8" and oracle == "tflite-micro"]
    assert result.disagreed == {}
    assert [name for name, _ in result.unjudged] == lacking


@pytest.mark.parametrize("oracle", ORACLES)
@pytest.mark.parametrize(("runtime", "dtype"), [("utensor", "int8"), ("reference", "float32")])
def test_verify_fails_on_one_moved_value(oracle, runtime, dtype):
    case = generate("conv2d", "s", input="1x4x4x2", dtype=dtype, runtime=runtime).cases[0]
    assert "1 agree, 0 differ" in cli(f"verify s --oracle {oracle}")
    moved = case.output.data.copy()
    moved[0, 1, 0, 2] += 1 if dtype == "int8" else 3 * case.tolerance
    write_suite([case.with_output(moved)], "s", runtime)
    assert "at [0, 1, 0, 2]" in cli(f"verify s --oracle {oracle}", status=1)


@pytest.mark.parametrize("oracle", ORACLES)
@pytest.mark.parametrize(("operator", "name"), [("split", "output_1"), ("svdf", "state")])
def test_verify_judges_every_written_tensor_to_its_last_value(oracle, operator, name):
    (case,) = generate(operator, "s", count=1).cases
    moved = case.tensors[name].data.copy()
    moved.flat[-1] ^= 1
    agreed, disagreed, _ = verify([case, case.renamed("moved").with_outputs({name: moved})], oracle)
    assert agreed == [case.name]
    assert f"1 of {moved.size} values of {name} differ" in disagreed["moved"]


def test_int16_greater_which_no_oracle_judges_agrees_with_the_real_values():
    for case in generate("greater", "s", dtype="int16").cases:
        first, second = (t.centred * float(t.scale[0]) for t in case.inputs.values())
        # Each is rounded to 1/256, twice over.
        is_clear = np.abs(first - second) > 2 / 256
        assert np.array_equal(case.output.data & is_clear, (first > second) & is_clear), case.name


def test_a_case_on_which_tflite_micros_releases_differ_is_not_put_to_it():
    # 6 * 3/8 is a tie of the first rounding. In float64 this factor is just below 3/8.
    x, y = Tensor(np.array([6], np.int8), Quantization(1.0)), Quantization(8 / 3)
    case = LeakyRelu().case("tie", x, output=y)
    assert case.output.data.tolist() == [3]
    assert verify([case], "tensorflow").agreed == ["tie"]
    assert [name for name, _ in verify([case], "tflite-micro").unjudged] == ["tie"]
    with pytest.raises(UnsupportedError, match="releases that differ"):
        write_suite([case], "s", "tflm")


def test_verify_lists_what_it_cannot_judge_and_fails_if_that_is_all():
    cli(f"conv2d {SMALL} --out s --rounding single --dtype int8,float32")
    assert "Not judged random_0_int8" in cli("verify s --oracle tflite-micro")
    cli(f"conv2d {SMALL} --out s --rounding single")
    assert "could judge no case" in cli("verify s --oracle tflite-micro", status=1)


@pytest.mark.parametrize(
    ("command", "oracle", "words"),
    [
        ("fully-connected --count 1", "tensorflow", "as a 1x1 convolution"),
        (f"conv2d {SMALL} --no-bias", "tensorflow", "with a bias of zeros"),
        (f"conv2d {SMALL} --padding 1,0,2,0", "tflite-micro", "with the explicit pads moved"),
        (f"conv2d {SMALL} --clamp -9,9", "tflite-micro", "without the explicit clamp"),
        (f"conv2d {SMALL} --dtype float32 --activation relu", "tensorflow", "with the fused"),
        ("conv2d --input 1x4x4x4 --groups 2 --dtype float32", "tensorflow", "as one convolution"),
    ],
)
def test_verify_says_where_an_oracle_judged_a_stand_in(command, oracle, words):
    cli(f"{command} --out s")
    output = cli(f"verify s --oracle {oracle}")
    assert f"Judged 1 case {words}" in output
    assert "1 were judged through a stand-in" in output


def test_verify_names_no_stand_in_where_there_was_none():
    cli("fully-connected --count 1 --out s")
    assert cli("verify s --oracle tflite-micro") == "1 agree, 0 differ, 0 not judged\n"


def test_verify_holds_small_results_to_their_own_bound():
    case = Softmax().case("small", Tensor(np.array([[0, -25]], np.float32)))
    moved = case.renamed("moved").with_output(case.output.data + 1e-9)
    agreed, disagreed, _ = verify([case, moved], "tflite-micro")
    assert (agreed, list(disagreed)) == (["small"], ["moved"])


def test_emitted_models_read_back_through_the_schema():
    cli(f"conv2d {SMALL} --out s --emit-tflite --stride 1x2 --dilation 2x1 --padding same")
    case = read_suite("s").cases[0]
    data = Path("s/models/random_0_int8.tflite").read_bytes()
    model = tflite.Model.GetRootAs(data)
    graph, options = model.Subgraphs(0), tflite.Conv2DOptions()
    options.Init(data, graph.Operators(0).BuiltinOptions().Pos)
    assert model.OperatorCodes(0).BuiltinCode() == tflite.BuiltinOperator.CONV_2D
    assert (options.StrideH(), options.StrideW(), options.DilationHFactor()) == (1, 2, 2)
    assert options.Padding() == tflite.Padding.SAME
    weights = graph.Tensors(1)
    stored = model.Buffers(weights.Buffer()).DataAsNumpy()
    assert np.array_equal(stored.view(np.int8), case.tensors["filter"].data.ravel())
    assert np.array_equal(weights.Quantization().ScaleAsNumpy(), case.tensors["filter"].scale)
    assert data.index(stored.tobytes()) % 16 == 0


def test_a_default_suite_has_a_model_for_every_case_with_named_padding():
    assert "No model for" in cli("conv2d --out s --dtype int8 --emit-tflite")
    named = {c["name"] for c in manifest("s")["cases"] if c["params"]["padding"] != "explicit"}
    named.remove("clamp_unpadded_int8")  # No fused activation gives its clamp.
    assert named <= {path.stem for path in Path("s/models").iterdir()}
