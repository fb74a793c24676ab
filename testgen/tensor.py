"""Tensor and QuantizationType."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np

from testgen.errors import InputError
from testgen.limits import MAX_RANK, shape_text
from testgen.quant.arrays import Array, all_within, code_range, frozen
from testgen.quant.conventions import convention_named
from testgen.quant.scheme import Quantization, Scheme


class QuantizationType(Enum):
    NONE = "none"
    PER_TENSOR_ASYMMETRIC = "per-tensor-asymmetric"
    PER_CHANNEL_ASYMMETRIC = "per-channel-asymmetric"
    PER_TENSOR_SYMMETRIC = "per-tensor-symmetric"
    PER_CHANNEL_SYMMETRIC = "per-channel-symmetric"

    @property
    def per_channel(self) -> bool:
        return self.value.startswith("per-channel")

    @property
    def symmetric(self) -> bool:
        return self.value.endswith("-symmetric")


@dataclass(frozen=True, eq=False, init=False)
class Tensor:
    """Read-only values: float32, or integer codes with the quantization that gives them meaning."""

    data: Array
    quantization: Quantization | None

    def __init__(self, data: Any, quantization: Quantization | None = None) -> None:
        try:
            array = np.asarray(data)
        except ValueError as error:
            raise InputError(f"A tensor needs a rectangular array: {error}") from None
        if array.dtype.kind not in "fiu":
            raise InputError(f"A tensor holds real numbers, not {array.dtype}.")
        if array.size == 0 or array.ndim > MAX_RANK:
            raise InputError(
                f"A tensor needs at least one value and at most {MAX_RANK} dimensions, "
                f"and this one is {shape_text(array.shape)}."
            )
        if array.dtype.kind == "f":
            array = _finite_float32(array)
        array = frozen(array.astype(array.dtype.newbyteorder("="), copy=False))
        object.__setattr__(self, "data", array)
        object.__setattr__(self, "quantization", quantization)
        if quantization is not None:
            self._check_quantization(quantization)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.data.shape)

    @property
    def bits(self) -> int:
        if self.quantization is not None and self.quantization.bits is not None:
            return self.quantization.bits
        return int(self.data.itemsize) * 8

    @cached_property
    def dtype(self) -> str:
        """Such as float32, int8, uint8 or int4."""
        return {"f": "float", "i": "int", "u": "uint"}[self.data.dtype.kind] + str(self.bits)

    @property
    def code_range(self) -> tuple[int, int]:
        """The smallest and largest code of this tensor's type."""
        return code_range(self.bits, self.data.dtype.kind == "i")

    @property
    def scale(self) -> Array:
        return self._quantization().scale

    @property
    def zero_point(self) -> Array:
        return self._quantization().zero_point

    def quantize(
        self,
        quantization_type: QuantizationType,
        axis: int | None = None,
        narrow_range: bool = False,
        *,
        convention: str = "tflite",
        bits: int = 8,
        signed: bool | None = None,
        group_size: int | None = None,
        reduce_range: bool = False,
        value_range: tuple[Any, Any] | None = None,
    ) -> "Tensor":
        """A new tensor of codes. Per-channel types run along `axis`, by default the first.

        `signed` defaults to the convention's own choice. `value_range` replaces the data's
        (min, max), with one pair in all or one for each channel.
        """
        if not isinstance(quantization_type, QuantizationType):
            raise InputError(f"Expected a QuantizationType, not {quantization_type!r}.")
        if self.quantization is not None:
            raise InputError("This tensor is already quantized. Call dequantize() first.")
        if quantization_type is QuantizationType.NONE:
            return Tensor(self.data)
        if axis is not None and not quantization_type.per_channel:
            raise InputError(f"{quantization_type.name} has one scale, so it takes no axis.")
        if quantization_type.per_channel:
            axis = self._axis(axis or 0)
        channels = 1 if axis is None else self.shape[axis]
        scheme = Scheme(
            symmetric=quantization_type.symmetric,
            axis=axis,
            bits=bits,
            signed=signed,
            narrow_range=narrow_range,
            reduce_range=reduce_range,
            group_size=group_size,
            value_range=None if value_range is None else _bounds(value_range, channels),
        )
        return Tensor(*convention_named(convention).quantize(self.data.astype("f4"), scheme))

    def dequantize(self) -> "Tensor":
        """The float32 values that the codes stand for."""
        if self.quantization is None:
            return Tensor(self.data.astype(np.float32))
        convention = convention_named(self.quantization.convention)
        return Tensor(convention.dequantize(self.data, self.quantization))

    def _quantization(self) -> Quantization:
        if self.quantization is None:
            raise InputError(f"This {self.dtype} tensor has no quantization.")
        return self.quantization

    def _axis(self, axis: int) -> int:
        if not -self.data.ndim <= axis < self.data.ndim:
            raise InputError(f"A tensor of shape {shape_text(self.shape)} has no axis {axis}.")
        return axis % int(self.data.ndim)

    def _check_quantization(self, quantization: Quantization) -> None:
        if self.data.dtype.kind == "f":
            raise InputError("Quantized data must be integers. For floats, call quantize().")
        axis = quantization.axis
        if axis is not None and (axis < 0 or self.shape[self._axis(axis)] != self.scale.size):
            raise InputError(
                f"{self.scale.size} scales do not fit axis {axis} of {shape_text(self.shape)}."
            )
        if not 1 < self.bits <= self.data.itemsize * 8:
            raise InputError(f"{self.data.dtype} cannot hold codes of {self.bits} bits.")
        lowest, highest = self.code_range
        narrower = [("code", self.data)] * (self.bits < self.data.itemsize * 8)
        for what, values in (*narrower, ("zero point", self.zero_point)):
            if not all_within(values, lowest, highest):
                raise InputError(f"A {what} lies outside {self.dtype}'s {lowest}..{highest}.")


def _finite_float32(values: Array) -> Array:
    with np.errstate(over="ignore"):
        narrowed = values.astype(np.float32, copy=False)
    finite = np.isfinite(narrowed)
    if not finite.all():
        index = np.unravel_index(np.argmin(finite), values.shape)
        value = "NaN" if np.isnan(values[index]) else values[index]
        raise InputError(
            f"The data holds {value} at {[int(i) for i in index]}. "
            "Replace it: every value must be a finite float32."
        )
    return narrowed


def _bounds(value_range: tuple[Any, Any], channels: int) -> tuple[Array, Array]:
    try:
        low, high = (np.full(channels, bound, np.float32) for bound in value_range)
    except (TypeError, ValueError):
        raise InputError(f"value_range must be (min, max), for {channels} scale(s).") from None
    if not (np.isfinite(low).all() and np.isfinite(high).all() and (low <= high).all()):
        raise InputError("value_range must be finite, with min <= max.")
    return low, high
