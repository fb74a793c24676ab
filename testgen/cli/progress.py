"""Showing that long work goes on."""

import gc
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

_SECONDS_BETWEEN_LINES = 10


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
