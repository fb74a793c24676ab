"""The smallest whole number that is not below x."""

from dataclasses import dataclass

import numpy as np

from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import by_its_function
from testgen.ops.unary._function import Function, computing
from testgen.ops.unary._whole import whole_number_spec


@dataclass(frozen=True)
class Ceil(Function):
    name = "ceil"
    builtins = (Builtin("CEIL", in_tensorflow=by_its_function("math.ceil")),)
    real = staticmethod(np.ceil)


SPEC = whole_number_spec(Ceil)
add = SPEC.faults_of(FaultClass.ROUNDING)
add("it rounds to nearest", computing(np.rint))
add("a whole number gains one", computing(lambda x: np.floor(x) + 1))
add("a half is added, and that is rounded", computing(lambda x: np.rint(x + 0.5)))
