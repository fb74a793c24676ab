"""Writes and reads a suite folder."""

from pathlib import Path
from typing import NamedTuple

from testgen.model.case import Case, Skipped

MANIFEST = "manifest.json"
VECTORS = "vectors.npz"


class Suite(NamedTuple):
    folder: Path
    runtime: str
    seed: int
    cases: list[Case]
    skipped: list[Skipped]
    standalone: bool

    @property
    def names(self) -> list[str]:
        """Of all its cases, the skipped ones too."""
        return [case.name for case in self.cases] + [name for name, _ in self.skipped]
