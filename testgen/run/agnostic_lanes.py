"""Tells a vector kernel's reliance on agnostic lanes from its other faults.

QEMU fills the lanes that RISC-V leaves open with ones. A kernel that counts on them then fails
nearly everywhere, which would hide whatever else is wrong with it.
"""

import copy
from collections.abc import Sequence
from dataclasses import replace

from testgen.model.case import Case
from testgen.run.emulator import Emulator
from testgen.run.platform import Platform
from testgen.run.results import RunResult, Status
from testgen.run.session import InterruptedRun, Session
from testgen.targets.riscv import has_vectors

AGNOSTIC_LANES = "agnostic-lanes"


def try_with_lanes_kept(run: RunResult, platform: Platform, cases: Sequence[Case]) -> None:
    """Runs the failed cases again with those lanes left alone. The build must be open.

    One that then passes has that trigger. One that still fails is explained by the second run.
    """
    if not (isinstance(platform, Emulator) and platform.target.is_qemu) or run.error:
        return
    failed = {result.name for result in run.failures if result.kind != "hang"}
    if not (failed and has_vectors(platform.target) and platform.target.agnostic_lanes == "ones"):
        return
    keeping = copy.copy(platform)
    keeping.target = replace(platform.target, agnostic_lanes="kept")
    again = Session(keeping, False, None).run([case for case in cases if case.name in failed])
    second = {result.name: result for result in again.results}
    for index, result in enumerate(run.results):
        if result.name in failed and second[result.name].status is Status.PASSED:
            result.trigger = AGNOSTIC_LANES
        elif result.name in failed and second[result.name].status is Status.FAILED:
            run.results[index] = second[result.name]
    run.error = again.error
    run.was_interrupted |= isinstance(again, InterruptedRun)
    if not run.error:
        platform.images(cases)  # The second run linked its own images in place of the suite's.
