"""Gives a hunt's bugs their suspects, by streaming some cases again with coverage."""

from collections.abc import Sequence
from contextlib import closing

from testgen.analysis.seen_causes import EARLIER_CALLS
from testgen.analysis.suspects import Spectrum
from testgen.api.suspects import SECONDS, sample
from testgen.errors import ToolError
from testgen.model.case import Case
from testgen.run.coverage.probe import Probe
from testgen.run.emulator import Emulator
from testgen.run.host import Host
from testgen.run.platform import Platform
from testgen.run.results import RunResult, Status
from testgen.runtimes import runtime_named
from testgen.search.bug import Bug
from testgen.search.runner import pipe_of
from testgen.search.search import Failure
from testgen.search.stream import Stream, streamed_name
from testgen.suite import Suite


def add_bugs_suspects(
    bugs: Sequence[Bug],
    failures: Sequence[Failure],
    passing: list[Case],
    platform: Platform,
    runner: Suite,
) -> list[str]:
    """Returns any notes. No other stream may be using the runner."""
    results = ((bug, bug.smallest.result) for bug in bugs)
    bugs = [bug for bug, each in results if each.kind != "hang" and each.trigger != EARLIER_CALLS]
    if not bugs or not isinstance(platform, Host | Emulator):
        return []

    def streamed(counting: Platform, cases: Sequence[Case]) -> tuple[RunResult, list[str]]:
        (image,), _ = counting.images(runner.cases)
        image = image._replace(pipe=pipe_of(runner))
        with closing(Stream(counting, image, runtime_named(runner.runtime))) as stream:
            run = RunResult([stream.run(case) for case in cases])
        return run, [streamed_name(index + 1) for index in range(len(cases))]

    # A shrunk case may have kept the name of the one that it came from.
    groups = [
        [bug.smallest.case.renamed(f"smallest_{index}")]
        + [each.case for each in failures if each.result.kind != "hang" and bug.explains(each)]
        for index, bug in enumerate(bugs)
    ]
    by_name = {case.name: case for group in (passing, *groups) for case in group}
    try:
        if not (probe := Probe(platform, runner.runtime)).sees_code:
            return []
        chosen = sample([(group, False) for group in groups], passing, probe.traces)
        cases = [case for name, case in by_name.items() if name in chosen]
        counted = probe.each_case(cases, SECONDS, streamed)
    except ToolError as error:
        return [f"There are no suspects. {error}"]
    spectrum = Spectrum([each for each in counted if each.result.status is Status.PASSED])
    failing = {each.result.name: each for each in counted if each.result.status is Status.FAILED}
    for bug, group in zip(bugs, groups, strict=True):
        parts = spectrum.parts([failing[case.name] for case in group if case.name in failing])
        # If they take several paths, the report is about that of the smallest case.
        own = (part for part in parts if group[0].name in (each.result.name for each in part))
        bug.suspects = spectrum.suspects(next(own, parts[0] if parts else []))
    return []
