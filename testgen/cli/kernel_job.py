"""What `testgen grow` and `testgen mutate` share on the command line."""

from pathlib import Path

import click

from testgen.cli.options import option, run_options
from testgen.cli.values import PATH

_FROM_RUN = {
    *("alignment", "compiler", "vector_length"),
    *("runtime_root", "includes", "libraries", "defines", "kernel_sources", "cflags", "sanitize"),
    *("build_dir", "tolerance", "read_slack", "link_flags", "exclude"),
}


def kernel_options(usual_timeout: int) -> list[click.Option]:
    where = (
        "Where to run: host, a QEMU machine of `testgen list`, or a target file.  [default: host]"
    )
    hung = f"The time after which a small case counts as hung.  [default: {usual_timeout}]"
    return [
        option("--target", metavar="T", help=where),
        *(each for each in run_options() if each.name in _FROM_RUN),
        option("--timeout", type=float, metavar="SECONDS", help=hung),
        option(
            "--json", type=PATH, metavar="FILE", help="Write the results for a program to read."
        ),
    ]


def short_path(file: str) -> str:
    path = Path(file)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else file
