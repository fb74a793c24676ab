"""A run of many suites as a table of operators by targets."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from testgen.run.results import RunResult, Status

ByOperator = Mapping[str, Counter[Status]]


class Cell(NamedTuple):
    text: str
    style: str = ""


def counts_by_operator(run: RunResult) -> dict[str, Counter[Status]]:
    counts: dict[str, Counter[Status]] = defaultdict(Counter)
    for result in run.results:
        if result.operator:
            counts[result.operator][result.status] += 1
    return dict(counts)


def operator_table(targets: Mapping[str, ByOperator]) -> list[list[Cell]]:
    """The first row has the headings."""
    operators = dict.fromkeys(name for counts in targets.values() for name in counts)
    rows = [
        [Cell(name), *(_cell(each.get(name)) for each in targets.values())] for name in operators
    ]
    return [[Cell("Operator"), *map(Cell, targets)], *rows] if rows else []


def table_text(table: Sequence[Sequence[Cell]]) -> str:
    widths = [max(len(cell.text) for cell in column) for column in zip(*table, strict=True)]
    return "\n".join(
        "  ".join(cell.text.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in table
    )


def _cell(counts: Counter[Status] | None) -> Cell:
    if counts is None:
        return Cell("not run", "failed")
    text = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    is_bad = counts[Status.FAILED] or counts[Status.NOT_RUN]
    return Cell(text, "failed" if is_bad else "passed" if counts[Status.PASSED] else "skipped")
