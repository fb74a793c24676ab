"""Counts for code that was not rebuilt, from QEMU's log of the blocks that it ran."""

import os
import re
import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from testgen.run.coverage.counts import Branch, Counts, Line
from testgen.run.coverage.program import END_OF_CASE, CountingBuild
from testgen.run.source_lines import function_name, is_kernel_source

_SYMBOL = re.compile(r"^([0-9a-f]+) (?:([0-9a-f]+) )?[tTW] (\S+)$", re.M)
# Not .word and the like, which are data, nor a nop, which mostly pads and never runs.
_INSTRUCTION = re.compile(r"^ *([0-9a-f]+):\t(?!nop)[a-z]", re.M)
_TRANSLATED = re.compile(rb"^IN:.*\n(?:Priv.*\n)?(0x[0-9a-f]+):(?:.*\n(0x[0-9a-f]+):)*", re.M)
# QEMU logs a block, and may then find that a timer is due first.
_EXECUTED = re.compile(rb"Trace [^/]*/([0-9a-f]+)/.*\n(?!Stopped)")


class Function(NamedTuple):
    """The same in every image, wherever it lies."""

    symbol: str
    size: int


class Instruction(NamedTuple):
    function: Function
    offset: int


class Trace(NamedTuple):
    run: set[Instruction]
    jumps: set[tuple[Instruction, Instruction]]


class Tracer:
    def __init__(self, build: CountingBuild) -> None:
        self._build = build
        self._lines: dict[Function, dict[int, list[Line]]] = {}
        """For each instruction's offset, its line and then those that it was inlined at."""

    def qemu_options(self, image: Path, log: Path, each_case: bool) -> list[str]:
        """Also readies it for `read`. Without `each_case`, a block is logged only once."""
        listing = self._build.tool_output("CMAKE_NM", "--numeric-sort", "--print-size", str(image))
        symbols = [(int(at, 16) & ~1, size, name) for at, size, name in _SYMBOL.findall(listing)]
        self._marker = next(at for at, _, name in symbols if name == END_OF_CASE)
        starts = [at for at, _, _ in symbols]
        self._functions: dict[int, Function] = {}
        end = 0
        for at, size, name in symbols:
            if name in self._build.libraries.other_functions and at >= end and name[0] not in "$.":
                # Assembly often gives no size.
                following = starts[min(bisect_right(starts, at), len(starts) - 1)]
                end = at + int(size, 16) if size else following
                self._functions[at] = Function(name, end - at)
        self._look_up(image)
        ranges = [f"{self._marker:#x}+2", *(f"{a:#x}..{b - 1:#x}" for a, b in self._spans())]
        items = "in_asm,exec,nochain" if each_case else "in_asm"
        return ["-d", items, "-dfilter", ",".join(ranges), "-D", str(log)]

    def read(self, log: bytes, each_case: bool) -> list[Trace]:
        """One for each case that began, or one for the whole image."""
        places = {
            at + offset: Instruction(function, offset)
            for at, function in self._functions.items()
            for offset in self._lines[function]
        }
        addresses = sorted(places)
        blocks: dict[int, list[Instruction]] = defaultdict(list)
        for first, last in _TRANSLATED.findall(log):
            start, end = int(first, 16), int(last or first, 16)
            held = addresses[bisect_left(addresses, start) : bisect_right(addresses, end)]
            blocks[start] = max(blocks[start], [places[at] for at in held], key=len)
        if not each_case:
            return [Trace({each for block in blocks.values() for each in block}, set())]

        cases: list[list[int]] = [[]]
        for match in _EXECUTED.finditer(log):
            if (start := int(match[1], 16)) == self._marker:
                cases.append([])
            elif blocks[start]:
                cases[-1].append(start)
        return [
            Trace(
                {each for start in set(starts) for each in blocks[start]},
                {(blocks[one][-1], blocks[other][0]) for one, other in set(pairwise(starts))},
            )
            for starts in cases
        ]

    def counts_of(self, trace: Trace) -> Counts:
        """Only what ran, each with a count of 1."""
        counts = Counts()
        for function, offset in trace.run:
            for line in self._lines[function][offset]:
                counts.lines[line] = 1
        for source, target in trace.jumps:
            if source.function != target.function or not target.offset:
                continue  # A call or a return.
            # A header's helper is seldom at fault, unlike the line that uses it.
            lines = self._lines[source.function][source.offset]
            line = next(line for line in lines if line.file == lines[-1].file)
            counts.branches[Branch(line, zlib.crc32(repr((source, target)).encode()))] = 1
        return counts

    def totals(self, traces: Iterable[Trace]) -> Counts:
        """With the lines that never ran, in every function that was linked."""
        run = set[Instruction]().union(*(trace.run for trace in traces))
        counts = self.counts_of(Trace(run, set()))
        for function, instructions in self._lines.items():
            if not instructions:
                continue
            counts.lines.update({line: 0 for lines in instructions.values() for line in lines})
            outermost = [lines[-1] for lines in instructions.values()]
            first = next((line for line in outermost if line.file), outermost[0])
            reached = sum((function, offset) in run for offset in instructions)
            counts.calls[first] |= bool(reached)
            counts.instructions[first] += len(instructions)
            counts.instructions_run[first] += reached
        return counts

    def _spans(self) -> list[tuple[int, int]]:
        """Neighbours are joined, as QEMU tries each range in turn for each block."""
        spans: list[tuple[int, int]] = []
        for at, function in self._functions.items():
            start = spans.pop()[0] if spans and at - spans[-1][1] < 16 else at
            spans.append((start, at + max(function.size, 1)))
        return spans

    def _look_up(self, image: Path) -> None:
        new = {at: each for at, each in self._functions.items() if each not in self._lines}
        if not new:
            return
        span = f"--start-address={min(new)}", f"--stop-address={max(new) + new[max(new)].size}"
        code = self._build.tool_output(
            "CMAKE_OBJDUMP", "-d", "--no-show-raw-insn", *span, str(image)
        )
        addresses = [int(at, 16) for at in _INSTRUCTION.findall(code)]
        held = {
            at: addresses[bisect_left(addresses, at) : bisect_left(addresses, at + function.size)]
            for at, function in new.items()
        }
        lines = lines_at(self._build, image, [each for own in held.values() for each in own])
        for at, function in new.items():
            own = self._lines[function] = {each - at: lines[each] for each in held[at]}
            # An instruction that the compiler gave no line belongs with the one before.
            before = next((each for each in own.values() if each[0].file), None)
            for offset in own if before else ():
                before = own[offset] = own[offset] if own[offset][0].file else before or []


def lines_at(build: CountingBuild, image: Path, addresses: list[int]) -> dict[int, list[Line]]:
    """For each address its line, and then those that it was inlined at. None is in a toolchain."""
    given = "".join(f"{address:#x}\n" for address in addresses)
    output = build.tool_output("CMAKE_ADDR2LINE", "-aCfie", str(image), given=given)
    found = {}
    for entry in f"\n{output}".split("\n0x")[1:]:
        address, *rows = entry.rstrip("\n").split("\n")
        lines = []
        for signature, place in zip(rows[::2], rows[1::2], strict=True):
            file, _, number = place.partition(" (discriminator")[0].rpartition(":")
            if number.strip("0?") and is_kernel_source(file := os.path.normpath(file)):
                lines.append(Line(file, int(number), function_name(signature)))
        found[int(address, 16)] = lines or [Line("", 0, function_name(rows[-2]))]
    return found
