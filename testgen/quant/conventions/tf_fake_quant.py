"""TensorFlow's fake_quant_with_min_max_args and, per channel, _vars_per_channel."""

from typing import ClassVar

import numpy as np

from testgen.errors import InputError
from testgen.quant.arrays import FLOAT32_MAX, Array, round_away
from testgen.quant.conventions import Convention, codes_of, reach
from testgen.quant.formulas import Encoding, Formula
from testgen.quant.scheme import Quantization, Scheme


class TfFakeQuant(Convention):
    name = "tf-fake-quant"
    formula = Formula.NUDGED_MULTIPLY
    widths = tuple(range(2, 17))
    keeps_range = True
    takes_a_range_of_zeros: ClassVar[bool] = False

    def signedness(self, scheme: Scheme) -> tuple[bool, ...]:
        """Signed codes are its own less half their count. Only a narrow range has a middle."""
        if scheme.symmetric:
            return (True, False) if scheme.narrow_range else ()
        return False, True

    def span(self, low: Array, high: Array, scheme: Scheme) -> tuple[Array, Array]:
        return (-reach(low, high), reach(low, high)) if scheme.symmetric else (low, high)

    def parameters(self, low: Array, high: Array, scheme: Scheme) -> tuple[Array, Array]:
        zeros = (low == 0) & (high == 0)
        zeros &= self.takes_a_range_of_zeros or scheme.axis is not None
        if ((low == high) & ~zeros).any():
            raise InputError(
                f"The {self.name} convention needs min < max, and the range is a constant. "
                "Give a value_range."
            )
        lowest, highest = codes_of(scheme, signed=False)
        scale = np.where(zeros, np.float32(1), (high - low) / np.float32(highest - lowest))
        zero_point = np.clip(round_away(np.float32(lowest) - low / scale), lowest, highest)
        return scale, zero_point - bool(scheme.signed) * 2 ** (scheme.bits - 1)

    def encoding(self, quantization: Quantization, signed: bool) -> Encoding:
        encoding = super().encoding(quantization, signed)
        if quantization.value_range is None:
            return encoding
        low, high = quantization.value_range
        with np.errstate(all="ignore"):
            reciprocal = np.float32(encoding.highest - encoding.lowest) / (high - low)
        # A range of zeros takes every value to zero.
        reciprocal = np.where(low == high, 0, np.minimum(reciprocal, FLOAT32_MAX))
        return encoding._replace(reciprocal=reciprocal.astype(np.float32))


CONVENTION = TfFakeQuant()
