"""How a configured build compiles each of its source files."""

import json
import os
import shlex
from pathlib import Path
from typing import NamedTuple


class Unit(NamedTuple):
    """A source file, and how the build compiles it."""

    source: Path
    command: list[str]

    @property
    def object(self) -> str:
        return self.command[self.command.index("-o") + 1]


def units_in(folder: Path) -> list[Unit]:
    entries = json.loads(os.fsdecode((folder / "compile_commands.json").read_bytes()))
    return [Unit(Path(entry["file"]), shlex.split(entry["command"])) for entry in entries]
