"""Runs cases again, to see which of the kernel's code they run."""

import copy
import math
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from testgen.errors import ToolError
from testgen.model.case import Case
from testgen.run.coverage.blocks import Trace, Tracer, lines_at
from testgen.run.coverage.counts import Counts, Line
from testgen.run.coverage.gcov import Gcda, read_counts, summed
from testgen.run.coverage.program import CountingBuild
from testgen.run.emulator import Emulator
from testgen.run.host import Host
from testgen.run.link import Link
from testgen.run.platform import Image, Platform
from testgen.run.records import read_record
from testgen.run.results import CaseResult, RunResult, Status
from testgen.run.session import InterruptedRun, Session
from testgen.runtimes import runtime_named

_LARGEST_LOG = 300 << 20


Runner = Callable[[Platform, Sequence[Case]], tuple[RunResult, list[str]]]
"""Runs cases, and also returns the name that the harness knew each by."""


def _as_a_suite(platform: Platform, cases: Sequence[Case]) -> tuple[RunResult, list[str]]:
    return Session(platform, False, None).run(cases), [case.identifier for case in cases]


class CountedCase(NamedTuple):
    result: CaseResult
    counts: Counts
    stopped_at: Line | None
    """Where it crashed or left its buffers, if that is known."""


@dataclass
class _Heard:
    """Of one case."""

    files: list[Gcda] = field(default_factory=list)
    trace: Trace | None = None
    stopped_at: Line | None = None
    is_first: bool = False


class Probe:
    """The platform's build must be open, and have run some cases."""

    def __init__(self, platform: Host | Emulator, runtime: str) -> None:
        self._platform = platform
        self._build = CountingBuild(platform.build, runtime_named(runtime).has_kernels_in_adapters)
        is_qemu = isinstance(platform, Emulator) and not platform.target.launch
        can_trace = is_qemu and self._build.libraries.other_functions
        self._tracer = Tracer(self._build) if can_trace else None

    @property
    def sees_code(self) -> bool:
        return self._build.uses_gcov or self._tracer is not None

    @property
    def traces(self) -> bool:
        return self._tracer is not None

    @property
    def misses_a_library(self) -> bool:
        libraries = self._build.libraries
        return bool(libraries.other_functions and not libraries.counted_files and not self._tracer)

    def totals(self, cases: Sequence[Case]) -> tuple[RunResult, Counts]:
        """What they run between them, and what they leave out."""
        run, heard, traces = self._run(cases, each_case=False, seconds=math.inf, runner=_as_a_suite)
        # A call that was cut short leaves counts that would cancel others.
        whole = {r.name for r in run.results if r.status is Status.PASSED}
        groups = [summed(file for name in whole for file in heard[name].files)]
        groups += [each.files for name, each in heard.items() if name not in whole]
        if self._build.uses_gcov and not run.error and not any(groups):
            raise ToolError("No counts came. Link-time optimization of the harness can cause that.")
        total = self._tracer.totals(traces) if self._tracer else Counts()
        for counts in self._read(groups):
            total.add(counts)
        return run, total

    def each_case(
        self, cases: Sequence[Case], seconds: float = math.inf, runner: Runner = _as_a_suite
    ) -> list[CountedCase]:
        """What each one runs. Those that are not done in time are left out."""
        counted, firsts = self._each_case(cases, seconds, runner)
        later = [each for each in counted if each.result.name not in firsts]
        passed = next((each for each in later if each.result.status is Status.PASSED), None)
        if passed and any(
            e.result.status is Status.FAILED for e in counted if e.result.name in firsts
        ):
            # A program's first case also runs constructors and whatever is set up on first use.
            case = next(case for case in cases if case.name == passed.result.name)
            for alone in self._each_case([case], seconds, runner)[0]:
                for each in counted:
                    each.counts.forget(alone.counts, but_for=passed.counts)
        return counted

    def _each_case(
        self, cases: Sequence[Case], seconds: float, runner: Runner
    ) -> tuple[list[CountedCase], set[str]]:
        """Also the names of those that were the first in their program."""
        run, by_name, _ = self._run(cases, each_case=True, seconds=seconds, runner=runner)
        results = [r for r in run.results if r.status in (Status.PASSED, Status.FAILED)]
        heard = [by_name[result.name] for result in results]
        counted = self._read([[f for f in each.files if f.counters.any()] for each in heard])
        for each, counts in zip(heard, counted, strict=True):
            if self._tracer and each.trace:
                counts.add(self._tracer.counts_of(each.trace))
        stops = (each.stopped_at for each in heard)
        firsts = {name for name, each in by_name.items() if each.is_first}
        return list(map(CountedCase, results, counted, stops)), firsts

    def _read(self, groups: list[list[Gcda]]) -> list[Counts]:
        if not any(groups):
            return [Counts() for _ in groups]
        return read_counts(self._build.gcov, groups, self._build.folder)

    def _run(
        self, cases: Sequence[Case], each_case: bool, seconds: float, runner: Runner
    ) -> tuple[RunResult, dict[str, _Heard], list[Trace]]:
        if self._build.uses_gcov:
            _ = self._build.gcov  # Says what is wrong with the compiler, before it fails.
        with tempfile.TemporaryDirectory(prefix="testgen-") as folder:
            log = Path(folder, "qemu.log")
            counting = _Counting(self._platform, self._build, self._tracer, log, each_case, seconds)
            run, labels = runner(counting, cases)
        if isinstance(run, InterruptedRun):
            raise KeyboardInterrupt
        heard = {
            case.name: counting.heard[label] for case, label in zip(cases, labels, strict=True)
        }
        return run, heard, counting.traces


