"""Conv2D cases of a shape that the user gives, on random data or on the user's own."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from testgen.case import Case
from testgen.errors import InputError
from testgen.limits import check_suite_size, shape_text
from testgen.ops.conv2d.operator import SETTINGS, Conv2D
from testgen.ops.draw import Draw
from testgen.ops.float_data import float_operands, output_spread
from testgen.ops.formats import Format
from testgen.parameters import COUNT, DATA, FLAG, IMAGE, PAIR, Parameter, choice
from testgen.quant.arrays import Array, storage_type
from testgen.quant.scheme import Quantization
from testgen.tensor import QuantizationType, Tensor

_QUANT = choice(*(member.value for member in QuantizationType))._replace(metavar="TYPE")
_QUANT_OPTIONS = ("input_quant", "filter_quant", "output_quant")

OPTIONS = (
    Parameter("input", IMAGE, "Input shape.  [default: 1x14x14x32]"),
    Parameter("filters", COUNT, "Output channels.  [default: 64]"),
    Parameter("kernel", PAIR, "Filter height and width.  [default: 3x3]"),
    *SETTINGS,
    Parameter("no_bias", FLAG, "Leave the bias out.", False),
    Parameter("input_quant", _QUANT, "per-tensor-asymmetric or per-tensor-symmetric."),
    Parameter("filter_quant", _QUANT, "per-channel- or per-tensor-, symmetric or asymmetric."),
    Parameter("output_quant", _QUANT, "per-tensor-asymmetric or per-tensor-symmetric."),
    Parameter("input_data", DATA, "Your own input, NHWC or HWC."),
    Parameter("filter_data", DATA, "Your own weights. Without --bias-data, there is no bias."),
    Parameter("bias_data", DATA, "Your own bias."),
    Parameter("filter_layout", choice("ohwi", "hwio", "oihw"), "Axis order of --filter-data."),
)


class _Request(NamedTuple):
    operator: Conv2D
    input_shape: tuple[int, ...]
    filter_shape: tuple[int, ...]
    has_bias: bool
    given: dict[str, Array]
    quant: dict[str, QuantizationType]


def requested_cases(
    options: Mapping[str, Any], formats: list[Format], seed: int, count: int
) -> Iterator[Case]:
    request = _request(options)
    bias_shape = request.given["bias"].shape if "bias" in request.given else None
    window = request.operator.window(request.input_shape, request.filter_shape, bias_shape)
    outputs = request.input_shape[0] * math.prod(window.output) * request.filter_shape[0]
    elements = math.prod(request.input_shape) + math.prod(request.filter_shape) + outputs
    check_suite_size(count * len(formats), elements)
    if count > 1 and {"input", "filter"} <= request.given.keys():
        raise InputError("With your own input and filter, every case is the same. Drop --count.")
    _check_quant(request.quant, formats)
    for index in range(count):
        for number_format in formats:
            name = f"{'data' if request.given else 'random'}_{index}_{number_format.suffix}"
            yield _case(name, request, number_format, Draw(seed, name))


def _request(options: Mapping[str, Any]) -> _Request:
    operator = Conv2D(**{setting.name: options[setting.name] for setting in SETTINGS})
    given = _given_data(options)
    if "filter" in given:
        filter_shape = given["filter"].shape
        _check_agrees("--filters", options["filters"] and (options["filters"],), filter_shape[:1])
        _check_agrees("--kernel", options["kernel"], filter_shape[1:3])
    if "input" in given:
        input_shape = given["input"].shape
        _check_agrees("--input", options["input"], input_shape)
    else:
        channels = filter_shape[3] * operator.groups if "filter" in given else 32
        input_shape = options["input"] or (1, 14, 14, channels)
    if "filter" not in given:
        filters = options["filters"] or (given["bias"].size if "bias" in given else 64)
        operator.check_groups(input_shape[3], filters)
        filter_shape = (filters, *(options["kernel"] or (3, 3)), input_shape[3] // operator.groups)
    has_bias = "bias" in given or not (options["no_bias"] or "filter" in given)
    quant = {
        name.removesuffix("_quant"): QuantizationType(options[name])
        for name in _QUANT_OPTIONS
        if options[name]
    }
    return _Request(operator, input_shape, filter_shape, has_bias, given, quant)


def _given_data(options: Mapping[str, Any]) -> dict[str, Array]:
    """The user's arrays, as NHWC and OHWI."""
    given = {
        role: options[f"{role}_data"]
        for role in ("input", "filter", "bias")
        if options[f"{role}_data"] is not None
    }
    if "bias" in given and options["no_bias"]:
        raise InputError("--bias-data and --no-bias contradict each other. Drop one.")
    if options["filter_layout"] and "filter" not in given:
        raise InputError("--filter-layout describes --filter-data. Give that too, or drop it.")
    if "input" in given and given["input"].ndim == 3:
        given["input"] = given["input"][np.newaxis]
    layout = options["filter_layout"] or "ohwi"
    for role, axes in (("input", "NHWC or HWC"), ("filter", layout.upper())):
        if role in given and given[role].ndim != 4:
            shape = shape_text(given[role].shape) or "a scalar"
            raise InputError(f"--{role}-data is {shape}. Reshape it to {axes}.")
    if "filter" in given:
        given["filter"] = given["filter"].transpose([layout.index(axis) for axis in "ohwi"])
    if "bias" in given and given["bias"].size == max(given["bias"].shape, default=1):
        given["bias"] = given["bias"].ravel()
    return given


