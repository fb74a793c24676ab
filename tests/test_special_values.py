"""float32 cases with infinities, NaN, denormals and -0. test_bounds.py has the harness's rules."""

from dataclasses import dataclass
from math import inf, nan

import numpy as np
import pytest

from support import contents, manifest
from testgen import Add, InputError, LeakyRelu, Reshape, Tensor, read_suite, write_suite
from testgen.cases.formats import Format
from testgen.cases.recipe import Recipe
from testgen.model.tensor import QuantizationType
from testgen.ops.elementwise._broadcasting import BinaryRecipe
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import FLOAT32_MAX
from testgen.quant.bounds import Inexact
from testgen.run.selection import without
from testgen.runtimes import runtime_named
from testgen.search.drawing import Drawing

FLOAT = Format("float32")


def special(*values):
    return Tensor(np.array(values, np.float32), special=True)


def wrong(case, *output, **options):
    return case.wrong_outputs(np.array(output, np.float32), **options).tolist()


def spec_with_special_values(like, **options):
    spec = OperatorSpec(type(like.operator), "", type(like))
    spec.add_special_values(like, **options)
    return spec


def special_cases(like, **options):
    families = spec_with_special_values(like, **options).families
    return {case.name: case for case in families.cases([Format("int8"), FLOAT], "default", 0)}


def test_any_nan_matches_a_nan_and_no_tolerance_reaches_an_infinity():
    case = LeakyRelu(0.5).case("c", special(nan, nan, inf, inf, -inf, 1))
    outputs = -nan, 0, inf, FLOAT32_MAX, inf, nan
    assert wrong(case, *outputs, users_tolerance=1e30) == [False, True, False, True, True, True]


def test_the_sign_of_zero_counts_only_in_a_special_case_of_an_operator_that_defines_it():
    @dataclass(frozen=True)
    class Signed(LeakyRelu):
        signed_zeros = True

    @dataclass(frozen=True)
    class Unsigned(LeakyRelu):
        signed_zeros = False

    zeros = special(-0.0, 0.0, -0.0)
    assert wrong(Signed().case("c", zeros), 0.0, -0.0, -0.0) == [True, True, False]
    assert not any(wrong(Unsigned().case("c", zeros), 0.0, -0.0, -0.0))
    assert not any(wrong(Signed().case("c", Tensor(zeros.data)), 0.0, -0.0, -0.0))


def test_a_kernel_that_is_told_a_clamp_may_turn_an_infinity_into_the_largest_float():
    operands = special(inf, -inf, inf, inf), special(1, 1, 1, -inf)
    case = Add().case("c", *operands)
    assert case.output.data.tobytes() == np.float32([inf, -inf, inf, nan]).tobytes()
    assert wrong(case, FLOAT32_MAX, -inf, -FLOAT32_MAX, nan) == [False, False, True, False]
    assert Add("relu6").case("c", *operands).output.data[:3].tolist() == [6, 0, 6]


def test_errors_that_are_not_finite_leave_the_tolerance_to_the_others():
    errors = np.array([inf, 0.5, nan, 0.125])
    tolerance, bounds = Inexact(errors * 8, float(errors.max()), errors).precision(None)
    assert (tolerance, bounds.halvings[[1, 3]].tolist()) == (0.5, [0, 2])


def test_other_cases_and_quantization_still_refuse_such_values():
    with pytest.raises(InputError, match=r"output would hold -inf at \[1\]"):
        LeakyRelu(4).case("c", Tensor([1, -3e38]))
    with pytest.raises(InputError, match="NaN at"):
        special(nan).quantize(QuantizationType.PER_TENSOR_SYMMETRIC)


def test_a_family_has_a_float32_case_for_each_kind_that_is_defined():
    cases = special_cases(Recipe("", Reshape(), (1, 9)), nan=(), large=(3e38,))
    kinds = ("infinities", "denormals", "zeros", "large")
    assert list(cases) == [f"special_{kind}_float32" for kind in kinds]
    infinite = np.isinf(cases["special_infinities_float32"].output.data)
    assert np.flatnonzero(infinite).tolist() == [0, 1, 5, 6]


def test_two_inputs_meet_in_every_pair():
    case = special_cases(BinaryRecipe("", Add(), (25,)))["special_infinities_float32"]
    kinds = (np.sign(t.data) * np.isinf(t.data) for t in case.inputs.values())
    assert len(set(zip(*kinds, strict=True))) == 9


def test_a_suite_keeps_every_bit():
    cases = special_cases(Recipe("", Reshape(), (1, 9))).values()
    write_suite(cases, "first")
    stored = read_suite("first").cases
    assert [c.input.data.tobytes() for c in stored] == [c.input.data.tobytes() for c in cases]
    assert all(case["special"] for case in manifest("first")["cases"])
    write_suite([case.recomputed() for case in stored], "second")
    assert contents("first") == contents("second")


def test_a_hunt_draws_none():
    spec = spec_with_special_values(Recipe("", Reshape(), (1, 9)))
    drawing = Drawing(spec, runtime_named("reference"), [FLOAT], {}, 0)
    assert not any(drawing.case(number).special for number in range(40))


def test_exclude_takes_a_part_of_a_name_and_need_not_match():
    names = ["neg_special_nan_float32", "length_1_float32"]
    assert without(names, "special_") == {"length_1_float32"}
    assert without(names, ["absent"]) == set(names)
    with pytest.raises(InputError, match="leaves no case"):
        without(names, ["special_", "length*"])
