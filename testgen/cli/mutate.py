"""`testgen mutate`."""

import sys
from pathlib import Path
from typing import Any

import click

from testgen.api.mutate import mutate_kernel
from testgen.cli.kernel_job import kernel_options
from testgen.cli.options import option
from testgen.cli.output import say, some
from testgen.cli.progress import status_line
from testgen.cli.values import PATH, given
from testgen.search.mutation import Fate

_OPTIONS = [
    option(
        "--mutate",
        type=PATH,
        metavar="FILE",
        multiple=True,
        help="The file to mutate: a kernel source, or a header that one includes.  "
        "[default: every kernel source]",
    ),
    option(
        "--seconds", type=float, metavar="N", help="Try only as many mutants as fit in this time."
    ),
    option(
        "--seed", type=int, metavar="N", help="The seed for the order of the mutants.  [default: 0]"
    ),
    option("--verbose", is_flag=True, help="Also list the mutants that were caught."),
    *kernel_options(usual_timeout=3),
]


@click.command("mutate", params=[*_OPTIONS])
@click.argument("folder", metavar="DIR", type=PATH)
def mutate_command(folder: Path, verbose: bool, **values: Any) -> None:
    """Show which slips in your kernel a suite would miss.

    It makes small changes to copies of your files, and runs the suite against each.

    \b
    Example:
      testgen mutate generated/conv2d-reference --kernel-source my_conv.c
    """
    with status_line() as progress:
        result = mutate_kernel(folder, progress=progress, say=say, **given(values))
    for each in result.mutants:
        if verbose or each.status is not Fate.CAUGHT:
            by = f" by {each.case}" if each.case else ""
            say(f"{each.file}:{each.line}: {each.status}{by}: {each.change}")
    for note in result.notes:
        say(note, "yellow")
    if result.failing:
        say(f"The kernel fails {some(result.failing)} as it is. Only the others were used.", "red")
    say(result.summary, "red" if result.exit_status else None)
    sys.exit(result.exit_status)
