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

    def forget(self, other: "Counts", but_for: "Counts") -> None:
        """Drops the lines and branches that ran in `other`, and not in `but_for`."""
        for line in (+other.lines).keys() - (+but_for.lines).keys():
            del self.lines[line]
        for branch in (+other.branches).keys() - (+but_for.branches).keys():
            del self.branches[branch]

    def add(self, other: "Counts") -> None:
        for name, counter in vars(self).items():
            counter.update(getattr(other, name))
