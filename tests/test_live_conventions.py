"""Each convention against its framework, on random data, ties, constant and one-sided tensors."""

import os
import warnings
from importlib import import_module

import numpy as np
import pytest

from testgen import (
    Conv2D,
    InputError,
    SmallFloat,
    Tensor,
    pack_nibbles,
    signal_to_noise,
    unpack_nibbles,
)
from testgen import QuantizationType as Q
from testgen.quant.conventions import pytorch
from testgen.sources.layer import builtin_with
from testgen.sources.tflite_file import read_graph

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
equal = np.testing.assert_array_equal


def tensors(count, shape=(4, 24)):
    """In turn: random, positive, negative, constant, and with ends that make ties exact."""
    rng = np.random.default_rng(5)
    for number in range(count):
        x = rng.normal(rng.normal(), 1, shape) * 10 ** rng.uniform(-3, 2)
        halves = np.clip(rng.integers(-7, 504, shape) / 2, -3, 252)
        halves[..., :2] = -3, 252
        kinds = x, np.abs(x) + 1, -np.abs(x) - 1, np.full(shape, x.flat[0] * (number % 2)), halves
        yield rng, kinds[number % 5].astype(np.float32)


def near_ties(rng, codes):
    """Values on and beside the ties of this tensor's parameters, and past its ends."""
    quantization, (lowest, highest) = codes.quantization, codes.code_range
    steps = rng.integers(lowest - 3, highest + 3, codes.shape) + 0.5
    steps -= quantization.spread(codes.zero_point, codes.shape)
    ties = (steps * quantization.spread(codes.scale, codes.shape)).astype(np.float32)
    return np.nextafter(ties, ties * rng.choice([0, 1, 2], codes.shape).astype(np.float32))


def optional(name):
    import_module("tensorflow")  # It must load first.
    return pytest.importorskip(name, reason=f"{name} is not installed")


def convolution(tf, weights, bias):
    hwio = weights.transpose(1, 2, 3, 0)
    return tf.function(lambda image: tf.nn.conv2d(image, hwio, 1, "VALID") + bias)


@pytest.mark.parametrize("bits", [8, 16])
def test_tflite_against_the_converter(bits):
    import tensorflow as tf

    for number, (rng, x) in enumerate(tensors(15, (1, 2, 2, 6))):
        weights = rng.normal(size=(5, 1, 1, 6)).astype("f4") * np.float32(10) ** -(number % 7)
        bias = (rng.normal(size=5) * 10 ** (number % 4)).astype("f4")
        if not x.any() and bits == 16:
            continue  # Its scale is so small that the bias has none.

        function = convolution(tf, weights, bias).get_concrete_function(tf.TensorSpec(x.shape))
        converter = tf.lite.TFLiteConverter.from_concrete_functions([function], tf.Module())
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda x=x: [[x]]
        wide = tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
        converter.target_spec.supported_ops = [
            wide if bits == 16 else tf.lite.OpsSet.TFLITE_BUILTINS_INT8
        ]
        with warnings.catch_warnings(action="ignore"):
            graph = read_graph(converter.convert(), "model", builtin_with)
        (node,) = (node for node in graph.nodes if node.name == "CONV_2D")

        kind = Q.PER_TENSOR_SYMMETRIC if bits == 16 else Q.PER_TENSOR_ASYMMETRIC
        convention = "tflite-16x8" if bits == 16 else "tflite"
        codes = Tensor(weights).quantize(Q.PER_CHANNEL_SYMMETRIC, 0, True, convention=convention)
        case = Conv2D().case("c", Tensor(x).quantize(kind, bits=bits), codes, Tensor(bias))
        for role, index in zip(("input", "filter", "bias"), node.inputs, strict=True):
            ours, theirs = case.tensors[role], graph.tensors[index]
            equal(ours.scale, theirs.scale, f"{number} {role}")
            equal(ours.zero_point, theirs.zero_point, f"{number} {role}")
            equal(ours.data, ours.data if role == "input" else theirs.data, f"{number} {role}")


@pytest.mark.parametrize("form", ["args", "vars", "vars_per_channel"])
def test_tf_fake_quant(form):
    import tensorflow as tf

    theirs = getattr(tf.quantization, f"fake_quant_with_min_max_{form}")
    convention = "tf-fake-quant-vars" if form == "vars" else "tf-fake-quant"
    kind, axis = (
        (Q.PER_CHANNEL_ASYMMETRIC, 1) if "channel" in form else (Q.PER_TENSOR_ASYMMETRIC, None)
    )
    for rng, x in tensors(300):
        bits, narrow = int(rng.choice([2, 4, 8, 8, 11, 16])), bool(rng.integers(2))
        low, high = x.min(axis=axis and 0), x.max(axis=axis and 0)
        if np.any((low == high) & ((low != 0) | (form == "args"))):
            with pytest.raises(InputError, match="min < max"):
                Tensor(x).quantize(kind, axis, narrow, convention=convention, bits=bits)
            continue
        codes = Tensor(x).quantize(kind, axis, narrow, convention=convention, bits=bits)
        ends = (float(low), float(high)) if form == "args" else (low, high)
        for values in (x, near_ties(rng, codes)):
            ours = Tensor(values).fake_quantize(codes.quantization, signed=False)
            equal(ours.data, theirs(values, *ends, num_bits=bits, narrow_range=narrow))


