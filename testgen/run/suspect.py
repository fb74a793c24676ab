"""A line that a finding's cases run, and passing cases mostly do not."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

_VERBS = {"line": "run it", "branch": "take a branch there", "stop": "stop there"}
_MOST_ROWS = 3


class Suspect(NamedTuple):
    file: str | None
    line: int | None
    """Both are None in code that has no debug information."""
    function: str
    evidence: str
    """What sets the failing cases apart: they run the `line`, take a `branch` there, or `stop`."""
    failing: int
    failing_rerun: int
    passing: int
    passing_rerun: int
    """How many cases of each kind do so, and how many were run again to see."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file else f"{self.function}()"

    @property
    def is_exclusive(self) -> bool:
        """Whether it tells every failing case from every passing one."""
        return self.evidence != "stop" and (self.failing, self.passing) == (self.failing_rerun, 0)


def suspects_text(suspects: Sequence[Suspect]) -> list[str]:
    """The first few. Lines of one function that have the same evidence are named together."""
    rows = []
    for _, group in groupby(suspects, lambda suspect: suspect._replace(line=None)):
        first, *others = group
        place = first.place + "".join(f", {other.line}" for other in others)
        within = f" in {first.function}()" if first.file and first.function else ""
        counts = f"{first.failing} of {first.failing_rerun} failing"
        if first.evidence != "stop":
            counts += f" and {first.passing} of {first.passing_rerun} passing"
        rows.append(f"  {place}{within}: {counts} cases {_VERBS[first.evidence]}.")
    return ["Suspects, from the cases that were run again:", *rows[:_MOST_ROWS]] if rows else []
