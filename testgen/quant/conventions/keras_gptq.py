"""Keras's GPTQ quantizer, as released in 3.16."""

from typing import ClassVar

import numpy as np

from testgen.quant.arrays import Array
from testgen.quant.conventions import Convention, reach
from testgen.quant.formulas import Formula
from testgen.quant.scheme import Scheme


class KerasGptq(Convention):
    name = "keras-gptq"
    formula = Formula.OFFSET_EVEN
    widths = tuple(range(2, 9))
    lacks = ("narrow_range", "reduce_range")
    has_signed_codes = False
    fills_groups_with_zeros = True
    includes_zero: ClassVar[bool] = True

    def signedness(self, scheme: Scheme) -> tuple[bool, ...]:
        return (False,)

    def parameters(self, low: Array, high: Array, scheme: Scheme) -> tuple[Array, Array]:
        highest = np.float32(2**scheme.bits - 1)
        if scheme.symmetric:
            high = reach(low, high)
            low = np.where(low < 0, -high, low)
        elif self.includes_zero:
            low, high = np.minimum(low, 0), np.maximum(high, 0)
        widening = (low == high).astype(np.float32)
        low, high = low - widening, high + widening
        scale = (high - low) / highest
        scale = np.where(scale > 0, scale, np.float32(1e-8))
        if scheme.symmetric:
            return scale, np.full(1, (highest + 1) / 2)
        zero_point = np.rint(-low / scale)
        return scale, np.clip(zero_point, 0, highest) if self.includes_zero else zero_point


CONVENTION = KerasGptq()
