"""The rules by which an accumulator is scaled to an output code.

A multiplier q and a shift e stand for the real factor q * 2**(e - 31).
"""

from enum import StrEnum

import numpy as np

from testgen.errors import InputError
from testgen.quant.arrays import (
    INT32_MAX,
    INT32_MIN,
    Array,
    Int64Array,
    all_within,
    code_range,
    largest_magnitude,
    round_away,
)

MIN_SHIFT = -31


class Rounding(StrEnum):
    DOUBLE = "double"
    SINGLE = "single"
    REDUCED = "reduced"
    FLOAT64 = "float64"

    @property
    def max_shift(self) -> int:
        return 7 if self is Rounding.REDUCED else 30

    @property
    def accumulator_bits(self) -> int:
        return 48 if self in (Rounding.REDUCED, Rounding.FLOAT64) else 32


def rounding_named(name: str) -> Rounding:
    try:
        return Rounding(name)
    except ValueError:
        raise InputError(f"'{name}' is not a rounding rule. Use {', '.join(Rounding)}.") from None


def quantize_multiplier(factor: Array | float) -> tuple[Int64Array, Int64Array]:
    """The nearest multiplier in [2**30, 2**31) and its shift. Below 2**-32, both are zero."""
    fraction, exponent = np.frexp(np.asarray(factor, np.float64))
    multiplier = np.floor(fraction * 2.0**31 + 0.5).astype(np.int64)
    carry = multiplier >> 31
    shift = exponent + carry
    representable = shift >= MIN_SHIFT
    return (multiplier >> carry) * representable, shift * representable


def shift_ties_up(values: Int64Array, bits: Int64Array | int) -> Int64Array:
    """values / 2**bits, to nearest, with ties toward +infinity."""
    return (values + ((np.int64(1) << bits) >> 1)) >> bits


def rounding_shift(values: Int64Array, bits: Int64Array | int) -> Int64Array:
    """values / 2**bits, to nearest, with ties away from zero."""
    return np.sign(values) * shift_ties_up(np.abs(values), bits)


def reduce_multiplier(multiplier: Int64Array) -> Int64Array:
    """The multiplier's top 16 bits, rounded and saturated."""
    return np.minimum(shift_ties_up(multiplier, 16), 0x7FFF)


def double_rounding(sums: Int64Array, multiplier: Int64Array, shift: Int64Array) -> Int64Array:
    """A rounding doubling high multiply (Arm's SQRDMULH), then a rounding right shift."""
    high = shift_ties_up((sums << np.maximum(shift, 0)) * multiplier, 31)
    return rounding_shift(high, np.maximum(-shift, 0))


def single_rounding(sums: Int64Array, multiplier: Int64Array, shift: Int64Array) -> Int64Array:
    """The exact product, rounded once."""
    return shift_ties_up(sums * multiplier, 31 - shift)


def reduced_rounding(sums: Int64Array, multiplier: Int64Array, shift: Int64Array) -> Int64Array:
    """As single rounding, with a 16-bit multiplier so that 48-bit sums cannot overflow."""
    return shift_ties_up(sums * reduce_multiplier(multiplier), 15 - shift)


def scaled_in_float64(sums: Int64Array, factor: Array) -> Int64Array:
    """LiteRT's fully connected takes the factor itself, and no multiplier. Ties go away from 0."""
    return round_away(sums * factor).astype(np.int64)


def _float64_rounding(sums: Int64Array, multiplier: Int64Array, shift: Int64Array) -> Int64Array:
    return scaled_in_float64(sums, real_factor(multiplier, shift, Rounding.FLOAT64))


RULES = {
    Rounding.DOUBLE: double_rounding,
    Rounding.SINGLE: single_rounding,
    Rounding.REDUCED: reduced_rounding,
    Rounding.FLOAT64: _float64_rounding,
}


def real_factor(multiplier: Int64Array, shift: Int64Array, rounding: Rounding) -> Array:
    """The factor that this rule really multiplies by."""
    if rounding is Rounding.REDUCED:
        multiplier = reduce_multiplier(multiplier) << 16
    factor: Array = np.ldexp(multiplier.astype(np.float64), (shift - 31).astype(np.int32))
    return factor


def requantize(
    sums: Int64Array,
    multiplier: Int64Array,
    shift: Int64Array,
    rounding: Rounding,
    zero_point: int = 0,
) -> Int64Array:
    """Scales the sums and adds the zero point, refusing whatever a kernel would wrap."""
    if not all_within(multiplier, 0, INT32_MAX):
        raise InputError(f"Multipliers must lie in 0..{INT32_MAX}.")
    if not all_within(shift, MIN_SHIFT, rounding.max_shift):
        raise InputError(
            f"{rounding} rounding takes shifts from {MIN_SHIFT} to {rounding.max_shift}, and "
            f"these run from {shift.min()} to {shift.max()}. Use a larger output scale."
        )
    check_accumulator(sums, rounding.accumulator_bits)
    if rounding is Rounding.DOUBLE and not all_within(shift, MIN_SHIFT, 0):
        _check_int32(sums << np.maximum(shift, 0), "A left-shifted accumulator")
    codes = RULES[rounding](sums, multiplier, shift)
    if not all_within(codes, INT32_MIN - min(zero_point, 0), INT32_MAX - max(zero_point, 0)):
        _check_int32(codes, "A scaled accumulator")
        _check_int32(codes + zero_point, "A scaled accumulator plus the zero point")
    return codes + zero_point


def check_accumulator(sums: Int64Array, bits: int) -> None:
    if not all_within(sums, *code_range(bits)):
        raise InputError(
            f"An accumulator reaches {largest_magnitude(sums):,}, which does not fit {bits} bits. "
            "Use a smaller depth, smaller values or, for 16x8, a 64-bit bias."
        )


def _check_int32(values: Int64Array, what: str) -> None:
    if not all_within(values, INT32_MIN, INT32_MAX):
        raise InputError(
            f"{what} reaches {largest_magnitude(values):,}, which does not fit 32 bits. "
            "Use a larger output scale."
        )
