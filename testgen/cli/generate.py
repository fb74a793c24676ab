"""`testgen <operator>`, whose options follow from the operator's declaration."""

import sys
from typing import Any

import click

from testgen.api.generate import generate
from testgen.case import Operator
from testgen.cli.options import PATH, given, option, run_options
from testgen.cli.output import say, say_by_reason
from testgen.errors import InputError, UnsupportedError
from testgen.ops import LEVELS, kit_named
from testgen.parameters import FLAG, Parameter
from testgen.runtimes import RUNTIMES
from testgen.suite import Suite


def operator_command(name: str) -> click.Command:
    kit = kit_named(name)
    for_run = run_options()

    def write_and_run(run: bool, **values: Any) -> None:
        run_values = given({str(o.name): values.pop(str(o.name)) for o in for_run})
        needs_run = [o.opts[0] for o in for_run if o.name in run_values.keys() - {"fail_on_skip"}]
        if needs_run and not run:
            raise InputError(f"{needs_run[0]} is for running the suite. Add --run, or drop it.")
        suite = generate(name, **given(values))
        say(f"Wrote {len(suite.cases)} case(s) for {suite.runtime} to {suite.folder}")
        if values["emit_tflite"]:
            _say_without_model(suite)
        if run:
            from testgen.cli.run import run_and_report

            run_and_report(suite.folder, run_values)
        say_by_reason("Skipped", suite.skipped)
        sys.exit(1 if suite.skipped and run_values else 0)

    return click.Command(
        name,
        callback=write_and_run,
        params=[*_suite_options(kit.operator), *map(_declared_option, kit.options), *for_run],
        short_help=f"Write a {kit.operator.__name__} suite.",
        help=f"Write a {kit.operator.__name__} suite: the default one or, with any shape or data "
        f"option, cases of that shape.\n\n\b\nExample:\n  testgen {name} {kit.example}",
    )


def _suite_options(operator: type[Operator]) -> list[click.Option]:
    name, dtypes = operator.name, ", ".join(operator.dtypes)
    bias_bits = option("--bias-bits", type=int, metavar="64|32", help="The bias of int16 cases.")
    return [
        option("--runtime", metavar="NAME", help=f"{', '.join(RUNTIMES)}.  [default: reference]"),
        option("--out", type=PATH, metavar="DIR", help=f"[default: generated/{name}-<runtime>]"),
        option("--seed", type=int, metavar="N", help="[default: 0]"),
        option("--run", is_flag=True, help="Build and run it too."),
        option(
            "--dtype",
            metavar="TYPE,...",
            help=f"{dtypes}.  [default: all that the runtime has; int8 for a shape]",
        ),
        *[bias_bits] * bool(operator.bias_widths),
        option("--rounding", metavar="double|single", help="As the library was built."),
        option("--level", metavar="|".join(LEVELS), help="The size of the default suite."),
        option("--emit-tflite", is_flag=True, help="Also write models/<case>.tflite."),
        option("--standalone", is_flag=True, help="Need only the runtime and GoogleTest."),
        option("--count", metavar="N", help="Random cases for each dtype.  [default: 1]"),
    ]


def _declared_option(parameter: Parameter) -> click.Option:
    if parameter.kind is FLAG:
        return option(parameter.flag, is_flag=True, help=parameter.help)
    return option(parameter.flag, metavar=parameter.kind.metavar, help=parameter.help_with_default)


def _say_without_model(suite: Suite) -> None:
    entries = []
    for case in suite.cases:
        try:
            case.operator.tflite(case)
        except UnsupportedError as reason:
            entries.append((case.name, f"the format has {str(reason).partition(';')[0]}"))
    say_by_reason("No model for", entries)
