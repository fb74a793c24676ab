"""The remainder of a division that rounds down, with broadcasting. It has the divisor's sign."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.faults.fault import Output
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.ops.elementwise._dividing import Flooring, flooring_spec
from testgen.ops.elementwise._ordering import values_of
from testgen.quant.arrays import Array


@dataclass(frozen=True)
class FloorMod(Flooring):
    """The exact remainder, rounded once. That of a tiny dividend can round to the divisor."""

    name = "floor-mod"
    builtins = (Builtin("FLOOR_MOD"),)

    def real(self, first: Array, second: Array) -> Any:
        return np.mod(first, second)


def _by(formula: Callable[[Array, Array], Any]) -> Output:
    return lambda k: formula(*values_of(k))


SPEC = flooring_spec(FloorMod)
add = SPEC.faults_of(FaultClass.ROUNDING)
add("the remainder has the dividend's sign", _by(np.fmod))
add("the remainder is never negative", _by(lambda a, b: np.mod(a, np.abs(b))))
add(
    "the divisor is added to a remainder of zero too",
    _by(lambda a, b: np.fmod(a, b) + b * ((a < 0) != (b < 0))),
)
add = SPEC.faults_of(FaultClass.APPROXIMATION)
add("the remainder comes from a rounded quotient", _by(lambda a, b: a - np.floor(a / b) * b))
add(
    "the divisor is added, and the remainder taken again",
    _by(lambda a, b: np.fmod(np.fmod(a, b) + b, b)),
)
