"""Joins the runs of several builds on one target, and parts a run by its suites."""

from collections.abc import Sequence
from dataclasses import replace

from testgen.run.coverage.counts import Counts
from testgen.run.results import RunResult
from testgen.run.session import AbandonedRun, InterruptedRun


def merged(runs: Sequence[RunResult]) -> RunResult:
    if len(runs) == 1:
        return runs[0]
    errors = dict.fromkeys(run.error for run in runs if run.error)
    kinds = {type(run) for run in runs}
    kind = AbandonedRun if AbandonedRun in kinds and not errors else RunResult
    coverages = [run.coverage for run in runs if run.coverage]
    return (InterruptedRun if InterruptedRun in kinds else kind)(
        [result for run in runs for result in run.results],
        "\n".join(errors) or None,
        findings=[finding for run in runs for finding in run.findings],
        notes=list(dict.fromkeys(note for run in runs for note in run.notes)),
        tolerance=next((run.tolerance for run in runs if run.tolerance is not None), None),
        coverage=Counts.merged(coverages) if coverages else None,
        error_status=max((run.error_status for run in runs if run.exit_status > 1), default=3),
    )


def share_of(run: RunResult, label: str) -> RunResult:
    """One suite's results, under the names that its cases have in it."""
    start = f"{label}."
    findings = {
        id(finding): replace(finding, cases=names)
        for finding in run.findings
        if (names := [name.removeprefix(start) for name in finding.cases if name.startswith(start)])
    }
    results = [
        replace(each, name=each.name.removeprefix(start), finding=findings.get(id(each.finding)))
        for each in run.results
        if each.name.startswith(start)
    ]
    share = replace(run, results=results, findings=list(findings.values()), coverage=None)
    share.error = run.error if any(each.status == "not run" for each in results) else None
    return share