class _Counting(Platform):
    """Another platform, with the counting build and an ear on its links."""

    def __init__(
        self,
        ordinary: Host | Emulator,
        build: CountingBuild,
        tracer: Tracer | None,
        log: Path,
        each_case: bool,
        seconds: float,
    ) -> None:
        self.name, self.settings = ordinary.name, ordinary.settings
        self._inner = copy.copy(ordinary)
        self._inner.build = self.build = self._build = build
        self._tracer, self._log, self._each_case = tracer, log, each_case
        self._seconds_left = seconds
        self.heard: dict[str, _Heard] = defaultdict(_Heard)
        """By the name that the harness knows a case by."""
        self.traces: list[Trace] = []

    def configure(self) -> None:
        """The ordinary build has been."""

    def debug(self, image: Image, say: Callable[[str], None]) -> None:
        self._inner.debug(image, say)

    def images(self, cases: Sequence[Case]) -> tuple[list[Image], list[CaseResult]]:
        if isinstance(self._inner, Host) and not self.build.executable.exists():
            self.build.make()  # The host has built its one program, and would not again.
        return self._inner.images(cases)

    def patience(self, case: Case | None) -> float:
        return self._inner.patience(case)

    def locate(self, image: Image, pc: int, lr: int) -> str:
        return ""

    def launch(self, image: Image) -> Link:
        platform = self._inner
        if self._tracer and isinstance(platform, Emulator):
            options = self._tracer.qemu_options(image.path, self._log, self._each_case)
            platform = copy.copy(platform)
            command = (*platform.target.launch_command, *options)
            platform.target = replace(platform.target, launch=command)
        self._log.write_bytes(b"")
        self._started = time.monotonic()
        return _Listener(platform.launch(image), self._check_limits, lambda r: self._take(image, r))

    def _check_limits(self) -> None:
        is_late = time.monotonic() - self._started > self._seconds_left
        if is_late or self._log.stat().st_size > _LARGEST_LOG:
            raise ToolError("Counting took too long.")

    def _take(self, image: Image, records: list[tuple[str, str]]) -> None:
        """All that one launch wrote. Its counters only ever grow, so a case has the difference."""
        self._seconds_left -= time.monotonic() - self._started
        begun: list[_Heard] = []
        chunks: dict[str, list[str]] = defaultdict(list)
        earlier: dict[str, Gcda] = {}
        stops: dict[int, list[int]] = {}
        for kind, words in records:
            if kind == "begin":
                begun.append(self.heard[words])
                begun[0].is_first = True
            elif kind in ("gcda_name", "gcda_data"):
                chunks[kind].append(words)
            elif kind == "gcda_end" and begun:
                name, data = (
                    bytes.fromhex("".join(chunks.pop(f"gcda_{k}"))) for k in ("name", "data")
                )
                file = Gcda.parse(os.fsdecode(name), data)
                before = earlier[words].counters if words in earlier else 0
                begun[-1].files.append(file._replace(counters=file.counters - before))
                earlier[words] = file
            elif kind == "fault" and begun:
                pc, lr = map(int, words.split(" ", 3)[1:3])
                # The link register holds the return address, with any Thumb bit set.
                stops.setdefault(len(begun) - 1, [pc, max(lr - 2, 0)])
        if self._each_case and stops:
            addresses = sorted({at for pair in stops.values() for at in pair if at})
            lines = lines_at(self._build, image.path, addresses)
            for index, pair in stops.items():
                known = (lines[at][0] for at in pair if at and lines[at][0].file)
                begun[index].stopped_at = next(known, None)
        if self._tracer:
            traces = self._tracer.read(self._log.read_bytes(), self._each_case)
            self.traces += traces
            for heard, trace in zip(begun, traces if self._each_case else [], strict=False):
                heard.trace = trace


class _Listener(Link):
    """Keeps the records that pass, and hands them over when it is closed."""

    def __init__(
        self, link: Link, check: Callable[[], None], take: Callable[[list[tuple[str, str]]], None]
    ) -> None:
        super().__init__()
        self._link, self._check, self._take = link, check, take
        self.waiting = link.waiting
        self._records: list[tuple[str, str]] = []

    def receive(self, seconds: float) -> bytes | None:
        self._check()
        return self._link.receive(seconds)

    def read_line(self, deadline: float) -> str | None:
        while (line := super().read_line(deadline)) and (record := read_record(line)):
            self._records.append(record)
            if not record[0].startswith("gcda_"):
                break
        return line

    def exit_status(self) -> int | None:
        return self._link.exit_status()

    def close(self) -> None:
        self._link.close()
        self._take(self._records)
