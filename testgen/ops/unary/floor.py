"""The largest whole number that is not above x."""

from dataclasses import dataclass

import numpy as np

from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.ops.unary._function import Function, computing
from testgen.ops.unary._whole import whole_number_spec


@dataclass(frozen=True)
class Floor(Function):
    name = "floor"
    builtins = (Builtin("FLOOR"),)
    real = staticmethod(np.floor)


SPEC = whole_number_spec(Floor)
add = SPEC.faults_of(FaultClass.ROUNDING)
add("it rounds to nearest", computing(np.rint))
add("a negative whole number loses one", computing(lambda x: np.trunc(x) - (x < 0)))
add("a half is taken off, and that is rounded", computing(lambda x: np.rint(x - 0.5)))
