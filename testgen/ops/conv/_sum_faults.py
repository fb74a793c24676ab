"""Faults in what follows the sums of products, where there are weights and a bias."""

from collections.abc import Callable

import numpy as np

from testgen.faults import outputs, rounding
from testgen.faults.fault import (
    Applies,
    Fault,
    Faults,
    always,
    both,
    dtypes,
    has_channel_scales,
    has_signed_zero_points,
    has_zero_points,
    scaled,
    wrapped,
)
from testgen.faults.output_stage import OutputStage
from testgen.faults.rounding import DOUBLE, Q31, REDUCED
from testgen.model.fault_class import FaultClass
from testgen.quant.arrays import Array
from testgen.quant.rounding import shift_ties_up

FAULTS = Faults(rounding.FAULTS + outputs.FAULTS)


def _adder(
    fault_class: FaultClass, applies: Applies = always
) -> Callable[[str, Callable[[OutputStage], Array]], Fault]:
    """As `Faults.adder`, for faults that take only the kernel's stage."""
    add = FAULTS.adder(fault_class, applies)
    return lambda name, output: add(name, lambda k: output(k.stage))


def _float32_factor(s: OutputStage, divide_as: str) -> Array:
    image, weights, output = (s.case.tensors[n].scale for n in ("input", "filter", "output"))
    return np.full(len(s.bias), (image * weights).astype(divide_as) / output)


def _truncated_multiplier(s: OutputStage) -> Array:
    return s.but(multiplier=np.floor(np.frexp(s.factor)[0] * 2**31).astype(np.int64))


def _lost_carry(s: OutputStage) -> Array:
    carried = (np.frexp(s.factor)[1] < s.shift) & (s.multiplier != 0)
    return s.but(multiplier=np.where(carried, -(2**31), s.multiplier), shift=s.shift - carried)


def _unsaturated_reduced(s: OutputStage) -> Array:
    product = s.accumulators * wrapped(shift_ties_up(s.multiplier, 16), 16)
    return s.output(shift_ties_up(product, 15 - s.shift))


def _previous_sums(s: OutputStage) -> Array:
    totals = np.cumsum(s.sums.reshape(-1, len(s.bias)), axis=0).reshape(s.sums.shape)
    return s.but(sums=s.sums if s.case.bias else totals)


add = _adder(FaultClass.ROUNDING, REDUCED)
add("the 16-bit multiplier is truncated", lambda s: s.but(multiplier=s.multiplier >> 16 << 16))
add(
    "the multiplier is not reduced to 16 bits",
    lambda s: s.output(np.floor(s.accumulators * s.factor + 0.5)),
)
add = _adder(FaultClass.ROUNDING, scaled)
add(
    "scaling in float32",
    lambda s: s.output(np.rint(s.accumulators.astype("f4") * _float32_factor(s, "f4"))),
)
add(
    "the bias is scaled apart from the sum",
    lambda s: s.output(np.add(*(s.rule(each, s.multiplier, s.shift) for each in (s.sums, s.bias)))),
)
FAULTS.append(outputs.SCALED_IN_FLOAT64)
add = _adder(FaultClass.ROUNDING, both(Q31, has_channel_scales))
add("the scales are multiplied in float32", lambda s: s.with_factor(_float32_factor(s, "f8")))
add("the multiplier is computed in float32", lambda s: s.with_factor(_float32_factor(s, "f4")))
add("the multiplier is truncated", _truncated_multiplier)

_adder(FaultClass.REQUANTIZATION_RANGE, scaled)(
    "the accumulator saturates at 24 bits before scaling",
    lambda s: s.with_accumulators(np.clip(s.accumulators, -(2**23), 2**23 - 1)),
)
add = _adder(FaultClass.REQUANTIZATION_RANGE, both(DOUBLE, has_channel_scales))
add("a shift of zero still adds a half", lambda s: s.output(s.scaled + (s.shift == 0)))
add("a multiplier that rounds to 2**31 wraps", _lost_carry)
add(
    "the accumulator is doubled in 32 bits",
    lambda s: s.with_accumulators(wrapped(s.accumulators, 31)),
)
_adder(FaultClass.REQUANTIZATION_RANGE, REDUCED)(
    "the 16-bit multiplier wraps", _unsaturated_reduced
)

