"""Cases of a weighted operator in a shape that the user gives, on random data or the user's own."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from testgen.case import Case
from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.ops.shared.calibration import quantize_as_usual
from testgen.ops.shared.draw import Draw
from testgen.ops.shared.float_data import float_operands, output_spread
from testgen.ops.shared.formats import Format
from testgen.ops.shared.layer import Shape
from testgen.ops.shared.requests import (
    CONVENTION,
    QUANT,
    Requested,
    check_agrees,
    codes_as_given,
    shown,
)
from testgen.ops.shared.weighted import Weighted, swapped_axes
from testgen.parameters import COUNT, DATA, FLAG, IMAGE, PAIR, Parameter, choice
from testgen.quant.arrays import Array, power_of_two_above
from testgen.tensor import QuantizationType, Tensor

FILTERS = Parameter("filters", COUNT, "Output channels.", 64)
KERNEL = Parameter("kernel", PAIR, "Filter height and width.", (3, 3))


def image_option(default: str) -> Parameter:
    return Parameter("input", IMAGE, "Input shape.", IMAGE.parse(default))


class Form(NamedTuple):
    """How options give a weighted operator's shapes. Filters have their output channels first."""

    operator: type[Weighted]
    shape_options: tuple[Parameter, ...]
    layouts: tuple[str, ...]
    """Axis orders of the user's filter, the operator's own first."""
    filter_shape: Callable[[Any, Shape, Mapping[str, Any]], Shape]
    channels: Callable[[Any, Shape], int]
    """The input channels that a filter takes."""
    exact_product: bool = False
    """Whether builds disagree unless input scale x a single weight scale is exact in float32."""

    @property
    def options(self) -> tuple[Parameter, ...]:
        return (
            *map(shown, self.shape_options),
            *self.operator.settings,
            Parameter("no_bias", FLAG, "Leave the bias out.", False),
            CONVENTION,
            Parameter("input_quant", QUANT, "per-tensor-asymmetric or per-tensor-symmetric."),
            Parameter("filter_quant", QUANT, "per-channel- or per-tensor-, symmetric or not."),
            Parameter("output_quant", QUANT, "per-tensor-asymmetric or per-tensor-symmetric."),
            Parameter("input_data", DATA, "Your own input, with or without its batch dimension."),
            Parameter("filter_data", DATA, "Your own weights. Without --bias-data, no bias."),
            Parameter("bias_data", DATA, "Your own bias."),
            Parameter("filter_layout", choice(*self.layouts), "Axis order of --filter-data."),
        )

    def sizes(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {each.name: each.parse(options.get(each.name)) for each in self.shape_options}

    def own_order(self, shape: Shape) -> Shape:
        """Swaps the output channels into the operator's own place for them, or back."""
        sizes, axis = list(shape), self.operator.channel_axis
        sizes[0], sizes[axis] = sizes[axis], sizes[0]
        return tuple(sizes)

    def in_own_order(self, weights: Tensor) -> Tensor:
        axis = self.operator.channel_axis
        return swapped_axes(weights, 0, axis) if axis else weights


class _Request(NamedTuple):
    form: Form
    operator: Weighted
    input_shape: Shape
    filter_shape: Shape
    has_bias: bool
    given: dict[str, Array]
    quant: dict[str, QuantizationType]
    convention: str | None


def requested_cases(
    form: Form, options: Mapping[str, Any], formats: list[Format], seed: int, count: int
) -> Requested:
    request = _request(form, options)
    shapes = {"input": request.input_shape, "filter": form.own_order(request.filter_shape)}
    if "bias" in request.given:
        shapes["bias"] = request.given["bias"].shape
    output = request.operator.checked_output_shape(shapes)
    if count > 1 and {"input", "filter"} <= request.given.keys():
        raise InputError("With your own input and filter, every case is the same. Drop --count.")
    _check_quant(request, formats)
    elements = sum(map(math.prod, (*shapes.values(), output)))
    if request.has_bias and "bias" not in shapes:
        elements += output[-1]
    return Requested(_cases(request, formats, seed, count), count * len(formats), elements)


def _cases(request: _Request, formats: list[Format], seed: int, count: int) -> Iterator[Case]:
    for index in range(count):
        for number_format in formats:
            name = f"{'data' if request.given else 'random'}_{index}_{number_format.suffix}"
            yield _case(name, request, number_format, Draw(seed, name))


def _request(form: Form, options: Mapping[str, Any]) -> _Request:
    operator = form.operator.configured(options)
    given, sizes = _given_data(form, options), form.sizes(options)
    input_shape = sizes["input"]
    if "input" in given:
        input_shape = given["input"].shape
        check_agrees("--input", options["input"], input_shape)
    elif "filter" in given and not options["input"]:
        input_shape = (*input_shape[:-1], form.channels(operator, given["filter"].shape))
    if "filter" in given:
        filter_shape = given["filter"].shape
        filters = options.get("filters")
        check_agrees("--filters", filters and (filters,), filter_shape[:1])
        check_agrees("--kernel", options.get("kernel"), filter_shape[1:3])
    else:
        if "bias" in given and not options.get("filters"):
            sizes["filters"] = given["bias"].size
        filter_shape = form.filter_shape(operator, input_shape, sizes)
    has_bias = "bias" in given or not (options["no_bias"] or "filter" in given)
    quant = {
        role: QuantizationType(options[f"{role}_quant"])
        for role in ("input", "filter", "output")
        if options[f"{role}_quant"]
    }
    shapes = input_shape, filter_shape
    return _Request(form, operator, *shapes, has_bias, given, quant, options["convention"])


def _given_data(form: Form, options: Mapping[str, Any]) -> dict[str, Array]:
    """The user's arrays, with a batch dimension, and the filter's output channels first."""
    given = {
        role: options[f"{role}_data"]
        for role in ("input", "filter", "bias")
        if options[f"{role}_data"] is not None
    }
    if "bias" in given and options["no_bias"]:
        raise InputError("--bias-data and --no-bias contradict each other. Drop one.")
    if options["filter_layout"] and "filter" not in given:
        raise InputError("--filter-layout describes --filter-data. Give that too, or drop it.")
    own = form.layouts[0]
    layout, rank = options["filter_layout"] or own, len(own)
    if "input" in given and given["input"].ndim == rank - 1:
        given["input"] = given["input"][np.newaxis]
    images = "NHWC or HWC" if rank == 4 else "batch x depth"
    for role, axes in (("input", images), ("filter", layout.upper())):
        if role in given and given[role].ndim != rank:
            shape = shape_text(given[role].shape) or "a scalar"
            raise InputError(f"--{role}-data is {shape}. Reshape it to {axes}.")
    if "filter" in given:
        weights = given["filter"]
        if "m" in layout:  # Keras's depthwise order, whose last two axes make the outputs.
            weights, layout = weights.reshape(1, *weights.shape[:2], -1), own
        weights = weights.transpose([layout.index(axis) for axis in own])
        given["filter"] = weights.swapaxes(0, form.operator.channel_axis)
    if "bias" in given and given["bias"].size == max(given["bias"].shape, default=1):
        given["bias"] = given["bias"].ravel()
    return given


def _check_quant(request: _Request, formats: list[Format]) -> None:
    all_float = all(number_format.is_float for number_format in formats)
    if all_float and request.convention:
        raise InputError("float32 would ignore --convention. Drop it, or use --dtype int8.")
    for role, asked in request.quant.items():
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
    form, operator = request.form, request.operator
    operands = float_operands if number_format.is_float else _reals_to_quantize
    drawn = operands(draw, request.input_shape, request.filter_shape, operator.fused)
    data = {**dict(zip(("input", "filter", "bias"), drawn, strict=True)), **request.given}
    bias = Tensor(data["bias"].astype(np.float32)) if request.has_bias else None
    if number_format.is_float:
        image, weights = (Tensor(data[role].astype(np.float32)) for role in ("input", "filter"))
        return operator.case(name, image, form.in_own_order(weights), bias)

    image = _quantized("input", data["input"], request, number_format)
    weights = _quantized("filter", data["filter"], request, number_format)
    if bias is not None and weights.reals is None:
        bias = Tensor(data["bias"])
    if form.exact_product and weights.scale.size == 1 and "input" not in request.given:
        assert image.quantization is not None
        scale = np.array([power_of_two_above(float(image.scale[0]))])
        image = Tensor(image.data, replace(image.quantization, scale=scale, value_range=None))
    return operator.case(
        name,
        image,
        form.in_own_order(weights),
        bias,
        bias_bits=number_format.bias_bits,
        output=request.quant.get("output"),
    )


def _reals_to_quantize(
    draw: Draw, input_shape: Shape, filter_shape: Shape, activation: str
) -> tuple[Array, Array, Array]:
    """Off-centre ranges give non-zero zero points, and unequal gains give unequal scales."""
    filters, depth = filter_shape[0], math.prod(filter_shape[1:])
    spread = output_spread(activation)
    image = draw.uniform(-draw.number(0.3, 0.8), 1, input_shape) * draw.signs(1)
    gains = draw.uniform(0.3, 1, (filters, *[1] * (len(filter_shape) - 1)))
    weights = draw.uniform(-1, 1, filter_shape) * (gains * (5 * spread / math.sqrt(depth)))
    # A positive bias keeps most results clear of a bound at zero.
    signs = 1.5 if activation in ("relu", "relu6") else draw.signs(filters) * 0.7
    return image, weights, draw.uniform(0.2, 1, filters) * signs * spread


def _quantized(role: str, values: Array, request: _Request, number_format: Format) -> Tensor:
    is_filter = role == "filter"
    bits = number_format.weight_bits if is_filter else number_format.activation_bits
    if codes := codes_as_given(values, bits, number_format.signed, per_channel=is_filter):
        if role in request.quant:
            raise InputError(f"--{role}-data is already {values.dtype}. Drop --{role}-quant.")
        return codes
    convention = request.convention or "tflite"
    if convention == "tflite" and number_format.dtype == "int16":
        convention = "tflite-16x8"
    asked = request.quant.get(role)
    # Its per-channel form is rare in kernels for int4.
    if asked is None and is_filter and request.form.exact_product and bits == 4:
        asked = QuantizationType.PER_TENSOR_SYMMETRIC
    return quantize_as_usual(values, bits, number_format.signed, convention, asked, is_filter)
