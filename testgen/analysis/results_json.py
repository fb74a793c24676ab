"""Results as JSON, for programs. docs/formats.md describes the fields."""

from collections.abc import Sequence
from typing import Any

import msgspec

from testgen.analysis.coverage import coverage_json
from testgen.analysis.measures import memory_of
from testgen.analysis.operator_table import counts_by_operator
from testgen.run.finding import Finding
from testgen.run.results import CaseResult, RunResult

SIGN = b'"generator": "testgen"'
_LISTS = ("targets", "cases", "findings")


def results_of(run: RunResult, target: str, **of_target: Any) -> dict[str, Any]:
    """One target's share of the file. `of_target` adds to its entry in `targets`."""
    entry = {
        "name": target,
        "exit_status": run.exit_status,
        "summary": run.summary,
        "counts": run.counts,
        "error": run.error,
        "notes": [*run.notes, *run.broken_gates, *filter(None, [run.skip_warning])],
        "operators": counts_by_operator(run),
        "tolerance": run.tolerance,
        "coverage": run.coverage and coverage_json(run.coverage),
    }
    return {
        "targets": [entry | of_target],
        "cases": [_case(result, target) for result in run.results],
        "findings": [_finding(finding, target) for finding in run.findings],
    }


def results_json(shares: Sequence[dict[str, Any]]) -> bytes:
    lists = {key: [entry for share in shares for entry in share[key]] for key in _LISTS}
    status = max(target["exit_status"] for target in lists["targets"])
    document = {"generator": "testgen", "exit_status": status, **lists}
    return msgspec.json.format(msgspec.json.encode(_as_unicode(document))) + b"\n"


def _as_unicode(value: Any) -> Any:
    """A file's name may hold bytes that are no text, and JSON cannot."""
    if isinstance(value, dict):
        return {key: _as_unicode(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_as_unicode, value))
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _case(result: CaseResult, target: str) -> dict[str, Any]:
    entry = {
        "name": result.name,
        "target": target,
        "operator": result.operator,
        "status": result.status,
        "kind": result.kind,
        "message": result.explanation,
        "cost": result.cost,
        "cost_unit": result.cost_unit,
        "baseline_cost": result.baseline_cost,
        "cost_per_multiplication": result.cost_per_multiplication,
        "noisy_nanoseconds": result.nanoseconds,
        "largest_error": result.largest_error,
        **memory_of(result),
        "arena_bytes": result.whole and result.whole.arena_bytes,
        "layer_costs": (result.whole and result.whole.costs) or None,
    }
    return {key: value for key, value in entry.items() if value not in (None, "")}


def _finding(finding: Finding, target: str) -> dict[str, Any]:
    return {
        "target": target,
        "cause": finding.cause,
        "class": finding.fault,
        "cases": finding.cases,
        "text": "\n".join(finding.lines()),
        **({"layer": finding.layer} if finding.layer else {}),
        "known_defects": finding.known_defects,
        "suspects": [suspect._asdict() for suspect in finding.suspects],
    }
