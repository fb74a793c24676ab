"""The converter's 16x8 mode. It differs in the weights, whose reciprocal comes from their range."""

import numpy as np

from testgen.quant.conventions import reach
from testgen.quant.conventions.tflite import Tflite
from testgen.quant.formulas import Encoding, Formula
from testgen.quant.scheme import Quantization


class Tflite16x8(Tflite):
    name = "tflite-16x8"
    keeps_range = True

    def encoding(self, quantization: Quantization, signed: bool) -> Encoding:
        encoding = super().encoding(quantization, signed)
        if encoding.formula is not Formula.MULTIPLY_AWAY or quantization.value_range is None:
            return encoding
        largest, highest = reach(*quantization.value_range), np.float32(encoding.highest)
        # A scale that was raised, for a bias or for a channel of zeros, no longer follows from it.
        follows = largest / highest == quantization.scale
        reciprocal = np.divide(highest, largest, out=encoding.reciprocal, where=follows)
        return encoding._replace(reciprocal=reciprocal)


CONVENTION = Tflite16x8()
