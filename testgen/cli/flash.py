"""`testgen flash`."""

import sys
from pathlib import Path
from typing import Any

import click

from testgen.api.run import flash_suite
from testgen.cli.options import PATH, given, option, run_options
from testgen.cli.run import reported_run

_OPTIONS = [
    option(
        "--board",
        "--target",
        "board",
        required=True,
        metavar="B",
        help="A board of `testgen list`, a target file, or a pyOCD target.",
    ),
    option("--probe", metavar="ID", help="The pyOCD probe, or part of its ID."),
    option("--gdb", metavar="HOST:PORT", help="Flash through this GDB server instead of pyOCD."),
    option("--gdb-init", metavar="COMMAND", multiple=True, help="For gdb, once connected."),
    option("--port", metavar="DEVICE", help="Take the results from this serial port."),
    option("--baud", type=click.IntRange(1), help="[default: the board's, 115200]"),
    option("--build-only", is_flag=True, help="Write .elf, .hex and .bin files; flash nothing."),
    option("--cpu", help="Such as cortex-m4.  [default: the board's, or the chip's own]"),
    option("--fpu", help="GCC's -mfpu, or none."),
    option("--unlock", is_flag=True, help="Unlock a locked chip, which erases all of it."),
]


@click.command("flash", params=[*_OPTIONS, *run_options(target=False)])
@click.argument("folder", metavar="DIR", type=PATH)
def flash_command(folder: Path, **values: Any) -> None:
    """Build a suite, flash it to a board and collect the results.

    \b
    Example:
      testgen flash generated/conv2d-reference --board nucleo-f429zi --port /dev/ttyACM0
    """
    sys.exit(reported_run(folder, given(values), flash_suite))
