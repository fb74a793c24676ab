"""Suites on disk: those that an earlier version wrote, and those that were damaged since.

Never write tests/data/format-* again. They stand for the suites that users have committed.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import ROOT, cli, manifest
from testgen import InputError, read_suite

CONV2D, OTHERS = ROOT / "tests/data/format-1", ROOT / "tests/data/format-1-operators"
WITH_PORTS = ROOT / "tests/data/format-2"


@pytest.mark.parametrize(("folder", "operators"), [(CONV2D, 1), (OTHERS, 19), (WITH_PORTS, 5)])
def test_each_format_opens_and_means_the_same(folder, operators):
    cases = read_suite(folder).cases
    assert len({case.operator.name for case in cases}) == operators
    for case in cases:
        for name, values in case.operator.results(case).items():
            assert np.array_equal(values, case.tensors[name].data), case.name


def test_format_1_of_the_other_operators_still_runs():
    shutil.copytree(OTHERS, "s")
    assert "19 passed, 0 failed, 1 skipped" in cli("run s --runner small")


def test_format_2_still_runs():
    shutil.copytree(WITH_PORTS, "s")
    assert manifest("s")["format"] == 2
    assert "8 passed, 0 failed" in cli("run s --runner small")


def places(node):
    """(container, key) of every value."""
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from places(node[key])


def opened_or_refused():
    """The cases, once they have been put to the uses that `testgen run` has for them."""
    try:
        cases = read_suite("s").cases
    except InputError as error:
        assert str(error).startswith("s/")
        assert "\n" not in str(error)
        return None
    for case in cases:
        assert case.describe() and case.identifier and case.operator.operations(case) >= 0
    return cases


def copy_for_reading(folder):
    Path("s").mkdir(exist_ok=True)
    for name in ("manifest.json", "vectors.npz"):
        shutil.copy(folder / name, "s")


def test_a_missing_clamp_is_not_taken_for_none():
    copy_for_reading(OTHERS)
    edited = manifest("s")
    del next(case for case in edited["cases"] if case["name"] == "relu")["params"]["clamp"]
    Path("s/manifest.json").write_text(json.dumps(edited))
    assert "'clamp' is missing" in cli("score s", status=2)


MISSING = object()
ODD_VALUES = [MISSING, None, True, -1, 0, 3, 2**70, 0.5, float("nan"), "", "a\nb", "int8", "same"]
ODD_VALUES += [[], [0], [1, 1], [[1]], ["a"], {}, {"a": 1}]


@settings(max_examples=400)
@given(
    st.sampled_from([CONV2D, *[OTHERS] * 4, *[WITH_PORTS] * 2]), st.randoms(use_true_random=True)
)
def test_any_manifest_gives_a_suite_or_a_clear_error(folder, random):
    copy_for_reading(folder)
    edited = manifest("s")
    edited.update(files=[], cases=[random.choice(edited["cases"])])
    container, key = random.choice(list(places(edited)))
    container[key] = random.choice(ODD_VALUES)
    if container[key] is MISSING:
        del container[key]
    Path("s/manifest.json").write_text(json.dumps(edited))
    opened_or_refused()


@settings(max_examples=200)
@given(st.randoms(use_true_random=True))
def test_damaged_vectors_give_the_same_arrays_or_a_clear_error(random):
    copy_for_reading(CONV2D)
    damaged = bytearray((CONV2D / "vectors.npz").read_bytes())
    for _ in range(random.randint(1, 3)):
        damaged[random.randrange(len(damaged))] = random.choice([0, 1, 8, 12, 14, 255])
    Path("s/vectors.npz").write_bytes(damaged)
    whole = np.load(CONV2D / "vectors.npz")
    for case in opened_or_refused() or []:
        for role, tensor in case.tensors.items():
            assert np.array_equal(tensor.data, whole[f"{case.name}/{role}"])


def test_an_array_that_is_said_to_lie_before_the_archive_is_refused():
    copy_for_reading(CONV2D)
    archive = bytearray(Path("s/vectors.npz").read_bytes())
    archive[archive.rindex(b"PK\5\6") + 18] = 0x0E  # In the offset of its list of members.
    Path("s/vectors.npz").write_bytes(archive)
    with pytest.raises(InputError, match="lies outside it"):
        read_suite("s")
