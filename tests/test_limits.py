"""Past a limit, every way in refuses before it allocates."""

import json
import os
import tracemalloc
import zipfile
from pathlib import Path

import flatbuffers
import numpy as np
import pytest
from operator_facts import facts_of
from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema

from support import cli, manifest, tiny_case
from testgen import InputError, from_model, generate, limits, write_suite
from testgen.api.generate import cases_for
from testgen.model.parameters import DATA
from testgen.ops import OPERATORS, spec_named
from testgen.textfile import read_text


@pytest.fixture(scope="module", autouse=True)
def modules_loaded():
    """Importing them is not what is measured."""
    cli("--help")
    cli("list")
    read_text(Path(__file__))


def refusal(line, most_bytes=4 << 20):
    tracemalloc.start()
    try:
        output = cli(line, status=2)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert ("limit" in output, output.count("\n")) == (True, 1), output
    assert peak < most_bytes
    assert not Path("generated").exists()
    return output


def shape_for(name, side):
    return facts_of(name).square_input.format(side=side, area=side**2, half=side // 2 + 1)


def sparse_file(path, size, start=b""):
    Path(path).write_bytes(start)
    os.truncate(path, size)


@pytest.mark.parametrize("name", OPERATORS)
def test_tensor_size_case_count_and_suite_size(name):
    few = "--filters 1" * any(option.name == "filters" for option in spec_named(name).options)
    assert "67,108,864 elements" in refusal(f"{name} --input {shape_for(name, 8193)}")
    assert "100,001 cases" in refusal(f"{name} --count 100001")
    assert "Lower --count" in refusal(f"{name} --input {shape_for(name, 4000)} {few} --count 68")


@pytest.mark.parametrize("name", OPERATORS)
def test_the_size_that_is_checked_is_the_size_that_is_made(name):
    cases = cases_for(name, "reference", 0, count=2)[0]
    assert cases.elements == sum(t.data.size for case in cases for t in case.tensors.values())


@pytest.mark.parametrize("name", OPERATORS)
def test_requested_cases_do_not_keep_the_floats_behind_their_codes(name):
    (case,) = cases_for(name, "reference", 0, count=1)[0]
    assert [role for role, tensor in case.tensors.items() if tensor.reals is not None] == []


@pytest.mark.parametrize(
    "line",
    [
        *(f"{name} --input 4000x4000x1 --input2 5" for name in ("add", "sub", "mul")),
        "add --input 4000x4000 --input2 9x4000x4000",
        "pad --input 1x4000x4000x1 --paddings 5000,0,5000,0",
        *(
            f"{name}-pool2d --input 1x4000x4000x1 --kernel {kernel} --stride 1 --padding same"
            for name in ("max", "average")
            for kernel in (100, 9000)
        ),
        "conv2d --filters 2000000000",
        "conv2d --input 1x4000x4000x1 --filters 1 --padding 5000,0,5000,0 --stride 99",
        "conv2d --input 1x4000x4000x1 --filters 1 --padding same --dilation 5000",
        "conv2d --input 1x500x500x200 --filters 200 --kernel 5",
        "depthwise-conv2d --depth-multiplier 2000000000",
        "fully-connected --input 1x9000 --filters 9000",
        "transpose-conv2d --stride 5000",
    ],
)
def test_small_enough_inputs_that_would_give_too_much(line):
    refusal(line)


@pytest.mark.parametrize("name", OPERATORS)
def test_a_npy_file_is_refused_by_its_header(name):
    np.lib.format.open_memmap("x.npy", "w+", np.int8, (1, 8193, 8193, 1))
    for option in spec_named(name).options:
        if option.kind is DATA:
            assert f"{option.flag} x.npy" in refusal(f"{name} {option.flag} x.npy")


def test_other_ways_in_for_an_array():
    np.lib.format.open_memmap("x.npy", "w+", np.float32, (8193, 8193))
    refusal("compare x.npy")
    refusal("from-model model.tflite --input-data x.npy")
    np.save("x.npy", np.zeros([1] * 7))
    assert "7 dimensions" in refusal("compare x.npy")
    with pytest.raises(InputError, match="limit"):
        generate("relu", input_data=np.broadcast_to(1.0, (1 << 20, 1 << 20)))


def test_cases_from_python_are_counted_first():
    with pytest.raises(InputError, match="100,001 cases"):
        write_suite([tiny_case("a")] * 100_001, "s")


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ('input = ["4", "8193x8193"]', "plan.toml:4: The input would be 8193x8193"),
        (f"input = {[f'4000x{4000 + n}' for n in range(40)]}", "Sweep over less"),
        ("count = 100_001", "100,002 cases"),
        ("#" * limits.MAX_PLAN_BYTES, "1 MiB"),
    ],
    ids=["tensor", "sweep", "cases", "file"],
)
def test_a_plan_is_refused_before_its_first_suite_is_made(last, message):
    first = '[[suite]]\noperator = "relu"\ninput = "4000x4000"'
    Path("plan.toml").write_text(f'{first}\n[[suite]]\noperator = "tanh"\n{last}')
    assert message in refusal("plan plan.toml")


