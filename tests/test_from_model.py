"""`testgen from-model`."""

import gzip
from pathlib import Path

import flatbuffers
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tflite_micro.python.tflite_micro import runtime
from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema

from support import cli, manifest, runtime_root, shared_file
from testgen import InputError, from_model, generate, read_suite, run_suite
from testgen.ops import OPERATORS
from testgen.oracles import verify
from testgen.render.tflite import one_operator_model

MODELS = {"hello_world_float": 3, "hello_world_int8": 3, "micro_speech_quantized": 4}
MODELS |= {"person_detect": 31, "keyword_scrambled_8bit": 15, "trained_lstm_int8": 4}


def whole_model(data, values):
    interpreter = runtime.Interpreter.from_bytes(data, arena_size=1 << 20)
    interpreter.set_input(np.array(values), 0)
    interpreter.invoke()
    return interpreter.get_output(0)


def assert_ends_as_the_whole_model(cases, data):
    last, shape = cases[-1], schema.ModelT.InitFromPackedBuf(data).subgraphs[0]
    values = cases[0].input.data.reshape(shape.tensors[shape.inputs[0]].shape)
    difference = whole_model(data, values).ravel() - last.output.data.ravel().astype(float)
    # Float layers each pass their rounding on.
    assert np.abs(difference).max() <= (1e-5 if cases[1].dtype == "float32" else 0)


@pytest.mark.parametrize("name", MODELS)
def test_every_layer_of_a_real_model_becomes_a_case(name):
    path = shared_file(f"models/{name}.tflite")
    for seed in range(3):
        suite = from_model(path, runtime="tflm", seed=seed)
        assert (len(suite.cases), suite.skipped) == (MODELS[name], [])
        assert_ends_as_the_whole_model(suite.cases, path.read_bytes())
    assert len(verify(read_suite(suite.folder).cases, "tflite-micro").agreed) == MODELS[name]


@pytest.mark.parametrize(
    ("name", "library", "target"),
    [*((name, "tflm", "host") for name in MODELS), ("person_detect", "cmsis-nn", "mps2-an386")],
)
def test_real_models_pass_on_real_runtimes(name, library, target):
    root = runtime_root(library, target)
    from_model(shared_file(f"models/{name}.tflite"), "s", runtime=library)
    assert run_suite("s", target, runtime_root=root).counts == {"passed": MODELS[name]}


def test_fit_crops_a_real_model_to_a_small_ram():
    from_model(shared_file("models/person_detect.tflite"), "s", fit="microbit")
    assert run_suite("s", "microbit").counts == {"passed": 31}


@pytest.fixture(scope="session")
def keras_files(tmp_path_factory):
    """A small network with most operators, a dynamic batch, and a layer without a bias."""
    import keras

    keras.utils.set_random_seed(0)
    layers, image = keras.layers, keras.Input((33, 30, 3))
    stem = layers.Conv2D(8, 3, 2, "same", activation="relu6", bias_initializer="ones")(image)
    x = layers.DepthwiseConv2D(3, padding="same", use_bias=False)(stem)
    x = layers.Multiply()([layers.Add()([x, stem]), layers.Activation("sigmoid")(x)])
    x = layers.MaxPool2D(2, padding="same")(layers.ZeroPadding2D(((0, 1), (2, 1)))(x))
    x = layers.Conv2DTranspose(4, 3, 2, activation="tanh")(layers.AveragePooling2D(2)(x))
    x = layers.GlobalAveragePooling2D()(x)
    model = keras.Model(image, layers.Dense(5, activation="softmax", use_bias=False)(x))
    folder = tmp_path_factory.mktemp("models")
    model.save(folder / "net.keras")
    model.export(folder / "saved", verbose=False)
    return folder


@pytest.fixture(scope="session")
def converted(keras_files):
    from testgen.sources.keras_model import converted

    return converted(keras_files / "net.keras", "int8", lambda shapes: [], 0)


def edited(data, edit):
    model = schema.ModelT.InitFromPackedBuf(bytearray(data))
    edit(model)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def saved(data):
    Path("model.tflite").write_bytes(data)
    return "model.tflite"


def test_a_quantized_core_between_floats_with_a_dynamic_batch(converted):
    np.save("x.npy", np.random.default_rng(0).uniform(-1, 1, (2, 33, 30, 3)))
    cases = from_model(saved(converted), input_data="x.npy").cases
    assert [case.name for case in cases[:2]] == ["layer_00_quantize", "layer_01_conv2d"]
    assert cases[-1].operator.name == "dequantize"
    assert len({case.operator.name for case in cases}) >= 14
    assert (cases[0].origin, cases[1].origin["input"]) == (
        {"input": "the model's input, from x.npy"},
        "layer_00_quantize",
    )
    assert cases[-1].output.shape == (2, 5)
    assert run_suite("generated/model-reference").exit_status == 0


@pytest.mark.parametrize(("name", "dtype"), [("net.keras", "int16"), ("saved", "float32")])
def test_keras_files_and_saved_models_are_converted_first(keras_files, name, dtype):
    output = cli(f"from-model --dtype {dtype} --out s", keras_files / name)
    assert output.startswith("Wrote")
    cases = read_suite("s").cases
    # A dynamic batch makes the converter compute the transposed convolution's output shape.
    assert {case.dtype for case in cases} == {dtype, "int32"}
    assert verify(cases, "tflite-micro").disagreed == {}


