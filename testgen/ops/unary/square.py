"""x times x."""

from dataclasses import dataclass

import numpy as np

from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.ops.unary._function import Function, computing, function_spec


@dataclass(frozen=True)
class Square(Function):
    name = "square"
    builtins = (Builtin("SQUARE"),)
    exponents = (-63, 63)
    real = staticmethod(np.square)


SPEC = function_spec(Square)
add = SPEC.faults_of(FaultClass.DISPATCH)
add("the result keeps the input's sign", computing(lambda x: x * np.abs(x)))
add("the input is doubled", computing(lambda x: x + x))
