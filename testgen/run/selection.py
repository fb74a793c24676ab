"""Chooses cases by name: --only and --exclude."""

import difflib
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from testgen.errors import InputError
from testgen.run.results import CaseResult, Status
from testgen.suite import Suite


def select(names: Sequence[str], patterns: Sequence[str], asked: str = "--only") -> set[str]:
    """A pattern is a whole name, a glob, or else any part of a name. `asked` is what gave it."""
    chosen: set[str] = set()
    for pattern in patterns:
        if not (found := _meant_by(names, pattern)):
            near = difflib.get_close_matches(pattern, names, 1)
            hint = f"Did you mean '{near[0]}'?" if near else "The names are in manifest.json."
            raise InputError(f"{asked} '{pattern}' matches no case. {hint}")
        chosen.update(found)
    return chosen if patterns else set(names)


def without(names: Collection[str], patterns: str | Sequence[str]) -> set[str]:
    """A pattern need not match, so that one command line serves every suite."""
    listed = [patterns] if isinstance(patterns, str) else patterns
    left = set(names).difference(*(_meant_by(names, pattern) for pattern in listed))
    if not left:
        raise InputError("--exclude leaves no case. Narrow its pattern.")
    return left


def _meant_by(names: Collection[str], pattern: str) -> list[str]:
    return _matching(names, pattern) or [name for name in names if pattern in name]


def _matching(names: Collection[str], pattern: str) -> list[str]:
    """Among several suites, a pattern may leave out the suite's label."""
    if pattern in names:
        return [pattern]
    return [n for n in names if fnmatchcase(n, pattern) or fnmatchcase(n, f"*.{pattern}")]


def chosen_names(
    names: Sequence[str], only: str | Sequence[str], exclude: str | Sequence[str]
) -> set[str]:
    return without(select(names, [only] if isinstance(only, str) else only), exclude)


def skipped_results(suite: Suite, names: set[str]) -> list[CaseResult]:
    """For the chosen cases that were skipped when the suite was written."""
    return [
        CaseResult(name, Status.SKIPPED, "unsupported", reason)
        for name, reason in suite.skipped
        if name in names
    ]
