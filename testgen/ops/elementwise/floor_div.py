"""The quotient rounded down, with broadcasting."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.faults.fault import Output
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.ops.elementwise._dividing import Flooring, check_divisors, flooring_spec
from testgen.ops.elementwise._ordering import values_of
from testgen.quant.arrays import Array


@dataclass(frozen=True)
class FloorDiv(Flooring):
    """The quotient is not rounded to float32 first, so 1 by 0.1, which is above a tenth, is 9."""

    name = "floor-div"
    builtins = (Builtin("FLOOR_DIV"),)

    def real(self, first: Array, second: Array) -> Any:
        check_divisors(second)
        return np.floor(first.astype(np.float64) / second)


def _rounding(to_whole: Callable[[Array], Any]) -> Output:
    return lambda k: k.finish(np.asarray(to_whole(np.divide(*values_of(k), dtype=np.float64))))


# A divisor of zero is an error, and -1 by infinity is -1 in Python and -0 in C.
SPEC = flooring_spec(FloorDiv, infinities=(), zeros=())
add = SPEC.faults_of(FaultClass.ROUNDING)
add("the quotient is truncated", _rounding(np.trunc))
add("the quotient is rounded to nearest", _rounding(np.rint))
add("a whole quotient below zero is lowered too", _rounding(lambda q: np.trunc(q) - (q < 0)))
add("the quotient is rounded to float32 first", _rounding(lambda q: np.floor(q.astype("f4"))))
add = SPEC.faults_of(FaultClass.NARROW_INTEGERS)
add("the quotient saturates at 32 bits", lambda k: np.clip(k.right, -(2.0**31), 2.0**31))
add("the quotient saturates at 64 bits", lambda k: np.clip(k.right, -(2.0**63), 2.0**63))
