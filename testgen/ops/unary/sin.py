"""The sine of an angle in radians."""

from dataclasses import dataclass

import numpy as np

from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.ops.unary._function import Function, computing, from_the_c_library
from testgen.ops.unary._periodic import periodic_spec
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact


@dataclass(frozen=True)
class Sin(Function):
    name = "sin"
    builtins = (Builtin("SIN"),)

    def real(self, x: Array) -> Inexact:
        return from_the_c_library(np.sin, x, (-1.0, 1.0))


SPEC = periodic_spec(Sin)
SPEC.faults_of(FaultClass.DISPATCH)("sine and cosine change places", computing(np.cos))
