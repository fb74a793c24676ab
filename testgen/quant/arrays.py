"""Array types, and the small numeric helpers that conventions share."""

import math
from functools import cache
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Int64Array: TypeAlias = np.ndarray[Any, np.dtype[np.int64]]

INT32_MIN, INT32_MAX = -(1 << 31), (1 << 31) - 1
FLOAT32_MAX = float(np.finfo(np.float32).max)
SMALLEST_NORMAL = 2.0**-126


def round_away(values: Array) -> Array:
    """To the nearest integer, with ties away from zero."""
    # Adding a whole 0.5 would round up the float just below it.
    almost_half = np.nextafter(values.dtype.type(0.5), values.dtype.type(0))
    whole: Array = np.trunc(values + np.copysign(almost_half, values))
    return whole


def is_denormal(values: Array) -> Array:
    tiny: Array = (values != 0) & (np.abs(values) < SMALLEST_NORMAL)
    return tiny


def all_finite(values: Array) -> bool:
    """On the small arrays that most are, all() takes longer than counting."""
    return bool(np.count_nonzero(np.isfinite(values)) == values.size)


def largest_finite(values: Array) -> float:
    """In magnitude, or 0 if there is none."""
    return float(np.max(np.abs(values), where=np.isfinite(values), initial=0))


def code_range(bits: int, signed: bool = True, narrow_range: bool = False) -> tuple[int, int]:
    lowest = -(1 << (bits - 1)) if signed else 0
    return lowest + narrow_range, lowest + (1 << bits) - 1


@cache
def storage_type(bits: int, signed: bool = True) -> np.dtype[Any]:
    """The smallest NumPy integer type that holds codes of this width."""
    width = next(width for width in (8, 16, 32, 64) if bits <= width)
    return np.dtype(f"{'int' if signed else 'uint'}{width}")


def extremes(values: Array) -> tuple[int, int]:
    """The least and greatest of some integers."""
    if values.size == 1:
        return (values.item(),) * 2
    if values.size > 48:
        return int(values.min()), int(values.max())
    few = values.ravel().tolist()  # A suite has thousands of tiny arrays, where NumPy is slower.
    return min(few), max(few)


def largest_magnitude(values: Array) -> int:
    least, greatest = extremes(values)
    return max(-least, greatest)


def all_within(values: Array, lowest: int, highest: int) -> bool:
    least, greatest = extremes(values)
    return lowest <= least and greatest <= highest


def frozen(values: Array, dtype: np.dtype[Any] | type | None = None) -> Array:
    """A read-only, C-ordered copy that its source can no longer change."""
    copy = np.array(values, dtype, order="C")
    copy.setflags(write=False)
    return copy


def power_of_two_above(value: float) -> float:
    return math.ldexp(1, math.frexp(value)[1])


def keep_bits(values: Array | float, bits: int) -> Array:
    """Rounded down to this many significant bits."""
    fraction, exponent = np.frexp(values)
    kept: Array = np.ldexp(np.floor(fraction * 2**bits), exponent - bits)
    return kept
