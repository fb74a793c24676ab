"""What operators that sum input x weight products and add a bias have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from testgen.cases.formats import usual_rounding
from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.model import checks
from testgen.model.assembly import Output
from testgen.model.calibration import bias_quantization, effective_scale, quantized_bias
from testgen.model.case import Case
from testgen.model.operator import Operator
from testgen.model.output_scale import Calibrated
from testgen.model.ports import OUTPUT, Port, PortKind, Shape, Shapes
from testgen.model.tensor import Tensor, Tensors, shapes_of
from testgen.quant import exact
from testgen.quant.arrays import Array, Int64Array, largest_magnitude
from testgen.quant.bounds import Inexact
from testgen.quant.conventions import convention_named
from testgen.quant.multiplier import ChannelMultipliers
from testgen.quant.rounding import Rounding, check_accumulator, scaled_in_float64
from testgen.quant.scheme import Quantization

_WEIGHT_TYPES = {
    "float32": ("float32",),
    "int8": ("int8", "int4"),
    "int16": ("int8",),
    "uint8": ("uint8", "int8"),
}
_BIAS_TYPES = {"float32": ("float32",), "int16": ("int64", "int32")}


def weighted_ports(image: str, weights: str, bias: str) -> tuple[Port, ...]:
    """From the axes of each. The bias's one axis is the filter's of output channels."""
    channel_axis = weights.split(", ").index(bias)
    bias_types = dict.fromkeys(_WEIGHT_TYPES, ("int32",)) | _BIAS_TYPES
    return (
        Port("input", axes=image),
        Port("filter", PortKind.CONSTANT, weights, _WEIGHT_TYPES, channel_axis=channel_axis),
        Port(
            "bias",
            PortKind.CONSTANT,
            bias,
            bias_types,
            optional=True,
            channel_axis=0,
            scale_of=("input", "filter"),
        ),
        OUTPUT,
    )


def _real_sums(operator: "Weighted", inputs: Tensors) -> tuple[Array, float]:
    sums = operator.biased_sums(inputs["input"], inputs["filter"], inputs.get("bias"))
    return sums * _unit(inputs), float(_unit(inputs).max())


class Weighted(Operator, ABC):
    bias_widths: ClassVar[tuple[int, ...]] = (64,)
    in_float16 = "products"
    output_scale = Calibrated(_real_sums)

    class Params(NamedTuple):
        output: ChannelMultipliers

    @abstractmethod
    def result_shape(self, image: Shape, weights: Shape) -> Shape:
        """Refuses shapes that do not fit together."""

    @abstractmethod
    def products(self, image: Array, weights: Array) -> Array:
        """The sums of products of two float arrays, with output channels last."""

    @property
    def channel_axis(self) -> int:
        """The filter's axis of output channels."""
        return self.ports[1].channel_axis or 0

    def case(
        self,
        name: str,
        input: Tensor,
        filter: Tensor,
        bias: Tensor | None = None,
        *,
        bias_bits: int | None = None,
        output: Output = None,
        output_range: tuple[float, float] | None = None,
        multiplier: Sequence[int] | int | None = None,
        shift: Sequence[int] | int | None = None,
        rounding: Rounding | str | None = None,
        aims: Iterable[str] = (),
    ) -> Case:
        """A case with its expected output.

        A float bias is quantized at input scale x weight scale. The output's scale is calibrated
        on the results, unless `output_range` or a Quantization in `output` fixes it. Ready
        `multiplier` and `shift` values replace those that the scales would give.
        """
        tensors = {"input": input, "filter": filter, **({} if bias is None else {"bias": bias})}
        if bias is not None:
            checks.output_shapes(self, shapes_of(tensors))
            checks.check_types(self, {"input": input, "filter": filter})
            if input.quantization is not None:
                tensors["filter"], quantization = _with_room_for(bias, input, filter)
                tensors["bias"] = quantized_bias(bias, input, quantization, bias_bits)
            elif bias_bits is not None:
                raise InputError("A float32 case takes no output quantization and no rounding.")
        given = {"multiplier": multiplier, "shift": shift}
        ready = {key: values for key, values in given.items() if values is not None}
        scales: dict[str, Any] = {"output": output, "output_range": output_range, **ready}
        return self.assemble(name, tensors, rounding=rounding, aims=aims, **scales)

    def output_shape(self, image: Shape, weights: Shape, bias: Shape | None) -> Shape:
        shape = self.result_shape(image, weights)
        if bias not in (None, shape[-1:]):
            raise InputError(
                f"The bias is {shape_text(bias or ())}. "
                f"It needs one value for each filter, and so {shape[-1]}."
            )
        return shape

    def depth(self, shapes: Shapes) -> int:
        return math.prod(shapes["filter"]) // shapes["filter"][self.channel_axis]

    def real(self, x: Array, weights: Array, bias: Array | None) -> Inexact:
        bias = np.zeros(1, np.float32) if bias is None else bias
        depth = self.depth({"filter": weights.shape})
        return exact.biased_float_sums(self.products, x, weights, bias, depth)

    def usual_rounding(self, tensors: Tensors) -> Rounding | None:
        if tensors["input"].quantization is None:
            return None
        bias = tensors.get("bias")
        return usual_rounding(tensors["input"].dtype, None if bias is None else bias.dtype)

    def prepare(self, x: Tensor, weights: Tensor, bias: Tensor | None, y: Tensor) -> Params:
        return self.Params(ChannelMultipliers.of(effective_scale(x, weights, y, y.shape[-1])))

    def evaluate(
        self, params: Params, x: Tensor, w: Tensor, bias: Tensor | None, y: Tensor, rule: Rounding
    ) -> Array:
        wide = x.dtype == "int16" and (bias is None or bias.bits > 32)
        bits, sums = rule.accumulator_bits if wide else 32, self.biased_sums(x, w, bias)
        # Kernels add the bias first or last, so the sum must fit with and without it.
        check_accumulator(_code_sums(self, x, w), bits)
        check_accumulator(sums, bits)
        codes = params.output(sums, rule, y.zero_point)  # Which refuses those beyond 32 bits.
        if rule is Rounding.FLOAT64:
            codes = scaled_in_float64(sums, effective_scale(x, w, y, y.shape[-1])) + y.zero_point
        return codes

    def biased_sums(self, x: Tensor, weights: Tensor, bias: Tensor | None) -> Int64Array:
        """sum((input - zero point) * (weight - zero point)) + bias. Padding adds nothing."""
        if bias is not None and largest_magnitude(bias.data) >= 1 << 47:
            raise InputError("A bias does not fit the accumulator's 48 bits. Use a smaller bias.")
        return _code_sums(self, x, weights) + (0 if bias is None else bias.data)

    def product_sums(self, image: Int64Array, weights: Int64Array) -> Int64Array:
        depth = self.depth({"filter": weights.shape})
        return exact.integer_sums(self.products, image, weights, depth)

    def accumulators(self, case: Case) -> Array:
        return self.biased_sums(case.input, case.tensors["filter"], case.bias)

    def factor(self, tensors: Tensors) -> Array:
        y = tensors["output"]
        return effective_scale(tensors["input"], tensors["filter"], y, y.shape[-1])

    def remarks(self, case: Case) -> list[str]:
        has_choice = case.bias is not None and case.dtype == "int16"
        return [f"{case.bias.dtype} bias"] if case.bias and has_choice else super().remarks(case)

    def float_kernel_error(self, tensors: Tensors) -> float:
        """In output codes, how far a kernel that dequantizes and sums in float32 can stray."""
        image, weights = tensors["input"].centred, tensors["filter"].centred
        signed = self.product_sums(image, weights)
        partial_sum = (self.product_sums(np.abs(image), np.abs(weights)) + np.abs(signed)) / 2
        if "bias" in tensors:
            partial_sum += np.abs(tensors["bias"].data.astype(np.float64))
        # Dequantizing both factors and multiplying them rounds three times; dividing, once more.
        error = exact.rounding_error_bound(
            partial_sum * _unit(tensors), self.depth(shapes_of(tensors)), roundings_a_product=4
        )
        return float(error.max()) / float(tensors["output"].scale[0])


