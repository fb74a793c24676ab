"""Whether every value over some axes is true."""

from dataclasses import dataclass

import numpy as np

from testgen.model.fault_class import FaultClass
from testgen.ops.reduce._extreme import Extreme, extreme_spec
from testgen.ops.reduce._reduction import reducer


@dataclass(frozen=True)
class ReduceAll(Extreme):
    """It is the minimum of bools."""

    name = "reduce-all"
    dtypes = ("bool",)
    builtins = (reducer("REDUCE_ALL"),)
    sign = -1


SPEC = extreme_spec(ReduceAll)
SPEC.faults_of(FaultClass.ROUNDING)("true is stored as 255", lambda k: k.right * np.uint8(255))
