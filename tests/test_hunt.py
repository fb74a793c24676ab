"""`testgen hunt` and `testgen shrink`."""

import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import closing, nullcontext, suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from qemu_probe import Machine, served_probe
from test_diagnosis import BUGS, KERNELS

from support import ROOT, WARNINGS, cli, sampled, shell
from testgen import InputError, generate, hunt_operator, read_suite, run_suite
from testgen.api import hunt as api
from testgen.cases.formats import formats_of
from testgen.ops import OPERATORS, spec_named
from testgen.runtimes import runtime_named
from testgen.search import edits, findings, stream, wire
from testgen.search.drawing import Drawing
from testgen.search.properties import properties_of

RESHAPE = ROOT / "tests/data/broken_reshape.c"
NUMBERS = "It needs numbers like these. It passes with numbers at random."
ALWAYS = "No change of one size or setting makes it pass."
# Words of each bug's conditions.
CONDITIONS = {
    "ROUNDS_ONCE": NUMBERS,
    "SHIFT_TIES_UP": NUMBERS,
    "NO_LEFT_SHIFT": NUMBERS,
    "OFFSET_IN_INT8": "It needs input zero point -128 or the like.",
    "PADS_WITH_ZERO": "It needs kernel width 2 or more; padding same; input zero point 1.",
    "NO_RIGHT_EDGE": "It needs height 2 or more; kernel width 2 or more; ",
    "STRIDES_SWAPPED": "stride in height 1, 3 or 4; stride in width 2. It passes",
    "DEPTH_TAIL_DROPPED": "channels 3 or more; kernel height 3 or more",
    "FILTER_TAIL_UNWRITTEN": "It needs groups 1; filters 5, 6, 7 or 10.",
    "POINTWISE_IGNORES_STRIDE": "kernel height 1; kernel width 1; stride in ",
    "BATCH_NOT_ADVANCED": "It needs batch 2 or more. It passes with batch 1.",
    "DILATION_IGNORED_IN_3X3": "It needs kernel height 3; kernel width 3; dilation in ",
    "GROUP_OFFSET_LOST": "It needs groups 2 or more. It passes with groups 1.",
    "FIRST_SHIFT_FOR_ALL": "It needs filters 2 or more. It passes with filters 1.",
    "SUM_IN_INT16": "numbers like these. It passes",
    "BIAS_IN_INT16": NUMBERS,
    "NO_UPPER_CLAMP_IN_LAST_PIXEL": "activation relu_n1_to_1 or relu6. It passes",
    "NULL_BIAS_READ": "It needs no bias. It passes with bias.",
    "STORE_PAST_OUTPUT": "It needs groups 1 to 3; filters 1 to 3.",
    "SCRATCH_ONE_SHORT": ALWAYS,
    "MINIMUM_PAST_OUTPUT": ALWAYS,
    "OFFSET_ADDED_IN_PLACE": ALWAYS,
    "ADDRESS_ROUNDED_DOWN": ALWAYS,
    "SCRATCH_NOT_CLEARED": NUMBERS,
    "SCRAMBLED_WITH_16_CHANNELS_AND_STRIDE": "It needs channels 16 or 32; stride in ",
}


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    return tmp_path_factory.mktemp("builds")


def hunt_in(bug, builds=None, **options):
    options = {"dtype": "int8", "cases": 200, "seed": 0, "say": lambda _: None, **options}
    kernel = {"kernel_sources": KERNELS, "cflags": [f"-DBUG={bug}"], "build_dir": builds}
    return hunt_operator("conv2d", "found", **kernel, **options)


@pytest.mark.parametrize("bug", sampled(BUGS, 3))
def test_each_broken_kernel_gives_one_finding_that_a_person_can_check(bug, builds):
    result = hunt_in(bug, builds)
    assert result.exit_status == 1
    (found,) = result.bugs
    case = found.smallest.case
    assert case.input.data.size <= 16
    assert np.count_nonzero(case.input.levels) <= 2
    assert CONDITIONS[bug] in found.conditions
    assert found.finding.fault == BUGS[bug][0]
    assert read_suite("found").cases[0].output.data.tolist() == case.operator.compute(case).tolist()