@lru_cache(maxsize=1)  # Calibrating the output needs them, and then evaluating it does.
def _code_sums(operator: Weighted, x: Tensor, weights: Tensor) -> Int64Array:
    return operator.product_sums(x.centred, weights.centred)


def _unit(tensors: Tensors) -> Array:
    unit: Array = tensors["input"].scale.astype(np.float64) * tensors["filter"].scale
    return unit


def _with_room_for(bias: Tensor, image: Tensor, weights: Tensor) -> tuple[Tensor, Quantization]:
    """The weights, quantized again if their convention makes room for a bias, and its scales.

    Codes that the user gave stay as they are.
    """
    before, usual = weights.quantization, bias_quantization(image, weights)
    assert before is not None
    if bias.dtype != "float32" or weights.reals is None or weights.zero_point.any():
        return weights, usual
    largest = np.abs(bias.data) if before.scale.size > 1 else np.abs(bias.data).max(keepdims=True)
    with np.errstate(over="ignore"):
        after, scale = convention_named(before.convention).room_for_bias(
            before, image.scale, largest
        )
    if np.array_equal(after.scale, before.scale):
        return weights, usual
    signed = weights.data.dtype.kind == "i"
    return Tensor(weights.reals).quantize_with(after, signed), replace(usual, scale=scale)
