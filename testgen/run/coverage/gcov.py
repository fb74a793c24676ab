"""Counts from code that was compiled with --coverage."""

import json
import os
import struct
import tempfile
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from testgen.errors import ToolError
from testgen.quant.arrays import Array
from testgen.run.binutils import output_of
from testgen.run.coverage.counts import Branch, Counts, Line
from testgen.run.source_lines import function_name, is_kernel_source

_HEADER_BYTES = 16
_ARC_COUNTERS = 0x01A10000
_FILES_AT_ONCE = 500


class Gcda(NamedTuple):
    """One object's counters. They can be added and subtracted, and written as a .gcda file."""

    path: str
    """Where libgcov would write it, beside the compiler's .gcno file."""
    parts: list[bytes | slice]
    """The file, with the places of its counters in `counters`."""
    counters: Array

    @classmethod
    def parse(cls, path: str, data: bytes) -> "Gcda":
        parts: list[bytes | slice] = [data[:_HEADER_BYTES]]
        counters, at = bytearray(), _HEADER_BYTES
        while at + 8 <= len(data):
            tag, length = struct.unpack_from("<Ii", data, at)
            # A negative length stands for that many bytes of zeros.
            body = data[at + 8 : at + 8 + length] if length >= 0 else bytes(-length)
            parts.append(struct.pack("<II", tag, len(body)))
            if tag == _ARC_COUNTERS:
                parts.append(slice(len(counters) // 8, (len(counters) + len(body)) // 8))
                counters += body
            else:
                parts.append(body)
            at += 8 + max(length, 0)
        return cls(path, [*parts, data[at:]], np.frombuffer(counters, "<i8"))

    def content(self) -> bytes:
        return b"".join(
            self.counters[part].tobytes() if isinstance(part, slice) else part
            for part in self.parts
        )


def summed(files: Iterable[Gcda]) -> list[Gcda]:
    totals: dict[str, Gcda] = {}
    for file in files:
        earlier = totals[file.path].counters if file.path in totals else 0
        totals[file.path] = file._replace(counters=file.counters + earlier)
    return list(totals.values())


def read_counts(gcov: str, groups: Sequence[Sequence[Gcda]], folder: Path) -> list[Counts]:
    """The counts of each group of files."""
    counts = [Counts() for _ in groups]
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        owners: dict[str, Counts] = {}
        for own, group in zip(counts, groups, strict=True):
            for file in group:
                notes = Path(file.path).with_suffix(".gcno")
                if not notes.is_file():
                    raise ToolError(
                        f"{notes} is missing. Coverage needs the .gcno files of a library "
                        "where its build wrote them. Build it again."
                    )
                path = Path(scratch, f"{len(owners)}.gcda")
                path.write_bytes(file.content())
                path.with_suffix(".gcno").symlink_to(notes)
                owners[str(path)] = own
        paths = list(owners)
        for start in range(0, len(paths), _FILES_AT_ONCE):
            command = [gcov, "--json-format", "--stdout", "--branch-probabilities"]
            output = output_of([*command, *paths[start : start + _FILES_AT_ONCE]])
            for report in map(json.loads, filter(None, output.split("\n"))):
                for source in report["files"]:
                    file_name = _source_path(report["current_working_directory"], source["file"])
                    if file_name:
                        _add_source(file_name, source, owners[report["data_file"]])
    return counts


@cache
def _source_path(folder: str, name: str) -> str | None:
    path = os.path.normpath(Path(folder, name))
    return path if is_kernel_source(path) else None


def _add_source(file: str, source: dict[str, Any], counts: Counts) -> None:
    names = {}
    for function in source["functions"]:
        name = names[function["name"]] = function_name(function["demangled_name"])
        counts.calls[Line(file, function["start_line"], name)] += _count(
            function["execution_count"]
        )
    for entry in source["lines"]:
        line = Line(file, entry["line_number"], names.get(entry.get("function_name"), ""))
        counts.lines[line] += _count(entry["count"])
        ways: list[int] = []
        for branch in entry["branches"]:
            if branch["throw"]:  # A call that could throw is no decision of the kernel's.
                del ways[-1:]
            else:
                ways.append(_count(branch["count"]))
        for way, count in enumerate(ways):
            counts.branches[Branch(line, way)] += count


def _count(reported: int) -> int:
    """gcov derives most counts from others, so a call that was cut short can leave one below 0."""
    return reported if 0 <= reported < 2**62 else 0
