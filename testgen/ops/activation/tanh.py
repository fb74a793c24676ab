"""The hyperbolic tangent."""

from dataclasses import dataclass

import numpy as np

from testgen.model.output_scale import Fixed
from testgen.model.tensor import Tensor
from testgen.ops.activation import _sigmoid as sigmoid
from testgen.quant import exact, fixed_point
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact
from testgen.quant.rounding import rounding_shift, shift_ties_up

# t / (t + 2) with t = expm1(2x) good to 2 ulp, and the expected value's own rounding.
_ROUNDINGS = 2 * 4 + 2 + 1


@dataclass(frozen=True)
class Tanh(sigmoid.Sigmoid):
    name = "tanh"
    builtins = (sigmoid.sigmoid_builtin("TANH"),)
    output_scale = Fixed({"int8": (1 / 128, 0), "int16": (1 / 32768, 0)})
    exact_powers = (-12, -11)

    def real(self, x: Array) -> Inexact:
        small = exact.exp(-2 * np.abs(x.astype(np.float64)))
        values = np.where(np.abs(x) < 1e-5, x, np.sign(x) * (1 - small) / (1 + small))
        return sigmoid.inexact(values, -1.0, _ROUNDINGS)

    def evaluate(self, params: sigmoid.Params, x: Tensor, y: Tensor, rule: None) -> Array:
        if x.dtype == "int8":
            return sigmoid.int8_codes(
                params, x, lambda q4: rounding_shift(fixed_point.tanh(q4), 24)
            )
        # tanh(x) = 2 * logistic(2x) - 1.
        positive = shift_ties_up(sigmoid.int16_magnitudes(params, x, 8, 0xFFFF << 8), 8) - 32768
        return np.where(x.centred < 0, -positive, positive)


SPEC = sigmoid.sigmoid_spec(Tanh, reach=2)
