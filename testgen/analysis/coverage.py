"""Coverage by file and function: as text, as LCOV, and as data for the page and the JSON."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from testgen.run.coverage.counts import Counts, Line

LCOV_SIGN = b"SF:"
_KINDS = ("lines", "branches", "instructions")


class Share(NamedTuple):
    reached: int
    total: int

    @classmethod
    def of(cls, counts: Counter[Any]) -> "Share":
        return cls(len(+counts), len(counts))

    def __str__(self) -> str:
        # Rounded down, so that 100% means all.
        return (
            f"{self.reached}/{self.total} {100 * self.reached // self.total:3}%"
            if self.total
            else "-"
        )


class Part:
    """The counts of a file, or of one function in it."""

    def __init__(self, counts: Counts) -> None:
        self.counts = counts
        self.lines: Counter[int] = Counter()
        for line, count in counts.lines.items():
            if line.number:
                self.lines[line.number] += count
        self.shares = {
            "lines": Share.of(self.lines),
            "branches": Share.of(counts.branches),
            "instructions": Share(counts.instructions_run.total(), counts.instructions.total()),
        }
        self.is_reached = any(share.reached for share in self.shares.values())

    def unreached(self) -> str:
        """Such as "4, 10-15". A range goes on over lines that have no code."""
        runs = groupby(sorted(self.lines), lambda number: self.lines[number] > 0)
        spans = [list(numbers) for has_run, numbers in runs if not has_run]
        return ", ".join(f"{s[0]}-{s[-1]}" if len(s) > 1 else str(s[0]) for s in spans)

    def branches_by_line(self) -> dict[int, Share]:
        by_line: dict[int, Counter[Any]] = defaultdict(Counter)
        for branch, count in sorted(self.counts.branches.items()):
            by_line[branch.line.number][branch] = count
        return {number: Share.of(counts) for number, counts in by_line.items()}

    def one_sided(self) -> str:
        """The lines that ran, and have a branch that was never taken."""
        branches = self.branches_by_line().items()
        return ", ".join(
            str(n) for n, share in branches if self.lines[n] and share.reached < share.total
        )


def parts_by(field: str, counts: Counts) -> dict[str, Part]:
    """By `file` or by `function`, in the order of their lines."""
    groups: dict[str, Counts] = defaultdict(Counts)
    for name, counter in vars(counts).items():
        for key, count in sorted(counter.items()):
            line = key if isinstance(key, Line) else key.line
            getattr(groups[getattr(line, field)], name)[key] = count
    return {name: Part(own) for name, own in groups.items()}


def coverage_text(counts: Counts, verbose: bool = False) -> list[str]:
    """A row for each file that was reached, and under it one for each of its functions."""
    files, totals = parts_by("file", counts), total_shares(counts)
    kinds = [kind for kind in _KINDS if totals[kind].total]
    folder = _common_folder(files)
    rows = [(f"Coverage of {folder}" if folder else "Coverage", list(kinds), "")]

    def add(label: str, part: Part, remark: str = "") -> None:
        rows.append((label, [str(part.shares[kind]) for kind in kinds], remark))

    untouched = []
    for path, file in files.items():
        name = path.removeprefix(folder) or "(no debug information)"
        if not file.is_reached and not verbose:
            untouched.append(name)
            continue
        add(name, file)
        for function, part in parts_by("function", file.counts).items():
            add(f"  {function or '(inlined)'}", part, _gaps(part))
    rows.append(("Total", [str(totals[kind]) for kind in kinds], ""))
    width = min(max(len(label) for label, _, _ in rows[1:]), 60)
    heading = rows[0][0]
    rows[0] = ("", *rows[0][1:])
    text = [
        f"  {label:{width}}{''.join(f'{cell:>17}' for cell in cells)}  {remark}".rstrip()
        for label, cells, remark in rows
    ]
    return [heading, *text, *[f"  Never reached at all: {', '.join(untouched)}"] * bool(untouched)]


def total_shares(counts: Counts) -> dict[str, Share]:
    files = parts_by("file", counts).values()
    return {
        kind: Share(*(sum(file.shares[kind][side] for file in files) for side in (0, 1)))
        for kind in _KINDS
    }


def coverage_json(counts: Counts) -> dict[str, dict[str, int]]:
    return {kind: share._asdict() for kind, share in total_shares(counts).items() if share.total}


def annotated_sources(counts: Counts) -> list[dict[str, Any]]:
    """For the page. A file that cannot be read has only its counts."""
    files = parts_by("file", counts)
    folder = _common_folder(files)
    return [
        {
            "name": path.removeprefix(folder) or "(no debug information)",
            "summary": ", ".join(f"{k} {s}" for k, s in file.shares.items() if s.total),
            "source": _source_lines(path),
            "lines": file.lines,
            "branches": file.branches_by_line(),
        }
        for path, file in files.items()
    ]


def lcov(counts: Counts) -> bytes:
    files = parts_by("file", counts)
    records = [line for path, file in files.items() if path for line in _record(path, file)]
    return os.fsencode("".join(f"{line}\n" for line in records))


def _record(path: str, file: Part) -> Iterator[str]:
    yield from ("TN:", f"SF:{path}")
    calls: Counter[str] = Counter()
    for line, count in file.counts.calls.items():
        name = line.function.replace(",", ";")  # A comma would end the field.
        if name not in calls:
            yield f"FN:{line.number},{name}"
        calls[name] += count
    yield from (f"FNDA:{count},{name}" for name, count in calls.items())
    yield from (f"FNF:{len(calls)}", f"FNH:{len(+calls)}")
    # A template has a block for each function that it became.
    for number, on_line in groupby(file.counts.branches.items(), lambda item: item[0].line.number):
        for block, (_, ways) in enumerate(groupby(on_line, lambda item: item[0].line)):
            for branch, count in ways:
                yield f"BRDA:{number},{block},{branch.way},{count if file.lines[number] else '-'}"
    branches, lines = file.shares["branches"], file.shares["lines"]
    yield from (f"BRF:{branches.total}", f"BRH:{branches.reached}")
    yield from (f"DA:{number},{count}" for number, count in file.lines.items())
    yield from (f"LF:{lines.total}", f"LH:{lines.reached}", "end_of_record")


def _gaps(part: Part) -> str:
    if not part.is_reached:
        return "never reached"
    gaps = {"never reached:": part.unreached(), "a branch never taken:": part.one_sided()}
    return "; ".join(f"{what} {lines}" for what, lines in gaps.items() if lines)


def _common_folder(files: dict[str, Part]) -> str:
    folders = [Path(path).parent for path in files if Path(path).is_absolute()]
    return os.path.commonpath(folders).rstrip("/") + "/" if folders else ""


def _source_lines(path: str) -> list[str]:
    try:
        # As a compiler counts lines: not at a form feed, as str.splitlines() would.
        return [
            line.decode("utf-8-sig", "replace") for line in Path(path).read_bytes().splitlines()
        ]
    except OSError:
        return []
