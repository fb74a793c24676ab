"""`testgen run`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from testgen.api.run import run_suite
from testgen.cli.options import PATH, given, run_options
from testgen.cli.output import say
from testgen.cli.report import report
from testgen.run.results import RunResult
from testgen.run.session import Progress


@click.command("run", params=[*run_options()])
@click.argument("folder", metavar="DIR", type=PATH)
def run_command(folder: Path, **values: Any) -> None:
    """Build a suite and run it.

    \b
    Example:
      testgen run generated/conv2d-tflm --runtime-root ~/tflite-micro --junit report.xml
    """
    sys.exit(reported_run(folder, given(values)))


def reported_run(
    folder: Path, values: dict[str, Any], job: Callable[..., RunResult] = run_suite
) -> int:
    """Returns the exit status."""
    verbose = values.pop("verbose", False)
    with progress_bar(wanted="debug" not in values) as progress:
        run = job(folder, progress=progress, say=say, **values)
    report(run, verbose)
    return run.exit_status


@contextmanager
def progress_bar(wanted: bool) -> Iterator[Progress | None]:
    if not (wanted and sys.stderr.isatty()):
        yield None
        return
    from rich import console, progress

    columns = "{task.description}", progress.BarColumn(), progress.MofNCompleteColumn()
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Building", total=None)
        yield lambda done, total: bar.update(
            task, description="Running", completed=done, total=total
        )
