"""Sums on BLAS, and exp, with results that depend on no order of summation and no platform."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from testgen.errors import InputError
from testgen.quant.arrays import FLOAT32_MAX, SMALLEST_NORMAL, Array, Int64Array, largest_magnitude
from testgen.quant.bounds import Inexact

Bilinear = Callable[[Array, Array], Array]
"""Takes inputs and weights of one float type, and returns sums of `depth` products."""

UNIT_ROUNDOFF = 2.0**-24
# The first has so few bits that its multiples are exact.
_LN2_HIGH, _LN2_LOW = 0.693359375, -2.1219444005469058e-4


def integer_sums(apply: Bilinear, inputs: Array, weights: Array, depth: int) -> Int64Array:
    """Floats add integers exactly while no partial sum can outgrow the significand."""
    bound = depth * largest_magnitude(inputs) * largest_magnitude(weights)
    assert bound <= 1 << 53, "the size limits keep every sum exact in float64"
    carrier = np.float32 if bound <= 1 << 24 else np.float64
    return apply(inputs.astype(carrier), weights.astype(carrier)).astype(np.int64)


def float_sums(apply: Bilinear, inputs: Array, weights: Array, depth: int) -> Array:
    """To float64 precision: both sides are cut into slices narrow enough to sum exactly."""
    bits = _slice_bits(depth)
    weight_slices = list(_slices(weights, bits))
    total: Array = np.zeros(())
    for input_slice in _slices(inputs, bits):
        for weight_slice in weight_slices:
            total = total + apply(input_slice, weight_slice)
    return total


def magnitude_sums(apply: Bilinear, inputs: Array, weights: Array, depth: int) -> Array:
    """The sums of the products' magnitudes, or a little more."""
    bits = _slice_bits(depth)
    return apply(_round_up(inputs, bits), _round_up(weights, bits))


def biased_float_sums(
    apply: Bilinear, inputs: Array, weights: Array, bias: Array, depth: int
) -> Inexact:
    """With a tolerance that covers any order of summation."""
    sums, magnitudes = (
        each(apply, inputs, weights, depth) for each in (float_sums, magnitude_sums)
    )
    # No partial sum exceeds the larger of the positive and the negative products' totals.
    partial_sum = (magnitudes + np.abs(sums)) / 2 + np.abs(bias)
    if partial_sum.max() >= FLOAT32_MAX / 2:
        raise InputError("The sums could overflow float32. Use smaller values.")
    tolerance = _float32_tolerance(partial_sum, depth, inputs, weights, bias)
    sums += bias
    errors = rounding_error_bound((magnitudes + np.abs(bias) + np.abs(sums)) / 2, depth, 2)
    return Inexact(sums.astype(np.float32), tolerance, errors)


def rounding_error_bound(partial_sum: Array, depth: int, roundings_a_product: int = 1) -> Array:
    """How far float32 can stray from a sum of `depth` products and a bias, in any order.

    Each addition errs by half an ulp of `partial_sum` at most, and the products total at most
    twice that sum. One more step covers the expected value's own rounding.
    """
    steps = depth + 2 * roundings_a_product + 1
    # (1 + u)**steps - 1 without pow(), whose last bit differs between platforms.
    relative = steps * UNIT_ROUNDOFF / max(1 - steps * UNIT_ROUNDOFF, UNIT_ROUNDOFF)
    flushed_to_zero = 2 * steps * SMALLEST_NORMAL
    bound: Array = relative * partial_sum + flushed_to_zero
    return bound


def _float32_tolerance(
    partial_sum: Array, depth: int, inputs: Array, weights: Array, bias: Array
) -> float:
    """The error bound as a float32, or zero where every partial sum is exactly representable."""
    largest = float(partial_sum.max())
    quantum = min(_quantum(inputs) * _quantum(weights), _quantum(bias))
    if quantum >= SMALLEST_NORMAL and largest <= quantum * 2**24:
        return 0.0
    return rounded_up(float(rounding_error_bound(np.asarray(largest), depth)))


def _quantum(values: Array) -> float:
    """The largest power of two that divides every value."""
    fraction, exponent = np.frexp(values[values != 0])
    significand = (fraction * 2**24).astype(np.int32)
    lowest_bits = np.ldexp((significand & -significand).astype(np.float64), exponent - 24)
    return float(lowest_bits.min(initial=math.inf))


def _slice_bits(depth: int) -> int:
    return (53 - depth.bit_length()) // 2


def _step(values: Array, bits: int) -> float:
    return math.ldexp(1, math.frexp(float(np.abs(values).max()))[1] - bits)


def _slices(values: Array, bits: int) -> Iterator[Array]:
    assert np.isfinite(values).all(), "such a value would never be used up"
    rest = values.astype(np.float64)
    while True:
        step = _step(rest, bits)
        top = np.rint(rest / step) * step
        yield top
        rest = rest - top
        if not rest.any():
            return


def _round_up(values: Array, bits: int) -> Array:
    step = _step(values, bits)
    magnitudes: Array = np.ceil(np.abs(values).astype(np.float64) / step) * step
    return magnitudes


def float_means(total: Callable[[Array], Array], values: Array, counts: Array) -> Inexact:
    """`total` of the values over `counts`, with a tolerance that allows dividing at any step."""
    depth, one = int(counts.max()), np.ones(1, np.float32)
    sums, magnitudes = (
        each(lambda some, unit: total(some) * unit, values, one, depth)
        for each in (float_sums, magnitude_sums)
    )
    errors = rounding_error_bound((magnitudes + np.abs(sums)) / 2 / counts, depth, 2)
    return Inexact((sums / counts).astype(np.float32), rounded_up(float(errors.max())), errors)


def rounded_up(bound: float) -> float:
    """As a float32, which is how the harness holds a tolerance."""
    return float(np.nextafter(np.float32(bound), np.float32(np.inf)))


def exp(values: Array) -> Array:
    """For values up to 0, to float64 precision. A platform's own differs in its last bit."""
    values = np.maximum(values.astype(np.float64), -700)
    halvings = np.rint(values / _LN2_HIGH)
    rest = values - halvings * _LN2_HIGH - halvings * _LN2_LOW
    series = np.ones_like(rest)
    for term in range(14, 0, -1):
        series = 1 + series * rest / term
    powers: Array = np.ldexp(series, halvings.astype(np.int32))
    return powers
