"""`testgen all`."""

import sys
from typing import Any

import click

from testgen.api.all import as_suites, check_run_options, write_all
from testgen.api.written import Written
from testgen.cli.generate import (
    check_can_run,
    extended_option,
    level_option,
    reports_of_failure,
    say_idle_rounding,
    suite_options,
)
from testgen.cli.headings import HeadedCommand
from testgen.cli.options import option, run_options, taken_for_run
from testgen.cli.output import say, say_by_reason
from testgen.cli.values import given
from testgen.model.case import Skipped
from testgen.runtimes import name_of
from testgen.words import counted

_OPTIONS = [
    *suite_options("Write each suite to DIR/<operator>-<runtime>.  [default: generated]"),
    option(
        "--dtype",
        metavar="TYPE,...",
        help="Write only these dtypes, for the operators that have them.",
    ),
    level_option(),
    extended_option(),
    option("--operators", metavar="NAME,...", help="Take only these operators."),
]


@click.command("all", cls=HeadedCommand, params=[*_OPTIONS, *run_options()])
def all_command(run: bool, **values: Any) -> None:
    """Write the default suite of every operator that a runtime has.

    --run builds and runs them as one, in which a case is called <operator>.<case>.

    \b
    Example:
      testgen all --level smoke --run --junit report.xml
    """
    run_values = taken_for_run(values, run)
    check_can_run(run, values)
    outcomes = []
    with reports_of_failure(run_values):
        runtime, targets = values["runtime"] or "reference", run_values.get("target", ())
        if run:
            check_run_options(runtime, targets, run_values)
        for each in write_all(for_a_run=run, **given(values)):
            outcomes.append(each)
            if isinstance(each.written, Skipped):
                say_by_reason("Skipped", [each.written])
                continue
            skipped = f", and skipped {len(each.written.skipped)}" * bool(each.written.skipped)
            say(f"Wrote {counted(each.written.cases, 'case')} to {each.folder}{skipped}")
    suites = [each.written for each in outcomes if isinstance(each.written, Written)]
    cases = counted(sum(each.cases for each in suites), "case")
    say(f"Wrote {cases} for {name_of(runtime)} in {counted(len(suites), 'suite')}")
    say_idle_rounding({rule for each in suites for rule in each.roundings}, values["rounding"])
    say_by_reason("No model for", [entry for each in suites for entry in each.without_model])
    if run:
        from testgen.cli.run import reported_run

        sys.exit(reported_run(as_suites(outcomes), run_values))
    any_skipped = len(suites) < len(outcomes) or any(each.skipped for each in suites)
    sys.exit(1 if any_skipped and run_values else 0)
