"""Scratch, stack and a run's own error, in each report."""

from xml.etree import ElementTree

import pytest

from testgen.analysis.junit import junit_xml
from testgen.cli.report import report
from testgen.run.results import CaseResult, RunResult, Status

MEASURED = RunResult(
    [
        CaseResult("a", Status.PASSED, scratch_asked=4096, scratch_touched=100, peak_stack=80),
        CaseResult("b", Status.PASSED, scratch_asked=0, scratch_touched=0, peak_stack=1200),
        CaseResult("c", Status.PASSED),
    ]
)


def properties(element):
    return {each.get("name"): each.get("value") for each in element.findall("properties/property")}


def test_the_terminal_gives_each_cases_memory_and_the_largest(capsys):
    report(MEASURED, verbose=True)
    assert capsys.readouterr().out.splitlines() == [
        "passed a: scratch asked for 4,096 bytes, scratch touched 100 bytes, peak stack 80 bytes",
        "passed b: scratch asked for 0 bytes, scratch touched 0 bytes, peak stack 1,200 bytes",
        "passed c",
        "Largest scratch asked for 4,096 bytes (a), scratch touched 100 bytes (a), "
        "peak stack 1,200 bytes (b).",
        "3 passed, 0 failed",
    ]


def test_junit_has_them_as_properties():
    suite = ElementTree.fromstring(junit_xml(MEASURED, "s")).find("testsuite")
    assert properties(suite)["largest_peak_stack"] == "1200"
    _, second, third = map(properties, suite.iter("testcase"))
    assert second == {"scratch_asked": "0", "scratch_touched": "0", "peak_stack": "1200"}
    assert third == {}


@pytest.mark.parametrize("results", [[], [CaseResult("a", Status.NOT_RUN, message="Not built.")]])
def test_junit_of_a_failed_build_has_an_error_with_the_reason(results):
    suite = ElementTree.fromstring(junit_xml(RunResult(results, "k.c:3: <x>"), "s"))[0]
    assert (suite.get("tests"), suite.get("errors")) == ("1", "1")
    assert "k.c:3: <x>" in suite.find("testcase/error").text


def test_skips_are_grouped_by_their_kind_and_not_by_their_words(capsys):
    kinds = {"a": "no-memory", "b": "no-memory", "c": "unsupported", "d": "unsupported"}
    skips = [
        CaseResult(name, Status.SKIPPED, kind, f"{size} bytes.")
        for size, (name, kind) in enumerate(kinds.items())
    ]
    report(RunResult(skips), verbose=False)
    assert capsys.readouterr().out.splitlines()[:3] == [
        "Skipped a, b: too large. Of a: 0 bytes.",
        "Skipped c: 2 bytes.",
        "Skipped d: 3 bytes.",
    ]
