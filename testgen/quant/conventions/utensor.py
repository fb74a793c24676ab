"""The scales of uTensor's test generator, which truncates."""

import numpy as np

from testgen.quant.arrays import FLOAT32_MAX, Array
from testgen.quant.conventions import Convention, codes_of
from testgen.quant.formulas import Formula
from testgen.quant.scheme import Scheme


class Utensor(Convention):
    name = "utensor"
    formula = Formula.TRUNCATE
    widths = (8, 32)

    def signedness(self, scheme: Scheme) -> tuple[bool, ...]:
        return (scheme.symmetric,)

    def parameters(self, low: Array, high: Array, scheme: Scheme) -> tuple[Array, Array]:
        lowest, highest = codes_of(scheme, scheme.signed)
        unlimited = np.float32(FLOAT32_MAX)
        if scheme.symmetric:
            below = np.where(low < 0, np.float32(lowest) / low, unlimited)
            above = np.where(high > 0, np.float32(highest) / high, unlimited)
            return 1 / np.minimum(np.minimum(below, above), unlimited), np.zeros(1)
        # The generator gives a constant the scale 0. Here its range reaches to zero.
        constant = low == high
        low = np.where(constant, np.minimum(low, 0), low)
        high = np.where(constant, np.maximum(high, 0), high)
        scale = np.where(low == high, np.float32(1), (high - low) / np.float32(highest - lowest))
        zero_point = np.rint(np.float32(lowest) - low / scale).astype(np.float64)
        return scale, np.clip(zero_point, lowest, highest)


CONVENTION = Utensor()
