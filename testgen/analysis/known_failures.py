"""A file of known failures, and what it means for a run. docs/ci.md describes its lines."""

import re
from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from testgen.errors import InputError
from testgen.model.case import Case
from testgen.ops import OPERATORS
from testgen.run.results import RunResult, Status
from testgen.suite import Suite
from testgen.textfile import read_text

if TYPE_CHECKING:
    from testgen.cases.condition import Condition

_SCOPED = re.compile(
    r"(?P<scope>[\w*-]+(?: \(\d+\))?)(?:\s+on\s+(?P<targets>[^:]+))?\s*:\s*(?P<rest>.*)", re.I
)
_BY_NAME = re.compile(r"cases?\s+(.+)", re.I)
_EVERY_CASE = ("all", "*", "")


class Entry(NamedTuple):
    line: int
    """From 0."""
    scope: str = "*"
    """An operator, or the label of a suite."""
    targets: tuple[str, ...] = ()
    """Names or globs. With none, it holds on every target."""
    pattern: str = "*"
    condition: "Condition | None" = None

    def __str__(self) -> str:
        targets = f" on {', '.join(self.targets)}" * bool(self.targets)
        what = self.condition or ("all" if self.pattern == "*" else f"case {self.pattern}")
        is_plain = self.scope == "*" and not self.targets and not self.condition
        return self.pattern if is_plain else f"{self.scope}{targets}: {what}"

    def holds_on(self, target: str) -> bool:
        return not self.targets or any(fnmatchcase(target.lower(), t.lower()) for t in self.targets)

    def is_one_name(self, name: str) -> bool:
        return self.pattern in (name, name.partition(".")[2])

    def takes(self, case: Case, label: str) -> bool:
        if self.scope not in ("*", case.operator.name, label):
            return False
        if self.condition is not None:
            return self.condition.holds(case)
        names = {case.name, case.name[len(label) + 1 :] if label else case.name}
        return self.pattern in names or any(fnmatchcase(name, self.pattern) for name in names)


class KnownFailures:
    def __init__(self, path: Path | None, may_be_new: bool = False) -> None:
        self.path = path
        is_empty = path is None or (may_be_new and not path.exists())
        self.lines = [] if is_empty or path is None else read_text(path).splitlines()
        self.failing_on: dict[str, list[str]] = defaultdict(list)
        """For each entry as it is written, the targets so far on which it has covered a failure."""
        self.entries = self.parsed()

    def parsed(self) -> list[Entry]:
        texts = (line.partition("#")[0].strip() for line in self.lines)
        return [self._entry(number, text) for number, text in enumerate(texts) if text]

    def covered(self, suite: Suite, target: str) -> dict[Entry, list[str]]:
        """For each entry that holds on this target, the names of the cases that it takes in."""
        by_name: dict[str, list[Case]] = defaultdict(list)
        labels = {case.name: suite.label_of(case.name) for case in suite.cases if self.entries}
        for case in suite.cases if self.entries else ():
            by_name[case.name].append(case)
            if labels[case.name]:
                by_name[case.name.partition(".")[2]].append(case)
        return {
            entry: [
                case.name
                for case in by_name.get(entry.pattern) or suite.cases
                if entry.takes(case, labels[case.name])
            ]
            for entry in self.entries
            if entry.holds_on(target)
        }

    def expected(self, suite: Suite, target: str) -> set[str]:
        return {name for names in self.covered(suite, target).values() for name in names}

    def check_still_failing(self, run: RunResult, suite: Suite, target: str) -> None:
        """An entry none of whose cases fails any longer fails the run, once."""
        results = {result.name: result for result in run.results}
        operators = {"*", *suite.labels, *(case.operator.name for case in suite.cases)}
        for entry, names in self.covered(suite, target).items():
            if not names and (entry.scope in operators or entry.scope not in OPERATORS):
                if not any(fnmatchcase(name, entry.pattern) for name, _ in suite.skipped):
                    run.notes.append(f"The known failure '{entry}' matches no case in this suite.")
            elif has_gone(names, run):
                result = next(results[n] for n in names if results[n].status is Status.PASSED)
                result.status, result.kind = Status.FAILED, "unexpected-pass"
                result.message = "It passes now. Take it off the list of known failures."
                if not entry.is_one_name(result.name):
                    result.message = f"Every case of '{entry}' passes now. Take that line out."

    def _entry(self, number: int, text: str) -> Entry:
        """A line that names no operator before a colon is a case's name or a glob."""
        if (found := _SCOPED.fullmatch(text)) is None:
            return Entry(number, pattern=text)
        scope, rest = found["scope"], found["rest"].strip()
        if (operator := scope.lower().replace("_", "-")) in OPERATORS:
            scope = operator
        targets = tuple(filter(None, re.split(r"[\s,]+(?:and\s+)?", found["targets"] or "")))
        if named := _BY_NAME.fullmatch(rest):
            return Entry(number, scope, targets, named[1])
        if rest.lower() in _EVERY_CASE:
            return Entry(number, scope, targets)
        from testgen.cases.condition import Condition

        try:
            return Entry(number, scope, targets, condition=Condition.parse(rest))
        except InputError as error:
            if scope in OPERATORS or targets:
                raise InputError(f"{self.path}:{number + 1}: {error}") from None
            return Entry(number, pattern=text)


def has_gone(names: list[str], run: RunResult) -> bool:
    """Whether all of these cases were tried, some passed, and none failed."""
    wanted = set(names)
    statuses = [result.status for result in run.results if result.name in wanted]
    is_whole = len(statuses) == len(wanted) and Status.PASSED in statuses
    return is_whole and set(statuses) <= {Status.PASSED, Status.SKIPPED}
