"""`testgen flash`."""

import sys
from pathlib import Path
from typing import Any

import click

from testgen.cli.headings import HeadedCommand
from testgen.cli.options import connection_options, option, run_options
from testgen.cli.run import reported_flash
from testgen.cli.values import PATH, given

_BOARD = option(
    "--board",
    "--target",
    "board",
    required=True,
    metavar="B",
    help="A board of `testgen list`, a target file, or a pyOCD target.",
)
_OPTIONS = [
    *connection_options(_BOARD),
    option(
        "--build-only", is_flag=True, help="Write .elf, .hex and .bin files, and flash nothing."
    ),
]


@click.command("flash", cls=HeadedCommand, params=[*_OPTIONS, *run_options(target=False)])
@click.argument("folder", metavar="DIR", type=PATH)
def flash_command(folder: Path, **values: Any) -> None:
    """Build a suite, flash it to a board and collect the results.

    \b
    Example:
      testgen flash generated/conv2d-reference --board nucleo-f429zi --port /dev/ttyACM0
    """
    sys.exit(reported_flash(folder, given(values)))
