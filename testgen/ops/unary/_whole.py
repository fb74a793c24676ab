"""What floor, ceil and round share."""

import numpy as np

from testgen.model.fault_class import FaultClass
from testgen.ops.spec import OperatorSpec
from testgen.ops.unary._function import Function, computing, function_spec


def _either_sign(*values: float) -> list[float]:
    return [sign * value for value in values for sign in (1, -1)]


def whole_number_spec(operator: type[Function]) -> OperatorSpec:
    """From 2**23 on, every float32 is whole. A kernel may go by way of an integer type."""
    landmarks = {
        "whole_numbers": _either_sign(1, 2, 3, 255, 4097),
        "halves": _either_sign(0.5, 1.5, 2.5, 3.5, 254.5, 2**22 + 0.5, 2**23 - 0.5),
        "powers_of_two": _either_sign(*(2.0**bits for bits in (7, 15, 23, 24, 31, 32, 63, 64))),
    }
    spec = function_spec(operator, landmarks)
    spec.faults_of(FaultClass.ROUNDING)("it rounds toward zero", computing(np.trunc))
    add = spec.faults_of(FaultClass.NARROW_INTEGERS)
    add("the result is held in int32", lambda k: np.clip(k.right, -(2.0**31), 2.0**31))
    add("the result is held in int64", lambda k: np.clip(k.right, -(2.0**63), 2.0**63))
    return spec
