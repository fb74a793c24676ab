"""What `testgen grow` and `testgen mutate` share on the command line."""

import gc
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from testgen.cli.options import PATH, option, run_options

_FROM_RUN = {
    *("alignment", "compiler", "vector_length"),
    *("runtime_root", "includes", "libraries", "defines", "kernel_sources", "cflags", "sanitize"),
    *("build_dir", "tolerance", "read_slack", "link_flags", "exclude"),
}
_SECONDS_BETWEEN_LINES = 10


def kernel_options(usual_timeout: int) -> list[click.Option]:
    where = "host, a QEMU machine of `testgen list`, or a target file.  [default: host]"
    hung = f"When a small case counts as hung.  [default: {usual_timeout}]"
    return [
        option("--target", metavar="T", help=where),
        *(each for each in run_options() if each.name in _FROM_RUN),
        option("--timeout", type=float, metavar="SECONDS", help=hung),
        option("--json", type=PATH, metavar="FILE", help="Write the results for programs."),
    ]


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """One line that changes on a terminal, and now and then a new one in a log."""
    gc.set_threshold(10_000)  # Unlike most commands, these run long enough to pile up cycles.
    live, shown = sys.stderr.isatty(), time.monotonic()

    def show(text: str) -> None:
        nonlocal shown
        if time.monotonic() - shown >= (0.1 if live else _SECONDS_BETWEEN_LINES):
            shown = time.monotonic()
            # The cursor goes back, so that the next line of any kind replaces this one.
            click.echo(f"\x1b[K{text}\r" if live else text, err=True, nl=not live)

    try:
        yield show
    finally:
        click.echo("\x1b[K" * live, err=True, nl=False)


def short_path(file: str) -> str:
    path = Path(file)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else file
