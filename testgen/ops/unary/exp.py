"""e to the power of x."""

import math
from dataclasses import dataclass

import numpy as np

from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.ops.unary._function import Function, computing, from_the_c_library, function_spec
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact


@dataclass(frozen=True)
class Exp(Function):
    name = "exp"
    builtins = (Builtin("EXP"),)
    signed_zeros = False
    exponents = (-126, 5)

    def real(self, x: Array) -> Inexact:
        return from_the_c_library(np.exp, x)


SPEC = function_spec(
    Exp,
    {
        "half_powers_of_two": [n * math.log(2) / 2 for n in (-9, -3, -2, -1, 1, 2, 3, 9)],
        "the_limits": (-87.3, -80, 80, 88.1, 88.72),
    },
    out_of_range=(88.73, 1000, 3e38, -104, -1000, -3e38),
)
add = SPEC.faults_of(FaultClass.APPROXIMATION)
add("it is 2 to a float32 power", computing(lambda x: np.exp2(x * math.log2(math.e), dtype="f8")))
add("the input is clamped to 88", computing(lambda x: np.exp(np.minimum(x, 88), dtype="f8")))
add("inputs below -20 give 0", lambda k: k.where(k.input < -20, 0))
