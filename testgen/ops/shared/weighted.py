"""Operators that sum input x weight products and add a bias."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from testgen.case import Case
from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.ops.shared import exact
from testgen.ops.shared.formats import usual_rounding
from testgen.ops.shared.layer import (
    Layer,
    Output,
    Shape,
    Shapes,
    Tensors,
    centred,
    check_one_scale,
    shapes_of,
)
from testgen.ops.shared.sum_bounds import sum_bounds
from testgen.parameters import INTEGERS, Parameter
from testgen.quant.arrays import (
    FLOAT32_MAX,
    Array,
    Int64Array,
    all_within,
    code_range,
    largest_magnitude,
)
from testgen.quant.bounds import Bounds
from testgen.quant.conventions import convention_named
from testgen.quant.conventions.tflite import quantize_bias
from testgen.quant.rounding import Rounding, check_accumulator, quantize_multiplier
from testgen.quant.scheme import Quantization
from testgen.tensor import Tensor

CHANNEL_SCALING_PARAMS = (
    Parameter("multiplier", INTEGERS, "Q31, for each output channel. None for float32."),
    Parameter("shift", INTEGERS, "For each output channel; positive is a left shift."),
)

_WEIGHT_TYPES = {
    "float32": ("float32",),
    "int8": ("int8", "int4"),
    "int16": ("int8",),
    "uint8": ("uint8", "int8"),
}
_BIAS_TYPES = {"float32": ("float32",), "int16": ("int64", "int32")}


@dataclass(frozen=True)
class Weighted(Layer):
    roles = ("input", "filter", "bias")
    bias_widths: ClassVar[tuple[int, ...]] = (64,)
    channel_axis: ClassVar[int] = 0
    """The filter's axis of output channels."""

    @abstractmethod
    def result_shape(self, image: Shape, weights: Shape) -> Shape:
        """Refuses shapes that do not fit together."""

    @abstractmethod
    def bilinear(self, image: Shape, weights: Shape) -> exact.Bilinear:
        """The sums of products for tensors of these shapes, with output channels last."""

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
            self.output_shape(shapes_of(tensors))
            self.check_types({"input": input, "filter": filter})
            if input.quantization is not None:
                tensors["filter"], quantization = _with_room_for(bias, input, filter)
                tensors["bias"] = _quantized_bias(bias, input, quantization, bias_bits)
            elif bias_bits is not None:
                raise InputError("A float32 case takes no output quantization and no rounding.")
        given = {"multiplier": multiplier, "shift": shift}
        ready = {key: values for key, values in given.items() if values is not None}
        return self.assemble(
            name,
            tensors,
            output=output,
            output_range=output_range,
            rounding=rounding,
            aims=aims,
            **ready,
        )

    def output_shape(self, shapes: Shapes) -> Shape:
        shape = self.result_shape(shapes["input"], shapes["filter"])
        if shapes.get("bias", shape[-1:]) != shape[-1:]:
            raise InputError(
                f"The bias is {shape_text(shapes['bias'])}. "
                f"It needs one value for each of the {shape[-1]} filter(s)."
            )
        return shape

    def depth(self, shapes: Shapes) -> int:
        return math.prod(shapes["filter"]) // shapes["filter"][self.channel_axis]

    def product_sums(self, image: Int64Array, weights: Int64Array) -> Int64Array:
        apply = self.bilinear(image.shape, weights.shape)
        return exact.integer_sums(apply, image, weights, self.depth({"filter": weights.shape}))

    def accumulate(self, tensors: Tensors, rounding: Rounding | None) -> Int64Array:
        """sum((input - zero point) * (weight - zero point)) + bias. Padding adds nothing."""
        assert rounding is not None
        bias = tensors.get("bias")
        wide = tensors["input"].dtype == "int16" and (bias is None or bias.bits > 32)
        bits = rounding.accumulator_bits if wide else 32
        sums = self.product_sums(centred(tensors["input"]), centred(tensors["filter"]))
        # Kernels add the bias first or last, so the sum must fit with and without it.
        check_accumulator(sums, bits)
        if bias is not None:
            if largest_magnitude(bias.data) >= 1 << 47:
                raise InputError(
                    "A bias does not fit the accumulator's 48 bits. Use a smaller bias."
                )
            sums += bias.data
            check_accumulator(sums, bits)
        return sums

    def bounds(self, case: Case) -> Bounds:
        return sum_bounds(self, case)

    def float_output(self, tensors: Tensors) -> tuple[Array, float]:
        """The tolerance covers any order of summation."""
        image, weights = tensors["input"].data, tensors["filter"].data
        bias = tensors["bias"].data if "bias" in tensors else np.zeros(1, np.float32)
        apply, depth = self.bilinear(image.shape, weights.shape), self.depth(shapes_of(tensors))
        sums = exact.float_sums(apply, image, weights, depth)
        partial_sum = exact.one_sided_sums(apply, image, weights, depth, sums) + np.abs(bias)
        if partial_sum.max() >= FLOAT32_MAX / 2:
            raise InputError("The sums could overflow float32. Use smaller values.")
        tolerance = exact.float32_tolerance(partial_sum, depth, image, weights, bias)
        return (sums + bias).astype(np.float32), tolerance

    def float_kernel_error(self, tensors: Tensors) -> float:
        """In output codes, how far a kernel that dequantizes and sums in float32 can stray."""
        image, weights = centred(tensors["input"]), centred(tensors["filter"])
        signed = self.product_sums(image, weights)
        partial_sum = (self.product_sums(np.abs(image), np.abs(weights)) + np.abs(signed)) / 2
        if "bias" in tensors:
            partial_sum += np.abs(tensors["bias"].data.astype(np.float64))
        # Dequantizing both factors and multiplying them rounds three times; dividing, once more.
        error = exact.rounding_error_bound(
            partial_sum * _unit(tensors), self.depth(shapes_of(tensors)), roundings_a_product=4
        )
        return float(error.max()) / float(tensors["output"].scale[0])

    def reals(self, sums: Int64Array, tensors: Tensors) -> tuple[Array, float]:
        return sums * _unit(tensors), float(_unit(tensors).max())

    def factor(self, tensors: Tensors) -> Array:
        return effective_scale(tensors, tensors["filter"].shape[self.channel_axis])

    def scaling(self, tensors: Tensors) -> dict[str, Any]:
        multiplier, shift = quantize_multiplier(self.factor(tensors))
        return {"multiplier": tuple(multiplier.tolist()), "shift": tuple(shift.tolist())}

    def usual_rounding(self, tensors: Tensors) -> Rounding | None:
        if tensors["input"].quantization is None:
            return None
        bias = tensors.get("bias")
        return usual_rounding(tensors["input"].dtype, None if bias is None else bias.dtype)

    def check_types(self, tensors: Tensors) -> None:
        """Refuses a mixture of types or scales that no kernel computes."""
        dtype = tensors["input"].dtype
        if dtype not in _WEIGHT_TYPES:
            raise InputError(f"The input is {dtype}. Use {', '.join(_WEIGHT_TYPES)}.")
        allowed = {"filter": _WEIGHT_TYPES[dtype], "bias": _BIAS_TYPES.get(dtype, ("int32",))}
        for role, tensor in tensors.items():
            if tensor.dtype not in allowed.get(role, (dtype,)):
                raise InputError(
                    f"With {dtype} input, the {role} must be "
                    f"{' or '.join(allowed.get(role, (dtype,)))}, not {tensor.dtype}. "
                    "Quantize both the input and the filter, or neither."
                )
            quantization = tensor.quantization
            if role in ("input", "output") or quantization is None:
                check_one_scale(role, tensor)
                continue
            axis = self.channel_axis if role == "filter" else 0
            if tensor.scale.size > 1 and (quantization.axis != axis or quantization.group_size):
                raise InputError(
                    f"The {role}'s scales must run along axis {axis}, its output channels."
                )
            if role == "bias" and tensor.zero_point.any():
                raise InputError("The bias's zero point must be 0.")

    def dtype_of(self, case: Case) -> str:
        return "int4" if case.tensors["filter"].dtype == "int4" else case.input.dtype

    def remarks(self, case: Case) -> list[str]:
        if "bias" not in case.tensors:
            return ["no bias"]
        return [f"{case.tensors['bias'].dtype} bias"] if case.dtype == "int16" else []

    def tflite_settings(self, case: Case) -> dict[str, Any]:
        bias = case.tensors.get("bias")
        # TensorFlow returns garbage for 16x8 unless told that the bias is INT32 (2).
        narrow = case.dtype == "int16" and bias is not None and bias.bits == 32
        return {**super().tflite_settings(case), "bias_type": 2 * narrow}


