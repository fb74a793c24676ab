"""Runs failed cases again, each in a new process, as `--only` would."""

import time
from collections import defaultdict
from collections.abc import Sequence

from testgen.errors import ToolError
from testgen.model.case import Case
from testgen.run.platform import Platform
from testgen.run.results import CaseResult, RunResult, Status
from testgen.run.session import InterruptedRun, Session

_SECONDS = 20


def mark_those_that_pass_alone(
    run: RunResult, platform: Platform, standalone: bool, cases: Sequence[Case]
) -> None:
    """Their trigger becomes earlier-calls. The platform's build must be open.

    Two failures of each kind tell whether the kernel keeps state. Only then are the others run.
    """
    if run.error or len(cases) < 2:
        return
    by_name, by_kind = {case.name: case for case in cases}, defaultdict(list)
    for result in run.failures:
        # A hang takes long to see again, and may have been only a busy machine.
        if result.kind != "hang" and result.trigger != "earlier-calls":
            by_kind[result.kind].append(result)
    deadline = time.monotonic() + _SECONDS

    def passes_alone(result: CaseResult) -> bool:
        if time.monotonic() > deadline or run.error:
            return False
        try:
            alone = Session(platform, standalone, None).run([by_name[result.name]])
        except ToolError as error:
            alone = RunResult([], str(error))
        run.error = alone.error
        run.was_interrupted |= isinstance(alone, InterruptedRun)
        if passed := bool(alone.counts[Status.PASSED]):
            result.trigger = "earlier-calls"
        return passed

    for failures in by_kind.values():
        sample = {result.name: result for result in (failures[len(failures) // 2], failures[-1])}
        if sum(map(passes_alone, sample.values())):
            for result in failures:
                if result.name not in sample:
                    passes_alone(result)
    if by_kind and not run.error:
        platform.images(cases)  # A run alone links its own image in place of the suite's.
