"""The converter's 16x8 mode. It differs in the weights, where it works from their range."""

from dataclasses import replace

import numpy as np

from testgen.quant.arrays import INT32_MAX, Array
from testgen.quant.conventions import codes_of, reach
from testgen.quant.conventions.tflite import Tflite
from testgen.quant.formulas import Encoding, Formula
from testgen.quant.scheme import Quantization, Scheme


class Tflite16x8(Tflite):
    name = "tflite-16x8"
    keeps_range = True

    def span(self, low: Array, high: Array, scheme: Scheme) -> tuple[Array, Array]:
        if not scheme.symmetric:
            return low, high
        largest = self.widened(reach(low, high), scheme)
        return -largest, largest

    def widened(self, largest: Array, scheme: Scheme) -> Array:
        """The converter widens no weights, and gives zeros the scale 0. Those get int8's."""
        return np.where(largest > 1e-30, largest, super().widened(largest, scheme))

    def encoding(self, quantization: Quantization, signed: bool) -> Encoding:
        encoding = super().encoding(quantization, signed)
        if encoding.formula is not Formula.MULTIPLY_AWAY or quantization.value_range is None:
            return encoding
        return encoding._replace(
            reciprocal=np.float32(encoding.highest) / quantization.value_range[1]
        )

    def room_for_bias(
        self, weights: Quantization, input_scale: Array, largest: Array
    ) -> tuple[Quantization, Array]:
        if weights.value_range is None:
            return super().room_for_bias(weights, input_scale, largest)
        highest = np.float32(codes_of(weights, signed=True)[1])
        least = 2 * largest.astype(np.float64) / INT32_MAX * (highest / input_scale)
        high = np.maximum(weights.value_range[1], least).astype(np.float32)
        raised = replace(weights, scale=high / highest, value_range=(-high, high))
        return raised, input_scale * raised.scale


CONVENTION = Tflite16x8()
