"""Chooses cases by name: --only, --exclude and --known-failures."""

import difflib
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from testgen.errors import InputError
from testgen.run.results import CaseResult, RunResult, Status
from testgen.suite import Suite
from testgen.textfile import read_text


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


def read_known_failures(path: Path) -> list[str]:
    """One name or glob on each line. '#' starts a comment."""
    lines = (line.partition("#")[0].strip() for line in read_text(path).splitlines())
    return [line for line in lines if line]


def known_names(patterns: Sequence[str], names: Sequence[str]) -> set[str]:
    return {name for pattern in patterns for name in _matching(names, pattern)}


def apply_known_failures(run: RunResult, patterns: Sequence[str], names: Sequence[str]) -> None:
    listed = known_names(patterns, names)
    for pattern in patterns:
        if not _matching(names, pattern):
            run.notes.append(f"The known failure '{pattern}' matches no case in this suite.")
    for result in run.results:
        if result.name in listed and result.status is Status.FAILED:
            result.status = Status.KNOWN_FAILURE
        elif result.name in listed and result.status is Status.PASSED:
            result.status, result.kind = Status.FAILED, "unexpected-pass"
            result.message = "It passes now. Take it off the list of known failures."


def _meant_by(names: Collection[str], pattern: str) -> list[str]:
    return _matching(names, pattern) or [name for name in names if pattern in name]


def _matching(names: Collection[str], pattern: str) -> list[str]:
    return [pattern] if pattern in names else [n for n in names if fnmatchcase(n, pattern)]


def chosen_names(suite: Suite, only: str | Sequence[str], exclude: str | Sequence[str]) -> set[str]:
    return without(select(suite.names, [only] if isinstance(only, str) else only), exclude)


def skipped_results(suite: Suite, names: set[str]) -> list[CaseResult]:
    """For the chosen cases that were skipped when the suite was written."""
    return [
        CaseResult(name, Status.SKIPPED, "unsupported", reason)
        for name, reason in suite.skipped
        if name in names
    ]
