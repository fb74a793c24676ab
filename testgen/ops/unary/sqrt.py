"""The square root, rounded correctly as IEEE 754 asks."""

from dataclasses import dataclass

import numpy as np

from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.ops.unary._function import Function, computing, function_spec


@dataclass(frozen=True)
class Sqrt(Function):
    name = "sqrt"
    builtins = (Builtin("SQRT"),)
    needs_positive = True
    real = staticmethod(np.sqrt)


SPEC = function_spec(Sqrt, {"squares": (0.25, 1, 2, 4, 9, 4095**2, 2.0**126)})
add = SPEC.faults_of(FaultClass.APPROXIMATION)
add("it is x times an inverse root", computing(lambda x: x * (1 / np.sqrt(x))))
add("1e-12 is added to the input", computing(lambda x: np.sqrt(x + 1e-12)))
