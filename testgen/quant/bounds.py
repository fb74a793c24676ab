"""What an output must keep to, besides its case's one absolute tolerance.

cpp_harness/core/compare.cpp and templates/standalone_compare.hpp.j2 apply the same rules.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from testgen.quant.arrays import FLOAT32_MAX, SMALLEST_NORMAL, Array, largest_finite

# A kernel may flush a result, or the exponential behind it, to zero near the smallest normal float.
UNDERFLOW = 4 * SMALLEST_NORMAL
# So many halvings leave nothing of any float32.
EXACT = 255


class Bounds(NamedTuple):
    range: tuple[float, float] | None = None
    """The lowest and highest output, in codes or real values. No tolerance widens it."""
    relative: float = 0
    """Unless it is 0, an error must also be within this share of the expected value."""
    halvings: Array | None = None
    """For each output, as uint8, how often the tolerance is halved."""
    signed_zeros: bool = False
    """Whether a zero of the other sign is wrong."""
    may_saturate: bool = False
    """Whether the largest float will do where an infinity is expected."""

    def allowed_errors(self, expected: Array, tolerance: float) -> Array:
        """For each float32 output."""
        allowed = np.full(expected.shape, tolerance, np.float32)
        if self.halvings is not None:
            allowed = np.ldexp(allowed, -self.halvings.astype(np.int32)) * (self.halvings < EXACT)
        if self.relative:
            allowed = np.fmin(allowed, np.float32(self.relative) * np.abs(expected) + UNDERFLOW)
        return allowed

    def outside(self, output: Array) -> Array:
        low, high = self.range or (-np.inf, np.inf)
        return (output < low) | (output > high)

    def harness_ranges(self, is_float: bool) -> tuple[tuple[int, int], tuple[float, float]]:
        """Of codes and of real values. The one that does not apply is as wide as can be."""
        codes, reals = (-(2**31), 2**31 - 1), (-FLOAT32_MAX, FLOAT32_MAX)
        if self.range is None:
            return codes, reals
        low, high = self.range
        return (codes, (low, high)) if is_float else ((int(low), int(high)), reals)


def distance(first: Array, second: Array) -> Array:
    """In float64, or as uint64 between integers, which float64 would round. All NaNs are one."""
    if "f" in (first.dtype.kind, second.dtype.kind):
        with np.errstate(invalid="ignore"):
            same = (first == second) | (np.isnan(first) & np.isnan(second))
            return np.where(same, 0, np.abs(first.astype(np.float64) - second))
    larger, smaller = np.maximum(first, second), np.minimum(first, second)
    apart: Array = np.subtract(larger.astype(np.uint64), smaller.astype(np.uint64))
    return apart


class Precision(NamedTuple):
    """How far float32 kernels may stray from a case's expected values."""

    tolerance: float = 0
    bounds: Bounds = Bounds()


class Inexact(NamedTuple):
    """Results that a right kernel may round otherwise."""

    values: Any
    tolerance: float
    """For any of them."""
    errors: Array | None = None
    """For each by itself, so that large outputs do not hide small ones."""
    bounds: Bounds = Bounds()

    def precision(self, clamp: tuple[float, float] | None) -> Precision:
        if self.errors is None or not self.tolerance:
            return Precision(self.tolerance, self.bounds)
        if not np.isfinite(self.errors).all():
            return self._of_finite_errors(self.errors).precision(clamp)
        halvings = np.clip(np.frexp(self.tolerance / self.errors)[1] - 1, 0, EXACT - 1)
        if clamp is not None:
            clamped = (self.values + self.errors < clamp[0]) | (
                self.values - self.errors > clamp[1]
            )
            halvings = np.where(clamped, EXACT, halvings)
        if not halvings.any():
            return Precision(self.tolerance, self.bounds)
        return Precision(self.tolerance, self.bounds._replace(halvings=halvings.astype(np.uint8)))

    def _of_finite_errors(self, errors: Array) -> "Inexact":
        """An infinite or NaN error comes of such an input, and its result must be exact."""
        errors = np.where(np.isfinite(errors), errors, UNDERFLOW)
        tolerance = self.tolerance if math.isfinite(self.tolerance) else largest_finite(errors)
        return self._replace(tolerance=tolerance, errors=errors)
