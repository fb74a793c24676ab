"""The negative of x."""

from dataclasses import dataclass

import numpy as np

from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.ops.unary._function import Function, computing, function_spec


@dataclass(frozen=True)
class Neg(Function):
    name = "neg"
    builtins = (Builtin("NEG"),)
    real = staticmethod(np.negative)


SPEC = function_spec(Neg)
add = SPEC.faults_of(FaultClass.DISPATCH)
add("the sign bit is set, and not flipped", computing(lambda x: -np.abs(x)))
add("the bits are negated as an integer", computing(lambda x: (-x.view("i4")).view("f4")))