def test_keras_gptq():
    from keras.src.quantizers import quantizers as keras

    for rng, x in tensors(300):
        bits, symmetric, per_channel = int(rng.integers(2, 9)), *map(bool, rng.integers(2, size=2))
        size = int(rng.choice([-1, 5, 8, 64])) if per_channel else -1
        scale, zero, highest = keras.compute_quantization_parameters(
            x, bits=bits, symmetric=symmetric, per_channel=per_channel, group_size=size
        )
        kind = Q[f"PER_{'CHANNEL' if per_channel else 'TENSOR'}_{'A' * (not symmetric)}SYMMETRIC"]
        group_size = size if size > 0 else None
        codes = Tensor(x).quantize(kind, convention="keras-gptq", bits=bits, group_size=group_size)
        scale, zero = (
            np.array(each)[:, np.arange(24) // (group_size or 24)] for each in (scale, zero)
        )
        for values in (x, near_ties(rng, codes)):
            theirs = keras.quantize_with_zero_point(values, scale, zero, highest)
            ours = Tensor(values).quantize_with(codes.quantization, signed=False)
            equal(ours.data, theirs)
            equal(ours.dequantize().data, keras.dequantize_with_zero_point(theirs, scale, zero))


def run_onnx(model, values):
    import onnxruntime

    session = onnxruntime.InferenceSession(model.SerializeToString())
    return session.run(None, {session.get_inputs()[0].name: values})


@pytest.mark.parametrize("narrow", [False, True])
def test_onnx_against_onnxruntime(narrow):
    from onnx import TensorProto, helper, numpy_helper

    converted = 0
    for rng, x in tensors(200):
        try:
            codes = Tensor(x).quantize(Q.PER_TENSOR_ASYMMETRIC, None, narrow, convention="onnx")
        except InputError:
            assert x.max() <= 0 or (x.min() > 0 and not narrow)
            continue
        converted += 1
        zero_point = codes.zero_point[0].astype(codes.data.dtype)
        graph = helper.make_graph(
            [
                helper.make_node("QuantizeLinear", ["x", "s", "z"], ["q"]),
                helper.make_node("DequantizeLinear", ["q", "s", "z"], ["y"]),
            ],
            "pair",
            [helper.make_tensor_value_info("x", TensorProto.FLOAT, x.shape)],
            [helper.make_empty_tensor_value_info(name) for name in "qy"],
            [
                numpy_helper.from_array(v, name)
                for name, v in (("s", codes.scale[0]), ("z", zero_point))
            ],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
        for values in (x, near_ties(rng, codes)):
            ours = Tensor(values).quantize_with(codes.quantization, signed=narrow)
            theirs = run_onnx(model, values)
            equal(ours.data, theirs[0])
            equal(ours.dequantize().data, theirs[1])
    assert converted >= 60


def test_onnx_against_tf2onnx():
    tf2onnx, tf = optional("tf2onnx"), import_module("tensorflow")
    for rng, x in tensors(25):
        low, high = min(float(x.min()), 0), max(float(x.max()), 0.25)
        function = tf.function(
            lambda v, ends=(low, high): tf.quantization.fake_quant_with_min_max_args(v, *ends)
        )
        model, _ = tf2onnx.convert.from_function(function, [tf.TensorSpec(x.shape)], opset=13)
        codes = Tensor(x).quantize(
            Q.PER_TENSOR_ASYMMETRIC, convention="onnx", value_range=(low, high)
        )
        for values in (x, near_ties(rng, codes)):
            ours = Tensor(values).fake_quantize(codes.quantization, signed=False)
            equal(ours.data, run_onnx(model, values)[0])


def torch_helpers():
    return optional("torch"), optional("torch.testing._internal.common_quantized")


def test_pytorch_per_tensor():
    torch, helpers = torch_helpers()
    for rng, x in tensors(600):
        signed, reduced = map(bool, rng.integers(2, size=2))
        symmetric = signed and bool(rng.integers(2))
        scale, zero_point = helpers._calculate_dynamic_qparams(
            x,
            torch.qint8 if signed else torch.quint8,
            reduced,
            torch.per_tensor_symmetric if symmetric else torch.per_tensor_affine,
        )
        kind = Q.PER_TENSOR_SYMMETRIC if symmetric else Q.PER_TENSOR_ASYMMETRIC
        codes = Tensor(x).quantize(kind, convention="pytorch", signed=signed, reduce_range=reduced)
        assert (codes.scale[0], codes.zero_point[0]) == (scale, zero_point)
        ends = [end >> reduced for end in codes.code_range]
        for values in (x, near_ties(rng, codes)):
            ours = Tensor(values).quantize_with(codes.quantization, signed)
            equal(ours.data, helpers._quantize(values, scale, zero_point, *ends, codes.data.dtype))
            reals = helpers._dequantize(ours.data, scale, zero_point)
            equal(ours.dequantize().data, reals.astype("f4"))
        sums, factor = rng.integers(-999, 999, 50).astype("i4"), rng.choice([0.5, rng.random()])
        ours = np.clip(pytorch.requantize(sums, factor, zero_point), 0, 255)
        equal(ours, helpers._requantize(sums, factor, zero_point))
        theirs = helpers._snr(torch.tensor(x), torch.tensor(codes.dequantize().data))[2]
        assert signal_to_noise(x, codes).db == pytest.approx(float(theirs), abs=1e-3)


def test_pytorch_per_channel():
    torch, helpers = torch_helpers()
    for rng, x in tensors(300):
        axis = int(rng.integers(2))
        codes = Tensor(x).quantize(
            Q.PER_CHANNEL_ASYMMETRIC, axis, convention="pytorch", signed=True
        )
        # Given one channel at a time, the helper cannot mix them up.
        rows = np.moveaxis(x, axis, 0)
        each = [helpers._calculate_dynamic_per_channel_qparams(r[None], torch.qint8) for r in rows]
        equal([codes.scale, codes.zero_point], np.array(each)[..., 0].T)
        for values in (x, near_ties(rng, codes)):
            given = *map(torch.tensor, (values, codes.scale, codes.zero_point)), axis, -128, 127
            theirs = helpers._fake_quantize_per_channel_affine_reference(*given)
            equal(Tensor(values).fake_quantize(codes.quantization).data, theirs)
            mask = helpers._fake_quantize_per_channel_affine_grad_reference(
                torch.ones(x.shape), *given
            )
            equal(Tensor(values).gradient_mask(codes.quantization), mask)


SMALL_FLOATS = [SmallFloat(e, m) for e in range(1, 8) for m in range(8 - e)]


def around_every_tie(small):
    points = np.concatenate([small.magnitudes, small.ties, small.magnitudes[-1:] * np.float32(3)])
    points = np.concatenate([points, np.nextafter(points, 0), np.nextafter(points, np.inf)])
    return np.concatenate([points, -points])


def test_small_floats_against_pytorch():
    torch, helpers = torch_helpers()
    for small in SMALL_FLOATS:
        values, widths = around_every_tie(small), (small.exponent_bits, small.mantissa_bits)
        codes = helpers._f32_to_floatx_unpacked(torch.tensor(values), *widths)
        equal(small.encode(values), codes, str(small))
        equal(small.decode(codes.numpy()), helpers._floatx_unpacked_to_f32(codes, *widths))
    nibbles = np.random.default_rng(0).integers(0, 16, (3, 10)).astype("u1")
    equal(pack_nibbles(nibbles), helpers.pack_uint4(torch.tensor(nibbles)))
    equal(unpack_nibbles(pack_nibbles(nibbles)), nibbles)


@pytest.mark.parametrize("name", ["float4_e2m1fn", "float6_e2m3fn", "float6_e3m2fn"])
def test_small_floats_against_ml_dtypes(name):
    small = SmallFloat.named(name[7:11])
    theirs = around_every_tie(small).astype(getattr(import_module("ml_dtypes"), name))
    equal(small.encode(around_every_tie(small)), theirs.view("u1"))
    equal(small.decode(theirs.view("u1")), theirs.astype("f4"))


def test_paddle():
    paddle = optional("paddle")
    for rng, x in tensors(300):
        axis, bits, round_type = (
            int(rng.integers(-1, 2)),
            int(rng.choice([4, 8, 8, 16])),
            int(rng.integers(2)),
        )
        kind = Q.PER_TENSOR_SYMMETRIC if axis < 0 else Q.PER_CHANNEL_SYMMETRIC
        codes = Tensor(x).quantize(
            kind, None if axis < 0 else axis, bool(round_type), convention="paddle", bits=bits
        )
        maximum = np.abs(x).max(axis=None if axis < 0 else 1 - axis).reshape(-1)
        given = paddle.to_tensor(maximum), paddle.to_tensor(0 * maximum), "quant_axis", axis
        given += ("qmax", 2 ** (bits - 1) - 1, "round_type", round_type)
        for values in (x, near_ties(rng, codes)):
            theirs = paddle._legacy_C_ops.quantize_linear(paddle.to_tensor(values), *given)
            ours = Tensor(values).quantize_with(codes.quantization)
            equal(ours.data, theirs.numpy())
            reals = paddle._legacy_C_ops.dequantize_linear(theirs, *given)
            equal(ours.dequantize().data, reals.numpy())
