"""The default suite's power, and `testgen score`."""

import re
from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest

from support import SMALL, cli, manifest, sampled
from testgen import generate, read_suite
from testgen.analysis.score import score
from testgen.cases.formats import Format
from testgen.model.fault_class import FaultClass
from testgen.ops import spec_named
from testgen.ops.conv._traits import Trait as T

CATALOGUE = spec_named("conv2d").catalogue


def default_suite(dtype="int8", seed=0, level="default"):
    widths = (64, 32) if dtype == "int16" else (32,)
    formats = [Format(dtype, bits) for bits in widths]
    return list(spec_named("conv2d").families.cases(formats, level, seed))


def survivors(cases):
    return [entry.fault.title for entry in score(cases).survivors]


@pytest.mark.parametrize("seed", range(5))
def test_the_int8_suite_catches_the_whole_catalogue_within_its_budget(seed):
    cases = default_suite(seed=seed)
    assert survivors(cases) == []
    assert len(cases) <= 600
    assert sum(case.nbytes for case in cases) <= 256 * 1024


@pytest.mark.parametrize("dtype", ["int16", "int4", "uint8", "float32"])
def test_the_other_formats_catch_theirs(dtype):
    assert survivors(default_suite(dtype)) == []


def test_the_catalogue_is_large_and_has_every_class_that_values_can_show():
    faults = [entry.fault for entry in score(default_suite(level="smoke")).entries]
    assert len(faults) >= 120
    assert sum(bool(fault.path) for fault in faults) >= 40
    elsewhere = {
        "STRAY_WRITE",
        "ALIGNMENT",
        "BROADCASTING",
        "APPROXIMATION",
        "STATE",
        "SPECIAL_VALUES",
    }
    assert {each.fault_class.name for each in faults} == {*FaultClass.__members__} - elsewhere


def test_a_score_keeps_the_names_of_the_first_release():
    entry = score(default_suite(level="smoke")[:1]).entries[0]
    assert (entry.mutant, entry.mutant.fault) == (entry[2], entry.fault.fault_class)


@pytest.mark.parametrize("dtype", ["int8", "int16", "int4", "uint8", "float32"])
def test_the_faulty_kernel_is_right_until_it_gets_a_fault(dtype):
    for case in default_suite(dtype):
        difference = (
            CATALOGUE.kernel_for(case, "output").walked().astype(np.float64) - case.output.data
        )
        assert np.abs(difference).max() <= case.tolerance, case.name


def test_every_fast_path_meets_every_pair_of_conditions():
    filters = [T.POINTWISE, T.ROW_FILTER, T.COLUMN_FILTER, T.THREE_BY_THREE, T.WHOLE_IMAGE]
    channels = [T.ONE_CHANNEL, T.THREE_CHANNELS, T.CHANNELS_BY_16]
    conditions = [T.STRIDE, T.LEFTOVER, T.DILATION, T.GROUPS, T.PADDING, T.NO_BIAS, T.BATCH]
    conditions += [T.CLAMP, T.FILTER_TAIL, T.PIXEL_TAIL]
    # A filter the size of the input leaves nothing over.
    wanted = [
        {kind, count, *pair}
        for kind, count, pair in product(filters, channels, combinations(conditions, 2))
        if not (kind is T.WHOLE_IMAGE and T.LEFTOVER in pair)
    ]
    traits = list(map(CATALOGUE.traits_of, default_suite()))
    assert [goal for goal in wanted if not any(goal <= held for held in traits)] == []


def test_the_plain_1x1_path_has_every_size_of_each_loop_and_a_neighbour_on_each_axis():
    def differences(case):
        stride, pads = case.params["stride"], case.params["pads"]
        names = ("stride down", "stride across", "top", "left", "groups", "dilation")
        values = (*(each - 1 for each in stride), *pads[::2], case.params["groups"] - 1)
        values += (case.params["dilation"] != (1, 1) or any(pads[1::2]),)
        return tuple(name for name, value in zip(names, values, strict=True) if value)

    pointwise = [case for case in default_suite() if case.tensors["filter"].shape[1:3] == (1, 1)]
    plain = [case for case in pointwise if not differences(case)]
    for size_of in (lambda case: case.input.shape[3], lambda case: case.output.shape[3]):
        sizes = set(map(size_of, plain))
        assert {1, 2, 3, 4, 8} <= sizes
        assert {size % 4 for size in sizes if size > 4} == {0, 1, 2, 3}
        assert any(16 < size < 32 for size in sizes)
    assert {np.prod(case.output.shape[:3]) % 4 for case in plain} == {0, 1, 2, 3}
    alone = {each[0] for each in map(differences, pointwise) if len(each) == 1}
    assert alone == {"stride down", "stride across", "top", "left", "groups", "dilation"}


@pytest.mark.parametrize("dtype", ["int8", "int16", "int4", "uint8", "float32"])
def test_no_case_is_constant_or_mostly_clamped_unless_it_aims_to_be(dtype):
    for case in default_suite(dtype, seed=7):
        values, (low, high) = case.output.data, case.params["clamp"]
        assert values.min() < values.max(), case.name
        if not case.name.startswith("far_beyond"):
            assert np.mean((values > low) & (values < high)) >= 0.4, case.name


def test_exact_ties_occur_in_both_signs_at_both_steps():
    ties = Counter()
    for case in default_suite(level="smoke"):
        multiplier, shift = (np.array(case.params[name]) for name in ("multiplier", "shift"))
        product = (case.operator.accumulators(case) << np.maximum(shift, 0)) * multiplier
        high, right = (product + 2**30) >> 31, np.maximum(-shift, 0)
        for step, tie in enumerate(
            [product % 2**31 == 2**30, 2 * (high % (1 << right)) == 1 << right]
        ):
            ties.update((step, sign) for sign in np.sign(product[tie]).tolist())
    assert min(ties[step, sign] for step in (0, 1) for sign in (1, -1)) >= 10


def test_levels_nest_and_thorough_has_huge_tensors():
    smoke, default, thorough = (
        {case.name: case for case in default_suite(level=level)}
        for level in ("smoke", "default", "thorough")
    )
    assert smoke.keys() < default.keys() < thorough.keys()
    for role in ("input", "filter", "output"):
        assert max(case.tensors[role].data.size for case in thorough.values()) > 65535


def test_a_users_own_shape_is_scored_with_its_survivors_named():
    cli(f"conv2d {SMALL} --dtype int8,float32 --out s")
    output = cli("score s")
    assert re.search(r"^  batch +0/\d+ +0/\d+$", output, re.M)
    assert "dilation-groups: dilation is ignored (" in output
    assert "the filter is flipped" not in output


def test_a_tolerance_hides_faults_from_the_score():
    assert "single rounding" in survivors(generate("conv2d", runtime="utensor", dtype="int8").cases)


@pytest.mark.parametrize("operator", sampled(["transpose-conv2d", "conv2d"], 2))
def test_minimize_keeps_a_subset_from_which_no_case_can_go(operator):
    cli(f"{operator} --dtype int8 --out s")
    assert "Kept" in cli("score s --minimize --out small")
    kept = read_suite("small").cases
    assert len(kept) < 60 < len(manifest("s")["cases"])
    result = score(kept, every_catch=True)
    assert result.survivors == []
    needed = {entry.caught_by[0] for entry in result.entries if len(entry.caught_by) == 1}
    assert needed == {case.name for case in kept}
    assert f"{len(kept)} passed" in cli("run small --runner small")
