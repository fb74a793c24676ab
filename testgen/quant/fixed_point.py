"""The fixed-point exponential, logarithm, reciprocal, root and tables of the integer kernels.

Values are int32 held in int64 arrays. Qm has m integer bits, so its 1 is 2**(31 - m).
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from testgen.quant.arrays import INT32_MAX, INT32_MIN, Array, Int64Array, round_away
from testgen.quant.exact import exp
from testgen.quant.rounding import rounding_shift, shift_ties_up

ONE = INT32_MAX  # As near as Q0 comes.


def _q(value: float, integer_bits: int = 0) -> int:
    return round(value * (1 << 31 - integer_bits))


_ROOT_OF_HALF = _q(math.sqrt(0.5))


@cache
def _exp_q0(power: float) -> int:
    return _q(float(exp(np.array(power))))


def high_multiply(first: Int64Array | int, second: Int64Array) -> Int64Array:
    """Qm x Qn gives Q(m + n), with ties toward +infinity (Arm's SQRDMULH)."""
    return shift_ties_up(first * second, 31)


def _saturating_left_shift(values: Int64Array, bits: Int64Array | int) -> Int64Array:
    saturated: Int64Array = np.clip(values << bits, INT32_MIN, INT32_MAX)
    return saturated


def exp_of_negative(values: Int64Array, integer_bits: int) -> Int64Array:
    """Q0 from values up to 0, with at most 5 integer bits.

    A quartic about -1/8 gives exp on [-1/4, 0). Each whole bit of the rest is one more factor.
    """
    quarter = _q(0.25, integer_bits)
    fraction = values % quarter - quarter
    x = (fraction << integer_bits) + _q(1 / 8)
    square = high_multiply(x, x)
    higher = high_multiply(
        _q(1 / 3), rounding_shift(high_multiply(square, square), 2) + high_multiply(square, x)
    )
    result = _exp_q0(-1 / 8) + high_multiply(
        _exp_q0(-1 / 8), x + rounding_shift(higher + square, 1)
    )
    quarters = (fraction - values) // quarter
    for bit in range(integer_bits + 2):
        result = np.where(
            quarters >> bit & 1, high_multiply(_exp_q0(-(2**bit) / 4), result), result
        )
    return np.where(values == 0, ONE, result)


def _two_over_one_plus(values: Int64Array) -> Int64Array:
    """Q2 from Q0 in [0, 1]: three of Newton's steps from 48/17 - 32/17 d."""
    denominator = (values + ONE + 1) >> 1
    x = _q(48 / 17, 2) + high_multiply(_q(-32 / 17, 2), denominator)
    for _ in range(3):
        x = x + _saturating_left_shift(
            high_multiply(x, _q(1, 2) - high_multiply(denominator, x)), 2
        )
    return x


def one_over_one_plus(values: Int64Array) -> Int64Array:
    return _saturating_left_shift(_two_over_one_plus(values), 1)


def logistic(values: Int64Array) -> Int64Array:
    """Q0 from Q4."""
    positive = one_over_one_plus(exp_of_negative(-np.abs(values), 4))
    return np.select([values > 0, values < 0], [positive, ONE - positive], _q(0.5))


def tanh(values: Int64Array) -> Int64Array:
    """Q0 from Q4, as (1 - e) / (1 + e). Read as Q5, the same bits are twice the value."""
    positive = _saturating_left_shift(
        _two_over_one_plus(exp_of_negative(-np.abs(values), 5)) - _q(1, 2), 2
    )
    signed: Int64Array = np.sign(values) * positive
    return signed


def bit_lengths(values: Array) -> Int64Array:
    return np.frexp(values)[1].astype(np.int64)


def inverse_root(values: Int64Array, steps: int = 5) -> tuple[Int64Array, Int64Array]:
    """1 / sqrt of whole numbers, as a multiplier and a shift. 0 counts as 1.

    Powers of four bring each to Q3 in [1/4, 1), where Newton's steps start from 1.
    """
    quadruplings = (29 - bit_lengths(values)) // 2
    near_one = values << np.maximum(2 * quadruplings, 0) >> np.maximum(-2 * quadruplings, 0) >> 1
    half, x = rounding_shift(near_one, 1), np.full_like(values, _q(1, 3))
    for _ in range(steps):
        cube = _saturating_left_shift(high_multiply(high_multiply(x, x), x), 6)
        x = _saturating_left_shift(high_multiply(_q(1.5, 3), x) - high_multiply(half, cube), 3)
    multiplier, shift = high_multiply(_ROOT_OF_HALF, x), quadruplings - 11
    multiplier = np.where(values > 1, multiplier << np.maximum(shift, 0), ONE)
    return multiplier, np.minimum(shift, 0)


def log_from_one(values: Int64Array) -> Int64Array:
    """Q5 from Q12 of 1 or more: half powers of two, and a rational function for the rest."""
    centre, root = _q(math.sqrt(math.sqrt(0.5))), math.sqrt(math.sqrt(2))
    bits, bits_below = bit_lengths(values), bit_lengths(high_multiply(_ROOT_OF_HALF, values))
    rest = np.minimum(
        _saturating_left_shift(high_multiply(_ROOT_OF_HALF, values << 31 - bits), 1),
        _saturating_left_shift(values, 31 - bits_below),
    )
    power = np.maximum(4 * bits - 79, 4 * bits_below - 77) * _q(1 / 4, 6)
    mean, offset = (rest + centre + 1) >> 1, 2 * (rest - centre)
    square = high_multiply(offset, offset)
    cube = high_multiply(offset, square)
    above = high_multiply(offset, rest) + high_multiply(_q(11 / 240 * root), cube)
    factor = _q(2 / root - root) + offset + high_multiply(_q(root / 20), square)
    below = high_multiply(mean, factor) + high_multiply(_q(root / 4), offset)
    quotient = high_multiply(rounding_shift(above, 6), one_over_one_plus(below))
    return 2 * (high_multiply(_q(math.log(2)), power) + quotient)


def input_radius(integer_bits: int, shift: int) -> int:
    """How far from zero an input may lie, if it is to fit after the left shift."""
    return min(int((2**integer_bits - 1) * 2.0 ** (31 - integer_bits - shift)), INT32_MAX)


@cache
def sigmoid_table() -> Int64Array:
    """65536 * logistic(i / 24), raised by half of the error of interpolating to the next entry."""
    here, middle, after = (65536 / (1 + exp(-(np.arange(256) + n) / 24)) for n in (0, 0.5, 1))
    table = np.rint(here + (middle - (here + after) / 2) / 2).astype(np.int64)
    return np.append(table[:-1], 65535)


@cache
def exp_table() -> Int64Array:
    """Q0.15 over -10..0."""
    return _table(lambda x: exp(x).astype(np.float32), 10, 32767)


@cache
def reciprocal_table() -> Int64Array:
    """1 / (1 + x) in Q0.15 over 0..1."""
    return _table(lambda x: 1 / (1 + x), 1, -32768)


def _table(function: Callable[[Array], Array], width: int, zero_point: int) -> Int64Array:
    """513 entries, each moved by half its interpolation error. TFLite Micro works in float32."""
    low, high = (
        np.float32(width) / np.float32(65535) * (np.array([-32768, 32767], "f4") - zero_point)
    )
    unit = np.float32(2) / np.float32(65535)
    gain = np.float32(65536) / (unit * np.float32(32767) + unit * np.float32(32768))
    step = (high - low) / np.float32(512)
    points = low + np.arange(513, dtype=np.float32) * step
    values, middles = function(points) * gain, function(points[:-1] + step / np.float32(2)) * gain
    samples = round_away(values[:-1])
    errors = round_away((values[1:] + samples) / 2) - round_away(middles)
    last = round_away(function(np.array([high])) * gain)
    entries = np.append(samples - round_away(errors / 2), last)
    table: Int64Array = np.clip(entries, -32768, 32767).astype(np.int64)
    return table


def interpolated(table: Int64Array, values: Int64Array) -> Int64Array:
    """Values saturate to int16. The top 9 bits pick an entry, and the other 7 lead to the next."""
    index, offset = np.divmod(np.clip(values, -32768, 32767) + 32768, 128)
    found: Int64Array = table[index] + shift_ties_up((table[index + 1] - table[index]) * offset, 7)
    return found
