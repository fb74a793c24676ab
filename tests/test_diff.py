"""`testgen diff`, on dumps that TFLite Micro's wheel makes of a model with one layer changed."""

import json
from pathlib import Path

import numpy as np
import pytest
from small_network import INPUT_SHAPE, NAMES, saved_model
from test_from_model import edited
from tflite_micro.python.tflite_micro import runtime

from support import cli
from testgen import diff_model, read_suite, run_suite

OUTPUTS = range(1, 7)


def device_tensors(edit=lambda model: None, dtype="int8"):
    """By the number of the layer that wrote each."""
    data = edited(Path(saved_model(dtype)).read_bytes(), edit)
    values = (np.random.default_rng(1).uniform(-1, 1, INPUT_SHAPE) * 100).astype(dtype)
    np.save("x.npy", values := values / 100 if dtype == "float32" else values)
    keep_all = runtime.InterpreterConfig.kPreserveAllTensors
    interpreter = runtime.Interpreter.from_bytes(data, [], 1 << 16, keep_all)
    interpreter.set_input(values, 0)
    interpreter.invoke()
    return [np.array(interpreter.GetTensor(index, 0)["tensor_data"]) for index in OUTPUTS]


def with_relu_in_the_addition(model):
    model.subgraphs[0].operators[3].builtinOptions.fusedActivationFunction = 1


def as_text(values, separator, before="", after="\n"):
    return (before + separator.join(map(str, values.ravel().tolist())) + after).encode()


FORMS = {
    "layer_{n}.bin": lambda values: values.tobytes(),
    "tensor_{t}.raw": lambda values: values.tobytes(),
    "Layer {n:02}.TXT": lambda values: as_text(values, "\r\n", "\ufeff"),
    "layer{n}.csv": lambda values: as_text(values, '","', '"', '"\n'),
    "op{n}_output.csv": lambda values: as_text(values, ", "),
    "t{t}.log": lambda values: as_text(values.ravel()[:40], " ", "output: ", " ...\n"),
    "layer_{n}.h": lambda values: as_text(values, ",", "const int8_t x[64] = {", "};\n"),
    "node_{n}.txt": lambda values: " ".join(f"0x{byte:02X}" for byte in values.tobytes()).encode(),
}


def dumped(tensors, form="layer_{n}.bin", layers=range(6)):
    Path("dumps").mkdir()
    for number in layers:
        Path("dumps", form.format(n=number, t=number + 1)).write_bytes(FORMS[form](tensors[number]))
    return "dumps"


def failed(observed, **options):
    result = diff_model("net.tflite", observed, input_data="x.npy", **options)
    return [each.name for each in result.failures]


@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_a_right_device_passes(dtype):
    folder = dumped(device_tensors(dtype=dtype))
    assert "6 passed, 0 failed" in cli("diff net.tflite --input-data x.npy --observed", folder)


@pytest.mark.parametrize("form", FORMS)
def test_one_bad_layer_is_one_finding_in_each_form(form):
    assert failed(dumped(device_tensors(with_relu_in_the_addition), form)) == ["layer_03_add"]


@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_numpy_files_and_an_archive(dtype):
    tensors = dict(zip(NAMES, device_tensors(with_relu_in_the_addition, dtype), strict=True))
    np.savez("dumps.npz", **tensors)
    Path("dumps").mkdir()
    for name, values in tensors.items():
        np.save(f"dumps/{name}.npy", values)
    assert failed("dumps.npz") == failed("dumps") == ["layer_03_add"]


def test_with_few_dumps_it_says_where_else_the_fault_may_lie():
    folder = dumped(device_tensors(with_relu_in_the_addition), layers=(1, 5))
    result = diff_model("net.tflite", folder, input_data="x.npy")
    (finding,) = result.findings
    assert result.first_wrong == "layer_05_svdf"
    assert "layer_00_conv2d to layer_04_reshape" in finding.conditions


def test_the_wrong_layer_is_diagnosed_shown_and_written_as_a_case():
    folder = dumped(device_tensors(with_relu_in_the_addition))
    reports = "--out s --html page.html --json r.json --junit r.xml"
    printed = cli(f"diff net.tflite --input-data x.npy {reports} --observed", folder, status=1)
    assert "The first to depart is layer_03_add" in printed
    assert "Error by layer" in Path("page.html").read_text()
    assert "layer_03_add" in json.dumps(json.loads(Path("r.json").read_text()))
    assert read_suite("s").names == ["layer_03_add"]
    assert run_suite("s", runner="small").counts == {"passed": 1}


def test_a_wrongly_prepared_input_is_not_blamed_on_a_layer():
    folder = dumped(device_tensors())
    on_the_device = np.load("x.npy")
    Path(folder, "tensor_0.bin").write_bytes(on_the_device.tobytes())
    np.save("x.npy", on_the_device[..., ::-1])
    assert failed(folder) == ["model_input_0"]
    assert diff_model("net.tflite", folder).exit_status == 0


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("layer_9.bin", b"1", "no such layer"),
        ("3.bin", b"1", "could be a layer or a tensor"),
        ("layer_0.bin", bytes(65), "It has 65 values"),
        ("layer_0.txt", b"1 2 three", "'three', which is no number"),
        ("layer_0.csv", b"1,,3", "an empty cell"),
        ("layer_0.csv", b"1,(2),3", "alone in brackets"),
        ("layer_0.csv", b"1,#DIV/0!,3", "which is no number"),
        ("layer_0.txt", b"1 2 300", "do not fit int8"),
        ("layer_0.npy", b"\x93NUMPY", "layer_0.npy"),
        ("notes.txt", b"hello", "holds no dump"),
    ],
)
def test_bad_dumps_get_one_message(name, data, words):
    device_tensors()
    Path("dumps").mkdir()
    Path("dumps", name).write_bytes(data)
    printed = cli("diff net.tflite --input-data x.npy --observed dumps", status=2)
    assert words in printed
    assert printed.count("\n") == 1
