"""The hyperbolic tangent."""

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
class Tanh(Squashing):
    name = "tanh"
    builtins = (Builtin("Tanh", 28),)
    outputs = MappingProxyType({"int8": (1 / 128, 0), "int16": (1 / 32768, 0)})
    exact_powers = (-12, -11)
    real_range = (-1.0, 1.0)

    def function(self, values: Array) -> Array:
        small = exp(-2 * np.abs(values))
        return np.where(np.abs(values) < 1e-5, values, np.sign(values) * (1 - small) / (1 + small))

    def relative_roundings(self, case: Case) -> int:
        """t / (t + 2) with t = expm1(2x) good to 2 ulp, and the expected value's own rounding."""
        return 2 * 4 + 2 + 1

    def narrow(self, values: Int64Array) -> Int64Array:
        return fixed_point.halved(fixed_point.tanh(values), 24)

    def wide(self, values: Int64Array) -> Int64Array:
        """tanh(x) = 2 * logistic(2x) - 1."""
        positive = shift_ties_up(sigmoid_between(values, 8, beyond=0xFFFF << 8), 8) - 32768
        return np.where(values < 0, -positive, positive)


KIT = squashing_kit(Tanh, reach=2)
