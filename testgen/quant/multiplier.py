"""A real factor as integer kernels hold it."""

from typing import Annotated, NamedTuple, Self

import numpy as np

from testgen.quant.arrays import Array, Int64Array
from testgen.quant.rounding import Rounding, quantize_multiplier, requantize


class Multiplier(NamedTuple):
    """multiplier * 2**(shift - 31), which is never negative."""

    multiplier: Annotated[int, "Q31. Zero for float32."]
    shift: Annotated[int, "Positive is a left shift."]

    @classmethod
    def of(cls, factor: Array | float) -> Self:
        return cls(*map(int, quantize_multiplier(np.asarray(factor).item())))

    def __call__(
        self, values: Array, rounding: Rounding, zero_point: Array | int = 0
    ) -> Int64Array:
        """The values times the factor, plus the zero point."""
        return _applied(self, values, rounding, zero_point)


class OneMultiplier(NamedTuple):
    """The Params of an operator that only scales its accumulators."""

    output: Multiplier


class ChannelMultipliers(NamedTuple):
    """A Multiplier for each position along the last axis."""

    multiplier: Annotated[tuple[int, ...], "Q31, for each output channel. None for float32."]
    shift: Annotated[tuple[int, ...], "For each output channel; positive is a left shift."]

    @classmethod
    def of(cls, factors: Array) -> Self:
        multiplier, shift = quantize_multiplier(factors)
        return cls(tuple(multiplier.tolist()), tuple(shift.tolist()))

    def __call__(
        self, values: Array, rounding: Rounding, zero_point: Array | int = 0
    ) -> Int64Array:
        return _applied(self, values, rounding, zero_point)


def _applied(
    factor: Multiplier | ChannelMultipliers,
    values: Array,
    rounding: Rounding,
    zero_point: Array | int,
) -> Int64Array:
    multiplier, shift = np.array(factor, np.int64)
    return requantize(values, multiplier, shift, rounding, np.asarray(zero_point).item())