def effective_scale(tensors: Tensors, channels: int) -> Array:
    """input scale x weight scale / output scale, for each output channel."""
    image, weights = tensors["input"], tensors["filter"]
    # TensorFlow Lite's uint8 kernels multiply the first two in float32.
    product = image.scale.astype("f4" if image.dtype == "uint8" else "f8") * weights.scale
    return np.full(channels, product.astype(np.float64) / tensors["output"].scale)


def bias_quantization(image: Tensor, weights: Tensor) -> Quantization:
    assert weights.quantization is not None
    axis = None if weights.quantization.axis is None else 0
    with np.errstate(over="ignore"):
        return Quantization(image.scale * weights.scale, axis=axis)


def swapped_axes(weights: Tensor, first: int, second: int) -> Tensor:
    """The same filter, with its scales following their axis."""
    quantization = weights.quantization
    if quantization is not None and quantization.axis in (first, second):
        quantization = replace(quantization, axis=first + second - quantization.axis)
    if weights.reals is not None and quantization is not None:
        signed = weights.data.dtype.kind == "i"
        return Tensor(weights.reals.swapaxes(first, second)).quantize_with(quantization, signed)
    return Tensor(weights.data.swapaxes(first, second), quantization)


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


def _quantized_bias(
    bias: Tensor, image: Tensor, quantization: Quantization, bits: int | None
) -> Tensor:
    """The bias at input scale x weight scale. Integers are taken as codes at that scale."""
    if bias.quantization is not None:
        if np.abs(bias.scale / quantization.scale - 1).max() > 1e-5:
            raise InputError(
                "The bias's scale must be input scale x weight scale, which kernels assume. "
                "Pass the bias as floats."
            )
        return bias
    if bits not in (None, 32, 64):
        raise InputError(f"A bias has 32 or 64 bits, not {bits}.")
    if bias.data.dtype.kind == "f":
        bits = bits or (64 if image.dtype == "int16" else 32)
        return Tensor(quantize_bias(bias.data, quantization.scale, bits), quantization)
    bits = bits or (64 if image.dtype == "int16" and bias.bits == 64 else 32)
    if not all_within(bias.data, *code_range(bits)):
        raise InputError(f"The bias does not fit {bits} bits. Use a smaller bias.")
    return Tensor(bias.data.astype(f"int{bits}"), quantization)
