"""`testgen <operator>`, whose options follow from the operator's declaration."""

import sys
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import click

from testgen.api.generate import generate
from testgen.cases.requests import SUITE_OPTIONS
from testgen.cli.completion import completing
from testgen.cli.headings import HeadedCommand, Option, under
from testgen.cli.options import (
    declared_option,
    option,
    rounding_option,
    run_options,
    runtime_option,
    taken_for_run,
)
from testgen.cli.output import say, say_by_reason
from testgen.cli.values import PATH, given
from testgen.errors import InputError
from testgen.model.parameters import DATA
from testgen.ops import spec_named
from testgen.ops.rounding_rules import RoundingRules
from testgen.ops.spec import OperatorSpec
from testgen.quant.rounding import Rounding
from testgen.suite import Suite
from testgen.words import counted

_CHOSEN_ROUNDINGS = {Rounding.DOUBLE, Rounding.SINGLE, Rounding.FLOAT64}


def operator_command(name: str) -> click.Command:
    spec = spec_named(name)
    data = [each for each in spec.options if each.kind is DATA]
    shapes = [each for each in spec.options if each.kind is not DATA]
    params = [
        *suite_options(f"The suite's folder.  [default: generated/{name}-<runtime>]"),
        *_case_options(spec),
        *under("Shapes and settings", map(declared_option, shapes)),
        *under("Your own data", map(declared_option, data)),
        *run_options(),
    ]
    return HeadedCommand(
        name,
        callback=partial(write_and_run, partial(generate, name)),
        params=[*params],
        help=f"Write a suite for {spec.operator.__name__}: the default one or, with any shape or "
        f"data option, cases of that shape.\n\n\b\nExample:\n  testgen {name} {spec.example}",
    )


def write_and_run(write: Callable[..., Suite], run: bool, **values: Any) -> None:
    run_values = taken_for_run(values, run)
    check_can_run(run, values)
    with reports_of_failure(run_values):
        suite = write(**given(values))
    say(f"Wrote {counted(len(suite.cases), 'case')} for {suite.runtime_name} to {suite.folder}")
    say_idle_rounding({case.rounding for case in suite.cases}, values["rounding"])
    if values["emit_tflite"]:
        from testgen.api.written import Written

        say_by_reason("No model for", Written.of(suite, emits_models=True).without_model)
    if run:
        from testgen.api.chosen import Suites
        from testgen.api.written import mark_untouched
        from testgen.cli.run import reported_run

        if not run_values.get("build_dir"):  # That option keeps the suite's folder clean.
            mark_untouched(suite)
        sys.exit(reported_run(Suites.given(suite.folder), run_values))
    say_by_reason("Skipped", suite.skipped)
    sys.exit(1 if suite.skipped and run_values else 0)


def check_can_run(run: bool, values: dict[str, Any]) -> None:
    if run and str(values["framework"]).lower() == "unity":
        raise InputError("Your own build runs a suite for Unity. Drop --run, or drop --framework.")


def reports_of_failure(run_values: dict[str, Any]) -> AbstractContextManager[None]:
    paths: dict[str, Any] = {k: run_values.get(k) for k in ("junit", "html", "json", "coverage")}
    if not any(paths.values()) or "debug" in run_values:
        return nullcontext()
    from testgen.api.report_files import ReportFiles

    return ReportFiles("testgen", **paths).explaining_early_endings()


def suite_options(about_out: str) -> list[Option]:
    return [
        runtime_option(),
        option("--out", type=PATH, metavar="DIR", help=about_out),
        option("--seed", type=int, metavar="N", help="The seed of the random data.  [default: 0]"),
        option("--run", is_flag=True, help="Build and run the cases after writing them."),
        rounding_option(),
        option("--emit-tflite", is_flag=True, help="Also write models/<case>.tflite."),
        option(
            "--standalone",
            is_flag=True,
            help="Write tests that need only the runtime and GoogleTest, and not testgen's "
            "harness.",
        ),
        option(
            "--framework",
            metavar="gtest|unity",
            help="The test framework. Tests for Unity are C99, and need no C++ compiler.  "
            "[default: gtest]",
        ),
        option("--allow-aborts", is_flag=True, help="Keep cases on which the runtime would abort."),
    ]


def level_option() -> Option:
    levels = SUITE_OPTIONS["level"].kind.choices
    return option(
        "--level",
        metavar="|".join(levels),
        help="The size of the default suite. realistic has the layers of real models "
        "instead, for measuring speed.",
        shell_complete=completing(levels),
    )


def extended_option() -> Option:
    return option(
        "--extended",
        is_flag=True,
        help="Add the rarer dtypes and forms, which a default suite leaves out.",
    )


def _case_options(spec: OperatorSpec) -> list[Option]:
    operator = spec.operator
    has_extended = bool(operator.extended_dtypes) or any(f.is_extended for f in spec.families.all)
    dtypes = (
        f"The dtypes to write, among {', '.join(operator.dtypes)}.  [default: all that the runtime "
        f"has{', or int8 if you give a shape' * ('int8' in operator.dtypes)}]"
    )
    bias_bits = option(
        "--bias-bits", type=int, metavar="64|32", help="The width of the bias in int16 cases."
    )
    return [
        option(
            "--dtype", metavar="TYPE,...", help=dtypes, shell_complete=completing(operator.dtypes)
        ),
        *[bias_bits] * bool(operator.bias_widths),
        level_option(),
        *[extended_option()] * has_extended,
        option(
            "--count", metavar="N", help="The number of random cases for each dtype.  [default: 1]"
        ),
    ]


def say_idle_rounding(used: Collection[Rounding | None], rounding: str | None) -> None:
    rules = RoundingRules.named(rounding)
    choices = {Rounding.FLOAT64} if rules.usual is Rounding.FLOAT64 else _CHOSEN_ROUNDINGS
    if rounding and not choices.intersection(used):
        say("Warning: --rounding has no effect, since no case here has that choice.", "yellow")
