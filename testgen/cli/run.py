"""`testgen run`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import click

from testgen.analysis.coverage import coverage_text
from testgen.api.run import flash_suite, run_on_targets
from testgen.cli.headings import HeadedCommand
from testgen.cli.options import PATH, given, run_options
from testgen.cli.output import say
from testgen.cli.report import report
from testgen.errors import TestgenError
from testgen.run.coverage.counts import Counts
from testgen.run.session import InterruptedRun, Progress


@click.command("run", cls=HeadedCommand, params=[*run_options()])
@click.argument("folder", metavar="DIR", type=PATH)
def run_command(folder: Path, **values: Any) -> None:
    """Build a suite and run it.

    \b
    Example:
      testgen run generated/conv2d-tflm --runtime-root ~/tflite-micro --junit report.xml
    """
    sys.exit(reported_run(folder, given(values)))


class _Bar(NamedTuple):
    update: Progress | None
    say: Callable[[str], None]
    """Prints a line above it."""
    clear: Callable[[], None]
    """Takes it away until either of the others is called."""


def reported_run(folder: Path, values: dict[str, Any], more_to_come: bool = False) -> int:
    """Returns the worst of the targets' exit statuses."""
    verbose, only = values.pop("verbose", False), values.pop("only", ())
    targets = list(dict.fromkeys(values.pop("target", ["host"])))
    statuses, summaries, coverages = [], [], []
    with progress_bar(wanted="debug" not in values) as bar:
        for outcome in run_on_targets(folder, targets, only, bar.update, bar.say, values):
            bar.clear()
            statuses.append(outcome.exit_status)
            if isinstance(outcome, TestgenError):
                say(f"Error: {outcome}", err=True)
                summaries.append("no case ran")
                continue
            report(outcome, verbose)
            summaries.append(outcome.summary)
            coverages += [outcome.coverage] if outcome.coverage else []
            if more_to_come and isinstance(outcome, InterruptedRun):
                raise KeyboardInterrupt
    if len(coverages) > 1:
        say("\n".join(["On all targets:", *coverage_text(Counts.merged(coverages), verbose)]))
    if len(targets) > 1:
        for target, status, summary in zip(targets, statuses, summaries, strict=True):
            say(f"{target}: {summary}", "red" if status else "green")
    return max(statuses)


def reported_flash(folder: Path, values: dict[str, Any]) -> int:
    verbose = values.pop("verbose", False)
    with progress_bar(wanted="debug" not in values) as bar:
        run = flash_suite(folder, progress=bar.update, say=bar.say, **values)
    report(run, verbose)
    return run.exit_status


@contextmanager
def progress_bar(wanted: bool) -> Iterator[_Bar]:
    if not (wanted and sys.stderr.isatty()):
        yield _Bar(None, say, lambda: None)
        return
    from rich import console, progress

    columns = "{task.description}", progress.BarColumn(), progress.MofNCompleteColumn()
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Building", total=None)

        def update(done: int, total: int) -> None:
            bar.start()
            bar.update(task, description="Running", completed=done, total=total)

        def say_above(text: str) -> None:
            bar.stop()
            say(text)
            bar.start()

        yield _Bar(update, say_above, bar.stop)
