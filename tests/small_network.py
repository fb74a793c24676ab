"""A model with a branch and a state, made of testgen's own operators."""

from pathlib import Path

import numpy as np

from testgen import (
    Add,
    Conv2D,
    Logistic,
    QuantizationType,
    Reshape,
    Svdf,
    Tanh,
    Tensor,
)
from testgen.model.network import Network, NetworkLayer
from testgen.render.tflite import network_model

LAYERS = ["conv2d", "logistic", "tanh", "add", "reshape", "svdf"]
NAMES = [f"layer_{number:02}_{name}" for number, name in enumerate(LAYERS)]
INPUT_SHAPE = (1, 4, 4, 3)


def small_network(dtype="int8", side=4):
    """The convolution's output is tensor 1, which has to last until the addition."""
    random = np.random.default_rng(0)

    def drawn(shape, kind="PER_TENSOR_SYMMETRIC"):
        tensor = Tensor(random.uniform(-1, 1, shape).astype(np.float32))
        return tensor if dtype == "float32" else tensor.quantize(QuantizationType[kind])

    image = drawn((1, side, side, 3), "PER_TENSOR_ASYMMETRIC")
    conv = Conv2D(padding="same").case("conv", image, drawn((4, 3, 3, 3)))
    logistic = Logistic().case("logistic", conv.output)
    tanh = Tanh().case("tanh", logistic.output)
    add = Add().case("add", conv.output, tanh.output)
    flat = Reshape(shape=(1, 4 * side**2)).case("flat", add.output)
    series = flat.output.with_data(np.stack([flat.output.data] * 4))
    bias = drawn(5) if dtype == "float32" else Tensor(np.arange(5, dtype=np.int32))
    svdf = Svdf().case("svdf", series, drawn((5, 4 * side**2)), drawn((5, 4)), bias)
    layers = [
        NetworkLayer(conv, {"input": 0, "output": 1}),
        NetworkLayer(logistic, {"input": 1, "output": 2}),
        NetworkLayer(tanh, {"input": 2, "output": 3}),
        NetworkLayer(add, {"input": 1, "input2": 3, "output": 4}),
        NetworkLayer(flat, {"input": 4, "output": 5}),
        NetworkLayer(svdf, {"input": 5, "output": 6, "state": 7}),
    ]
    return Network(layers, [0], [6])


def saved_model(dtype="int8"):
    Path("net.tflite").write_bytes(network_model(small_network(dtype)))
    return "net.tflite"
