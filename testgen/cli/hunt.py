"""`testgen hunt` and `testgen shrink`."""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from testgen.api.hunt import hunt_operator, shrink_case
from testgen.api.hunt_result import HuntResult
from testgen.api.report_files import ReportFiles
from testgen.cli.headings import HeadedCommand, OperatorGroup, Option, under
from testgen.cli.options import (
    connection_options,
    declared_option,
    option,
    rounding_option,
    run_options,
    runtime_option,
)
from testgen.cli.output import say
from testgen.cli.progress import status_line
from testgen.cli.values import PATH, given
from testgen.errors import TestgenError
from testgen.ops import spec_named
from testgen.run.results import Status
from testgen.search.drawing import pinnable
from testgen.search.search import Tally

_FROM_RUN = {
    *("target", "runtime_root", "includes", "libraries", "defines", "kernel_sources", "cflags"),
    *("sanitize", "console", "html", "build_dir", "tolerance", "read_slack", "link_flags"),
    *("json", "alignment", "compiler", "vector_length"),
}


def _shared_options(usual_out: str) -> list[Option]:
    return [
        option(
            "--out",
            type=PATH,
            metavar="DIR",
            help=f"The folder for the findings.  [default: generated/{usual_out}]",
        ),
        *(each for each in run_options() if each.name in _FROM_RUN),
        option(
            "--timeout",
            type=float,
            metavar="SECONDS",
            help="The time after which a small case counts as hung.  [default: 1]",
        ),
        *connection_options(
            option("--board", metavar="B", help="Run on this board, as `testgen flash` does.")
        ),
    ]


def _budget_options() -> list[Option]:
    return [
        option("--seconds", type=float, metavar="N", help="Search this long.  [default: 60]"),
        option("--cases", type=int, metavar="N", help="Try this many cases."),
        option(
            "--seed",
            type=int,
            metavar="N",
            help="The seed of the random cases.  [default: a new one, which is printed]",
        ),
    ]


def _graph_command() -> click.Command:
    from testgen.api.hunt_graph import hunt_graph

    options = [
        option(
            "--runtime", metavar="NAME", help="A runtime that has an interpreter.  [default: tflm]"
        ),
        *_budget_options(),
        option(
            "--dtype",
            metavar="TYPE,...",
            help="The dtypes of a graph's first input.  [default: int8,int16,float32]",
        ),
        option("--operators", metavar="NAME,...", help="Take only these operators."),
        rounding_option(),
        *_shared_options("hunt-graph-<runtime>"),
    ]
    return HeadedCommand(
        "graph",
        callback=partial(_hunt, "graph", hunt_graph),
        params=[*options],
        help="Search for failing graphs of 2 to 10 layers, and shrink them.\n\n\b\nExample:\n"
        "  testgen hunt graph --seconds 30 --runtime-root ~/tflite-micro",
    )


class _Operators(OperatorGroup):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return ["graph", *super().list_commands(ctx)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name == "graph":
            return _graph_command()
        spec = spec_named(cmd_name)
        bias_bits = option(
            "--bias-bits", type=int, metavar="64|32", help="The width of the bias in int16 cases."
        )
        pins = (p._replace(help=p.help.partition("  [")[0], default=None) for p in pinnable(spec))
        options = [
            runtime_option(),
            *_budget_options(),
            option(
                "--dtype",
                metavar="TYPE,...",
                help="The dtypes to try.  [default: all that the runtime has]",
            ),
            *[bias_bits] * bool(spec.operator.bias_widths),
            rounding_option(),
            *under("Shapes and settings to pin", map(declared_option, pins)),
            *_shared_options(f"hunt-{cmd_name}-<runtime>"),
            *(each for each in run_options() if each.name == "no_suspects"),
        ]
        return HeadedCommand(
            cmd_name,
            callback=partial(_hunt, cmd_name, partial(hunt_operator, cmd_name)),
            params=[*options],
            help=f"Search for failing {spec.operator.__name__} cases, and shrink them. A shape "
            "option pins that size or setting; the others are random.\n\n\b\nExample:\n"
            f"  testgen hunt {cmd_name} --seconds 30 --kernel-source mine.c",
        )


@click.group("hunt", cls=_Operators, subcommand_metavar="OPERATOR [OPTIONS]", options_metavar="")
def hunt_command() -> None:
    """Search for failing cases, and shrink them.

    `testgen hunt OPERATOR --help` lists the options, such as --runtime, --seconds and --target.
    `testgen hunt graph` searches among small graphs of several operators.

    \b
    Example:
      testgen hunt conv2d --seconds 30 --kernel-source my_conv.c --html hunt.html
    """


def _hunt(what: str, search: Callable[..., HuntResult], **values: Any) -> None:
    def hunt(**options: Any) -> HuntResult:
        with status_line() as show:
            return search(progress=lambda tally: show(_so_far(tally)), say=say, **options)

    _on_each_target(f"hunt {what}", hunt, given(values))


@click.command(
    "shrink", cls=HeadedCommand, params=[*_shared_options("shrunk-<operator>-<runtime>")]
)
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("case")
def shrink_command(folder: Path, case: str, **values: Any) -> None:
    """Shrink a suite's failing case to a bug report.

    \b
    Example:
      testgen shrink generated/conv2d-reference even_filter_int8 --kernel-source my_conv.c
    """
    _on_each_target(f"shrink {case}", partial(shrink_case, folder, case, say=say), given(values))


def _on_each_target(title: str, job: Callable[..., HuntResult], options: dict[str, Any]) -> None:
    """Exits with the worst status. The page holds every target's."""
    targets = list(dict.fromkeys(options.pop("target", [None])))
    labels = [str(target or options.get("board", "host")) for target in targets]
    html, json = options.pop("html", None), options.pop("json", None)
    files = ReportFiles(title, html=html, json=json, targets=labels)
    statuses = []
    with files.explaining_early_endings(), tempfile.TemporaryDirectory(prefix="testgen-") as folder:
        page = Path(folder, "page.html") if files.html else None
        for target, label in zip(targets, labels, strict=True):
            if len(targets) > 1:
                say(f"On {target}:")
            try:
                result = job(target=target, html=page, **options)
            except TestgenError as error:
                say(f"Error: {error}", err=True)
                files.add_error(label, str(error))
                statuses.append(error.exit_status)
                continue
            _report(result)
            statuses.append(result.exit_status)
            files.add(result.part(label, page.read_bytes() if page else b""))
    sys.exit(max(statuses))


def _so_far(tally: Tally) -> str:
    failed = tally.counts[Status.FAILED]
    return f"{tally.seconds:.0f} s: {tally.counts.total():,} cases, {failed:,} failed"


def _report(result: HuntResult) -> None:
    for number, (bug, report) in enumerate(zip(result.bugs, result.reports, strict=True), 1):
        failure, dtypes = bug.smallest.result, ", ".join(sorted(bug.dtypes))
        assert failure.finding is not None
        say(f"Finding {number} of {len(result.bugs)}: {failure.name}, seen in {dtypes}", "red")
        lines = [*failure.finding.lines(), failure.explanation, f"Report: {report}"]
        say(indent("\n".join(lines), "  "))
    for note in result.notes:
        say(note, "yellow")
    if result.error:
        say(f"Error: {result.error}", "red", err=True)
    say(result.summary, "red" if result.exit_status else "green")
