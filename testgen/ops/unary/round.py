"""The nearest whole number, with ties to even."""

from dataclasses import dataclass

import numpy as np

from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import by_its_function
from testgen.ops.unary._function import Function, computing
from testgen.ops.unary._whole import whole_number_spec
from testgen.quant.arrays import round_away


@dataclass(frozen=True)
class Round(Function):
    name = "round"
    builtins = (Builtin("ROUND", in_tensorflow=by_its_function("math.rint")),)
    signed_zeros = False  # TensorFlow gives +0 for -0.4, where C gives -0.
    real = staticmethod(np.rint)


SPEC = whole_number_spec(Round)
add = SPEC.faults_of(FaultClass.ROUNDING)
add("ties go away from zero", computing(lambda x: round_away(x.astype(np.float64))))
add("ties go up", computing(lambda x: np.floor(x.astype(np.float64) + 0.5)))
add("a half is added in float32, and that is rounded down", computing(lambda x: np.floor(x + 0.5)))
add("2^23 is added and taken off, whatever the sign", computing(lambda x: x + 2.0**23 - 2.0**23))
