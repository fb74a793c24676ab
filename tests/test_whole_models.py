"""`testgen from-model --whole`, and models' inputs as people have them."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from small_network import INPUT_SHAPE, LAYERS, NAMES, saved_model, small_network
from test_from_model import MODELS, edited
from test_misread_models import Model, Op, Type
from tflite_micro.python.tflite_micro import runtime

from support import cli, contents, runtime_root, shared_file
from testgen import from_model, read_suite, run_plan, run_suite
from testgen.model.fault_class import FaultClass
from testgen.oracles import verify
from testgen.render.tflite import network_model
from testgen.sources import layer

END = "  return TESTGEN_OK;\n}"


def whole_result(run):
    return next(result for result in run.results if result.name == "whole_model")


def run_with_fault(operator, deed, **options):
    """The reference kernels, of which one also does this before it returns."""
    sources = []
    for name in LAYERS:
        cli(f"adapter {name} --out {name}.cpp")
        sources.append(path := Path(f"{name}.cpp"))
        if name == operator:
            before, _, after = path.read_text().rpartition(END)
            path.write_text(f"{before}  {deed}\n{END}{after}")
    from_model(saved_model(), "s", whole=True)
    return run_suite("s", kernel_sources=sources, runner="small", **options)


@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_the_case_holds_the_users_file_and_the_wheel_gives_its_outputs(dtype):
    from_model(saved_model(dtype), "s", runtime="tflm", whole=True)
    *layers, whole = read_suite("s").cases
    assert [case.name for case in layers] == NAMES
    assert whole.operator.data == Path("net.tflite").read_bytes()
    interpreter = runtime.Interpreter.from_file("net.tflite", arena_size=1 << 16)
    assert len({each.tobytes() for each in whole.output.data}) == 8
    for values, expected in zip(whole.input.data, whole.output.data, strict=True):
        interpreter.set_input(np.array(values), 0)
        interpreter.invoke()
        error = np.abs(interpreter.get_output(0) - expected.astype(float)).max()
        assert error <= whole.tolerance
    if dtype == "float32":
        assert layers[-1].tolerance < whole.tolerance < 1e-3 * np.abs(whole.output.data).max()
    else:
        assert whole.tolerance == 0
    assert verify([*layers, whole], "tflite-micro").disagreed == {}


def test_adapters_are_chained_on_cortex_m_with_each_layers_cost():
    printed = cli("from-model --whole --run --target mps2-an386", saved_model())
    assert "7 passed, 0 failed" in printed
    assert "whole_model uses " in printed
    assert all(f"  {name} " in printed for name in NAMES)


def test_a_wrong_layer_is_named_and_fails_alone_too():
    run = run_with_fault("tanh", "static_cast<int8_t*>(call->result)[5] ^= 1;")
    assert {result.name for result in run.failures} == {"layer_02_tanh", "whole_model"}
    finding = whole_result(run).finding
    assert "layer 2 (layer_02_tanh) is the first that gives wrong values" in finding.cause
    assert "Layer 2 also fails alone" in finding.conditions


def test_a_layer_that_overwrites_a_later_ones_input_is_named():
    deed = "static_cast<int8_t*>(call->result)[OFFSET] ^= 1;"
    whole = from_model(saved_model(), "plan", whole=True).cases[-1]
    offsets = dict(zip(whole.params["model_index"], whole.params["offset"], strict=True))
    run = run_with_fault("tanh", deed, defines=[f"OFFSET={offsets[1] - offsets[3]}"])
    finding = whole_result(run).finding
    assert finding.fault is FaultClass.STRAY_WRITE
    assert finding.cause == (
        "layer 2 (layer_02_tanh) overwrites tensor 1, the input of layer 3 (layer_03_add)"
    )
    assert finding.conditions.startswith("Layer 3 is right alone")


def test_a_lost_state_is_named():
    deed = "memset(call->state_buffers[0], 0, testgen_elements(&call->states[0]));"
    finding = whole_result(run_with_fault("svdf", deed)).finding
    assert "layer 5 (layer_05_svdf)" in finding.cause
    assert "state" in finding.cause


def test_a_crash_is_laid_at_its_layer():
    finding = whole_result(run_with_fault("add", "__builtin_trap();")).finding
    assert finding.cause == "layer 3 (layer_03_add) crashes"


@pytest.mark.parametrize(
    ("code", "reason"), [(Op.CUSTOM, "is the custom operator mine"), (Op.WHILE, "control flow")]
)
def test_a_model_that_cannot_run_whole_keeps_its_layers(code, reason):
    def replace_tanh(model):
        entry = model.operatorCodes[model.subgraphs[0].operators[2].opcodeIndex]
        entry.builtinCode = entry.deprecatedBuiltinCode = code
        entry.customCode = "mine"

    Path("other.tflite").write_bytes(edited(Path(saved_model()).read_bytes(), replace_tanh))
    assert reason in cli("from-model other.tflite --whole --out s")
    assert [case.name for case in read_suite("s").cases] == NAMES[:2] + NAMES[3:]


def test_a_large_activation_is_stored_once():
    Path("wide.tflite").write_bytes(network_model(small_network(side=40)))
    conv, logistic, _, add, *_ = from_model("wide.tflite", "s").cases
    with np.load("s/vectors.npz") as vectors:
        assert sum(np.array_equal(each, conv.output.data) for each in vectors.values()) == 1
    stored = read_suite("s").cases
    assert np.array_equal(stored[1].input.data, logistic.input.data)
    assert np.array_equal(stored[3].input.data, add.input.data)
    assert Path("s/shared_arrays.hpp").read_text().count("extern") == 4
    assert run_suite("s", runner="small").counts == {"passed": 6}


def test_a_plan_gives_the_same_suite():
    from_model(saved_model(), "first", whole=True)
    Path("plan.toml").write_text('[[suite]]\nmodel = "net.tflite"\nwhole = true\nout = "second"\n')
    run_plan("plan.toml")
    assert contents("first") == contents("second")


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_an_image_is_an_input_once_its_range_is_stated(mode):
    pixels = np.random.default_rng(0).choice([0, 51, 255], INPUT_SHAPE[1:]).astype(np.uint8)
    Image.fromarray(pixels).convert(mode).save("photo.png")
    job = f"from-model {saved_model('float32')} --input-data photo.png --out s"
    assert "--input-range" in cli(job, status=2)
    cli(f"{job} --input-range -1,1")
    assert np.allclose(read_suite("s").cases[0].input.data[0], pixels / 127.5 - 1, atol=1e-6)


def test_a_jpeg_is_turned_upright_and_never_resized():
    image = Image.new("RGB", (4, 4))
    image.paste((255, 255, 255), (0, 0, 4, 2))
    upside_down = Image.Exif()
    upside_down[0x0112] = 3
    image.save("photo.jpg", exif=upside_down, quality=100)
    options = {"input_data": "photo.jpg", "input_range": "0,1"}
    (values,) = from_model(saved_model("float32"), **options).cases[0].input.data
    assert values[:2].max() < 0.1 < 0.9 < values[2:].min()
    Image.new("RGB", (5, 4)).save("wide.jpg")
    Path("cut.jpg").write_bytes(Path("photo.jpg").read_bytes()[:200])
    for name, words in (("wide", "5 wide and 4 high"), ("cut", "cannot be read as an image")):
        job = f"from-model net.tflite --input-range 0,1 --input-data {name}.jpg"
        assert words in cli(job, status=2)


def test_the_wheel_stands_in_for_a_layer_that_testgen_lacks(monkeypatch):
    right = from_model(saved_model()).cases
    forms = layer._forms
    monkeypatch.setattr(layer, "_forms", lambda code: [] if code == Op.TANH else forms(code))
    suite = from_model("net.tflite")
    assert [each.name for each in suite.skipped] == ["layer_02_tanh"]
    assert np.array_equal(suite.cases[-1].output.data, right[-1].output.data)


def test_dynamic_range_quantization_is_named_with_its_remedy():
    model = Model()
    model.tensors[0].type = model.tensors[-1].type = Type.FLOAT32
    model.tensors[0].quantization = model.tensors[-1].quantization = None
    assert "dynamic-range quantization" in model.reason()
    assert "representative" in model.reason()


@pytest.mark.parametrize(
    ("name", "library", "target"),
    [
        *((name, "tflm", "host") for name in MODELS),
        ("person_detect", "tflm", "mps2-an386"),
        ("person_detect", "cmsis-nn", "mps2-an386"),
    ],
)
def test_real_models_pass_whole_on_real_runtimes(name, library, target):
    root = runtime_root(library, target)
    from_model(shared_file(f"models/{name}.tflite"), "s", runtime=library, whole=True)
    assert run_suite("s", target, runtime_root=root).counts == {"passed": MODELS[name] + 1}
