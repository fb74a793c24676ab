"""`testgen plan`."""

import sys
from pathlib import Path

import click

from testgen.api.plan import planned_suites
from testgen.cli.options import PATH
from testgen.cli.output import say, say_by_reason, some
from testgen.errors import InputError


@click.command("plan")
@click.argument("plan", metavar="FILE.toml", type=PATH)
@click.option("--check", is_flag=True, help="Write nothing, and fail if a suite is out of date.")
@click.option("--shard", metavar="I/N", help="Take only the Ith of N shares of the suites, from 1.")
@click.option("--run", is_flag=True, help="Build and run each suite too.")
@click.option("--target", metavar="T", help="With --run.  [default: host]")
@click.option("--fail-on-skip", is_flag=True, help="Count a skipped case as a failure.")
def plan_command(
    plan: Path, check: bool, shard: str | None, run: bool, target: str | None, fail_on_skip: bool
) -> None:
    """Write the suites that a plan file lists.

    \b
    Example:
      testgen plan testgen.toml --shard 1/4 --run
    """
    if target and not run:
        raise InputError("--target is for running the suites. Add --run, or drop it.")
    statuses = []
    for suite in planned_suites(plan, check, shard):
        if suite.stale:
            say(f"{suite.folder} is out of date: {some(suite.stale)}. Run without --check.", "red")
        else:
            done = (
                f"{suite.folder} is up to date"
                if check
                else f"Wrote {suite.cases} case(s) to {suite.folder}"
            )
            say(done)
        statuses.append(int(bool(suite.stale or (fail_on_skip and suite.skipped))))
        if run and not suite.stale:
            from testgen.cli.run import reported_run

            statuses.append(
                reported_run(
                    suite.folder, {"target": target or "host", "fail_on_skip": fail_on_skip}
                )
            )
        elif not check:
            say_by_reason("Skipped", suite.skipped)
    if not statuses:
        say(f"Shard {shard} has no suite, since the plan has fewer than that.", "yellow")
    sys.exit(max(statuses, default=0))
