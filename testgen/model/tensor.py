"""Tensor and QuantizationType."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cache
from typing import Any

import numpy as np

from testgen.errors import InputError, UnsupportedError
from testgen.limits import MAX_RANK, shape_text
from testgen.quant.arrays import Array, Int64Array, all_finite, all_within, code_range, frozen
from testgen.quant.conventions import convention_named
from testgen.quant.formulas import Encoding, encode, unclamped
from testgen.quant.scheme import Quantization, Scheme
from testgen.words import counted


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
    """Read-only values: floats, bools, plain integers, or codes with their quantization."""

    data: Array
    quantization: Quantization | None
    shape: tuple[int, ...] = field(repr=False)
    bits: int = field(repr=False)
    dtype: str = field(repr=False)
    """Such as float32, int8, uint8 or int4."""
    reals: Array | None
    """The values that `quantize` made these codes from."""
    special: bool = field(repr=False)
    """Whether it is floats that may hold infinities and NaN, which are else taken for a mistake."""

    def __init__(
        self, data: Any, quantization: Quantization | None = None, *, special: bool = False
    ) -> None:
        try:
            array = np.asarray(data)
        except ValueError as error:
            raise InputError(f"A tensor needs a rectangular array: {error}") from None
        if array.dtype.kind not in "fiub":
            raise InputError(f"A tensor holds real numbers, not {array.dtype}.")
        if array.size == 0 or array.ndim > MAX_RANK:
            raise InputError(
                f"A tensor needs at least one value and at most {MAX_RANK} dimensions, "
                f"and this one is {shape_text(array.shape)}."
            )
        special = special and array.dtype.kind == "f"
        if array.dtype.kind == "f":
            array = _float32(array) if special else _finite_float32(array)
        array = frozen(array, None if array.dtype.isnative else array.dtype.newbyteorder("="))
        bits = getattr(quantization, "bits", None) or array.itemsize * 8
        vars(self).update(data=array, quantization=quantization, reals=None, shape=array.shape)
        vars(self).update(bits=bits, dtype=_type_name(array.dtype.kind, bits), special=special)
        if quantization is not None:
            self._check_quantization(quantization)

    @property
    def code_range(self) -> tuple[int, int]:
        """The smallest and largest code of this tensor's type."""
        dtype = self.dtype
        return (0, 1) if dtype == "bool" else code_range(self.bits, dtype.startswith("int"))

    @property
    def scale(self) -> Array:
        return self._quantization().scale

    @property
    def zero_point(self) -> Array:
        return self._quantization().zero_point

    @property
    def centred(self) -> Int64Array:
        """The codes less their zero point."""
        quantization, codes = self._quantization(), self.data.astype(np.int64)
        if not all_within(quantization.zero_point, 0, 0):
            codes -= quantization.spread(quantization.zero_point, codes.shape)
        return codes

    @property
    def levels(self) -> Array:
        """Codes less their zero point, or else the values themselves, in 64 bits."""
        if self.quantization is not None:
            return self.centred
        return self.data.astype(np.float64 if self.dtype == "float32" else np.int64)

    def with_data(self, data: Array) -> "Tensor":
        """Other values, or the same in another shape, with this quantization."""
        return Tensor(data, self.quantization, special=self.special)

    def with_quantization(self, **changes: Any) -> "Tensor":
        """The same codes, with these fields of their Quantization changed."""
        return Tensor(self.data, replace(self._quantization(), **changes))

    def swapaxes(self, first: int, second: int) -> "Tensor":
        """With its scales following their axis."""
        quantization = self.quantization
        if quantization is not None and quantization.axis in (first, second):
            quantization = replace(quantization, axis=first + second - quantization.axis)
        if self.reals is not None and quantization is not None:
            signed = self.data.dtype.kind == "i"
            return Tensor(self.reals.swapaxes(first, second)).quantize_with(quantization, signed)
        return Tensor(self.data.swapaxes(first, second), quantization, special=self.special)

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
        values = self._floats()
        if quantization_type is QuantizationType.NONE:
            return Tensor(self.data)
        if axis is not None and not quantization_type.per_channel:
            raise InputError(f"{quantization_type.name} has one scale, so it takes no axis.")
        if quantization_type.per_channel:
            axis = self._axis(axis or 0)
        if group_size is not None:
            if isinstance(group_size, bool) or not isinstance(group_size, int) or group_size < 1:
                raise InputError(f"group_size must be a whole number from 1, not {group_size!r}.")
            if axis is None or value_range is not None:
                raise InputError("group_size needs a per-channel type, and no value_range.")
        channels = 1 if axis is None else self.shape[axis]
        scheme = Scheme(
            symmetric=quantization_type.symmetric,
            axis=axis,
            bits=bits,
            signed=signed,
            narrow_range=narrow_range,
            reduce_range=reduce_range,
            group_size=group_size,
            value_range=None if value_range is None else range_ends(value_range, channels),
        )
        return _coded(values, *convention_named(convention).quantize(values, scheme))

    def quantize_with(self, quantization: Quantization, signed: bool = True) -> "Tensor":
        """A new tensor of codes at given parameters, rounded as their convention does."""
        values, convention = self._floats(), convention_named(quantization.convention)
        self._check_fit(quantization)
        return _coded(values, convention.encode(values, quantization, signed), quantization)

    def fake_quantize(self, quantization: Quantization, signed: bool = True) -> "Tensor":
        """The float32 values that are left after quantizing and dequantizing."""
        encoding = self._fake_encoding(quantization, signed)
        codes = encode(self._floats(), quantization, encoding, np.dtype(np.int64))
        return Tensor(convention_named(quantization.convention).dequantize(codes, quantization))

    def gradient_mask(self, quantization: Quantization, signed: bool = True) -> Array:
        """True where PyTorch's fake quantization passes the gradient: where it does not clamp."""
        if quantization.convention != "pytorch":
            raise UnsupportedError("Only the pytorch convention has a gradient mask.")
        encoding = self._fake_encoding(quantization, signed)
        codes = unclamped(self._floats(), quantization, encoding)
        mask: Array = (codes >= encoding.lowest) & (codes <= encoding.highest)
        return mask

    def dequantize(self) -> "Tensor":
        """The float32 values that the codes stand for."""
        if self.quantization is None:
            return Tensor(self.data.astype(np.float32), special=self.special)
        convention = convention_named(self.quantization.convention)
        return Tensor(convention.dequantize(self.data, self.quantization))

    def _floats(self) -> Array:
        if self.quantization is not None:
            raise InputError("This tensor is already quantized. Call dequantize() first.")
        return _finite_float32(self.data) if self.special else _float32(self.data)

    def _fake_encoding(self, quantization: Quantization, signed: bool) -> Encoding:
        self._check_fit(quantization)
        return convention_named(quantization.convention).fake_encoding(quantization, signed)

    def _check_fit(self, quantization: Quantization) -> None:
        if not quantization.fits(self.shape):
            raise InputError(
                f"{shape_text(quantization.scale.shape)} scales do not fit axis "
                f"{quantization.axis} of {shape_text(self.shape)}."
            )

    def _quantization(self) -> Quantization:
        if self.quantization is None:
            raise InputError(f"This {self.dtype} tensor has no quantization.")
        return self.quantization

    def _axis(self, axis: int) -> int:
        if not -self.data.ndim <= axis < self.data.ndim:
            raise InputError(f"A tensor of shape {shape_text(self.shape)} has no axis {axis}.")
        return axis % int(self.data.ndim)

    def _check_quantization(self, quantization: Quantization) -> None:
        if self.data.dtype.kind in "fb":
            raise InputError("Quantized data must be integers. For floats, call quantize().")
        self._check_fit(quantization)
        bits, stored_bits = self.bits, self.data.itemsize * 8
        if not 1 < bits <= stored_bits:
            raise InputError(f"{self.data.dtype} cannot hold codes of {bits} bits.")
        lowest, highest = self.code_range
        if bits < stored_bits and not all_within(self.data, lowest, highest):
            raise InputError(f"A code lies outside {self.dtype}'s {lowest}..{highest}.")
        if not (
            all_within(quantization.zero_point, lowest, highest)
            or convention_named(quantization.convention).zero_point_may_lie_outside
        ):
            raise InputError(f"A zero point lies outside {self.dtype}'s {lowest}..{highest}.")


