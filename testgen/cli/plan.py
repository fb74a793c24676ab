"""`testgen plan`."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any

import click

from testgen.api.plan import Planned, planned_folders, planned_suites
from testgen.cli.options import PATH, run_options, taken_for_run
from testgen.cli.output import say, say_by_reason, some, warnings_said
from testgen.errors import InputError
from testgen.sources.provenance import ModelWarning

# Each of these names the cases or the files of a single suite.
_FOR_ONE_SUITE = (
    *("only", "debug", "html", "junit", "json", "coverage"),
    *("known_failures", "baseline", "save_baseline", "build_dir"),
)


@click.command("plan", params=[each for each in run_options() if each.name not in _FOR_ONE_SUITE])
@click.argument("plan", metavar="FILE.toml", type=PATH)
@click.option("--check", is_flag=True, help="Write nothing, and fail if a suite is out of date.")
@click.option("--shard", metavar="I/N", help="Take only the Ith of N shares of the suites, from 1.")
@click.option("--run", is_flag=True, help="Build and run each suite too.")
@click.option("--reports", type=PATH, metavar="DIR", help="For each suite's JUnit report and page.")
def plan_command(
    plan: Path, check: bool, shard: str | None, run: bool, reports: Path | None, **values: Any
) -> None:
    """Write the suites that a plan file lists.

    \b
    Example:
      testgen plan testgen.toml --shard 1/4 --run --reports reports
    """
    run_values = taken_for_run(values, run)
    if reports and not run:
        raise InputError("--reports is for running the suites. Add --run, or drop it.")
    files = dict(_report_files(reports, planned_folders(plan, shard))) if reports else {}
    # Each suite's reports give the reason if the plan ends before that suite has run.
    unrun = {folder: ExitStack() for folder in files}
    statuses = []
    with warnings_said(ModelWarning), ExitStack() as all_unrun:
        for folder, stack in unrun.items():
            all_unrun.enter_context(stack).enter_context(_explaining(folder, files[folder]))
        for suite in planned_suites(plan, check, shard):
            _say_written(suite, check)
            skips_fail = "fail_on_skip" in run_values and suite.skipped
            statuses.append(int(bool(suite.stale or skips_fail)))
            if run and not suite.stale:
                unrun.get(suite.folder, ExitStack()).close()
                statuses.append(_run(suite, {**run_values, **files.get(suite.folder, {})}))
            elif suite.stale and reports:
                _report_stale(suite, files[suite.folder])
                unrun[suite.folder].close()
            elif not check:
                say_by_reason("Skipped", suite.skipped)
    if not statuses:
        say(f"Shard {shard} has no suite, since the plan has fewer than that.", "yellow")
    sys.exit(max(statuses, default=0))


def _say_written(suite: Planned, check: bool) -> None:
    if suite.stale:
        say(_why_stale(suite), "red")
    elif check:
        say(f"{suite.folder} is up to date")
    else:
        say(f"Wrote {suite.cases} case(s) to {suite.folder}")


def _why_stale(suite: Planned) -> str:
    return f"{suite.folder} is out of date: {some(suite.stale)}. Run without --check."


def _run(suite: Planned, values: dict[str, Any]) -> int:
    """A suite that cannot be built does not keep the others from running."""
    from testgen.cli.run import reported_run

    root = {"runtime_root": None} if suite.leaves_root_to_others else {}
    return reported_run(suite.folder, {**values, **root}, more_to_come=True)


def _explaining(folder: Path, files: dict[str, Any]) -> AbstractContextManager[None]:
    from testgen.api.report_files import ReportFiles

    return ReportFiles(folder.name, **files).explaining_early_endings()


def _report_stale(suite: Planned, files: dict[str, Any]) -> None:
    from testgen.api.report_files import ReportFiles

    ReportFiles(suite.folder.name, **files).add_error("", _why_stale(suite))


def _report_files(reports: Path, suites: list[Path]) -> Iterator[tuple[Path, dict[str, Path]]]:
    """Suites in different folders can have one name."""
    used: Counter[str] = Counter()
    for suite in suites:
        name = suite.resolve().name
        used[name] += 1
        stem = name if used[name] == 1 else f"{name} ({used[name]})"
        yield suite, {"junit": reports / f"{stem}.xml", "html": reports / f"{stem}.html"}