_adder(FaultClass.ZERO_POINT, has_zero_points)(
    "the input's zero point is used for the output",
    lambda s: s.but(zero_point=int(s.case.input.zero_point[0])),
)
_adder(FaultClass.ZERO_POINT, has_signed_zero_points)(
    "the output zero point is read as unsigned", lambda s: s.but(zero_point=s.zero_point & 255)
)

_BOTH = ("multiplier", "shift")
add = _adder(FaultClass.PER_CHANNEL, has_channel_scales)
FIRST_SCALE = add("channel 0's scale serves all", lambda s: s.with_channels(s.channels * 0, *_BOTH))
add("channel 0's multiplier serves all", lambda s: s.with_channels(s.channels * 0, "multiplier"))
FIRST_SHIFT = add(
    "channel 0's shift serves all", lambda s: s.with_channels(s.channels * 0, "shift")
)
add(
    "each channel takes the next one's scale",
    lambda s: s.with_channels(np.roll(s.channels, -1), *_BOTH),
)
add("a pair of channels shares a shift", lambda s: s.with_channels(s.channels & ~1, "shift"))
FOUR_SCALES = add(
    "scales restart every 4 channels", lambda s: s.with_channels(s.channels % 4, *_BOTH)
)
add("scales restart every 16 channels", lambda s: s.with_channels(s.channels % 16, *_BOTH))
add(
    "a single weight scale is read past its end",
    lambda s: s.but(multiplier=s.multiplier * (s.channels < s.case.tensors["filter"].scale.size)),
)
add = _adder(FaultClass.PER_CHANNEL)
add("channel 0's bias serves all", lambda s: s.with_channels(s.channels * 0, "bias"))
add("the bias restarts every 8 channels", lambda s: s.with_channels(s.channels % 8, "bias"))

_adder(FaultClass.ACCUMULATOR, scaled)(
    "the sum wraps at 20 bits", lambda s: s.but(sums=wrapped(s.sums, 20))
)
SUM_IN_24_BITS = _adder(FaultClass.ACCUMULATOR, dtypes("int8", "uint8", "int16"))(
    "the sum wraps at 24 bits", lambda s: s.but(sums=wrapped(s.sums, 24))
)
_adder(FaultClass.ACCUMULATOR, REDUCED)(
    "the sum wraps at 32 bits", lambda s: s.but(sums=wrapped(s.sums, 32))
)

add = _adder(FaultClass.NARROW_INTEGERS, scaled)
BIAS_IN_16_BITS = add("the bias is held in 16 bits", lambda s: s.but(bias=wrapped(s.bias, 16)))
add("the bias is held in 24 bits", lambda s: s.but(bias=wrapped(s.bias, 24)))
add("the scaled value is held in 16 bits", lambda s: s.output(wrapped(s.scaled, 16)))
_adder(FaultClass.NARROW_INTEGERS, has_channel_scales)(
    "the bias passes through float32", lambda s: s.but(bias=s.bias.astype("f4").astype("i8"))
)
_adder(FaultClass.NARROW_INTEGERS, REDUCED)(
    "the bias is held in 32 bits", lambda s: s.but(bias=wrapped(s.bias, 32))
)

_adder(FaultClass.CLAMP, scaled)(
    "results are narrowed before the clamp",
    lambda s: s.output(s.stored(s.scaled + s.zero_point).astype(np.int64) - s.zero_point),
)
_adder(FaultClass.CLAMP, has_zero_points)(
    "the clamp comes before the zero point",
    lambda s: s.stored(np.clip(s.scaled, s.low, s.high) + s.zero_point),
)

add = _adder(FaultClass.OPTIONAL_BIAS)
add("the bias is ignored", lambda s: s.but(bias=s.bias * 0))
add("the bias is added twice", lambda s: s.but(bias=s.bias * 2))
ABSENT_BIAS_READ = add(
    "an absent bias is read anyway",
    lambda s: s.but(bias=s.bias + 0x20004000 * (s.case.bias is None)),
)
add("without a bias, accumulators are not cleared", _previous_sums)
