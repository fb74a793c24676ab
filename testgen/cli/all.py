"""`testgen all`."""

import sys
from typing import Any

import click

from testgen.api.all import all_suites, check_run_options, joined_suite, write_joined
from testgen.cli.generate import (
    extended_option,
    level_option,
    reports_of_failure,
    say_idle_rounding,
    say_without_model,
    suite_options,
)
from testgen.cli.headings import HeadedCommand
from testgen.cli.options import given, option, run_options, taken_for_run
from testgen.cli.output import say, say_by_reason
from testgen.suite import Suite

_OPTIONS = [
    *suite_options("Each suite goes in DIR/<operator>-<runtime>.  [default: generated]"),
    option("--dtype", metavar="TYPE,...", help="Only these, in the operators that have them."),
    level_option(),
    extended_option(),
    option("--operators", metavar="NAME,...", help="Only these operators."),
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
    outcomes = []
    with reports_of_failure(run_values):
        runtime, targets = values["runtime"] or "reference", run_values.get("target", ())
        check_run_options(runtime, targets, run_values)
        for each in all_suites(**given(values)):
            outcomes.append(each)
            if isinstance(each, Suite):
                skipped = f", and skipped {len(each.skipped)}" * bool(each.skipped)
                say(f"Wrote {len(each.cases)} case(s) to {each.folder}{skipped}")
            else:
                say_by_reason("Skipped", [each])
        joined = joined_suite(outcomes)
        if run:
            write_joined(joined)
    suites = sum(isinstance(each, Suite) for each in outcomes)
    say(f"Wrote {len(joined.cases)} case(s) for {joined.runtime_name} in {suites} suite(s)")
    say_idle_rounding(joined, values["rounding"])
    if values["emit_tflite"]:
        say_without_model(joined)
    if run:
        from testgen.cli.run import reported_run

        sys.exit(reported_run(joined.folder, run_values))
    sys.exit(1 if joined.skipped and run_values else 0)
