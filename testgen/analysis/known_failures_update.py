"""Rewrites a file of known failures to fit a run, and keeps what people wrote in it."""

import glob
from collections import defaultdict
from collections.abc import Iterator, Sequence

from testgen.analysis.conditions import Conditions
from testgen.analysis.known_failures import Entry, KnownFailures, has_gone
from testgen.errors import InputError
from testgen.model.case import Case
from testgen.run.results import RunResult, Status
from testgen.suite import Suite
from testgen.words import counted


def update_file(known: KnownFailures, run: RunResult, suite: Suite, target: str) -> str:
    """Every failure of the run counts as known by now. Returns a note of what changed."""
    assert known.path is not None
    failing = {result.name for result in run.results if result.status is Status.KNOWN_FAILURE}
    lines: list[str | None] = [*known.lines]
    left, dropped = set(failing), 0
    for entry, names in known.covered(suite, target).items():
        if has_gone(names, run):
            lines[entry.line] = _without_target(known, entry, target)
            dropped += 1
        elif failing.intersection(names):
            known.failing_on[str(entry)].append(target)
            left.difference_update(names)
    added = list(_entries_for(left, run, suite))
    for entry in added:
        twins = (e for e in known.entries if e._replace(line=0, targets=()) == entry and e.targets)
        if (twin := next(twins, None)) is not None and lines[twin.line] == known.lines[twin.line]:
            wider = twin._replace(targets=(*twin.targets, target))
            lines[twin.line] = _rewritten(known.lines[twin.line], str(wider))
        else:
            lines.append(str(entry._replace(targets=(target,))))
    known.lines = [line for line in lines if line is not None]
    known.entries = known.parsed()
    if added or dropped or not known.path.exists():
        try:
            known.path.parent.mkdir(parents=True, exist_ok=True)
            known.path.write_text("".join(f"{line}\n" for line in known.lines), "utf-8")
        except OSError as error:
            raise InputError(f"Cannot write {known.path}: {error.strerror}.") from None
    return (
        f"Updated {known.path} for {target}: {counted(len(added), 'known failure')} added, "
        f"and {dropped} taken out."
    )


def _without_target(known: KnownFailures, entry: Entry, target: str) -> str | None:
    others = [
        each for each in entry.targets if not entry._replace(targets=(each,)).holds_on(target)
    ]
    still = tuple(dict.fromkeys([*others, *known.failing_on[str(entry)]]))
    return _rewritten(known.lines[entry.line], str(entry._replace(targets=still)) if still else "")


def _rewritten(line: str, text: str) -> str | None:
    """With the line's comment, if it has one."""
    comment = line[line.index("#") :] if "#" in line else ""
    return "  ".join(filter(None, [text, comment])) or None


def _entries_for(failing: set[str], run: RunResult, suite: Suite) -> Iterator[Entry]:
    passed = {result.name for result in run.results if result.status is Status.PASSED}
    tried = {result.name for result in run.results}
    by_operator: dict[str, list[Case]] = defaultdict(list)
    for case in suite.cases:
        by_operator[case.operator.name].append(case)
    for operator, cases in by_operator.items():
        if own := [case for case in cases if case.name in failing]:
            # No condition may take in a case that was not seen to fail.
            others = [case for case in cases if case.name in passed or case.name not in tried]
            yield from _of_operator(operator, own, others)


def _of_operator(operator: str, failing: Sequence[Case], others: Sequence[Case]) -> Iterator[Entry]:
    """Conditions that no other case meets, and names for the failures that they leave."""
    from testgen.cases.condition import Condition
    from testgen.cases.features import features_of

    if not others and len(failing) > 1:
        yield Entry(0, operator)
        return
    features = {case.name: features_of(case) for case in (*failing, *others)}
    conditions = Conditions(features, (case.name for case in others))
    left = [case.name for case in failing]
    while part := conditions.largest_part(left):
        terms, alike = conditions.shared(part)
        if alike or not terms:
            break
        yield Entry(0, operator, condition=Condition(tuple((t.trait, t.held) for t in terms)))
        left = [name for name in left if name not in conditions.meeting(terms, left)]
    for name in left:
        yield Entry(0, operator, pattern=glob.escape(name).replace("#", "?").replace("\n", "?"))
