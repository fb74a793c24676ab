"""The default suite's power, and `testgen score`."""

import re
from collections import Counter
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from support import SMALL, cli, manifest, sampled
from testgen import generate, read_suite
from testgen.analysis.score import score
from testgen.cases.formats import Format
from testgen.faults.catalogue import faulty_output
from testgen.faults.fault import wrapped
from testgen.faults.sameness import is_same
from testgen.faults.window_walk import WindowWalk
from testgen.model.fault_class import FaultClass
from testgen.ops import spec_named
from testgen.ops.conv import _faults, _kernel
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


def plain_patches(walk):
    """Every value by its own address, and all at once."""
    (y, x), (batches, _, _, channels) = walk._coordinates, walk.image.shape
    pixel = np.arange(batches).reshape(-1, 1, 1, 1, 1) * walk.pitches[0] + y * walk.pitches[1] + x
    address = walk.address(pixel[..., None] * channels + np.arange(channels))
    values = walk.image.ravel()[address % walk.image.size]
    if walk.beyond is not None:
        values = np.where((address >= 0) & (address < walk.image.size), values, walk.beyond)
    return np.where(walk.inside, values, walk.padding).astype(walk.image.dtype)


def take_no_shortcuts(patch):
    patch.setattr(WindowWalk, "in_pieces", lambda walk, compute, _: compute(plain_patches(walk)))
    patch.setattr(WindowWalk, "reads_as", lambda *_: False)
    patch.setattr(_kernel, "_VALUES_AT_ONCE", 2**40)
    patch.setattr(_faults, "largest_magnitude", lambda _: 2**40)
    for module in ("analysis.score", "faults.output_stage", "ops.conv._faults"):
        patch.setattr(f"testgen.{module}.is_same", lambda *_: False)


@pytest.mark.parametrize("at_once", [1, 200, 1000])
@pytest.mark.parametrize(
    "command",
    [
        "conv2d --input 3x5x4x6 --filters 9 --groups 3 --dilation 2x1 --padding same --dtype int8",
        "conv2d --input 1x7x9x5 --filters 3 --stride 2x3 --padding 2,0,1,3 --dtype int16",
        "conv2d --input 2x6x5x4 --filters 5 --stride 1x2 --padding same --dtype float32",
        "conv2d --input 1x131x3x1 --filters 2 --dtype uint8",
        "depthwise-conv2d --input 1x5x6x3 --depth-multiplier 2 --padding same --dtype int4",
        "fully-connected --input 9x131 --filters 5 --dtype int8",
    ],
)
def test_shortcuts_change_no_faulty_output_and_no_verdict(command, at_once, monkeypatch):
    cli(f"{command} --out s")
    (case,) = read_suite("s").cases
    catalogue = spec_named(case.operator.name).catalogue

    def results():
        kernel = catalogue.kernel_for(case, "output")
        outputs = [
            (fault.title, faulty_output(fault, each, case.output.data).tolist())
            for each in (kernel, replace(kernel, beyond=255))
            for fault in catalogue.faults
            if fault.applies(case)
        ]
        return outputs, score([case]).entries

    monkeypatch.setattr(_kernel, "_VALUES_AT_ONCE", at_once)
    quick = results()
    take_no_shortcuts(monkeypatch)
    assert quick == results()


@pytest.mark.parametrize("dtype", ["int8", "int16", "uint8"])
def test_narrow_sums_are_those_of_the_products_in_64_bits(dtype):
    def pairs(products):
        return np.add.reduceat(products, np.arange(0, products.shape[-1], 2), axis=-1)

    totals = {
        "pairs of products wrap at 16 bits": lambda p: wrapped(pairs(p), 16).sum(-1),
        "pairs of products saturate at 16 bits": lambda p: pairs(p).clip(-32768, 32767).sum(-1),
        "the sum is kept in float32": lambda p: p.cumsum(-1, "f4")[..., -1].astype("i8"),
    }
    faults = {fault.title: fault for fault in CATALOGUE.faults}
    for case in default_suite(dtype):
        kernel, weights = CATALOGUE.kernel_for(case, "output"), case.tensors["filter"].levels
        groups = np.split(plain_patches(kernel.walk), case.params["groups"], axis=5)
        each = zip(groups, np.split(weights, len(groups)), strict=True)
        products = np.concatenate([x[:, :, :, None] * filters for x, filters in each], axis=3)
        for title, total in totals.items():
            plain = kernel.stage.but(sums=total(products.reshape(*case.output.shape, -1)))
            assert np.array_equal(faults[title].output(kernel), plain), (case.name, title)


def test_values_are_the_same_only_in_type_shape_and_bits():
    values = np.array([[0, np.nan], [1, 2]], np.float32)
    assert is_same(values.T, values.T.copy())
    for other in (values.astype(np.float64), values.ravel(), np.where(values == 0, -0.0, values)):
        assert not is_same(values, other)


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
