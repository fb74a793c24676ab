"""The logistic function, 1 / (1 + exp(-x))."""

from dataclasses import dataclass

import numpy as np

from testgen.model.output_scale import Fixed
from testgen.model.tensor import Tensor
from testgen.ops.activation import _sigmoid as sigmoid
from testgen.quant import exact, fixed_point
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact
from testgen.quant.rounding import rounding_shift, shift_ties_up

# Below -9, TensorFlow Lite returns exp(x), which is too large by e**-9: 2,071 roundings.
# exp multiplies the two roundings of its argument by up to 88, and the formula adds 8.
_ROUNDINGS = 2071 + 2 * 88 + 8


@dataclass(frozen=True)
class Logistic(sigmoid.Sigmoid):
    name = "logistic"
    builtins = (sigmoid.sigmoid_builtin("LOGISTIC"),)
    output_scale = Fixed({"int8": (1 / 256, -128), "int16": (1 / 32768, 0)})
    exact_powers = (-12,)

    def real(self, x: Array) -> Inexact:
        small = exact.exp(-np.abs(x))
        return sigmoid.inexact(np.where(x < 0, small, 1) / (1 + small), 0.0, _ROUNDINGS)

    def evaluate(self, params: sigmoid.Params, x: Tensor, y: Tensor, rule: None) -> Array:
        if x.dtype == "int8":
            return sigmoid.int8_codes(
                params, x, lambda q4: rounding_shift(fixed_point.logistic(q4), 23) - 128
            )
        positive = shift_ties_up(sigmoid.int16_magnitudes(params, x, 9, 0x7FFF << 10), 10)
        return np.where(x.centred < 0, 32768 - positive, positive)


SPEC = sigmoid.sigmoid_spec(Logistic, reach=4)