def drawn_and_edited(operator, runtime):
    """Every kind of step that shrinking takes, from a few cases of each format."""
    spec, runtime = spec_named(operator), runtime_named(runtime)
    drawing = Drawing(spec, runtime, formats_of(spec.operator, runtime.dtypes[operator]), {}, 3)
    for case in map(drawing.case, range(8)):
        steps = [partial(edits.with_unit_scales, case), partial(edits.with_dyadic_scales, case)]
        steps += [partial(f, case, 1) for f in (edits.with_small_numbers, edits.with_new_numbers)]
        for each in properties_of(case).values():
            values = [*each.simpler[:1], *each.simpler[-1:], each.nearby[-1]]
            steps += [partial(each.changed, value) for value in values]
        for step in steps:
            with suppress(InputError):
                yield runtime.bind(step())


def assert_no_false_alarm(operator, runtime, cases, **options):
    result = hunt_operator(operator, "found", runtime=runtime, cases=cases, seed=1, **options)
    assert (result.exit_status, dict(result.tally.counts)) == (0, {"passed": cases})
    assert not Path("found/manifest.json").exists()
    edited = list(drawn_and_edited(operator, runtime))
    assert len(edited) >= 16
    with api.HuntJob(result, runtime, options, print).started(edited[0]) as (_, runner, _):
        results = [(case.describe(), runner.run(case)) for case in edited]
    assert [(case, each.message) for case, each in results if each.status != "passed"] == []


@pytest.mark.parametrize("operator", sampled(OPERATORS, 4))
def test_nothing_is_found_in_the_reference_nor_in_any_step_of_shrinking(operator):
    assert_no_false_alarm(operator, "reference", 150)


def test_what_it_writes_reproduces_the_failure():
    kernel = f"--kernel-source {KERNELS} --cflag -DBUG=STRIDES_SWAPPED"
    printed = cli(f"hunt conv2d --dtype int8 --cases 60 --seed 0 --out found {kernel}", status=1)
    (report,) = Path("found/reports").glob("*.md")
    assert f"Report: {report}" in printed
    text = report.read_text()
    assert re.search(r"\| stride \| (1, 2|2, 1) \|", text)
    assert "expected:\n  [0, 5]\nobserved:" in text
    assert "0 passed, 1 failed" in cli("", *shlex.split(text.splitlines()[-1])[1:], status=1)
    assert run_suite("found", runner="small").counts == {"passed": 1}

    shell("c++", *WARNINGS.split(), "-std=c++11", "-c", report.with_suffix(".cpp"), "-o", "case.o")
    for bug, status, words in (("STRIDES_SWAPPED", 1, "values differ"), ("NONE", 0, "Passed")):
        shell("cc", f"-DBUG={bug}", f"-I{ROOT}/cpp_harness/core", "-c", KERNELS, "-o", "kernel.o")
        shell("c++", "case.o", "kernel.o", "-o", "alone")
        assert words in shell("./alone", status=status)


@pytest.mark.long
def test_a_seed_repeats_a_hunt_and_findings_join_earlier_ones(builds):
    first, again = (hunt_in("NO_RIGHT_EDGE", builds, cases=50) for _ in range(2))
    assert first.tally.counts == again.tally.counts
    assert first.reports == again.reports
    other = hunt_in("BATCH_NOT_ADVANCED", builds, cases=50)
    assert read_suite("found").names == [first.reports[0].stem, other.reports[0].stem]


def test_options_pin_a_shape(builds):
    pins = {"kernel": "7x3", "groups": 5, "no_bias": True, "clamp": "-20,90"}
    cases = [case() for case in hunt_in("NONE", builds, cases=30, **pins).tally.passes]
    assert {
        (c.tensors["filter"].shape[1:3], c.params["groups"], c.params["clamp"]) for c in cases
    } == {((7, 3), 5, (-20, 90))}
    assert not any("bias" in case.tensors for case in cases)
    assert len({case.input.shape for case in cases}) > 20


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("conv3d", "not an operator"),
        ("conv2d --seconds 0", "above 0"),
        ("conv2d --input 1x4x4x3 --groups 2", "groups do not divide"),
        ("conv2d --runtime tflm --dtype uint8", "no uint8"),
        ("conv2d --gdb localhost:1", "Add --board"),
        ("conv2d --html notes.txt", "Choose another name"),
    ],
)
def test_bad_options_are_refused_before_anything_is_built(line, words):
    Path("notes.txt").write_text("mine")
    assert words in cli(f"hunt {line}", status=2)
    assert list(Path().iterdir()) == [Path("notes.txt")]


