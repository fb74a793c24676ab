"""A line that a finding's cases run, and passing cases mostly do not."""

from typing import NamedTuple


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
