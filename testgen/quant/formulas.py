"""The ways in which frameworks turn a float32 into a code, and back. Each step is float32."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from testgen.quant.arrays import Array, round_away
from testgen.quant.scheme import Quantization

_BLOCK = 1 << 15  # A block's intermediates stay in the cache.
_HALF = np.float32(0.5)


class Formula(StrEnum):
    """With x the value, s the scale, r its reciprocal and z the zero point."""

    DIVIDE_AWAY = "divide_away"  # away(x / s) + z
    MULTIPLY_AWAY = "multiply_away"  # away(x * r) + z
    DIVIDE_EVEN = "divide_even"  # even(x / s) + z
    OFFSET_EVEN = "offset_even"  # even(x / s + z)
    MULTIPLY_EVEN = "multiply_even"  # even(x * r + z)
    TRUNCATE = "truncate"  # trunc(x / s + z)
    NUDGED_MULTIPLY = "nudged_multiply"  # Ties go up, counting from the lowest code's value.
    NUDGED_DIVIDE = "nudged_divide"


class Encoding(NamedTuple):
    formula: Formula
    lowest: int
    highest: int
    reciprocal: Array
    """For each scale. Frameworks differ in how they come by it."""


def _nudged(
    x: Array, scale: Array, zero: Array, encoding: Encoding, steps: Callable[[Array], Array]
) -> Array:
    low, high = ((np.float32(end) - zero) * scale for end in (encoding.lowest, encoding.highest))
    from_low = steps(np.minimum(np.maximum(x, low), high) - low)
    codes: Array = np.floor(from_low - np.floor(steps(-low) + _HALF) + _HALF) + zero
    return codes


_FORMULAS: dict[Formula, Callable[[Array, Array, Array, Array, Encoding], Array]] = {
    Formula.DIVIDE_AWAY: lambda x, s, r, z, _: round_away(x / s) + z,
    Formula.MULTIPLY_AWAY: lambda x, s, r, z, _: round_away(x * r) + z,
    Formula.DIVIDE_EVEN: lambda x, s, r, z, _: np.rint(x / s) + z,
    Formula.OFFSET_EVEN: lambda x, s, r, z, _: np.rint(x / s + z),
    Formula.MULTIPLY_EVEN: lambda x, s, r, z, _: np.rint(x * r + z),
    Formula.TRUNCATE: lambda x, s, r, z, _: np.trunc(x / s + z),
    Formula.NUDGED_MULTIPLY: lambda x, s, r, z, e: _nudged(x, s, z, e, lambda v: v * r),
    Formula.NUDGED_DIVIDE: lambda x, s, r, z, e: _nudged(x, s, z, e, lambda v: v / s),
}


def _operands(values: Array, quantization: Quantization, encoding: Encoding) -> list[Array]:
    for_each_scale = (quantization.scale, encoding.reciprocal, quantization.zero_point)
    return [values, *(quantization.spread(p.astype("f4"), values.shape) for p in for_each_scale)]


def unclamped(values: Array, quantization: Quantization, encoding: Encoding) -> Array:
    """Whole numbers as float32, before they saturate."""
    x, scale, reciprocal, zero = _operands(values, quantization, encoding)
    with np.errstate(over="ignore"):
        return _FORMULAS[encoding.formula](x, scale, reciprocal, zero, encoding)


def encode(
    values: Array, quantization: Quantization, encoding: Encoding, dtype: np.dtype[np.integer]
) -> Array:
    """The codes of float32 values."""
    formula, codes = _FORMULAS[encoding.formula], np.empty(values.shape, dtype)

    def fill(part: Array, operands: list[Array]) -> None:
        if part.size > 2 * _BLOCK:
            axis = next(axis for axis, size in enumerate(part.shape) if size > 1)
            step = max(_BLOCK * part.shape[axis] // part.size, 1)
            for start in range(0, part.shape[axis], step):
                at = (*[slice(None)] * axis, slice(start, start + step))
                fill(part[at], [each[at] if each.shape[axis] > 1 else each for each in operands])
            return
        x, scale, reciprocal, zero = operands
        whole = formula(x, scale, reciprocal, zero, encoding)
        # float32 cannot hold the ends of 32-bit codes.
        wide = whole.astype(np.float64) if encoding.highest >> 24 else whole
        part[...] = np.clip(wide, encoding.lowest, encoding.highest)

    with np.errstate(over="ignore"):
        fill(codes, _operands(values, quantization, encoding))
    return codes


def decode(codes: Array, quantization: Quantization) -> Array:
    """(code - zero point) * scale, rounded once."""
    scale = quantization.spread(quantization.scale.astype(np.float64), codes.shape)
    steps = codes.astype(np.int64) - quantization.spread(quantization.zero_point, codes.shape)
    with np.errstate(over="ignore"):
        values: Array = (steps * scale).astype(np.float32)
    return values


def decode_by_maximum(codes: Array, maximum: Array, highest: int) -> Array:
    """code * maximum / highest, rounded twice."""
    with np.errstate(over="ignore"):
        values: Array = codes.astype(np.float32) * maximum / np.float32(highest)
    return values
