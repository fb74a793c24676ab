"""Compares what each case costs with an earlier run."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from testgen.errors import InputError
from testgen.model.case import Case
from testgen.run.results import RunResult, Status
from testgen.textfile import read_text
from testgen.words import counted

_FORMAT = 1
KEY = "testgen_baseline"


def baseline_json(run: RunResult, cases: Iterable[Case], target: str) -> bytes:
    data = {case.name: _fingerprint(case) for case in cases}
    costs = {r.name: {"cost": r.cost, "data": data[r.name]} for r in run.measured}
    head = {KEY: True, "format": _FORMAT, "target": target, "unit": run.measured[0].cost_unit}
    return (json.dumps({**head, "cases": costs}, indent=1) + "\n").encode()


def read_baseline(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        baseline: dict[str, Any] = json.loads(text)
        if baseline[KEY] and baseline["format"] > _FORMAT:
            raise InputError(f"{path} has format {baseline['format']}. Upgrade testgen.")
        entries = baseline["cases"].values()
        if all(type(e["cost"]) is int and e["cost"] >= 0 and e["data"] for e in entries):
            return {key: baseline[key] for key in ("target", "unit", "cases")}
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    raise InputError(f"{path} is not a baseline. Write one with --save-baseline.")


def compare(run: RunResult, cases: Iterable[Case], baseline: dict[str, Any], target: str) -> None:
    """Gives each result its earlier cost, if the case then had the same data."""
    unit = run.measured[0].cost_unit
    if baseline["unit"] != unit:
        run.notes.append(f"The baseline counts {baseline['unit']}, not {unit}: nothing to compare.")
        return
    if baseline["target"] != target:
        run.notes.append(f"The baseline is from {baseline['target']}, and this run from {target}.")
    data = {case.name: _fingerprint(case) for case in cases}
    for result in run.measured:
        earlier = baseline["cases"].get(result.name)
        if earlier and earlier["data"] == data[result.name]:
            result.baseline_cost = earlier["cost"]
    if new := sum(result.baseline_cost is None for result in run.measured):
        run.notes.append(
            f"The baseline lacks {counted(new, 'case')}, or has other "
            f"data for {'it' if new == 1 else 'them'}."
        )


def apply_gate(run: RunResult, percent: float) -> None:
    """Fails each case whose cost has risen by more than this."""
    compared = [result for result in run.measured if result.baseline_cost is not None]
    if not compared:
        run.broken_gates.append(
            "--max-slowdown had nothing to compare: no case that passed is in the baseline. "
            "Write a new one with --save-baseline."
        )
    for result in compared:
        now, before = result.cost or 0, result.baseline_cost or 0
        if 100 * (now - before) > percent * before:
            result.status, result.kind = Status.FAILED, "too-slow"
            result.message = (
                f"It takes {now:,} {result.cost_unit}, which is "
                f"{100 * (now - before) / max(before, 1):.1f}% more than the baseline's "
                f"{before:,}. The limit is {percent:g}%."
            )


def _fingerprint(case: Case) -> str:
    digest = hashlib.sha256()
    for name in sorted(case.tensors):
        digest.update(f"{name}{case.tensors[name].shape}".encode())
        digest.update(case.tensors[name].data.tobytes())
    return digest.hexdigest()[:16]
