"""`testgen adapter`."""

import shlex
from pathlib import Path

import click

from testgen.api.harness import write_adapter
from testgen.cli.completion import completing
from testgen.cli.options import PATH
from testgen.cli.output import say
from testgen.ops import OPERATORS


@click.command("adapter")
@click.argument("operator", shell_complete=completing(OPERATORS))
@click.option("--out", type=PATH, metavar="FILE", help="[default: my_conv.c for conv2d]")
def adapter_command(operator: str, out: Path | None) -> None:
    """Write a working adapter, to put your own kernel in.

    \b
    Example:
      testgen adapter conv2d && testgen conv2d --dtype int8 --run --kernel-source my_conv.c
    """
    path = write_adapter(operator, out)
    command = shlex.join(["testgen", "run", "DIR", "--kernel-source", str(path)])
    say(f"Wrote {path}. Call your kernel from it, then: {command}")
