"""The logistic function, 1 / (1 + exp(-x))."""

from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from testgen.case import Case
from testgen.ops.shared import fixed_point
from testgen.ops.shared.builtin import Builtin
from testgen.ops.shared.exact import exp
from testgen.ops.shared.squashing import Squashing, sigmoid_between, squashing_kit
from testgen.quant.arrays import Array, Int64Array
from testgen.quant.rounding import shift_ties_up


@dataclass(frozen=True)
class Logistic(Squashing):
    name = "logistic"
    builtins = (Builtin("Logistic", 14),)
    outputs = MappingProxyType({"int8": (1 / 256, -128), "int16": (1 / 32768, 0)})
    exact_powers = (-12,)

    def function(self, values: Array) -> Array:
        small = exp(-np.abs(values))
        results: Array = np.where(values < 0, small, 1) / (1 + small)
        return results

    def relative_roundings(self, case: Case) -> int:
        """Below -9, TensorFlow Lite returns exp(x), which is too large by e**-9: 2,071 roundings.

        exp multiplies the two roundings of its argument by up to 88, and the formula adds 8.
        """
        return 2071 + 2 * 88 + 8

    def narrow(self, values: Int64Array) -> Int64Array:
        return fixed_point.halved(fixed_point.logistic(values), 23) - 128

    def wide(self, values: Int64Array) -> Int64Array:
        positive = shift_ties_up(sigmoid_between(values, 9, beyond=0x7FFF << 10), 10)
        return np.where(values < 0, 32768 - positive, positive)


KIT = squashing_kit(Logistic, reach=4)
