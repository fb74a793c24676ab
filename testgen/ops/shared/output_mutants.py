"""Faults in what follows the sums of products: bias, scaling, zero point and clamp."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from testgen.case import Fault
from testgen.ops.shared.activation import activation_clamp
from testgen.ops.shared.mutants import (
    Applies,
    Mutant,
    always,
    both,
    dtypes,
    integers,
    mutants_of,
    quantized,
    rounding,
    wrapped,
)
from testgen.ops.shared.output_stage import OutputStage, Scale
from testgen.quant import rounding as rules
from testgen.quant.arrays import Array, round_away
from testgen.quant.rounding import RULES, Rounding, rounding_shift, shift_ties_up

Shift = Callable[[Array, Any], Array]


def _floor(values: Array, bits: Any) -> Array:
    floor: Array = values >> bits
    return floor


def _truncate(values: Array, bits: Any) -> Array:
    truncated: Array = np.sign(values) * (np.abs(values) >> bits)
    return truncated


def _ties_down(values: Array, bits: Any) -> Array:
    return -shift_ties_up(-values, bits)


def _ties_inward(values: Array, bits: Any) -> Array:
    rounded: Array = np.sign(values) * _ties_down(np.abs(values), bits)
    return rounded


def _ties_even(values: Array, bits: Any) -> Array:
    up = shift_ties_up(values, bits)
    return np.where(up % 2 == 0, up, _ties_down(values, bits))


def _twice(high: Shift = shift_ties_up, low: Shift = rounding_shift) -> Scale:
    return lambda sums, multiplier, shift: low(
        high((sums << np.maximum(shift, 0)) * multiplier, 31), np.maximum(-shift, 0)
    )


def _once(last: Shift) -> Callable[[OutputStage], Array]:
    def output(stage: OutputStage) -> Array:
        if stage.case.rounding is Rounding.SINGLE:
            return stage.output(last(stage.accumulators * stage.multiplier, 31 - stage.shift))
        product = stage.accumulators * rules.reduce_multiplier(stage.multiplier)
        return stage.output(last(product, 15 - stage.shift))

    return output


def _truncated_multiplier(stage: OutputStage) -> Array:
    return stage.but(multiplier=np.floor(np.frexp(stage.factor)[0] * 2**31).astype(np.int64))


def _lost_carry(stage: OutputStage) -> Array:
    carried = np.frexp(stage.factor)[1] < stage.shift
    carried &= stage.multiplier != 0
    multiplier = np.where(carried, -(2**31), stage.multiplier)
    return stage.but(multiplier=multiplier, shift=stage.shift - carried)


def _shift_after(stage: OutputStage) -> Array:
    left = np.maximum(stage.shift, 0)
    return stage.output(replace(stage, shift=stage.shift - left).scaled << left)


def _unsaturated_reduced(stage: OutputStage) -> Array:
    product = stage.accumulators * wrapped(shift_ties_up(stage.multiplier, 16), 16)
    return stage.output(shift_ties_up(product, 15 - stage.shift))


def _type_bound(stage: OutputStage, end: int) -> float:
    return activation_clamp("none", stage.case.output)[end]


def _without_bias(output: Callable[[OutputStage], Array]) -> Callable[[OutputStage], Array]:
    return lambda stage: stage.output() if "bias" in stage.case.tensors else output(stage)


def _previous_sums(stage: OutputStage) -> Array:
    pixels = stage.sums.reshape(-1, len(stage.bias))
    return stage.but(sums=np.cumsum(pixels, axis=0).reshape(stage.sums.shape))


DOUBLE, REDUCED = rounding(Rounding.DOUBLE), rounding(Rounding.REDUCED)
ONCE, Q31 = rounding(Rounding.SINGLE, Rounding.REDUCED), rounding(Rounding.DOUBLE, Rounding.SINGLE)
ZERO_POINTS = dtypes("int8", "int4", "uint8")
SIGNED_ZERO_POINTS = dtypes("int8", "int4")
PER_CHANNEL = dtypes("int8", "int4", "int16")
EXACT_FACTOR = both(Q31, PER_CHANNEL)

MUTANTS: list[Mutant] = []


def _add(
    fault: Fault,
    applies: Applies,
    mutants: dict[str, Callable[[OutputStage], Array]],
    hint: str = "",
) -> None:
    """Each takes a model of a kernel, which has a `stage`."""
    outputs = {name: partial(_of_stage, output) for name, output in mutants.items()}
    MUTANTS.extend(mutants_of(fault, applies, outputs, hint))


def _of_stage(output: Callable[[OutputStage], Array], kernel: Any) -> Array:
    return output(kernel.stage)


_add(
    Fault.ROUNDING,
    DOUBLE,
    {"single rounding": lambda s: s.but(scale=RULES[Rounding.SINGLE])},
    hint="try `--rounding single`",
)
_add(
    Fault.ROUNDING,
    rounding(Rounding.SINGLE),
    {"double rounding": lambda s: s.but(scale=RULES[Rounding.DOUBLE])},
    hint="try `--rounding double`",
)
_add(Fault.ROUNDING, Q31, {"reduced rounding": lambda s: s.but(scale=RULES[Rounding.REDUCED])})
_add(
    Fault.ROUNDING,
    DOUBLE,
    {
        "the shift rounds ties up": lambda s: s.but(scale=_twice(low=shift_ties_up)),
        "the shift rounds ties to even": lambda s: s.but(scale=_twice(low=_ties_even)),
        "the shift rounds ties toward zero": lambda s: s.but(scale=_twice(low=_ties_inward)),
        "the shift rounds down": lambda s: s.but(scale=_twice(low=_floor)),
        "the shift truncates": lambda s: s.but(scale=_twice(low=_truncate)),
        "the high multiply rounds down": lambda s: s.but(scale=_twice(high=_floor)),
        "the high multiply truncates": lambda s: s.but(scale=_twice(high=_truncate)),
        "the high multiply rounds ties away": lambda s: s.but(scale=_twice(high=rounding_shift)),
        "the high multiply rounds ties down": lambda s: s.but(scale=_twice(high=_ties_down)),
        "the shift comes before the multiply": lambda s: s.but(
            sums=rounding_shift(s.accumulators, np.maximum(-s.shift, 0)) - s.bias,
            shift=np.maximum(s.shift, 0),
        ),
    },
)
_add(
    Fault.ROUNDING,
    ONCE,
    {
        "the one rounding takes ties away from zero": _once(rounding_shift),
        "the one rounding takes ties to even": _once(_ties_even),
        "the one rounding rounds down": _once(_floor),
    },
)
_add(
    Fault.ROUNDING,
    REDUCED,
    {
        "the 16-bit multiplier is truncated": lambda s: s.but(multiplier=s.multiplier >> 16 << 16),
        "the multiplier is not reduced to 16 bits": lambda s: s.output(
            np.floor(s.accumulators * s.factor + 0.5)
        ),
    },
)
_add(
    Fault.ROUNDING,
    integers,
    {
        "scaling in float32": lambda s: s.output(
            np.rint(s.accumulators.astype("f4") * s.float32_factor("f4"))
        ),
        "scaling in float64": lambda s: s.output(round_away(s.accumulators * s.factor)),
        "the bias is scaled apart from the sum": lambda s: s.output(
            s.scale(s.sums, s.multiplier, s.shift) + s.scale(s.bias, s.multiplier, s.shift)
        ),
    },
)
_add(
    Fault.ROUNDING,
    EXACT_FACTOR,
    {
        "the scales are multiplied in float32": lambda s: s.with_factor(s.float32_factor("f8")),
        "the multiplier is computed in float32": lambda s: s.with_factor(s.float32_factor("f4")),
        "the multiplier is truncated": _truncated_multiplier,
    },
)

_add(
    Fault.REQUANTIZATION_RANGE,
    integers,
    {
        "a left shift is dropped": lambda s: s.but(shift=np.minimum(s.shift, 0)),
        "a left shift is applied twice": lambda s: s.but(shift=np.maximum(s.shift, 2 * s.shift)),
        "a left shift is taken for a right shift": lambda s: s.but(shift=-np.abs(s.shift)),
        "a left shift comes after the multiply": _shift_after,
        "a right shift stops at 15": lambda s: s.but(shift=np.maximum(s.shift, -15)),
        "a right shift stops at 24": lambda s: s.but(shift=np.maximum(s.shift, -24)),
        "the accumulator saturates at 24 bits before scaling": lambda s: s.with_accumulators(
            np.clip(s.accumulators, -(2**23), 2**23 - 1)
        ),
    },
)
_add(
    Fault.REQUANTIZATION_RANGE,
    both(DOUBLE, PER_CHANNEL),
    {
        "a shift of zero still adds a half": lambda s: s.output(s.scaled + (s.shift == 0)),
        "a multiplier that rounds to 2**31 wraps": _lost_carry,
        "the accumulator is doubled in 32 bits": lambda s: s.with_accumulators(
            wrapped(s.accumulators, 31)
        ),
    },
)
_add(Fault.REQUANTIZATION_RANGE, REDUCED, {"the 16-bit multiplier wraps": _unsaturated_reduced})

_add(
    Fault.ZERO_POINT,
    ZERO_POINTS,
    {
        "the output zero point is ignored": lambda s: s.but(zero_point=0),
        "the output zero point is subtracted": lambda s: s.but(zero_point=-s.zero_point),
        "the input's zero point is used for the output": lambda s: s.but(
            zero_point=int(s.case.input.zero_point[0])
        ),
        "the result saturates before the zero point is added": lambda s: s.output(
            np.clip(s.scaled, -128, 127)
        ),
    },
)
_add(
    Fault.ZERO_POINT,
    SIGNED_ZERO_POINTS,
    {"the output zero point is read as unsigned": lambda s: s.but(zero_point=s.zero_point & 255)},
)

_SCALING = ("multiplier", "shift")
_add(
    Fault.PER_CHANNEL,
    PER_CHANNEL,
    {
        "channel 0's scale serves all": lambda s: s.with_channels(s.channels * 0, *_SCALING),
        "channel 0's multiplier serves all": lambda s: s.with_channels(
            s.channels * 0, "multiplier"
        ),
        "channel 0's shift serves all": lambda s: s.with_channels(s.channels * 0, "shift"),
        "each channel takes the next one's scale": lambda s: s.with_channels(
            np.roll(s.channels, -1), *_SCALING
        ),
        "a pair of channels shares a shift": lambda s: s.with_channels(s.channels & ~1, "shift"),
        "scales restart every 4 channels": lambda s: s.with_channels(s.channels % 4, *_SCALING),
        "scales restart every 16 channels": lambda s: s.with_channels(s.channels % 16, *_SCALING),
        "a single weight scale is read past its end": lambda s: s.but(
            multiplier=s.multiplier * (s.channels < s.case.tensors["filter"].scale.size)
        ),
    },
)
_add(
    Fault.PER_CHANNEL,
    always,
    {
        "channel 0's bias serves all": lambda s: s.with_channels(s.channels * 0, "bias"),
        "the bias restarts every 8 channels": lambda s: s.with_channels(s.channels % 8, "bias"),
    },
)

_add(
    Fault.ACCUMULATOR,
    integers,
    {
        "the sum wraps at 16 bits": lambda s: s.but(sums=wrapped(s.sums, 16)),
        "the sum saturates at 16 bits": lambda s: s.but(sums=np.clip(s.sums, -32768, 32767)),
        "the sum wraps at 20 bits": lambda s: s.but(sums=wrapped(s.sums, 20)),
    },
)
_add(
    Fault.ACCUMULATOR,
    dtypes("int8", "uint8", "int16"),
    {"the sum wraps at 24 bits": lambda s: s.but(sums=wrapped(s.sums, 24))},
)
_add(
    Fault.ACCUMULATOR,
    REDUCED,
    {"the sum wraps at 32 bits": lambda s: s.but(sums=wrapped(s.sums, 32))},
)

_add(
    Fault.NARROW_INTEGERS,
    integers,
    {
        "the bias is held in 16 bits": lambda s: s.but(bias=wrapped(s.bias, 16)),
        "the bias is held in 24 bits": lambda s: s.but(bias=wrapped(s.bias, 24)),
        "the scaled value is held in 16 bits": lambda s: s.output(wrapped(s.scaled, 16)),
    },
)
_add(
    Fault.NARROW_INTEGERS,
    PER_CHANNEL,
    {"the bias passes through float32": lambda s: s.but(bias=s.bias.astype("f4").astype("i8"))},
)
_add(
    Fault.NARROW_INTEGERS,
    REDUCED,
    {"the bias is held in 32 bits": lambda s: s.but(bias=wrapped(s.bias, 32))},
)

_add(
    Fault.CLAMP,
    always,
    {
        "the clamp's lower bound is lost": lambda s: s.but(low=_type_bound(s, 0)),
        "the clamp's upper bound is lost": lambda s: s.but(high=_type_bound(s, 1)),
        "the clamp is ignored": lambda s: s.but(low=_type_bound(s, 0), high=_type_bound(s, 1)),
    },
)
_add(
    Fault.CLAMP,
    integers,
    {
        "results wrap instead of saturating": lambda s: s.stored(s.scaled + s.zero_point),
        "results are narrowed before the clamp": lambda s: s.output(
            s.stored(s.scaled + s.zero_point).astype(np.int64) - s.zero_point
        ),
    },
)
_add(
    Fault.CLAMP,
    quantized,
    {
        "the lower bound is one too high": lambda s: s.but(low=s.low + 1),
        "the upper bound is one too low": lambda s: s.but(high=s.high - 1),
    },
)
_add(
    Fault.CLAMP,
    ZERO_POINTS,
    {
        "the clamp comes before the zero point": lambda s: s.stored(
            np.clip(s.scaled, s.low, s.high) + s.zero_point
        )
    },
)

_add(
    Fault.OPTIONAL_BIAS,
    always,
    {
        "the bias is ignored": lambda s: s.but(bias=s.bias * 0),
        "the bias is added twice": lambda s: s.but(bias=s.bias * 2),
        "an absent bias is read anyway": _without_bias(lambda s: s.but(bias=s.bias + 0x20004000)),
        "without a bias, accumulators are not cleared": _without_bias(_previous_sums),
    },
)
