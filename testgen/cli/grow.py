"""`testgen grow`."""

import sys
from itertools import groupby
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from testgen.api.grow import GrowResult, Reason, grow_suite
from testgen.cli.kernel_job import kernel_options, short_path
from testgen.cli.options import option
from testgen.cli.output import say
from testgen.cli.progress import status_line
from testgen.cli.values import PATH, given

_WHY = {
    Reason.FAILS: "fails",
    Reason.NEW_CODE: "reaches new code",
    Reason.MUTANT: "catches a mutant",
}
_OPTIONS = [
    option("--seconds", type=float, metavar="N", help="Search this long.  [default: 30]"),
    option("--seed", type=int, metavar="N", help="The seed of the random data.  [default: 0]"),
    *kernel_options(usual_timeout=1),
]


@click.command("grow", params=[*_OPTIONS])
@click.argument("folder", metavar="DIR", type=PATH)
def grow_command(folder: Path, **values: Any) -> None:
    """Add cases that reach more of your kernel.

    It searches by the kernel's own branches and comparisons. Cases that fail are added too.

    \b
    Example:
      testgen grow generated/conv2d-reference --kernel-source my_conv.c
    """
    with status_line() as progress:
        result = grow_suite(folder, progress=progress, say=say, **given(values))
    _report(result)
    sys.exit(result.exit_status)


def _report(result: GrowResult) -> None:
    for case, reason in result.added:
        say(f"Added {case.name}, which {_WHY[reason]}: {case.describe()}")
    for (file, function), lines in groupby(result.unreached, lambda at: (at.file, at.function)):
        numbers = ", ".join(f"{each.line}{' (in part)' * each.partly}" for each in lines)
        say(f"Unreached in {function}(): {short_path(file)}:{numbers}", "yellow")
    for failure in result.failures:
        say(f"Failed: {failure.name}", "red")
        say(indent(failure.message.rstrip(), "  "))
    if result.failures:
        say(f"For a diagnosis: {result.rerun.removesuffix('--only ').rstrip()}")
    for note in result.notes:
        say(note, "yellow")
    say(result.summary, "red" if result.exit_status else "green")
