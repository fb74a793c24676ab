"""`from-model` on layers with several inputs or outputs, bools, scalars or state."""

from pathlib import Path

import numpy as np
import pytest
from tflite_micro.python.tflite_micro import runtime

from support import cli
from testgen import Concatenation, InputError, Quantization, Split, Tensor, from_model, generate
from testgen.oracles import verify
from testgen.render.tflite import one_operator_model
from testgen.runtimes import runtime_named
from testgen.sources.crop import fitted
from testgen.targets.load import load_target


def converted_network(quantized):
    import tensorflow as tf

    @tf.function(input_signature=[tf.TensorSpec((1, 6, 5, 6))])
    def network(x):
        first, second, third = tf.split(tf.nn.leaky_relu(x, 0.3), 3, axis=3)
        joined = tf.concat([third, first, second, third], axis=2)
        return joined > 0.125

    converter = tf.lite.TFLiteConverter.from_concrete_functions(
        [network.get_concrete_function()], network
    )
    if quantized:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        ramp = np.linspace(-1, 1, 180, dtype=np.float32).reshape(1, 6, 5, 6)
        converter.representative_dataset = lambda: [[ramp]]
    return converter.convert()


@pytest.mark.parametrize("quantized", [False, True])
def test_a_converted_network_ends_as_the_whole_model_does(quantized):
    data = converted_network(quantized)
    Path("m.tflite").write_bytes(data)
    suite = from_model("m.tflite")
    layers = ["quantize"] * quantized + ["leaky-relu", "split", "concatenation", "greater"]
    assert ([case.operator.name for case in suite.cases], suite.skipped) == (layers, [])
    *_, split, joined, greater = suite.cases
    assert joined.origin == {f"input_{n}": split.name for n in range(4)}
    assert greater.tensors["input2"].shape == ()

    interpreter = runtime.Interpreter.from_bytes(data, arena_size=1 << 16)
    interpreter.set_input(np.array(suite.cases[0].input.data), 0)
    interpreter.invoke()
    assert np.array_equal(interpreter.get_output(0), greater.output.data)
    assert 0 < greater.output.data.mean() < 1
    assert len(verify(suite.cases, "tensorflow").agreed) == len(layers)


def test_a_layer_with_state_becomes_its_first_call():
    (own,) = generate("svdf", "s", count=1, emit_tflite=True).cases
    (case,) = from_model(f"s/models/{own.name}.tflite", input_data=own.input.data[0]).cases
    assert (case.steps, case.params) == (1, own.params)
    assert np.array_equal(case.tensors["state"].data, own.tensors["state"].data[:1])


def test_bools_are_data_only_where_bools_are_taken():
    flags = Tensor(np.array([[True, False, True]]))
    Path("m.tflite").write_bytes(one_operator_model(Concatenation().case("c", [flags])).data)
    np.save("flags.npy", np.array([[0, 255, 1]], np.uint8).view(bool))
    (case,) = from_model("m.tflite", input_data="flags.npy").cases
    assert case.output.data.view(np.uint8).tolist() == [[0, 1, 1]]
    np.save("reals.npy", np.ones((1, 3)))
    assert "Convert it to bool" in cli("from-model m.tflite --input-data reals.npy", status=2)
    assert "It holds bool" in cli("relu --input-data flags.npy", status=2)


def image(*shape):
    codes = np.random.default_rng(0).integers(-128, 128, shape, np.int8)
    return Tensor(codes, Quantization(0.5))


@pytest.mark.parametrize(
    ("operator", "inputs"),
    [
        (Split(7, 1), image(1, 70, 3, 64)),
        (Concatenation(1), [image(1, height, 9, 32) for height in (40, 3, 61)]),
        (Concatenation(3), [image(1, 40, 40, channels) for channels in (3, 8)]),
    ],
)
def test_fit_keeps_to_the_sizes_that_an_operator_takes(operator, inputs):
    tflm, target = runtime_named("tflm"), load_target("microbit")
    whole = operator.case("whole", inputs)
    cropped = fitted(whole, tflm, target)
    assert tflm.ram_needed(cropped) <= target.free_ram < tflm.ram_needed(whole)
    assert cropped.tensors.keys() == whole.tensors.keys()
    for name, tensor in whole.inputs.items():
        kept = cropped.tensors[name]
        assert (name in cropped.origin) == (kept.shape != tensor.shape)
        for corner in (0, -1):
            assert np.array_equal(kept.data[:, corner, corner], tensor.data[:, corner, corner])


def test_an_empty_path_is_not_the_current_folder():
    for model, fit in (("", None), ("m.tflite", "")):
        with pytest.raises(InputError, match="is empty"):
            from_model(model, fit=fit)
