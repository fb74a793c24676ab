"""Gives a run's findings their suspects, by running some cases again with coverage."""

from collections.abc import Sequence
from typing import TypeVar

from testgen.analysis.diagnose import NO_KNOWN_CAUSE, cause_with, diagnose
from testgen.analysis.seen_causes import EARLIER_CALLS
from testgen.analysis.suspects import Spectrum
from testgen.model.case import Case
from testgen.model.whole_model import is_whole
from testgen.ops import spec_named
from testgen.run.coverage.probe import CountedCase, Probe
from testgen.run.finding import Finding
from testgen.run.results import RunResult, Status

T = TypeVar("T")

SECONDS = 60
_FAILING_OF_A_FINDING = 16
# For each operator. Tracing a case under QEMU takes ten times as long as counting it.
_MOST_CASES, _MOST_TRACED_CASES = 400, 80
_MOST_OPERATIONS, _MOST_TRACED_OPERATIONS = 200_000, 20_000
_NEIGHBOURS = 2


def findings_to_trace(run: RunResult) -> list[Finding]:
    """Not hangs, which take long, nor failures that their own case's path does not explain."""
    results = {result.name: result for result in run.failures}
    return [
        finding
        for finding in run.findings
        if (typical := results[finding.cases[0]]).kind != "hang"
        and typical.trigger != EARLIER_CALLS
    ]


def add_suspects(run: RunResult, cases: Sequence[Case], probe: Probe) -> None:
    """It may also split a finding of no known cause, or merge it with another."""
    by_name = {case.name: case for case in cases}
    passing = [by_name[result.name] for result in run.results if result.status is Status.PASSED]
    by_operator: dict[str, list[Finding]] = {}
    for finding in findings_to_trace(run):
        if not is_whole(typical := by_name[finding.cases[0]]):  # It runs nearly every line.
            by_operator.setdefault(typical.operator.name, []).append(finding)
    chosen: set[str] = set()
    for operator, findings in by_operator.items():
        own = [case for case in passing if case.operator.name == operator]
        groups = [([by_name[n] for n in f.cases], f.cause == NO_KNOWN_CAUSE) for f in findings]
        chosen |= sample(groups, own, probe.traces)
    verdicts = {result.name: result.status for result in run.results}
    counted = {
        each.result.name: each
        for each in probe.each_case([case for case in cases if case.name in chosen], SECONDS)
        if each.result.status is verdicts[each.result.name]
    }

    def rerun(finding: Finding) -> list[CountedCase]:
        return [counted[name] for name in finding.cases if name in counted]

    for operator, findings in by_operator.items():
        names = [case.name for case in passing if case.operator.name == operator]
        spectrum = Spectrum([counted[name] for name in names if name in counted])
        findings = [
            part for each in findings for part in _split(each, rerun(each), spectrum, run, cases)
        ]
        for finding in [each for each in findings if each.cause == NO_KNOWN_CAUSE]:
            path = spectrum.only_theirs(rerun(finding))
            others = (each for each in findings if each is not finding)
            twin = next(
                (each for each in others if spectrum.only_theirs(rerun(each)) == path), None
            )
            if path and twin:
                _merge(finding, twin, run)
                findings.remove(finding)
        for finding in findings:
            finding.suspects = spectrum.suspects(rerun(finding))
            finding.cause = cause_with(finding.cause, finding.suspects)
    run.findings.sort(key=lambda finding: -len(finding.cases))


def sample(groups: list[tuple[list[Case], bool]], passing: list[Case], is_traced: bool) -> set[str]:
    """The cases to run again. A group is a finding's cases, and whether it may be split."""
    most = _MOST_TRACED_CASES if is_traced else _MOST_CASES
    largest = _MOST_TRACED_OPERATIONS if is_traced else _MOST_OPERATIONS

    def small(cases: list[Case]) -> list[Case]:
        ordered = sorted(cases, key=lambda case: case.operator.operations(case))
        return [case for case in ordered if case.operator.operations(case) <= largest] or ordered[
            :1
        ]

    passing = small(passing)
    chosen = _spread(passing, most)
    traits = {case.name: _traits(case) for case in passing if len(passing) > most}
    for failing, may_be_split in groups:
        if may_be_split and len(failing) <= most:
            chosen += failing  # It can be split only if the path of each is known.
        else:
            failing = _spread(small(failing), _FAILING_OF_A_FINDING)
            chosen += failing
        # The passing cases that are most like the failing ones clear the most lines.
        for own in map(_traits, failing if traits else []):
            chosen += sorted(passing, key=lambda case: len(traits[case.name] ^ own))[:_NEIGHBOURS]
    return {case.name for case in chosen}


def _traits(case: Case) -> set[object]:
    return {case.dtype, *spec_named(case.operator.name).catalogue.traits_of(case)}


def _spread(items: list[T], most: int) -> list[T]:
    count = min(len(items), most)
    return [items[index * len(items) // count] for index in range(count)]


def _split(
    finding: Finding,
    rerun: list[CountedCase],
    spectrum: Spectrum,
    run: RunResult,
    cases: Sequence[Case],
) -> list[Finding]:
    if finding.cause != NO_KNOWN_CAUSE or len(rerun) < len(finding.cases):
        return [finding]
    if len(parts := spectrum.parts(rerun)) == 1:
        return [finding]
    findings = []
    for part in parts:
        names = {each.result.name for each in part}
        results = [r for r in run.results if r.name in names or r.status is Status.PASSED]
        diagnose(alone := RunResult(results, tolerance=run.tolerance), cases)
        findings += alone.findings
    run.findings = [*(each for each in run.findings if each is not finding), *findings]
    return findings


def _merge(finding: Finding, into: Finding, run: RunResult) -> None:
    into.cases += finding.cases
    # What was said of its cases need not hold for these.
    into.shared = into.lacked = into.beyond_tflite = ()
    into.aim, into.tolerances = None, {}
    into.conditions = (
        f"{len(finding.cases)} of them fail in another way, on the same path, "
        "which no passing case takes."
    )
    run.findings = [each for each in run.findings if each is not finding]
    for result in run.failures:
        if result.finding is finding:
            result.finding = into
