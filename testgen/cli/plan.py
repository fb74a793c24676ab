"""`testgen plan`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from testgen.api.plan import planned_suites
from testgen.cli.options import PATH, run_options, taken_for_run
from testgen.cli.output import say, say_by_reason, some
from testgen.errors import InputError

# Each of these names the cases or the files of a single suite.
_FOR_ONE_SUITE = (
    *("only", "debug", "html", "junit"),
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
    statuses = []
    names: Counter[str] = Counter()
    for suite in planned_suites(plan, check, shard):
        if suite.stale:
            say(f"{suite.folder} is out of date: {some(suite.stale)}. Run without --check.", "red")
        elif check:
            say(f"{suite.folder} is up to date")
        else:
            say(f"Wrote {suite.cases} case(s) to {suite.folder}")
        statuses.append(int(bool(suite.stale or ("fail_on_skip" in run_values and suite.skipped))))
        if run and not suite.stale:
            from testgen.cli.run import reported_run

            files = _report_files(reports, suite.folder.resolve().name, names) if reports else {}
            root = {"runtime_root": None} if suite.leaves_root_to_others else {}
            statuses.append(reported_run(suite.folder, {**run_values, **files, **root}))
        elif not check:
            say_by_reason("Skipped", suite.skipped)
    if not statuses:
        say(f"Shard {shard} has no suite, since the plan has fewer than that.", "yellow")
    sys.exit(max(statuses, default=0))


def _report_files(folder: Path, name: str, used: Counter[str]) -> dict[str, Path]:
    """Suites in different folders can have one name."""
    used[name] += 1
    stem = name if used[name] == 1 else f"{name} ({used[name]})"
    return {"junit": folder / f"{stem}.xml", "html": folder / f"{stem}.html"}