@pytest.mark.parametrize("start", [b"\0\0\0\0TFL3", b"\x89HDF"], ids=["tflite", "keras"])
def test_a_model_file(start):
    sparse_file("model", limits.MAX_MODEL_BYTES + 1, start)
    assert "268,435,457 bytes" in refusal("from-model model")


def save_model(layers, side):
    """So many RELUs, all of one square input."""
    generate("relu", "source", input="2x2", dtype="float32", emit_tflite=True)
    model = schema.ModelT.InitFromPackedBuf(next(Path("source/models").iterdir()).read_bytes())
    model.subgraphs[0].operators *= layers
    for tensor in model.subgraphs[0].tensors:
        tensor.shape = [side, side]
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    Path("model.tflite").write_bytes(builder.Output())


@pytest.mark.parametrize(
    ("layers", "side", "message"),
    [(10_001, 2, "10,001 layers"), (1, 8193, "8193x8193"), (40, 4000, "--layers")],
)
def test_what_a_model_holds(layers, side, message):
    save_model(layers, side)
    assert message in refusal("from-model model.tflite")


def test_an_empty_tensor_in_a_model():
    save_model(1, 0)
    assert "its input is empty" in cli("from-model model.tflite", status=2)


def test_the_first_layers_of_a_model_that_is_too_large_as_a_whole(monkeypatch):
    save_model(3, 2)
    monkeypatch.setattr(limits, "MAX_SUITE_ELEMENTS", 16)
    refusal("from-model model.tflite")
    assert len(from_model("model.tflite", layers="0-1").cases) == 2


@pytest.mark.parametrize(
    ("cases", "side", "message"),
    [(1, 8193, "1x8193x8193x1"), (20, 8000, "elements exceed"), (100_001, 1, "100,001 cases")],
)
def test_a_manifest_is_refused_before_its_vectors_are_opened(cases, side, message):
    write_suite([tiny_case("a")], "s")
    Path("s/vectors.npz").unlink()
    entry = {"tensors": {"input": {"shape": [1, side, side, 1]}}} if side > 1 else 0
    Path("s/manifest.json").write_text(json.dumps({**manifest("s"), "cases": [entry] * cases}))
    assert message in refusal("score s")


def test_the_size_of_a_manifest_and_of_a_stored_array():
    write_suite([tiny_case("a")], "s")
    claim = "{'descr': '|i1', 'fortran_order': False, 'shape': (8193, 8193)}\n"
    with zipfile.ZipFile("s/vectors.npz", "w") as vectors:
        vectors.writestr("a/input.npy", b"\x93NUMPY\1\0%c\0%b" % (len(claim), claim.encode()))
    assert "8193x8193" in refusal("score s")
    sparse_file("s/manifest.json", limits.MAX_MANIFEST_BYTES + 1)
    assert "1,073,741,825 bytes" in refusal("score s")