@pytest.mark.parametrize("target", ["host", "microbit"])
def test_it_goes_on_after_crashes_and_hangs(target, monkeypatch):
    monkeypatch.setattr(findings, "_SECONDS_TO_VARY", 0)  # Each hang takes its whole timeout.
    options = {"kernel_sources": RESHAPE, "target": target, "timeout": 0.3, "dtype": "int8"}
    result = hunt_operator("reshape", cases=16, seed=2, **options)
    sizes = {bug.smallest.result.kind: bug.smallest.case.input.data.size for bug in result.bugs}
    assert sizes == {"crash": 2, "hang": 3}
    assert result.tally.counts["passed"] + result.tally.counts["failed"] == 16


def test_cases_fit_a_small_target():
    result = hunt_operator("conv2d", cases=80, seed=0, target="microbit")
    assert dict(result.tally.counts) == {"passed": 80}


@pytest.mark.parametrize(
    ("route", "console"),
    [("gdb", "uart"), pytest.param("pyocd", "semihosting", marks=pytest.mark.long)],
)
def test_cases_reach_a_board(route, console, monkeypatch):
    monkeypatch.setattr(findings, "_SECONDS_TO_VARY", 0)  # A probe takes long over each case.
    with (
        closing(Machine("microbit")) as machine,
        served_probe(machine) if route == "pyocd" else nullcontext() as probe,
    ):
        connection = {"probe": probe} if probe else {"gdb": machine.gdb}
        connection |= {"port": machine.port} if console == "uart" else {}
        options = {"board": "microbit", "kernel_sources": RESHAPE, "defines": "ODD_TAIL"}
        result = hunt_operator("reshape", cases=2, input=5, dtype="int8", **options, **connection)
    assert result.error is None
    assert [bug.smallest.case.input.data.size for bug in result.bugs] == [3]
    assert "testgen flash " in result.reports[0].read_text()


def test_ctrl_c_keeps_what_was_found():
    code = (
        "import sys, testgen.cli, testgen.cli.progress as p; p._SECONDS_BETWEEN_LINES = 0.5; "
        "testgen.cli.main(sys.argv[1:])"
    )
    job = f"hunt conv2d --dtype int8 --out found --kernel-source {KERNELS}"
    job += " --cflag -DBUG=NO_RIGHT_EDGE"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", code, *job.split()], start_new_session=True, **pipes
    ) as hunt:
        next(line for line in hunt.stdout if re.search(r"cases, [1-9][\d,]+ failed", line))
        os.killpg(hunt.pid, signal.SIGINT)
        printed = hunt.stdout.read()
    assert hunt.returncode == 1, printed
    assert "interrupted" in printed
    assert "Traceback" not in printed
    assert read_suite("found").cases


@pytest.mark.parametrize(("place", "words"), [(3, "another version"), (40, "wrong checksum")])
def test_a_damaged_case_is_no_verdict(monkeypatch, builds, place, words):
    def damaged(serial, payload):
        data = bytearray(wire.frame(serial, payload))
        data[place] ^= 2 * (serial == 3)
        return data

    monkeypatch.setattr(stream, "frame", damaged)
    result = hunt_in("NONE", builds)
    assert (result.exit_status, dict(result.tally.counts)) == (3, {"passed": 2})
    assert words in result.error


def test_shrink_takes_a_layer_sized_case_from_a_suite(builds):
    generate("conv2d", "s", input="1x24x24x16", filters=13, stride=2, padding="same", count=2)
    kernel = f"--build-dir {builds} --kernel-source {KERNELS} --cflag -DBUG="
    assert "matches 2 cases" in cli("shrink s random", status=2)
    assert "nothing to shrink" in cli(f"shrink s random_0 {kernel}NONE")
    printed = cli(f"shrink s random_0 --out small {kernel}FILTER_TAIL_UNWRITTEN", status=1)
    assert "1x1x1x1 * 5x1x1x1" in printed
    assert read_suite("small").cases[0].output.shape == (1, 1, 1, 5)


def test_a_float_case_that_passes_is_not_drawn_again_for_its_error(monkeypatch):
    drawn, case = [], Drawing.case
    monkeypatch.setattr(Drawing, "case", lambda self, n: drawn.append(n) or case(self, n))
    result = hunt_operator("conv2d", "found", dtype="float32", cases=60, seed=0)
    assert 0 < result.tally.largest_error < 1e-3
    assert drawn == [0]  # As the runner's example. Workers draw the others.
