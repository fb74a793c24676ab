"""Paddle's quantize_linear and dequantize_linear, whose `scale` is the absolute maximum.

round_type 0 is the default here. round_type 1, with ties away and codes from -Q, is narrow_range.
"""

import numpy as np

from testgen.quant.arrays import Array
from testgen.quant.conventions import Convention, codes_of, reach
from testgen.quant.formulas import Encoding, Formula, decode_by_maximum
from testgen.quant.scheme import Quantization, Scheme

_NEARLY_ZERO = 1e-30


class Paddle(Convention):
    name = "paddle"
    formula = Formula.MULTIPLY_EVEN
    widths = tuple(range(2, 17))
    keeps_range = True

    def signedness(self, scheme: Scheme) -> tuple[bool, ...]:
        return (True,) if scheme.symmetric else ()

    def span(self, low: Array, high: Array, scheme: Scheme) -> tuple[Array, Array]:
        return -reach(low, high), reach(low, high)

    def parameters(self, low: Array, high: Array, scheme: Scheme) -> tuple[Array, Array]:
        if scheme.axis not in (None, 0, 1):
            self.refuse(f"axis 0 or 1, not {scheme.axis}")
        return _divisor(high) / np.float32(codes_of(scheme, True)[1]), np.zeros(1)

    def maximum(self, quantization: Quantization) -> Array:
        if quantization.value_range is not None:
            return quantization.value_range[1]
        maximum: Array = quantization.scale * np.float32(codes_of(quantization, True)[1])
        return maximum

    def encoding(self, quantization: Quantization, signed: bool) -> Encoding:
        lowest, highest = codes_of(quantization, signed)
        reciprocal = np.float32(highest) * (1 / _divisor(self.maximum(quantization)))
        if not quantization.narrow_range:
            return Encoding(self.formula, lowest, highest, reciprocal)
        # This type clips to the maximum first, so a maximum of zero leaves only zeros.
        reciprocal *= self.maximum(quantization) > _NEARLY_ZERO
        return Encoding(Formula.MULTIPLY_AWAY, lowest, highest, reciprocal)

    def dequantize(self, codes: Array, quantization: Quantization) -> Array:
        maximum = quantization.spread(self.maximum(quantization), codes.shape)
        return decode_by_maximum(codes, maximum, codes_of(quantization, True)[1])


def _divisor(maximum: Array) -> Array:
    return np.where(maximum <= _NEARLY_ZERO, maximum + np.float32(1e-6), maximum)


CONVENTION = Paddle()