def _check_agrees(flag: str, asked: tuple[int, ...] | None, found: tuple[int, ...]) -> None:
    if asked and asked != found:
        raise InputError(
            f"{flag} says {shape_text(asked)}, and the data has {shape_text(found)}. "
            f"Drop {flag}, or check the data's layout."
        )


def _check_quant(quant: Mapping[str, QuantizationType], formats: list[Format]) -> None:
    all_float = all(number_format.is_float for number_format in formats)
    for role, asked in quant.items():
        if all_float and asked is not QuantizationType.NONE:
            raise InputError(f"float32 would ignore --{role}-quant. Drop it, or use --dtype int8.")
        if not all_float and asked is QuantizationType.NONE:
            raise InputError(f"An integer {role} needs a scale. For none, use --dtype float32.")
        if asked.per_channel and role != "filter":
            raise InputError(
                f"Integer kernels take one scale for the {role} and would ignore the others. "
                f"Use --{role}-quant per-tensor-asymmetric or per-tensor-symmetric."
            )


def _case(name: str, request: _Request, number_format: Format, draw: Draw) -> Case:
    operands = float_operands if number_format.is_float else _reals_to_quantize
    drawn = operands(draw, request.input_shape, request.filter_shape, request.operator.activation)
    data = {**dict(zip(("input", "filter", "bias"), drawn, strict=True)), **request.given}
    bias = Tensor(data["bias"].astype(np.float32)) if request.has_bias else None
    if number_format.is_float:
        image, weights = (Tensor(data[role].astype(np.float32)) for role in ("input", "filter"))
        return request.operator.case(name, image, weights, bias)

    image = _quantized("input", data["input"], request, number_format)
    weights = _quantized("filter", data["filter"], request, number_format)
    if bias is not None and _are_codes(data["filter"], number_format.weight_bits, number_format):
        bias = Tensor(data["bias"])
    return request.operator.case(
        name,
        image,
        weights,
        bias,
        bias_bits=number_format.bias_bits,
        output=request.quant.get("output"),
    )


def _reals_to_quantize(
    draw: Draw, input_shape: tuple[int, ...], filter_shape: tuple[int, ...], activation: str
) -> tuple[Array, Array, Array]:
    """Off-centre ranges give non-zero zero points, and unequal gains give unequal scales."""
    filters, depth = filter_shape[0], math.prod(filter_shape[1:])
    spread = output_spread(activation)
    image = draw.uniform(-draw.number(0.3, 0.8), 1, input_shape) * draw.signs(1)
    gains = draw.uniform(0.3, 1, (filters, 1, 1, 1)) * (5 * spread / math.sqrt(depth))
    weights = draw.uniform(-1, 1, filter_shape) * gains
    # A positive bias keeps most results clear of a bound at zero.
    signs = 1.5 if activation in ("relu", "relu6") else draw.signs(filters) * 0.7
    return image, weights, draw.uniform(0.2, 1, filters) * signs * spread


def _are_codes(values: Array, bits: int, number_format: Format) -> bool:
    return bool(values.dtype == storage_type(bits, number_format.signed))


def _quantized(role: str, values: Array, request: _Request, number_format: Format) -> Tensor:
    bits = number_format.weight_bits if role == "filter" else number_format.activation_bits
    if _are_codes(values, bits, number_format):
        if role in request.quant:
            raise InputError(f"--{role}-data is already {values.dtype}. Drop --{role}-quant.")
        middle = 0 if number_format.signed else 128
        scale = np.full(len(values) if role == "filter" and middle == 0 else 1, 2.0 ** (1 - bits))
        axis = 0 if scale.size > 1 else None
        return Tensor(values, Quantization(scale, np.array([middle]), axis, bits))
    if not number_format.signed or (role == "input" and bits == 8):
        usual = QuantizationType.PER_TENSOR_ASYMMETRIC
    else:
        usual = QuantizationType[f"PER_{'CHANNEL' if role == 'filter' else 'TENSOR'}_SYMMETRIC"]
    chosen = request.quant.get(role, usual)
    return Tensor(values).quantize(
        chosen,
        narrow_range=role == "filter" and chosen.symmetric,
        bits=bits,
        signed=number_format.signed,
    )
