"""`testgen plan`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from testgen.api.plan import Planned, planned_jobs, planned_suites
from testgen.cli.generate import check_can_run, reports_of_failure
from testgen.cli.headings import HeadedCommand
from testgen.cli.options import run_options, taken_for_run
from testgen.cli.output import say, say_by_reason, some, warnings_said
from testgen.cli.values import PATH, given
from testgen.errors import InputError
from testgen.sources.plan import read_plan
from testgen.sources.provenance import ModelWarning
from testgen.words import counted

if TYPE_CHECKING:
    from testgen.api.chosen import Member


@click.command("plan", cls=HeadedCommand, params=[*run_options()])
@click.argument("path", metavar="FILE.toml", type=PATH)
@click.option("--check", is_flag=True, help="Write nothing, and fail if a suite is out of date.")
@click.option(
    "--shard",
    metavar="I/N",
    help="Split the suites into N shares, and take only share I, counted from 1.",
)
@click.option("--run", is_flag=True, help="Build and run the suites too.")
@click.option(
    "--reports",
    type=PATH,
    metavar="DIR",
    help="Write a JUnit report and a page for each suite to this folder.",
)
def plan_command(
    path: Path, check: bool, shard: str | None, run: bool, reports: Path | None, **values: Any
) -> None:
    """Write the suites that a plan file lists.

    The plan may hold the options of the run as keys. An option that is given here replaces its key.

    \b
    Example:
      testgen plan testgen.toml --run --junit report.xml
    """
    run_values = taken_for_run(values, run)
    if reports and not run:
        raise InputError("--reports is for running the suites. Add --run, or drop it.")
    with reports_of_failure(run_values):
        plan = read_plan(path)
        jobs = planned_jobs(plan, shard)
    if not jobs:
        say(f"Shard {shard} has no suite, since the plan has fewer than that.", "yellow")
        return
    run_values = given(plan.run_options if run else {}) | run_values
    for job in jobs:
        check_can_run(run, {"framework": job.options.get("framework")})
    members = _members([job.out for job in jobs], reports, run_values) if run else []
    status, stale = 0, set()
    with warnings_said(ModelWarning), ExitStack() as stack:
        # Each report gives the reason if the plan ends before its suite has run.
        for files in (member.reports for member in members if member.reports):
            stack.enter_context(files.explaining_early_endings())
        with reports_of_failure(run_values):
            for suite in planned_suites(jobs, check, for_a_run=run):
                _say_written(suite, check, run)
                status |= bool(suite.stale or ("fail_on_skip" in run_values and suite.skipped))
                for member in members:
                    if suite.stale and member.folder == suite.folder:
                        stale.add(member.folder)
                        if member.reports:
                            member.reports.add_errors(_why_stale(suite))
        if current := [member for member in members if member.folder not in stale]:
            from testgen.api.chosen import Suites
            from testgen.cli.run import reported_run

            status = max(status, reported_run(Suites(path.stem, current), run_values))
    sys.exit(status)


def _members(folders: list[Path], reports: Path | None, values: dict[str, Any]) -> list["Member"]:
    from testgen.api.chosen import Member, labels_of
    from testgen.api.report_files import ReportFiles

    targets = list(dict.fromkeys(map(str, values.get("target", ["host"]))))
    members = list(map(Member, folders, labels_of(folders)))
    for index, (folder, label, _) in enumerate(members):
        if reports is not None:
            files = ReportFiles(label, reports / f"{label}.xml", reports / f"{label}.html", targets)
            members[index] = Member(folder, label, files)
    return members


def _say_written(suite: Planned, check: bool, run: bool) -> None:
    if suite.stale:
        say(_why_stale(suite), "red")
    elif check:
        say(f"{suite.folder} is up to date")
    else:
        say(f"Wrote {counted(suite.cases, 'case')} to {suite.folder}")
        say_by_reason("Skipped", [] if run else suite.skipped)


def _why_stale(suite: Planned) -> str:
    return f"{suite.folder} is out of date: {some(suite.stale)}. Run without --check."
