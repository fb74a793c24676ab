"""Faults in how a multiplier and a shift are applied. Any operator that scales can have them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from testgen.faults.fault import Faults, Output, rounding, scaled
from testgen.faults.kernel import FaultyKernel
from testgen.faults.output_stage import Rule
from testgen.model.fault_class import FaultClass
from testgen.quant.arrays import Array
from testgen.quant.rounding import RULES, Rounding, reduce_multiplier, rounding_shift, shift_ties_up

Shift = Callable[[Array, Any], Array]

DOUBLE, REDUCED = rounding(Rounding.DOUBLE), rounding(Rounding.REDUCED)
Q31 = rounding(Rounding.DOUBLE, Rounding.SINGLE)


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


def _by(rule: Rule) -> Output:
    return lambda k: k.with_rule(rule)


def _twice(high: Shift = shift_ties_up, low: Shift = rounding_shift) -> Output:
    return _by(
        lambda sums, multiplier, shift: low(
            high((sums << np.maximum(shift, 0)) * multiplier, 31), np.maximum(-shift, 0)
        )
    )


def _once(last: Shift) -> Output:
    def output(k: FaultyKernel) -> Array:
        if k.case.rounding is Rounding.SINGLE:
            return k.with_rule(lambda sums, times, shift: last(sums * times, 31 - shift))
        return k.with_rule(lambda sums, q31, shift: last(sums * reduce_multiplier(q31), 15 - shift))

    return output


def _with_shift(change: Callable[[Array], Array]) -> Output:
    return _around(lambda rule, sums, multiplier, shift: rule(sums, multiplier, change(shift)))


def _around(faulty: Callable[[Rule, Array, Array, Array], Array]) -> Output:
    """`faulty` takes the right rule first."""

    def output(k: FaultyKernel) -> Array:
        assert k.case.rounding is not None
        rule = RULES[k.case.rounding]
        return k.with_rule(lambda sums, multiplier, shift: faulty(rule, sums, multiplier, shift))

    return output


def _shift_before(rule: Rule, sums: Array, multiplier: Array, shift: Array) -> Array:
    return rule(rounding_shift(sums, np.maximum(-shift, 0)), multiplier, np.maximum(shift, 0))


def _shift_after(rule: Rule, sums: Array, multiplier: Array, shift: Array) -> Array:
    shifted: Array = rule(sums, multiplier, np.minimum(shift, 0)) << np.maximum(shift, 0)
    return shifted


FAULTS = Faults()
SINGLE_ROUNDING = FAULTS.adder(FaultClass.ROUNDING, DOUBLE)(
    "single rounding", _by(RULES[Rounding.SINGLE]), hint="try `--rounding single`"
)
DOUBLE_ROUNDING = FAULTS.adder(FaultClass.ROUNDING, rounding(Rounding.SINGLE))(
    "double rounding", _by(RULES[Rounding.DOUBLE]), hint="try `--rounding double`"
)
FAULTS.adder(FaultClass.ROUNDING, Q31)("reduced rounding", _by(RULES[Rounding.REDUCED]))

add = FAULTS.adder(FaultClass.ROUNDING, DOUBLE)
SHIFT_TIES_UP = add("the shift rounds ties up", _twice(low=shift_ties_up))
SHIFT_TIES_EVEN = add("the shift rounds ties to even", _twice(low=_ties_even))
add("the shift rounds ties toward zero", _twice(low=_ties_inward))
SHIFT_FLOORS = add("the shift rounds down", _twice(low=_floor))
SHIFT_TRUNCATES = add("the shift truncates", _twice(low=_truncate))
MULTIPLY_FLOORS = add("the high multiply rounds down", _twice(high=_floor))
MULTIPLY_TRUNCATES = add("the high multiply truncates", _twice(high=_truncate))
MULTIPLY_TIES_AWAY = add("the high multiply rounds ties away", _twice(high=rounding_shift))
add("the high multiply rounds ties down", _twice(high=_ties_down))
add("the shift comes before the multiply", _around(_shift_before))

add = FAULTS.adder(FaultClass.ROUNDING, rounding(Rounding.SINGLE, Rounding.REDUCED))
add("the one rounding takes ties away from zero", _once(rounding_shift))
add("the one rounding takes ties to even", _once(_ties_even))
add("the one rounding rounds down", _once(_floor))

add = FAULTS.adder(FaultClass.REQUANTIZATION_RANGE, scaled)
LEFT_SHIFT_DROPPED = add("a left shift is dropped", _with_shift(lambda n: np.minimum(n, 0)))
LEFT_SHIFT_TWICE = add("a left shift is applied twice", _with_shift(lambda n: np.maximum(n, 2 * n)))
add("a left shift is taken for a right shift", _with_shift(lambda n: -np.abs(n)))
LEFT_SHIFT_LAST = add("a left shift comes after the multiply", _around(_shift_after))
add("a right shift stops at 15", _with_shift(lambda n: np.maximum(n, -15)))
add("a right shift stops at 24", _with_shift(lambda n: np.maximum(n, -24)))

OF_THE_SHIFT = [SHIFT_TIES_UP, SHIFT_TIES_EVEN, SHIFT_FLOORS, SHIFT_TRUNCATES]
NEAR_FACTOR_ONE = [
    *(SINGLE_ROUNDING, DOUBLE_ROUNDING, MULTIPLY_FLOORS, MULTIPLY_TRUNCATES, MULTIPLY_TIES_AWAY),
    *(LEFT_SHIFT_DROPPED, LEFT_SHIFT_TWICE, LEFT_SHIFT_LAST),
]
"""These show only where the factor is not far below one."""
