"""A run as one web page that needs no other file."""

import json
import math
import shlex
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from testgen.analysis import measures
from testgen.analysis.coverage import annotated_sources
from testgen.analysis.error_size import failed_tensor
from testgen.analysis.operator_table import Cell
from testgen.analysis.where import axes_of
from testgen.model.case import Case
from testgen.quant.arrays import Array
from testgen.quant.bounds import distance
from testgen.render.environment import render
from testgen.run.results import CaseResult, RunResult

# A longer axis is drawn with several positions in each cell.
_MOST_CELLS = 48
_SHADES = 9


def page_html(
    run: RunResult,
    cases: Sequence[Case],
    title: str,
    rerun: str,
    summary: str | None = None,
    layer_errors: Sequence[tuple[str, float | None, float | None]] = (),
    table: Sequence[Sequence[Cell]] = (),
) -> bytes:
    """`rerun` is a command that lacks only a case's name.

    `layer_errors` has each layer's name, its own largest error, and that with earlier layers'.
    """
    by_name = {case.name: case for case in cases}
    numbers = {id(finding): index for index, finding in enumerate(run.findings)}
    notes = [run.skip_warning, *run.broken_gates, measures.tolerance_summary(run)]
    notes += [measures.memory_summary(run), *run.notes]
    notes.append("\n".join(measures.models_summary(run)))
    data = {
        "title": title,
        "summary": summary or run.summary,
        "good": not run.findings and not run.error and (summary is not None or not run.exit_status),
        "error": run.error,
        "notes": list(filter(None, notes)),
        "rerun": rerun,
        "findings": [{"lines": each.lines(), "cases": each.cases} for each in run.findings],
        "coverage": annotated_sources(run.coverage) if run.coverage else [],
        "layers": [
            [name, *(None if each is None else measures.number_text(each) for each in errors)]
            for name, *errors in layer_errors
        ],
        "cases": [
            _entry(result, by_name.get(result.name), numbers.get(id(result.finding)), run.tolerance)
            for result in run.results
        ],
    }
    # With no "<" in it, no name can end the script element.
    return render(
        "page.html.j2",
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        table=table,
    )


def _entry(
    result: CaseResult, case: Case | None, finding: int | None, tolerance: float | None
) -> dict[str, Any]:
    entry = {
        "name": result.name,
        "word": shlex.quote(result.name),
        "status": result.status,
        "kind": result.kind,
        "what": case and case.describe(),
        "cost": result.cost,
        "unit": result.cost_unit,
        "baseline": result.baseline_cost,
        "each": result.cost_per_multiplication,
        "nanoseconds": result.nanoseconds,
        "text": result.explanation,
        "finding": finding,
        **measures.memory_of(result),
    }
    if result.largest_error is not None:
        entry["error"] = measures.number_text(result.largest_error)  # JSON has no infinity.
    if case is not None and result.observed is not None:
        entry |= _heat(case, failed_tensor(case, result), result.observed, tolerance)
    return {key: value for key, value in entry.items() if value not in (None, "")}


def _heat(case: Case, name: str, observed: Array, tolerance: float | None) -> dict[str, Any]:
    """The largest difference along each pair of axes, a digit for each cell."""
    wrong = case.wrong_outputs(observed, users_tolerance=tolerance, name=name)
    if not wrong.any():
        return {}
    errors = np.where(wrong, distance(observed, case.tensors[name].data), 0)
    largest = float(errors[np.isfinite(errors)].max(initial=0))
    shades = np.ceil(np.nan_to_num(errors / (largest or 1), nan=1, posinf=1) * _SHADES).astype(int)
    if case.steps:  # Only one step is wrong, since the series ends there.
        shades = shades.max(axis=0)
    if len(axes := axes_of(case, name)) > 1 and case.ports[name].axes:
        # An axis of size 1 would only add maps that repeat the others.
        names = [axis for axis, size in axes.items() if size > 1]
        names = [*(axis for axis in axes if axis not in names), *names][-max(len(names), 2) :]
        shades = shades.reshape([axes[axis] for axis in names])
    elif shades.ndim == 4:
        names, shades = ["height", "width", "channel"], shades.max(axis=0)
    else:
        names, shades = ["row", "column"], shades.reshape(-1, *shades.shape[-1:] or (1,))
    maps = []
    for pair in combinations(range(len(names)), 2):
        plane = shades.max(axis=tuple(axis for axis in range(len(names)) if axis not in pair))
        sizes, steps = plane.shape, [math.ceil(size / _MOST_CELLS) for size in plane.shape]
        for axis, step in enumerate(steps):
            plane = np.maximum.reduceat(plane, np.arange(0, sizes[axis], step), axis)
        rows = [(row + ord("0")).astype(np.uint8).tobytes().decode() for row in plane]
        maps.append(
            {"axes": [names[a] for a in pair], "sizes": sizes, "steps": steps, "rows": rows}
        )
    tensor = name if len(case.outputs) > 1 else None
    return {"maps": maps, "largest": f"{largest:g}", "tensor": tensor}