def test_a_skipped_layer_is_listed_and_those_after_it_say_where_their_inputs_came_from(converted):
    def make_logistic_gelu(model):
        (code,) = (
            c for c in model.operatorCodes if c.builtinCode == schema.BuiltinOperator.LOGISTIC
        )
        code.builtinCode, code.deprecatedBuiltinCode = schema.BuiltinOperator.GELU, 127

    assert "_gelu: testgen has no GELU." in cli(
        "from-model --out s", saved(edited(converted, make_logistic_gelu))
    )
    origins = {case["operator"]: case["origin"] for case in manifest("s")["cases"]}
    assert "_gelu is skipped" in " ".join(origins["mul"].values())
    assert origins["softmax"]["input"].endswith("fully_connected, after a skipped layer")


def test_buffers_outside_the_flatbuffer_and_an_old_converters_bias_axis(converted):
    outside = bytearray()

    def move(model):
        for buffer in filter(lambda buffer: buffer.data is not None, model.buffers):
            buffer.offset, buffer.size = (1 << 16) + len(outside), len(buffer.data)
            outside.extend(bytes(buffer.data))
            buffer.data = None
        for tensor in model.subgraphs[0].tensors:
            if len(tensor.shape) == 1 and tensor.quantization:
                tensor.quantization.quantizedDimension = 3

    moved = edited(converted, move).ljust(1 << 16, b"\0") + outside
    inside, after = (from_model(saved(data)).cases for data in (converted, moved))
    assert [c.output.data.tolist() for c in inside] == [c.output.data.tolist() for c in after]
    assert "truncated" in cli("from-model", saved(moved[: (1 << 16) + 99]), status=2)


def test_layers_selects_some_without_changing_them(converted):
    every = from_model(saved(converted)).cases
    some = from_model("model.tflite", layers="2-3, Softmax").cases
    assert [case.name for case in some] == [every[n].name for n in (2, 3, -2)]
    assert np.array_equal(some[-1].input.data, every[-2].input.data)
    assert "has layers 0 to" in cli("from-model model.tflite --layers 99", status=2)
    assert "no layer 'lstm'" in cli("from-model model.tflite --layers lstm", status=2)


def test_fit_keeps_the_weights_the_pads_and_the_edges(converted):
    whole = from_model(saved(converted), runtime="cmsis-nn").cases[0]
    cropped = from_model("model.tflite", runtime="cmsis-nn", fit="microbit").cases[0]
    assert cropped.input.shape == whole.input.shape  # It fits already.
    np.save("x.npy", np.random.default_rng(0).uniform(-1, 1, (4, 33, 30, 3)))
    whole = from_model("model.tflite", input_data="x.npy").cases[1]
    cropped = from_model("model.tflite", "s", input_data="x.npy", fit="microbit").cases[1]
    assert cropped.input.data.size < whole.input.data.size
    assert cropped.origin["input"].endswith("cropped from 4x33x30x3 for microbit")
    assert dict(cropped.params) == dict(whole.params)
    for corner in (0, -1):
        assert np.array_equal(*(case.output.data[:, corner, corner] for case in (whole, cropped)))
    assert set(run_suite("s", "microbit").counts) == {"passed"}


@pytest.mark.parametrize("name", [name for name in OPERATORS if name != "fake-quant"])
def test_each_operators_own_model_reads_back(name):
    suite = generate(name, "s", runtime="tflm", level="smoke", emit_tflite=True)
    for case in suite.cases[::5]:
        inputs = [case.tensors[role].data for role in one_operator_model(case).inputs]
        first_call = 0 if case.steps else ...
        inputs = [values[first_call] for values in inputs]
        (again,) = from_model(f"s/models/{case.name}.tflite", input_data=inputs).cases
        for role, tensor in case.outputs.items():
            assert np.array_equal(again.tensors[role].data[first_call], tensor.data[first_call]), (
                role
            )


def for_an_npu(model):
    code = model.operatorCodes[0]
    code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.CUSTOM
    code.customCode = "ethos-u"


def test_other_files_get_a_message_that_says_what_they_are(converted):
    files = {
        b"": "empty",
        converted[:2000]: "truncated",
        converted[:5]: "truncated",
        gzip.compress(converted): "gzip",
        b"\x08\x07\x12\x07pytorch": "ONNX",
        b"version https://git-lfs.github.com/spec/v1": "Git LFS",
        b"const char model[] = {0x1c, 0, 0, 0, 0x54, 0x46, 0x4C, 0x33": "C array",
        edited(converted, for_an_npu): "Ethos-U",
    }
    for data, message in files.items():
        assert message in cli("from-model", saved(data), status=2)
    assert "No such file" in cli("from-model absent.tflite", status=2)
    assert "no saved_model.pb" in cli("from-model .", status=2)
    np.save("x.npy", np.zeros((5, 5)))
    assert "the model takes 1x33x30x3" in cli(
        "from-model --input-data x.npy", saved(converted), status=2
    )
    assert not Path("generated").exists()


@pytest.mark.filterwarnings("ignore::testgen.sources.provenance.ModelWarning")
@settings(max_examples=150)
@given(st.data())
def test_a_damaged_model_gives_a_suite_or_a_clear_error(converted, data):
    damaged = bytearray(converted)
    for _ in range(data.draw(st.integers(1, 6))):
        damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(
            st.sampled_from([0, 1, 127, 255])
        )
    try:
        assert from_model(saved(bytes(damaged)), "s").cases
    except InputError as error:
        assert "\n" not in str(error)
