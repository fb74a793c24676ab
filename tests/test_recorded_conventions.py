"""Every record of the real frameworks is reproduced, or is a difference in docs/conventions.md."""

import json
import math

import numpy as np
import pytest

from support import ROOT
from testgen import (
    Conv2D,
    InputError,
    Quantization,
    SmallFloat,
    Tensor,
    UnsupportedError,
    signal_to_noise,
)
from testgen import QuantizationType as Q
from testgen.model.window import Window
from testgen.quant.conventions import pytorch

RECORDS = json.loads((ROOT / "tests/data/conventions.json").read_text())["records"]


def same(actual, recorded):
    expected = np.array(recorded, float)
    if np.asarray(actual).dtype == np.float32:
        expected = expected.astype(np.float32)
    assert np.ravel(actual).tolist() == expected.ravel().tolist()


def same_parameters(tensor, outputs, zero_point="zero_point"):
    count = tensor.scale.size  # Keras repeats a single scale for each row.
    same(tensor.scale, np.ravel(outputs["scale"])[:count])
    same(tensor.zero_point, np.ravel(outputs[zero_point])[:count])


def kind(symmetric, per_channel=False):
    return Q[f"PER_{'CHANNEL' if per_channel else 'TENSOR'}_{'' if symmetric else 'A'}SYMMETRIC"]


def tflite(case, x, arguments, outputs, record):
    bits = int(record["convention"].removeprefix("tflite_int"))
    if case == "activation_params":
        return same_parameters(Tensor(x).quantize(kind(bits == 16), bits=bits), outputs)
    if case.startswith("quantize"):
        codes = Tensor(x).quantize_with(Quantization(**arguments, bits=bits))
        same(codes.data, outputs["q_micro"])
        same(codes.data, outputs["q"])
        return same(codes.dequantize().data, outputs["dequantized"])
    image = Tensor(np.zeros((1, 1, 1, x.shape[1])))
    image = image.quantize(kind(bits == 16), bits=bits, value_range=arguments["input_range"])
    convention = "tflite-16x8" if bits == 16 else "tflite"
    weights = Tensor(x[:, None, None]).quantize(kind(True, True), 0, True, convention=convention)
    tensors = Conv2D().case("c", image, weights, Tensor(arguments["bias"])).tensors
    # Difference: a channel of zeros has a usable scale in 16x8 too.
    usable = np.array(outputs["weight_scale"]) > 0
    assert tensors["filter"].scale[~usable].tolist() in ([], [3.937008052901092e-09])
    same(image.scale, outputs["input_scale"])
    for role, prefix in (("filter", "weight"), ("bias", "bias")):
        same(tensors[role].scale[usable], np.array(outputs[f"{prefix}_scale"])[usable])
        same(tensors[role].data, outputs[f"{prefix}_q"])
    assert tensors["bias"].dtype == outputs["bias_dtype"]


def utensor(case, x, arguments, outputs, record):
    symmetric, narrow = arguments["symmetric"], arguments["narrow_range"]
    if "scale" in arguments:
        given = Quantization(arguments["scale"], arguments["zero_point"], convention="utensor")
        return same(Tensor(x).quantize_with(given, symmetric).data, outputs["q"])
    codes = Tensor(x).quantize(kind(symmetric), narrow_range=narrow, convention="utensor")
    if "error" in outputs or outputs["scale"] == 0:
        # Difference: a constant keeps its value.
        return same(codes.dequantize().data, x)
    same_parameters(codes, outputs)
    same(codes.data, outputs["q"])


def keras_gptq(case, x, arguments, outputs, record):
    codes = Tensor(x).quantize(
        kind(arguments["symmetric"], arguments["per_channel"]),
        convention=record["convention"].replace("_", "-"),
        bits=arguments["bits"],
        group_size=arguments.get("group_size"),
    )
    same_parameters(codes, outputs, "zero")
    for key, values in (("q", codes.data), ("dequantized", codes.dequantize().data)):
        same(values, outputs.get(key, values))


def tf_fake_quant(case, x, arguments, outputs, record):
    per_channel = record["call"].endswith("per_channel")

    def fake_quantized():
        return Tensor(x).quantize(
            kind(False, per_channel),
            -1 if per_channel else None,
            arguments["narrow_range"],
            convention="tf-fake-quant-vars" if "_vars" in record["call"] else "tf-fake-quant",
            bits=arguments["num_bits"],
            value_range=(arguments["min"], arguments["max"]),
        )

    if "error" in outputs or "nan" in outputs["y"]:
        # Difference: where the vars form gives NaN, it is refused as the args form refuses it.
        with pytest.raises(InputError, match="min < max"):
            fake_quantized()
    else:
        same(fake_quantized().dequantize().data, outputs["y"])


