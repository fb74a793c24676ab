import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from testgen import InputError, Rounding
from testgen.quant.arrays import round_away
from testgen.quant.rounding import quantize_multiplier, requantize

HALF = Fraction(1, 2)


def scaled(value, multiplier, shift, rule, zero_point=0):
    arrays = (np.array([number], np.int64) for number in (value, multiplier, shift))
    return int(requantize(*arrays, Rounding(rule), zero_point)[0])


def by_definition(value, multiplier, shift, rule):
    if rule == "reduced":
        multiplier = min(math.floor(Fraction(multiplier, 2**16) + HALF), 32767) << 16
    if rule != "double" or shift >= 0:
        return math.floor(value * multiplier * Fraction(2) ** (shift - 31) + HALF)
    high = math.floor(Fraction(value * multiplier, 2**31) + HALF)
    return int(math.copysign(math.floor(Fraction(abs(high), 2**-shift) + HALF), high))


@given(
    st.integers(-(2**31), 2**31 - 1),
    st.sampled_from([2**30, 3 << 29, 2**31 - 1]) | st.integers(2**30, 2**31 - 1),
    st.integers(-31, 7),
    st.sampled_from(["double", "single", "reduced"]),
)
def test_each_rule_equals_its_definition_in_fractions(value, multiplier, shift, rule):
    value >>= max(shift, 0)
    assert scaled(value, multiplier, shift, rule) == by_definition(value, multiplier, shift, rule)


@pytest.mark.parametrize(
    ("value", "shift", "double", "single"),
    [(1, -1, 1, 0), (-2, -1, -1, 0), (2, -1, 1, 1), (-1, 0, 0, 0), (5, -1, 2, 1), (-6, -1, -2, -1)],
)
def test_where_double_and_single_rounding_part(value, shift, double, single):
    assert scaled(value, 2**30, shift, "double") == double
    assert scaled(value, 2**30, shift, "single") == single


@pytest.mark.parametrize(
    ("factor", "expected"),
    [
        (1, (2**30, 1)),
        (0.75, (3 << 29, 0)),
        (1 - 2**-40, (2**30, 1)),
        (2**-32, (2**30, -31)),
        (2**-33, (0, 0)),
    ],
)
def test_multipliers(factor, expected):
    assert tuple(int(part[0]) for part in quantize_multiplier(np.array([factor]))) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((2**31, 2**30, -9, "double"), "does not fit 32 bits"),
        ((2**47, 2**30, -31, "reduced"), "does not fit 48 bits"),
        ((2**30, 2**30, 1, "double"), "left-shifted"),
        ((2**40, 2**30, 0, "reduced"), "scaled accumulator"),
        ((2**31 - 1, 2**31 - 1, 0, "double", 100), "plus the zero point"),
        ((1, 2**30, 8, "reduced"), "shifts from -31 to 7"),
    ],
)
def test_what_a_kernel_would_wrap_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        scaled(*arguments)


def test_round_away_leaves_the_float_below_a_half():
    values = np.array([np.nextafter(np.float32(0.5), np.float32(0)), 0.5, -2.5, 2**23 + 1], "f4")
    assert round_away(values).tolist() == [0, 1, -3, 2**23 + 1]
