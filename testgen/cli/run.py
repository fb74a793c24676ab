"""`testgen run`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import click

from testgen.analysis.coverage import coverage_text
from testgen.analysis.operator_table import counts_by_operator, operator_table, table_text
from testgen.api.chosen import Suites
from testgen.api.run import flash_suite, run_on_targets
from testgen.cli.headings import HeadedCommand
from testgen.cli.options import run_options
from testgen.cli.output import say
from testgen.cli.report import report
from testgen.cli.values import PATH, given
from testgen.errors import TestgenError
from testgen.run.coverage.counts import Counts
from testgen.run.session import Progress


@click.command("run", cls=HeadedCommand, params=[*run_options()])
@click.argument("folders", metavar="DIR...", type=PATH, nargs=-1, required=True)
def run_command(folders: tuple[Path, ...], **values: Any) -> None:
    """Build one or more suites, and run them.

    Among several suites, a case is called <folder>.<case>.

    \b
    Example:
      testgen run generated/conv2d-tflm --runtime-root ~/tflite-micro --junit report.xml
    """
    sys.exit(reported_run(Suites.given(folders), given(values)))


class _Bar(NamedTuple):
    update: Progress | None
    say: Callable[[str], None]
    """Prints a line above it."""
    clear: Callable[[], None]
    """Takes it away until either of the others is called."""


def reported_run(suites: Suites, values: dict[str, Any]) -> int:
    """Returns the worst of the targets' exit statuses."""
    verbose, only = values.pop("verbose", False), values.pop("only", ())
    targets = list(dict.fromkeys(values.pop("target", ["host"])))
    statuses, summaries, coverages, counts = [], [], [], {}
    with progress_bar(wanted="debug" not in values) as bar:
        for outcome in run_on_targets(suites, targets, only, bar.update, bar.say, values):
            bar.clear()
            statuses.append(outcome.exit_status)
            if isinstance(outcome, TestgenError):
                say(f"Error: {outcome}", err=True)
                summaries.append("no case ran")
                continue
            report(outcome, verbose, with_table=len(targets) == 1 and len(suites.members) > 1)
            summaries.append(outcome.summary)
            coverages += [outcome.coverage] if outcome.coverage else []
            counts[str(targets[len(statuses) - 1])] = counts_by_operator(outcome)
    if len(coverages) > 1:
        say("\n".join(["On all targets:", *coverage_text(Counts.merged(coverages), verbose)]))
    if len(targets) > 1:
        if len(suites.members) > 1 and counts:
            say(table_text(operator_table(counts)))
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
