"""What a hunt or a shrink saves must fail when it is run as printed, for the reason it gives."""

import json
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest
from test_stated_causes import KERNEL

from support import ROOT, WARNINGS, cli, shell, tiny_case
from testgen import ToolError, generate, hunt_operator, read_suite, shrink_case
from testgen.analysis.error_size import largest_error
from testgen.run.finding import Aim, Finding
from testgen.run.results import CaseResult, Status
from testgen.runtimes import runtime_named
from testgen.search import judge, series
from testgen.search.bug import Bug
from testgen.search.search import Failure


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    return tmp_path_factory.mktemp("builds")


def kernel(fault, builds):
    flags = [f"-D{fault}"]
    return {"kernel_sources": KERNEL, "cflags": flags, "build_dir": builds, "say": lambda _: None}


def hunt_in(fault, builds, **options):
    options = {"dtype": "int8", "cases": 60, "seed": 0, **kernel(fault, builds), **options}
    return hunt_operator("conv2d", "found", **options)


def rerun(report, status):
    words = shlex.split(report.read_text().splitlines()[-1])[1:]
    return cli("", *words, "--runner", "small", status=status)


def run_source(report, fault, status):
    shell("c++", *WARNINGS.split(), "-std=c++11", "-c", report.with_suffix(".cpp"), "-o", "case.o")
    shell("cc", f"-D{fault}", f"-I{ROOT}/cpp_harness/core", "-c", KERNEL, "-o", "kernel.o")
    shell("c++", "case.o", "kernel.o", "-o", "alone")
    return shell("./alone", status=status)


def page_data(path):
    return json.loads(
        re.search(r'type="application/json">(.*?)</script>', Path(path).read_text())[1]
    )


@pytest.mark.parametrize(
    ("fault", "target"),
    [
        ("EVERY_THIRTIETH_CALL", "host"),
        ("LEAKS_ITS_ARENA", "host"),
        ("CACHES_BY_FILTER_COUNT", "mps2-an386"),
    ],
)
def test_a_fault_that_needs_earlier_calls_keeps_them(fault, target, builds):
    result = hunt_in(fault, builds, input="1x6x6x2", filters=4, cases=40, target=target)
    (bug,), (report,) = result.bugs, result.reports
    assert "earlier calls" in bug.finding.cause
    assert len(read_suite("found").cases) == len(bug.earlier) + 1 > 1
    assert fault != "CACHES_BY_FILTER_COUNT" or len(bug.earlier) == 1
    assert f"{len(bug.earlier)} passed, 1 failed" in rerun(report, 1)
    assert "FAILED" in run_source(report, fault, 1)


@pytest.mark.parametrize("restarts_quickly", [True, False])
def test_what_earlier_candidates_leave_does_not_steer_shrinking(
    restarts_quickly, builds, monkeypatch
):
    monkeypatch.setattr(
        "testgen.api.hunt_job.Trials",
        lambda stream, _, t: judge.Trials(stream, restarts_quickly, t),
    )
    generate("conv2d", "s", input="1x4x4x9", filters=2)
    (bug,) = shrink_case("s", "random_0", **kernel("POISONS_LATER_CALLS", builds)).bugs
    assert bug.smallest.case.input.shape == (1, 1, 1, 5)
    assert bug.conditions == "It needs channels 5 or more. It passes with channels 1 to 4."


def test_shrink_keeps_the_suites_earlier_cases_that_a_case_needs(builds):
    generate("conv2d", "s", input="1x4x4x2", filters=2, count=6)
    result = shrink_case("s", "random_5", "found", **kernel("CACHES_BY_FILTER_COUNT", builds))
    assert "1 passed, 1 failed" in rerun(result.reports[0], 1)


def interrupt(*_):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("owner", "name", "value"), [(series, "_SECONDS", -1), (judge.Trials, "in_series", interrupt)]
)
def test_nothing_is_saved_that_was_not_seen_to_fail_again(owner, name, value, builds, monkeypatch):
    monkeypatch.setattr(owner, name, value)
    result = hunt_in("CACHES_BY_FILTER_COUNT", builds, filters=4, html="page.html")
    (report,) = result.reports
    assert result.exit_status == 1
    assert "no reproducer is saved" in report.read_text()
    assert "--only" not in report.read_text()
    assert not report.with_suffix(".cpp").exists()
    assert not Path("found/manifest.json").exists()
    page = page_data("page.html")
    assert (page["good"], page["cases"]) == (False, [])
    assert "no reproducer is saved" in page["error"]


