"""Turns an image's output into results.

A verdict counts only in a record whose checksum holds, so damaged output is never a pass.
For standalone suites, which need not write records, GoogleTest's own lines stand in. Those have no
checksum, so a pass must follow its case's first line and be counted in the last line.
"""

import re
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from testgen.errors import ToolError
from testgen.model.case import Case
from testgen.quant.arrays import Array
from testgen.run.records import read_record
from testgen.run.results import CaseResult, Status
from testgen.run.whole_run import LayerFault, WholeRun

_GTEST_LINE = re.compile(r"\[ +(RUN|OK|FAILED|SKIPPED) +\] \w+\.(\w+)")
_LAST_LINE = re.compile(r"\[  PASSED  \] (\d{1,9}) test")
_GTEST_VERDICTS = {"OK": "passed", "FAILED": "failed", "SKIPPED": "unsupported"}
_STATUSES = {"passed": Status.PASSED, "unsupported": Status.SKIPPED, "no-memory": Status.SKIPPED}
_MOST_LOG_LINES = 12
# In a standalone suite, GoogleTest's own lines begin a case, and hold its message.
_NOT_FOR_STANDALONE = ("begin", "note")


class Transcript:
    """`cases` are those in the image, by identifier. `locate` names the source at an address."""

    log: list[str]
    """What else was printed during the current case."""
    _said: list[str]
    """What the harness's records said of it."""
    _result: CaseResult
    """Its details so far. `kind` is that of the last fault, until the verdict comes."""

    def __init__(
        self,
        cases: Mapping[str, Case],
        standalone: bool,
        image_id: str | None,
        locate: Callable[[int, int], str],
    ) -> None:
        self._waiting = dict(cases)
        self._standalone = standalone
        self._awaited_id = image_id
        self._locate = locate
        self.finished = False
        self.restarted = False
        self.current: Case | None = None
        self._begun: set[str] = set()
        self._unchecked_passes = 0
        self._reset()

    def feed(self, line: str) -> CaseResult | None:
        """The result that this line completes, if any."""
        if record := read_record(line):
            kind, words = record
            if kind == "image":
                self.restarted |= bool(self._begun)
                self._awaited_id = None if words == self._awaited_id else self._awaited_id
            elif not self._awaited_id and not (self._standalone and kind in _NOT_FOR_STANDALONE):
                try:
                    return self._record(kind, words)
                except ValueError:
                    raise ToolError(
                        f"The program wrote a record that this testgen cannot read: {kind} "
                        f"{words[:80]!r}. Build it with this testgen's harness."
                    ) from None
        elif self._awaited_id:
            # Boot noise, or what the board's previous image had left to say.
            self.log = [*self.log, line[:300]][-3:]
        elif last := _LAST_LINE.search(line):
            if self._unchecked_passes > int(last[1]):
                raise ToolError("Output was damaged: more cases passed than its last line counts.")
            self.finished = True
        elif gtest := _GTEST_LINE.search(line):
            if self._standalone and gtest[1] == "RUN":
                self._begin(gtest[2])
            elif self._standalone:
                return self._gtest_verdict(gtest[2], _GTEST_VERDICTS[gtest[1]])
        elif line.strip() and len(self.log) < _MOST_LOG_LINES and "@tg " not in line:
            self.log.append(line[:300])
        return None

    @property
    def started(self) -> bool:
        return not self._awaited_id

    def cut_short(self, kind: str, message: str) -> CaseResult:
        """The result of the current case, which will never report one."""
        assert self.current is not None
        if not self._result.kind:
            self._said.append(message)
            if self._result.step is not None:
                self._said.append(f"That was in step {self._result.step}.")
        result = self._end(self.current.identifier, self._result.kind or kind)
        assert result is not None
        return result

    def _reset(self) -> None:
        self.log = []
        self._said = []
        self._result = CaseResult("", Status.NOT_RUN)
        self._output = bytearray()
        self._output_step = 0
        self._started = time.monotonic()

    def _begin(self, identifier: str) -> None:
        if identifier in self._begun:
            self.restarted = True
            return
        self._begun.add(identifier)
        self.current = self._waiting.get(identifier)
        self._reset()

    def _gtest_verdict(self, identifier: str, verdict: str) -> CaseResult | None:
        if verdict == "passed":
            if self.current is None or self.current.identifier != identifier:
                return None
            self._unchecked_passes += 1
        elif verdict == "failed" and self._result.kind not in ("", *_STATUSES):
            verdict = self._result.kind
        return self._end(identifier, verdict)

    def _record(self, kind: str, words: str) -> CaseResult | None:
        result = self._result
        if kind == "begin":
            self._begin(words)
        elif kind == "note":
            self._said.append(words.replace("\t", "\n").strip())
        elif kind == "step":
            result.step = None if words == "-" else int(words)
        elif kind == "tensor":  # The one that the next output records hold.
            name, step = words.split()
            if not self._output:
                result.tensor, self._output_step = name, int(step)
        elif kind == "output":
            offset, digits = words.split()
            if int(offset) == len(self._output):
                self._output += bytes.fromhex(digits)
        elif kind == "withdrawn":  # That run asked more of the kernel than it promises.
            self._output.clear()
            result.largest_error = result.tensor = None
            if result.whole:
                result.whole.fault = None
        elif kind in ("layer", "layer_fault", "arena"):
            self._of_a_model(kind, words.split())
        elif kind == "error":
            result.largest_error = max(result.largest_error or 0, float(words))
        elif kind == "fault":
            result.kind, pc, lr, cause = words.split(" ", 3)
            fault = f"{cause}{self._locate(int(pc), int(lr))}."
            (self.log if self.current is None else self._said).append(fault)
        elif kind == "blame":
            fields = ("" if word == "-" else word for word in words.split(" ", 2))
            result.trigger, result.side, result.buffer = fields
        elif kind == "usage":
            asked, touched, stack, result.read_slack = map(int, words.split())
            result.scratch_asked, result.scratch_touched = asked, touched
            result.peak_stack = stack or None
        elif kind == "end":
            return self._verdict(*_end_fields(words))
        return None

    def _of_a_model(self, kind: str, words: list[str]) -> None:
        if self.current is None:
            return
        model: Any = self.current.operator
        whole = self._result.whole = self._result.whole or WholeRun(len(self.current.input.data))
        if kind == "arena":
            whole.arena_bytes = int(words[0])
        elif kind == "layer_fault":
            whole.fault = whole.fault or LayerFault(words[0], *map(int, words[1:]))
        elif words[0] != "-":  # That only says that the first layer starts.
            invoke, layer, cost = map(int, words)
            whole.layers_done = invoke * len(model.layer_names) + layer + 1
            if invoke == 0 and cost:
                whole.costs[model.layer_names[layer]] = cost

    def _verdict(
        self, identifier: str, verdict: str, layout: str, cost: int, unit: str
    ) -> CaseResult | None:
        if self._standalone:
            self._result.kind, self._result.layout = verdict, layout
            return None
        if (result := self._end(identifier, verdict)) is not None:
            result.layout = layout
            if unit == "-" and result.whole:
                result.whole.costs.clear()
            if unit != "-" and verdict == "passed":
                result.cost, result.cost_unit = cost, unit
            elif verdict == "passed":
                result.nanoseconds = cost or None
        return result

    def _end(self, identifier: str, verdict: str) -> CaseResult | None:
        case = self._waiting.pop(identifier, None)
        if case is None:
            return None
        if case is not self.current:
            self._reset()  # Its first record was lost, so the details may be another case's.
        said = list(dict.fromkeys(filter(None, self._said)))
        message = "\n".join([*said, *self.log])
        if verdict == "misconfigured":
            raise ToolError(" ".join(said or self.log))
        result = self._result
        result.name, result.status = case.name, _STATUSES.get(verdict, Status.FAILED)
        result.seconds = time.monotonic() - self._started
        result.kind, result.message = ("", "") if verdict == "passed" else (verdict, message)
        if result.status is not Status.FAILED:
            result.step = None
        if self._output:
            name = result.tensor or case.output_name
            result.observed = _observed(case, name, self._output_step, self._output)
        self.current = None
        self._reset()
        return result


def _observed(case: Case, name: str, step: int, sent: bytearray) -> Array | None:
    """None if any of it was lost."""
    steps = case.steps or 1
    if name not in case.outputs or step >= steps:
        return None
    expected = case.stored(name)[1]
    if len(sent) * steps != expected.nbytes:
        return None
    # A wrong bool may be any byte.
    dtype = np.dtype(np.uint8) if expected.dtype == bool else expected.dtype.newbyteorder("<")
    values = expected.astype(dtype, order="C")
    values.reshape(steps, -1)[step] = np.frombuffer(sent, dtype)
    return values.astype(np.float32) if dtype == np.float16 else values


def _end_fields(words: str) -> tuple[str, str, str, int, str]:
    identifier, verdict, layout, cost, unit = words.split()
    return identifier, verdict, layout, int(cost), unit
