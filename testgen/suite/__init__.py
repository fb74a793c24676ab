"""Writes and reads a suite folder."""

from pathlib import Path
from typing import NamedTuple

from testgen.model.case import Case, Skipped
from testgen.runtimes import name_of

MANIFEST = "manifest.json"
VECTORS = "vectors.npz"


class Suite(NamedTuple):
    folder: Path
    runtime: str
    """Its name, or the path of the user's file."""
    seed: int
    cases: list[Case]
    skipped: list[Skipped]
    standalone: bool
    framework: str = "gtest"
    labels: tuple[str, ...] = ()
    """If it is several suites joined, theirs. A case is then called <label>.<name>."""

    @property
    def runtime_name(self) -> str:
        return name_of(self.runtime)

    @property
    def names(self) -> list[str]:
        """Of all its cases, the skipped ones too."""
        return [case.name for case in self.cases] + [name for name, _ in self.skipped]

    def label_of(self, name: str) -> str:
        """Of the suite that this case comes from, or nothing if this one is not joined."""
        label = name.partition(".")[0]
        return label if label in self.labels else ""
