"""Printing that respects NO_COLOR and pipes."""

import os
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str = "", colour: str | None = None, err: bool = False) -> None:
    text = _CONTROL.sub("?", text)  # Names and a kernel's own output must not steer the terminal.
    encoding = getattr(sys.stderr if err else sys.stdout, "encoding", None) or "utf-8"
    text = text.encode(encoding, "backslashreplace").decode(encoding)
    plain = colour is None or os.environ.get("NO_COLOR")
    click.echo(text if plain else click.style(text, fg=colour), err=err)


@contextmanager
def warnings_said(category: type[Warning]) -> Iterator[None]:
    """Prints each such warning as a line for users, without Python's file name and source."""
    with warnings.catch_warnings(action="always", category=category):
        warnings.showwarning = lambda message, *_: say(f"Warning: {message}", "yellow", err=True)
        yield


def some(names: list[str], most: int = 3) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]).replace("\n", "\\n") + more


def say_by_reason(label: str, entries: Iterable[tuple[str, str]]) -> None:
    """One line for each reason among these (name, reason) pairs."""
    groups = defaultdict(list)
    for name, reason in entries:
        groups[reason].append(name)
    for reason, names in groups.items():
        say(f"{label} {some(names)}: {reason.rstrip('.')}.", "yellow")
