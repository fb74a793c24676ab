"""Covering arrays, and the rows on and beside a fast path."""

from itertools import combinations, product

import pytest

from testgen.cases.covering import covering
from testgen.cases.fast_paths import FastPath, rows_around

SPACE = {"channels": (16, 1, 3, 4), "filters": (5, 4, 1), "bias": (True, False), "stride": (1,)}
PATH = FastPath("plain", {"pad": (0,)}, {"stride": (2, 3), "pad": ("top", "left")})


def met(rows, *names):
    return {tuple(row[name] for name in names) for row in rows}


@pytest.mark.parametrize("strength", [1, 2, 3])
def test_every_few_factors_meet_in_all_their_values(strength):
    space = {**SPACE, "stride": (1, 2, 3)}
    rows = list(covering(space, strength))
    for names in combinations(space, strength):
        assert met(rows, *names) == set(product(*map(space.get, names)))
    assert len(rows) <= {1: 4, 2: 14, 3: 40}[strength]


def test_only_the_required_combinations_need_rows():
    rows = list(covering(SPACE, 2, [{"channels": (1, 3), "bias": (False,)}]))
    assert [(row["channels"], row["bias"]) for row in rows] == [(1, False), (3, False)]


def test_a_row_breaks_exactly_the_conditions_that_its_label_names():
    by_label = {}
    for label, row in rows_around(PATH, SPACE, thorough=False):
        broken = [name for name, values in PATH.departures.items() if row[name] in values]
        assert label == "_".join(["plain", *broken])
        by_label.setdefault(label, []).append(row)
    assert met(by_label["plain"], "channels", "filters") == set(product((16, 1, 3, 4), (5, 4, 1)))
    for name, values in PATH.departures.items():
        rows = by_label[f"plain_{name}"]
        assert met(rows, "channels", name) == set(product((16, 1, 3), values))
        assert met(rows, "channels", "bias") == set(product((16, 1, 3), (True, False)))
    assert met(by_label["plain_stride_pad"], "channels") == {(16,), (1,), (3,)}
