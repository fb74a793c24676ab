"""Faults in what follows the scaling: the output's zero point, and the clamp."""

import numpy as np

from testgen.faults.fault import (
    Fault,
    Faults,
    has_zero_points,
    quantized,
    rounding,
    scaled,
    wrapped,
)
from testgen.faults.kernel import FaultyKernel
from testgen.model.activation import activation_clamp
from testgen.model.fault_class import FaultClass
from testgen.quant.arrays import Array, round_away
from testgen.quant.rounding import Rounding


def _within(k: FaultyKernel, low: bool, high: bool) -> Array:
    """With just these bounds of the clamp."""
    widest = activation_clamp("none", k.case.output)
    return k.stage.but(
        low=k.stage.low if low else widest[0], high=k.stage.high if high else widest[1]
    )


FAULTS = Faults()
add = FAULTS.adder(FaultClass.ZERO_POINT, has_zero_points)
ZERO_POINT_IGNORED = add("the output zero point is ignored", lambda k: k.stage.but(zero_point=0))
ZERO_POINT_SUBTRACTED = add(
    "the output zero point is subtracted", lambda k: k.stage.but(zero_point=-k.stage.zero_point)
)
SATURATES_EARLY = add(
    "the result saturates before the zero point is added",
    lambda k: k.stage.output(np.clip(k.stage.scaled, -128, 127)),
)
WRAPS = FAULTS.adder(FaultClass.CLAMP, scaled)(
    "results wrap instead of saturating",
    lambda k: k.stage.stored(k.stage.scaled + k.stage.zero_point),
)
OF_ANY_OUTPUT = list(FAULTS)

CLAMPING = Faults()
add = CLAMPING.adder(FaultClass.CLAMP)
LOWER_BOUND_LOST = add("the clamp's lower bound is lost", lambda k: _within(k, False, True))
UPPER_BOUND_LOST = add("the clamp's upper bound is lost", lambda k: _within(k, True, False))
add = CLAMPING.adder(FaultClass.CLAMP, quantized)
LOWER_BOUND_HIGH = add(
    "the lower bound is one too high", lambda k: np.maximum(k.right, k.case.limits()[0] + 1)
)
UPPER_BOUND_LOW = add(
    "the upper bound is one too low", lambda k: np.minimum(k.right, k.case.limits()[1] - 1)
)
FAULTS += CLAMPING
CLAMP_IGNORED = FAULTS.adder(FaultClass.CLAMP)(
    "the clamp is ignored", lambda k: _within(k, False, False)
)

add = FAULTS.adder(FaultClass.ACCUMULATOR, scaled)
SUM_WRAPS = add("the sum wraps at 16 bits", lambda k: k.stage.but(sums=wrapped(k.stage.sums, 16)))
SUM_SATURATES = add(
    "the sum saturates at 16 bits", lambda k: k.stage.but(sums=np.clip(k.stage.sums, -32768, 32767))
)

SCALED_IN_FLOAT64 = Fault(
    FaultClass.ROUNDING,
    "scaling in float64",
    lambda k: k.stage.output(round_away(k.stage.accumulators * k.stage.factor)),
    rounding(Rounding.DOUBLE, Rounding.SINGLE, Rounding.REDUCED),
)
INPUT_ZERO_POINT_IGNORED = Fault(
    FaultClass.ZERO_POINT,
    "the input zero point is ignored",
    FaultyKernel.without_zero_point,
    has_zero_points,
)
