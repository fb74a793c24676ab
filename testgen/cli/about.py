"""`testgen list`, `doctor` and `harness`: what there is, and where."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from testgen.cli.headings import operator_summary
from testgen.cli.output import say
from testgen.cli.values import PATH
from testgen.extras import install_advice
from testgen.ops import OPERATORS, index
from testgen.resources import HARNESS
from testgen.run.settings import NOT_ON_WINDOWS
from testgen.run.tools import TOOLS
from testgen.user_path import given_path

_EXTRAS = (
    ("tensorflow", "tensorflow", "verify --oracle tensorflow"),
    ("tflite_micro", "tflm", "verify --oracle tflite-micro"),
    ("pyocd", "boards", "flash"),
    ("serial", "boards", "flash --port"),
)


@click.command("list")
def list_command() -> None:
    """Show the runtimes, operators, targets and conventions.

    \b
    Example:
      testgen list
    """
    from testgen.cases.features import FEATURES
    from testgen.quant.conventions import CONVENTIONS
    from testgen.runtimes import RUNTIMES, runtime_named
    from testgen.targets import TARGETS
    from testgen.targets.load import load_target

    width = max(map(len, OPERATORS)) + 2
    say("Operators")
    for name in OPERATORS:
        say(f"  {name:<{width}}{operator_summary(name)}".rstrip())
    say("Runtimes")
    for runtime in map(runtime_named, RUNTIMES):
        say(f"  {runtime.name:<18}{runtime.summary}")
        for name in OPERATORS:
            entry = index().get(name)
            if dtypes := entry["dtypes"].get(runtime.name) if entry else runtime.dtypes.get(name):
                say(f"    {name:<{width}}{', '.join(dtypes)}")
    targets = list(map(load_target, TARGETS))
    for title, key in (("Targets of `run`", "qemu"), ("Boards of `flash`", "pyocd")):
        say(title)
        for target in targets:
            if getattr(target, key):
                memory = f"{target.flash_size >> 10}K flash, {target.ram_size >> 10}K RAM"
                say(f"  {target.name:<18}{target.description}; {memory}")
    say("Features, for `lacks` and for known failures")
    for name, feature in FEATURES.items():
        say(f"  {name:<{width}}{feature.meaning}")
    say(f"Conventions\n  {', '.join(CONVENTIONS)}")


@click.command("doctor")
def doctor_command() -> None:
    """Show which tools are missing, and how to install them.

    It fails only if a run on the host would.

    \b
    Example:
      testgen doctor
    """
    broken = on_windows = sys.platform == "win32"
    if on_windows:
        say(NOT_ON_WINDOWS, "yellow")
    for tool in () if on_windows else TOOLS:
        if path := tool.find():
            say(f"found    {tool.title}: {path}", "green")
        else:
            say(f"missing  {tool.title}, for {tool.needed_for}. {tool.remedy}", "yellow")
            broken |= tool.needed_for in ("every run", "the host")
    for module, extra, purpose in _EXTRAS:
        if find_spec(module):
            say(f"found    {module}", "green")
        else:
            remedy = install_advice(extra)
            say(f"missing  {module}, for {purpose}. {remedy}", "yellow")
    sys.exit(3 if broken else 0)


@click.command("harness")
@click.option(
    "--copy",
    type=PATH,
    metavar="DIR",
    help="Copy the harness to this folder, to build without Python.",
)
@click.option("--target", metavar="FILE", help="Print a target file as CMake instead.")
def harness_command(copy: Path | None, target: str | None) -> None:
    """Print the folder of the C++ harness, for CMake.

    \b
    Example:
      cmake -B build -DTESTGEN_HARNESS="$(testgen harness)"
    """
    if copy is not None:
        from testgen.api.harness import copy_harness

        copy_harness(copy)
    if target is None:
        click.echo(os.fsencode((copy or HARNESS).as_posix()))  # CMake takes \ for an escape.
    else:
        from testgen.render.target import target_cmake
        from testgen.targets.load import load_target

        click.echo(target_cmake(load_target(given_path("--target", target))), nl=False)
