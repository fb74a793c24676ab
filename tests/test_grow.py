"""`testgen grow`, and the search that it shares with `testgen hunt`."""

import json
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from random import Random

import numpy as np
import pytest

from support import ROOT, SMALL, cli, contents
from testgen import (
    InputError,
    Quantization,
    Quantize,
    Tensor,
    generate,
    grow_suite,
    hunt_operator,
    read_suite,
    write_suite,
)
from testgen.api import grow
from testgen.cases.formats import formats_of
from testgen.ops import OPERATORS, spec_named
from testgen.runtimes import runtime_named
from testgen.search import guided_hunt
from testgen.search.drawing import Drawing
from testgen.search.guide import SearchOverError
from testgen.search.knobs import cost_of, knobs_of
from testgen.search.mutation import Mutation
from testgen.search.variations import Variations

RARE = ROOT / "tests/data/rare_bugs.c"


@pytest.fixture
def search_ends_by_count(monkeypatch):
    """At its first failure, or after so many cases, however busy the machine is."""

    def limit(most):
        observe, numbers = grow._Growth._observe, count()

        def search_until(self, deadline):
            def observed(trial):
                observe(self, trial)
                if trial.failed or next(numbers) > most:
                    raise SearchOverError

            if not self._harvest.has_failures:
                self._guide._observe = observed
                self._guide.search()
                self._guide._observe = self._observe

        monkeypatch.setattr(grow._Growth, "_search_until", search_until)

    return limit


def small_suite():
    cli(f"conv2d {SMALL} --dtype int8 --count 3 --emit-tflite --out s")
    return read_suite("s")


@pytest.mark.parametrize(("target", "bug"), [("host", 2), ("host", 5), ("mps2-an386", 3)])
def test_a_bug_behind_a_rare_condition_joins_the_suite(target, bug, search_ends_by_count):
    before = small_suite()
    search_ends_by_count(1000)
    options = f"--kernel-source {RARE} --define BUG={bug} --target {target}"
    cli(f"grow s --json g.json {options}", status=1)
    report, after = json.loads(Path("g.json").read_text()), read_suite("s")
    assert after.names == before.names + [each["name"] for each in report["added"]]
    assert all(Path(f"s/models/{name}.tflite").exists() for name in before.names)
    (case,) = (each for each in after.cases if each.name == report["failures"][0]["name"])
    height, width = case.input.shape[1:3]
    assert {
        2: (case.params["stride"][0], case.params["dilation"][1], case.params["pads"][0])
        == (7, 5, 6),
        3: (case.input.zero_point[0], case.output.zero_point[0]) == (93, -57),
        5: {height, width} == {17, 23},
    }[bug]
    refusal = next(n for n, line in enumerate(RARE.read_text().split("\n"), 1) if "only" in line)
    unreached = {(each["file"], each["line"], each["function"]) for each in report["unreached"]}
    assert (str(RARE), refusal, "testgen_conv2d") in unreached


def test_a_right_kernel_gets_cases_for_new_code_and_for_mutants(search_ends_by_count, monkeypatch):
    catchers = Mutation.catchers
    monkeypatch.setattr(Mutation, "catchers", lambda *arguments: islice(catchers(*arguments), 1))
    small_suite()
    search_ends_by_count(200)
    result = grow_suite("s", kernel_sources=[RARE], seconds=1000)
    assert result.exit_status == 0
    assert {each.reason for each in result.added} == {"new-code", "mutant"}
    assert len(result.added) < 30


def test_a_hunt_is_guided_and_keeps_what_is_pinned(monkeypatch):
    monkeypatch.setattr(guided_hunt, "BLIND_CASES", 20)
    monkeypatch.setattr("testgen.api.hunt.BLIND_CASES", 20)
    seen, add = [], guided_hunt.Harvest.add
    monkeypatch.setattr(guided_hunt.Harvest, "add", lambda s, t: (seen.append(t.case), add(s, t)))
    options = {"kernel_sources": [RARE], "defines": ["BUG=3"], "dtype": "int8", "kernel": "1x2"}
    result = hunt_operator("conv2d", cases=500, seed=0, **options)
    assert result.tally.counts.total() == 500
    assert {bug.smallest.case.input.zero_point[0] for bug in result.bugs} == {93}
    assert {case.tensors["filter"].shape[1:3] for case in seen} == {(1, 2)}


@pytest.mark.parametrize("operator", OPERATORS)
def test_any_operators_varied_cases_can_be_stored(operator):
    spec, runtime = spec_named(operator), runtime_named("reference")
    formats = formats_of(spec.operator, runtime.dtypes[operator])
    drawing, variations = Drawing(spec, runtime, formats, {}, 0), Variations(Random(0), 20_000)
    cases, moved = [], 0
    for case in (each for each in map(drawing.case, range(3)) if cost_of(each) < 20_000):
        cases.append(variations.varied(case))
        for name, knob in knobs_of(case).items():
            with suppress(InputError):
                changed = knob.changed(knob.value + knob.step)
                moved += name in knobs_of(changed) and knobs_of(changed)[name].value > knob.value
    assert moved
    write_suite([case.renamed(f"c{n}") for n, case in enumerate(cases)], "s")
    for stored in read_suite("s").cases:
        assert not stored.wrong_outputs(stored.recomputed().output.data).any()


def test_a_conversions_only_channel_grows_with_its_params():
    weights = Tensor(np.ones((1, 1), np.float32))
    case = Quantize().case("one", weights, Quantization([0.5], [0], axis=1))
    grown = knobs_of(case)["columns"].changed(3)
    assert len(grown.params["reciprocal"]) == grown.output.scale.size == 3


@pytest.mark.parametrize("command", ["grow", "mutate"])
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", "Give --kernel-source"),
        (f"--kernel-source {RARE} --seconds 0", "above 0"),
        (f"--kernel-source {RARE} --json notes.txt", "is not a JSON file"),
    ],
)
def test_bad_input_changes_nothing(command, options, words):
    generate("relu", "s", level="smoke")
    Path("notes.txt").write_text("mine")
    before = contents(".")
    assert words in cli(f"{command} s {options}", status=2)
    assert contents(".") == before
