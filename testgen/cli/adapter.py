"""`testgen adapter`."""

import shlex
from pathlib import Path

import click

from testgen.api.adapter import write_adapter, write_runtime_file
from testgen.cli.completion import completing
from testgen.cli.output import say
from testgen.cli.values import PATH
from testgen.errors import InputError
from testgen.ops import OPERATORS
from testgen.runtimes import is_runtime_file


@click.command("adapter")
@click.argument(
    "operators",
    metavar="OPERATOR...",
    nargs=-1,
    required=True,
    shell_complete=completing(OPERATORS),
)
@click.option(
    "--out", type=PATH, metavar="FILE", help="The file to write.  [default: my_conv.c for conv2d]"
)
@click.option(
    "--runtime",
    type=PATH,
    metavar="FILE.toml",
    help="Write this runtime file for a whole library, with an adapter for each operator.",
)
def adapter_command(operators: tuple[str, ...], out: Path | None, runtime: Path | None) -> None:
    """Write a working adapter, to put your own kernel in.

    \b
    Example:
      testgen adapter conv2d && testgen conv2d --dtype int8 --run --kernel-source my_conv.c
      testgen adapter conv2d add --runtime my_lib.toml && testgen all --runtime my_lib.toml --run
    """
    names = [name for each in operators for name in each.split(",") if name]
    if out and (runtime or len(names) > 1) and (runtime or not is_runtime_file(out)):
        raise InputError("--out names one adapter. Drop it, or give one operator.")
    if description := runtime or (out if out and is_runtime_file(out) else None):
        paths = write_runtime_file(names, description)
        command = ["testgen", "all", "--runtime", description.as_posix(), "--run"]
    else:
        paths = [write_adapter(name, out) for name in names]
        command = [
            "testgen",
            "run",
            "DIR",
            *(w for p in paths for w in ("--kernel-source", p.as_posix())),
        ]
    files, them = ", ".join(map(str, paths)), "it" if len(paths) == 1 else "the adapters"
    say(f"Wrote {files}. Call your kernel from {them}, then: {shlex.join(command)}")
