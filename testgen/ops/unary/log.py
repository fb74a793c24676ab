"""The natural logarithm."""

from dataclasses import dataclass

import numpy as np

from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.ops.unary._function import Function, computing, from_the_c_library, function_spec
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact


@dataclass(frozen=True)
class Log(Function):
    name = "log"
    builtins = (Builtin("LOG"),)
    signed_zeros = False
    needs_positive = True

    def real(self, x: Array) -> Inexact:
        return from_the_c_library(np.log, x)


_NEAR_ONE = [1 + sign * 2.0**-bits for bits in (3, 7, 12, 18) for sign in (-1, 1)]
SPEC = function_spec(
    Log, {"one": (1, *_NEAR_ONE), "half_powers_of_two": (0.5, 0.70710678, 1.41421356, 2)}
)
add = SPEC.faults_of(FaultClass.APPROXIMATION)
add("the base is 2", computing(np.log2))
add("1e-12 is added to the input", computing(lambda x: np.log(x + 1e-12, dtype="f8")))
add(
    "the exponent's part cancels near 1",
    computing(lambda x: np.log(x * 256) - np.log(np.float32(256))),
)