def test_shrinking_does_not_slide_from_a_gross_error_into_a_slight_one(builds):
    generate("conv2d", "s", input="1x4x4x9", filters=2)
    (bug,) = shrink_case("s", "random_0", **kernel("GROSS_AND_SLIGHT", builds)).bugs
    assert largest_error(*bug.smallest) > 4
    assert bug.conditions.startswith("It needs channels 5 or more.")


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("POINTWISE_IGNORES_GROUPS", "It needs groups 2 or more; kernel height 1; kernel width 1."),
        (
            "THIN_FILTERS_IGNORE_GROUPS",
            r"It passes with .*kernel height 2.*kernel width 2.* together",
        ),
    ],
)
def test_conditions_that_no_one_legal_change_shows(fault, words, builds):
    generate("conv2d", "s", input="1x5x5x8", filters=4, groups=2, kernel=1, padding="valid")
    (bug,) = shrink_case("s", "random_0", **kernel(fault, builds)).bugs
    assert re.search(words, bug.conditions)


@pytest.mark.parametrize(("count", "keeps_it"), [(20, True), (8, False)])
def test_a_bug_keeps_an_aim_only_if_it_accounts_for_the_failures_behind_it(count, keeps_it):
    failure = Failure(tiny_case("c"), CaseResult("c", Status.FAILED, "crash"))
    finding = Finding(list(map(str, range(20))), "a crash", aim=Aim("batch", 20, 22, 0, 90))
    bug = Bug(failure, failure.case, finding, count=count)
    bug.finish(runtime_named("reference"), None)
    assert (bug.smallest.result.finding.aim is not None) == keeps_it


def test_a_hunt_says_that_tflite_never_emits_a_findings_cases(builds):
    (report,) = hunt_in("CLAMP_FROM_ACTIVATION", builds, cases=40, clamp="-20,90").reports
    assert "TFLite never emits these cases: each has a clamp" in report.read_text()


def test_a_hunt_suggests_a_tolerance_and_says_when_it_used_one(builds):
    (report,) = hunt_in("OFF_BY_TWO", builds, cases=20).reports
    assert "`--tolerance 2`" in report.read_text()
    note = "--tolerance {} was used. The largest error seen is 2."
    clean = hunt_in("OFF_BY_TWO", builds, cases=20, tolerance=2)
    assert (clean.exit_status, note.format(2) in clean.summary) == (0, True)

    (report,) = hunt_in("OFF_BY_TWO", builds, cases=20, tolerance=1, html="page.html").reports
    assert note.format(1) in report.read_text()
    assert note.format(1) in page_data("page.html")["summary"]
    assert "--tolerance 1" in report.read_text().splitlines()[-1]
    assert "+/- 1" in run_source(report, "OFF_BY_TWO", 1)


def test_shrink_names_a_missing_case_and_no_option():
    generate("conv2d", "s", input="1x4x4x2", filters=2)
    printed = cli("shrink s random_9_int8", status=2)
    assert "The name 'random_9_int8' matches no case. Did you mean 'random_0_int8'?" in printed
    assert "--only" not in printed


def test_a_failed_build_leaves_a_page_with_the_reason():
    Path("bad.c").write_text("#error a reason of its own\n")
    with pytest.raises(ToolError):
        hunt_operator("conv2d", cases=1, kernel_sources="bad.c", html="page.html")
    page = page_data("page.html")
    assert not page["good"]
    assert "a reason of its own" in page["error"]


def test_busy_drawing_workers_die_with_their_parent():
    code = (
        "import os, time, types; from testgen.search import search\n"
        "def case(_): os.write(1, b'drawing\\n'); time.sleep(40); os._exit(0)\n"
        "next(search._parcels(types.SimpleNamespace(case=case, runtime=None), None))"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as hunt:
        assert hunt.stdout.readline() == b"drawing\n"
        hunt.kill()
        killed = time.monotonic()
        hunt.stdout.read()  # It ends when the last worker has closed it.
    assert time.monotonic() - killed < 30
