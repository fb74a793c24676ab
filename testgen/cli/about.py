"""`testgen list`, `doctor` and `harness`: what there is, and where."""

import sys
from importlib.util import find_spec
from pathlib import Path

import click

from testgen.api.harness import copy_harness
from testgen.cli.options import PATH
from testgen.cli.output import say
from testgen.resources import HARNESS
from testgen.run.tools import TOOLS

_EXTRAS = (
    ("tensorflow", "tensorflow", "verify --oracle tensorflow"),
    ("tflite_micro", "tflm", "verify --oracle tflite-micro"),
)


@click.command("list")
def list_command() -> None:
    """Show the runtimes, operators and conventions.

    \b
    Example:
      testgen list
    """
    from testgen.quant.conventions import CONVENTIONS
    from testgen.runtimes import RUNTIMES, runtime_named

    say("Runtimes")
    for runtime in map(runtime_named, RUNTIMES):
        say(f"  {runtime.name:<18}{runtime.summary}")
        for operator, dtypes in runtime.dtypes.items():
            say(f"    {operator:<16}{', '.join(dtypes)}")
    say(f"Conventions\n  {', '.join(CONVENTIONS)}")


@click.command("doctor")
def doctor_command() -> None:
    """Show which tools are missing, and how to install them.

    It fails only if a run on the host would.

    \b
    Example:
      testgen doctor
    """
    broken = False
    for tool in TOOLS:
        if path := tool.find():
            say(f"found    {tool.title}: {path}", "green")
        else:
            say(f"missing  {tool.title}, for {tool.needed_for}. {tool.remedy}", "yellow")
            broken |= tool.needed_for in ("every run", "the host")
    for module, extra, purpose in _EXTRAS:
        if find_spec(module):
            say(f"found    {module}", "green")
        else:
            remedy = f"In testgen's checkout, run: pip install '.[{extra}]'"
            say(f"missing  {module}, for {purpose}. {remedy}", "yellow")
    sys.exit(3 if broken else 0)


@click.command("harness")
@click.option("--copy", type=PATH, metavar="DIR", help="Copy it there, to build without Python.")
def harness_command(copy: Path | None) -> None:
    """Print the folder of the C++ harness, for CMake.

    \b
    Example:
      cmake -B build -DTESTGEN_HARNESS="$(testgen harness)"
    """
    if copy is not None:
        copy_harness(copy)
    click.echo(copy or HARNESS)