Tensors = Mapping[str, Tensor]


def shapes_of(tensors: Tensors) -> dict[str, tuple[int, ...]]:
    for name, tensor in tensors.items():
        if not isinstance(tensor, Tensor):
            raise InputError(f"The {name} must be a Tensor: wrap it as Tensor({name}).")
    return {name: tensor.shape for name, tensor in tensors.items()}


@cache
def _type_name(kind: str, bits: int) -> str:
    return "bool" if kind == "b" else {"f": "float", "i": "int", "u": "uint"}[kind] + str(bits)


def _coded(reals: Array, codes: Array, quantization: Quantization) -> Tensor:
    tensor = Tensor(codes, quantization)
    object.__setattr__(tensor, "reals", reals)
    return tensor


def _float32(values: Array) -> Array:
    if values.dtype == np.float32:
        return values
    with np.errstate(over="ignore"):
        return values.astype(np.float32)


def _finite_float32(values: Array) -> Array:
    narrowed = _float32(values)
    if not all_finite(narrowed):
        index = np.unravel_index(np.argmin(np.isfinite(narrowed)), values.shape)
        value = "NaN" if np.isnan(values[index]) else values[index]
        raise InputError(
            f"The data holds {value} at {[int(i) for i in index]}. "
            "Replace it: every value must be a finite float32."
        )
    return narrowed


def range_ends(value_range: tuple[Any, Any], channels: int) -> tuple[Array, Array]:
    try:
        low, high = (np.full(channels, bound, np.float32) for bound in value_range)
    except (TypeError, ValueError):
        raise InputError(
            f"value_range must be (min, max), for {counted(channels, 'scale')}."
        ) from None
    if not (all_finite(low) and all_finite(high) and (low <= high).all()):
        raise InputError("value_range must be finite, with min <= max.")
    return low, high
