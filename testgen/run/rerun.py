"""The command that runs one case again, as a person would type it."""

import shlex
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

from testgen.run.boards import Connection
from testgen.run.settings import PathName, Settings

_FLAGS = {
    "includes": "include",
    "libraries": "library",
    "defines": "define",
    "kernel_sources": "kernel-source",
    "cflags": "cflag",
    "link_flags": "link-flag",
}
# Unlocking erases a chip, so it is never repeated unasked. The last is no option.
_LEFT_OUT = ("debug", "unlock", "library_sources")


class Place(NamedTuple):
    """Where cases run: on `target`, which is a board if there is a connection to it."""

    target: PathName = "host"
    connection: Connection | None = None
    cpu: str | None = None
    fpu: str | None = None


def rerun_command(folders: Sequence[Path], place: Place, settings: Settings) -> str:
    """It ends where the name of a case goes."""
    verb, flag = ("run", "target") if place.connection is None else ("flash", "board")
    words = [
        "testgen",
        verb,
        *(f"./{each}" if str(each)[0] == "-" else str(each) for each in folders),
    ]
    given: dict[str, object] = {flag: place.target, "cpu": place.cpu, "fpu": place.fpu}
    for options in (place.connection or Connection(), settings):
        for field in fields(options):
            if field.name not in _LEFT_OUT and getattr(options, field.name) != field.default:
                given[field.name] = getattr(options, field.name)
    for name, value in given.items():
        option = "--" + _FLAGS.get(name, name.replace("_", "-"))
        for each in (
            value if isinstance(value, Sequence) and not isinstance(value, str) else [value]
        ):
            if each is not None and (name, each) != ("target", "host"):
                words += [option] if each is True else [option, str(each)]
    return shlex.join([*words, "--only"]) + " "
