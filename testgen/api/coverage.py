"""What a run learns by counting the kernel's code: its coverage, and its findings' suspects."""

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

from testgen.errors import InputError, ToolError
from testgen.model.case import Case
from testgen.run.emulator import Emulator
from testgen.run.host import Host
from testgen.run.platform import Platform
from testgen.run.results import RunResult, Status
from testgen.run.session import InterruptedRun
from testgen.run.signals import Terminated
from testgen.suite import Suite
from testgen.words import counted

if TYPE_CHECKING:
    from testgen.run.coverage.probe import Probe

_RAN = (Status.PASSED, Status.FAILED, Status.KNOWN_FAILURE)
_REBUILD = "Build the library with --coverage, give its sources as --kernel-source, or use QEMU."


def ready_for_coverage(options: dict[str, Any]) -> None:
    """Checks a run's options, and lets it link a library that was built with --coverage."""
    if options.get("baseline") is not None or options.get("save_baseline") is not None:
        raise InputError("A run with --coverage reports no costs. Use a baseline in another run.")
    flags = options.get("link_flags", ())
    options["link_flags"] = [*([flags] if isinstance(flags, str | PathLike) else flags), "-lgcov"]


def look_at_kernel(
    run: RunResult, platform: Platform, suite: Suite, coverage: bool, suspects: bool
) -> RunResult:
    """The verdicts are in, from the ordinary build, which is still open. They stay as they are."""
    if not (coverage or run.findings):
        return run
    # Only now, since a passing run would spend a twentieth of its time on importing these.
    from testgen.api.suspects import add_suspects, findings_to_trace
    from testgen.run.coverage.probe import Probe

    ran = {result.name for result in run.results if result.status in _RAN}
    suspects = suspects and bool(findings_to_trace(run))
    if coverage:
        for result in run.results:
            result.cost = result.cost_unit = None
    if not (coverage or suspects) or not ran or run.error or suite.standalone:
        return run
    if not isinstance(platform, Host | Emulator):
        return run
    try:
        probe = Probe(platform, suite.runtime)
        if coverage:
            _add_coverage(run, [case for case in suite.cases if case.name in ran], probe)
        if suspects and probe.sees_code:
            add_suspects(run, suite.cases, probe)
    except ToolError as error:
        if coverage and run.coverage is None:
            run.error = str(error)
        else:
            run.notes.append(f"There are no suspects. {error}")
    except (KeyboardInterrupt, Terminated) as ending:
        run.error = str(ending) or "Interrupted."
        return InterruptedRun(**vars(run))
    return run


def _add_coverage(run: RunResult, cases: Sequence[Case], probe: "Probe") -> None:
    if not probe.sees_code:
        raise ToolError(f"--coverage found no code to count. {_REBUILD}")
    hung = {result.name for result in run.results if result.kind == "hang"}
    if not (cases := [case for case in cases if case.name not in hung]):
        raise ToolError("--coverage has nothing to count, as every case hung.")
    again, counts = probe.totals(cases)
    if again.error:
        raise ToolError(f"The run for coverage failed. {again.error}")
    run.coverage = counts
    passed = {result.name for result in run.results if result.status is Status.PASSED}
    missing = len(hung) + sum(result.status not in _RAN for result in again.results)
    changed = [
        result.name
        for result in again.results
        if result.status in _RAN and (result.status is Status.PASSED) != (result.name in passed)
    ]
    if missing:
        run.notes.append(
            f"Coverage leaves out {counted(missing, 'case')} that hung, or no longer fit."
        )
    if changed:
        run.notes.append(
            f"{counted(len(changed), 'case')}, such as {changed[0]}, had another verdict when "
            "counted. The kernel may depend on its optimization, or on undefined behavior."
        )
    if probe.misses_a_library:
        run.notes.append(f"Coverage leaves out a library. {_REBUILD}")
