"""How often each line and branch ran."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple


class Line(NamedTuple):
    """Code without debug information has the file "" and the number 0."""

    file: str
    number: int
    function: str


class Branch(NamedTuple):
    """One of the ways on from a line."""

    line: Line
    way: int


@dataclass
class Counts:
    """What could have run, and did not, has a count of 0."""

    lines: Counter[Line] = field(default_factory=Counter)
    branches: Counter[Branch] = field(default_factory=Counter)
    calls: Counter[Line] = field(default_factory=Counter)
    """By each function's first line."""
    instructions: Counter[Line] = field(default_factory=Counter)
    instructions_run: Counter[Line] = field(default_factory=Counter)
    """These two are by function too, and only for code that QEMU traced."""

    @classmethod
    def merged(cls, several: Iterable["Counts | None"]) -> "Counts":
        total = cls()
        for counts in filter(None, several):
            total.add(counts)
        return total

    def add(self, other: "Counts") -> None:
        for name, counter in vars(self).items():
            counter.update(getattr(other, name))
