"""Turns the console output of a user's own firmware into results.

The log may hold several boots, and anything else that the device or the terminal wrote.
"""

import re
from collections.abc import Sequence

from testgen.errors import InputError
from testgen.model.case import Case
from testgen.run.records import read_record
from testgen.run.results import CaseResult, RunResult, Status
from testgen.run.transcript import Transcript
from testgen.words import counted

# Colours and cursor moves, and the bytes that a UART makes up while it starts.
_NOT_TEXT = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f]")
_RESTARTED = "The device restarted during this case: it crashed, or a watchdog ended a hang."


class DeviceLog:
    """`stamp` is the suite's, which its firmware writes at each boot."""

    def __init__(self, cases: Sequence[Case], stamp: str) -> None:
        self._cases, self._stamp = {case.identifier: case for case in cases}, stamp
        self._results: dict[str, CaseResult] = {}
        self._boot: Transcript | None = None
        """None while the log is not of this suite."""
        self._repeated = self._of_another_suite = False
        self._tolerance: float | None = None

    @property
    def is_over(self) -> bool:
        """Whether the last boot ran to its end, or the device has begun to repeat itself."""
        return self._repeated or (self._boot is not None and self._boot.finished)

    def feed(self, line: str) -> None:
        line = _NOT_TEXT.sub("", line).rstrip()
        kind, words = read_record(line) or ("", "")
        if kind == "suite":
            self._start(*words.split())
        elif self._boot is not None and (result := self._boot.feed(line)):
            self._add(result)
        if self._boot is not None and self._boot.restarted:  # The line that said so was lost.
            self._start(self._stamp)
            self._boot.feed(line)

    def result(self, source: str) -> RunResult:
        if not self._results and self._boot is None:
            raise InputError(
                f"{source} is of another suite, or of this one before it was last written. "
                "Build the firmware again."
                if self._of_another_suite
                else f"{source} has none of testgen's records. The firmware must call "
                "testgen_run_on(), and the log must start before the device does."
            )
        results = [
            self._results.get(case.name) or CaseResult(case.name, Status.NOT_RUN)
            for case in self._cases.values()
        ]
        run = RunResult(results, tolerance=self._tolerance)
        if missing := run.counts[Status.NOT_RUN]:
            run.error = (
                f"{source} has no result for {counted(missing, 'case')}. {self._why_missing()}"
            )
        if self._repeated:
            run.notes.append("Some cases ran more than once. A failure in any of the runs counts.")
        return run

    def _why_missing(self) -> str:
        if self._boot is not None and self._boot.current is not None:
            last_words = "".join(f"\n  {line}" for line in self._boot.log)
            return (
                f"It ends during {self._boot.current.name}, so the device stopped there or the "
                f"log is cut short.{last_words}"
            )
        if self._repeated:
            return "The device starts from the first case again. Give it a testgen_progress."
        return "Lines were lost or damaged."

    def _start(self, stamp: str, _first_case: str = "", tolerance: str = "-") -> None:
        if self._boot is not None and self._boot.current is not None and stamp == self._stamp:
            self._add(self._boot.cut_short("crash", _RESTARTED))
        self._of_another_suite |= stamp != self._stamp
        self._boot = None
        if stamp == self._stamp:
            self._boot = Transcript(self._cases, False, None, lambda pc, lr: "")
            self._tolerance = self._tolerance if tolerance == "-" else float(tolerance)

    def _add(self, result: CaseResult) -> None:
        result.seconds = 0  # The time that reading took says nothing.
        earlier = self._results.get(result.name)
        self._repeated |= earlier is not None
        if earlier is None or earlier.status is not Status.FAILED:
            self._results[result.name] = result
