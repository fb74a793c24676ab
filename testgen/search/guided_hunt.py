"""The second part of a hunt, in which the kernel's own branches guide the search."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from testgen.model.case import Case
from testgen.search.drawing import Drawing
from testgen.search.guide import Guide, SearchOverError
from testgen.search.harvest import Harvest
from testgen.search.probe import ProbedStream, Trial
from testgen.search.search import Failure, Tally, search
from testgen.search.stream import Stream
from testgen.search.traced import Built, cost_limit

BLIND_CASES = 3000
_BLIND_SHARE_OF_TIME = 1 / 3
_FIRST_CASES = 150
_MOST_CAUSES = 50


def search_with_guide(
    stream: Stream,
    traced: Built,
    drawing: Drawing,
    tally: Tally,
    seconds: float | None,
    cases: int | None,
    progress: Callable[[Tally], None],
) -> None:
    """As `search`. Every failure is that of `stream`, whose kernel is as the user builds it."""
    blind_seconds = seconds and seconds * _BLIND_SHARE_OF_TIME
    search(stream, drawing, tally, blind_seconds, cases and min(cases, BLIND_CASES), progress)
    blind, start, harvest = tally.counts.total(), time.monotonic() - tally.seconds, Harvest()

    def observe(trial: Trial) -> None:
        if trial.failed:
            trial = trial._replace(result=stream.run(trial.case))
        harvest.add(trial)
        tally.count(trial.result)
        tally.seconds = time.monotonic() - start
        progress(tally)
        if (seconds and tally.seconds >= seconds) or (cases and tally.counts.total() >= cases):
            raise SearchOverError

    first = [drawing.case(number) for number in range(_FIRST_CASES)]
    allows = _keeps_what_is_common(first) if drawing.is_pinned else lambda case: True
    try:
        with closing(ProbedStream(*traced, stream.runtime)) as probed, suppress(SearchOverError):
            guide = Guide(probed, drawing, cost_limit(traced.platform), observe, allows)
            guide.learn(case.renamed(f"again_{case.name}") for case in first)
            guide.search()
    finally:
        for case, result, _ in list(harvest.failures().values())[:_MOST_CAUSES]:
            tally.failures.append(Failure(case, result))
            tally.numbers[case.name] = blind


def _keeps_what_is_common(cases: list[Case]) -> Callable[[Case], bool]:
    """Only an operator's recipes know what an option pins, but their cases show it."""
    common = set.intersection(*map(_facts, cases))
    return lambda case: common <= _facts(case)


def _facts(case: Case) -> set[tuple[Any, ...]]:
    facts: set[tuple[Any, ...]] = {("tensors", *case.tensors), *vars(case.operator).items()}
    for name, tensor in case.inputs.items():
        facts |= {(name, "size", axis, size) for axis, size in enumerate(tensor.shape)}
        facts |= {(name, "rank", len(tensor.shape))}
    return facts
