"""A bug as a Markdown report, and as one source file that reproduces it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from testgen.analysis.error_size import failed_tensor
from testgen.errors import ToolError
from testgen.model.case import Case
from testgen.quant.arrays import Array
from testgen.render.environment import render
from testgen.render.inline import inline_checker
from testgen.render.view import CaseView
from testgen.run.settings import Settings
from testgen.runtimes import Runtime
from testgen.search.bug import Bug

_MOST_NUMBERS_SHOWN = 400


def write_up(
    folder: Path,
    bug: Bug,
    runtime: Runtime,
    target: str,
    settings: Settings,
    rerun: str,
    tolerance_note: str,
) -> Path:
    """Returns the report's path. Only a bug that was seen to reproduce gets a source file."""
    kernel_files = list(map(str, settings.kernel_sources))
    case, result = bug.smallest
    arrays = {name: tensor.data for name, tensor in case.inputs.items()}
    for name, tensor in case.outputs.items():
        which = f" {name}" * (len(case.outputs) > 1)
        # A kernel may store any byte for a bool.
        arrays[f"expected{which}"] = (
            tensor.data.view("u1") if tensor.dtype == "bool" else tensor.data
        )
        if result.observed is not None and name == failed_tensor(case, result):
            if result.step is None:
                arrays[f"observed{which}"] = result.observed
            else:
                arrays[f"observed{which} in step {result.step}"] = result.observed[result.step]
    report = render(
        "bug_report.md.j2",
        bug=bug,
        case=case,
        result=result,
        numbers={name: _numbers(values) for name, values in arrays.items()},
        runtime=runtime.name,
        target=target,
        kernel_files=kernel_files,
        rerun=rerun,
        tolerance_note=tolerance_note,
    )
    path = folder / "reports" / f"{case.identifier}.md"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if bug.reproduces:
            *earlier, last = bug.series
            source = reproducer(last, runtime, not kernel_files, earlier, settings.tolerance)
            path.with_suffix(".cpp").write_bytes(source)
        path.write_bytes(report)
    except OSError as error:
        raise ToolError(f"Could not write {path}: {error.strerror}.") from None
    return path


def reproducer(
    case: Case,
    runtime: Runtime,
    with_adapter: bool,
    earlier: Sequence[Case] = (),
    tolerance: float | None = None,
) -> bytes:
    *before, view = views = [CaseView(c, runtime, standalone=False) for c in (*earlier, case)]
    harness = inline_checker(runtime.built_in if with_adapter else None, view.operator)
    constants = render("constants.hpp.j2", cases=views, standalone=True, harness=harness).decode()
    constants = constants.partition("#pragma once")[2].replace("harness::", "testgen::").strip()
    return render(
        "hunted_reproducer.cpp.j2",
        tolerance=tolerance,
        case=view,
        earlier=before,
        harness=harness,
        constants=constants,
    )


def _numbers(values: Array) -> str:
    if values.size > _MOST_NUMBERS_SHOWN:
        return f"{values.size:,} values, {np.count_nonzero(values):,} of them not 0: see the source"
    return np.array2string(values.squeeze(), 96, separator=", ", floatmode="unique")