def tf2onnx_qdq(case, x, arguments, outputs, record):
    def converted():
        return Tensor(x).quantize(
            kind(False),
            narrow_range=arguments["narrow_range"],
            convention="onnx",
            bits=arguments["num_bits"],
            value_range=(arguments["min"], arguments["max"]),
        )

    if outputs["converted"]:
        same_parameters(converted(), outputs)
        same(converted().dequantize().data, outputs["y"])
        assert converted().dtype == outputs["dtype"]
    elif arguments["narrow_range"]:
        # Difference: narrow range follows the handler that takes it, whose records are here too.
        assert converted().dtype == "int8"
    else:
        with pytest.raises(UnsupportedError, match="onnx convention has"):
            converted()


def torch_affine(case, x, arguments, outputs, record):
    if "multiplier" in arguments:
        codes = pytorch.requantize(x, arguments["multiplier"], arguments["zero_point"])
        return same(np.clip(codes, 0, 255), outputs["q"])
    codes = Tensor(x).quantize_with(Quantization(**arguments, convention="pytorch"), signed=False)
    same(codes.data, outputs["q"])
    same(codes.dequantize().data, outputs["dequantized"])


def torch_dynamic(case, x, arguments, outputs, record):
    options = {"convention": "pytorch", "signed": arguments["dtype"] == "qint8"}
    if case == "rows_share_params":
        # Difference: each channel has its own, and the helper's are those of the whole tensor.
        assert len(set(Tensor(x).quantize(kind(False, True), **options).scale.tolist())) == 3
        return same_parameters(Tensor(x).quantize(kind(False), **options), outputs)
    asked = kind(arguments["qscheme"].endswith("symmetric"))
    codes = Tensor(x).quantize(asked, reduce_range=arguments["reduce_range"], **options)
    same_parameters(codes, outputs)


def torch_fake_quant(case, x, arguments, outputs, record):
    low, high = arguments["quant_min"], arguments["quant_max"]
    given = [arguments[key] for key in ("scale", "zero_point", "axis")]
    quantization = Quantization(*given, (high - low).bit_length(), convention="pytorch")
    same(Tensor(x).fake_quantize(quantization, signed=low < 0).data, outputs["y"])
    same(Tensor(x).gradient_mask(quantization, signed=low < 0), outputs["grad"])


def torch_misc(case, x, arguments, outputs, record):
    if case == "shape":
        size, padding = int(x), arguments["padding"]
        pairs = [(1, arguments[key]) for key in ("kernel_size", "stride", "dilation")]
        window = Window((1, size), *pairs, (0, 0, padding, padding))
        # Difference: a convolution has no output padding, and a size below 1 is refused.
        assert window.output[1] == outputs["size"] - 2 * arguments["output_padding"]
        if outputs["size"] < 1:
            with pytest.raises(InputError, match="larger than"):
                window.output_shape((1, 1, size, 1), 1)
    elif case == "exact":
        # Difference: equal inputs have their signal and no noise.
        assert signal_to_noise(x, arguments["x_hat"]) == (5, 0, math.inf)
    else:
        same(signal_to_noise(x, arguments["x_hat"]), list(outputs.values()))


def torch_floatx(case, x, arguments, outputs, record):
    small = SmallFloat(arguments["ebits"], arguments["mbits"])
    same(small.encode(x), outputs["code"])
    same(small.decode(small.encode(x)), outputs["decoded"])


def paddle_linear(case, x, arguments, outputs, record):
    axis, maximum = arguments["quant_axis"], np.array(arguments["scale"])
    options = {"convention": "paddle", "value_range": (-maximum, maximum)}
    options |= {"narrow_range": arguments.get("round_type") == 1, "bits": arguments["bit_length"]}
    if case == "bit_length_alone":
        # Difference: the bit length counts.
        assert Tensor(x).quantize(kind(True), **options).data.max() == 7
        options["bits"] = 8
    codes = Tensor(x).quantize(kind(True, axis >= 0), axis if axis >= 0 else None, **options)
    same(codes.data, outputs["q"])
    same(codes.dequantize().data, outputs["dequantized"])


CHECKS = [tflite, utensor, keras_gptq, tf_fake_quant, tf2onnx_qdq, torch_affine, torch_dynamic]
CHECKS += [torch_fake_quant, torch_misc, torch_floatx, paddle_linear]


@pytest.mark.parametrize("record", RECORDS, ids=lambda r: f"{r['convention']}-{r['case']}")
def test_the_record(record):
    (check,) = (each for each in CHECKS if record["convention"].startswith(each.__name__))
    x = np.array(record["input"], float)
    check(record["case"], x, record["arguments"], record["outputs"], record)
