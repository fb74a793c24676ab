"""What sine and cosine share."""

import math

import numpy as np

from testgen.model.fault_class import FaultClass
from testgen.ops.spec import OperatorSpec
from testgen.ops.unary._function import Function, function_spec


def periodic_spec(operator: type[Function]) -> OperatorSpec:
    """Near a zero, a result is only as good as the multiple of pi that was taken off."""
    eighths = [n * math.pi / 4 for n in range(-9, 10) if n]
    turns = [n * math.pi / 2 for n in (20, 33, 128, 129, 1001, -4096, 2**20 + 1)]
    spec = function_spec(operator, {"eighths_of_a_turn": eighths, "many_turns": turns})
    add = spec.faults_of(FaultClass.APPROXIMATION)
    add(
        "whole turns are taken off in float32",
        lambda k: k.with_data(input=np.fmod(k.input, math.tau)),
    )
    add(
        "a table is read without interpolation",
        lambda k: k.with_data(input=k.input - np.fmod(k.input, math.tau / 512)),
    )
    add(
        "the angle is clamped to one turn",
        lambda k: k.with_data(input=np.clip(k.input, -math.tau, math.tau)),
    )
    return spec
