"""Picks, from all the trials of a guided search, the few that are worth keeping."""

from collections import Counter
from collections.abc import Iterator, Set
from functools import partial

from testgen.search.judge import Way, way_of
from testgen.search.knobs import cost_of
from testgen.search.probe import Edge, Trial
from testgen.search.search import Failure
from testgen.search.steering import Attempt, smaller

_MOST_FAILURES = 500
_MOST_PASSES = 1500
# An output of fewer different values shows little of what the code did.
_TELLING_VALUES = 4

Cause = tuple[Way, Edge | None]
"""How a case failed, and its edge that most often leads to failure."""


class Harvest:
    def __init__(self) -> None:
        self.reached: set[int] = set()
        self.is_whole = True
        """False if the target had too little RAM for some trace."""
        self._hits, self._failing_hits = Counter[Edge](), Counter[Edge]()
        self._failures: dict[tuple[Way, frozenset[Edge]], Trial] = {}
        self._best: dict[Edge, tuple[tuple[int, int], Trial]] = {}
        self._unlike: dict[int, Trial] = {}

    def add(self, trial: Trial) -> None:
        edges = trial.trace.edges
        if not edges <= self._hits.keys():
            self.reached |= trial.trace.places
        self.is_whole &= trial.trace.is_whole or not edges
        self._hits.update(edges)
        if trial.failed:
            is_new = not edges <= self._failing_hits.keys()
            self._failing_hits.update(edges)
            key = _way(trial), edges
            if key in self._failures:
                self._failures[key] = min(self._failures[key], trial, key=_cost)
            elif is_new or len(self._failures) < _MOST_FAILURES:
                self._failures[key] = trial
        elif trial.passed:
            values = len(set(trial.case.output.data.flat[:64].tolist()))
            rank = -min(values, _TELLING_VALUES), _cost(trial)
            for edge in edges:
                if edge not in self._best or rank < self._best[edge][0]:
                    self._best[edge] = rank, trial
            if len(self._unlike) < _MOST_PASSES and values > 1:
                outcomes = frozenset((at, c.outcomes) for at, c in trial.trace.comparisons.items())
                self._unlike.setdefault(hash(outcomes), trial)

    @property
    def has_failures(self) -> bool:
        return bool(self._failures)

    def unlike_passes(self) -> list[Trial]:
        """Passing cases of which no two had the same outcomes of their comparisons."""
        return sorted(self._unlike.values(), key=_cost)

    def covering(self, known: Set[Edge]) -> Iterator[Trial]:
        """Few passing cases that take, between them, every edge but the known ones."""
        wanted = self._best.keys() - known
        trials = [self._best[edge][1] for edge in sorted(wanted)]
        while wanted:
            best = max(trials, key=lambda each: (len(each.trace.edges & wanted), -_cost(each)))
            wanted -= best.trace.edges
            yield best

    def cause_of(self, trial: Trial) -> Cause:
        def suspicion(edge: Edge) -> tuple[float, int, Edge]:
            # The 1 keeps an edge that only a case or two took from seeming certain.
            failing = self._failing_hits[edge]
            return failing / (self._hits[edge] + 1), failing, edge

        return _way(trial), max(trial.trace.edges, key=suspicion, default=None)

    def failures(self) -> dict[Cause, Trial]:
        """The cheapest of each cause, the cheapest first."""
        causes: dict[Cause, Trial] = {}
        for trial in sorted(self._failures.values(), key=_cost):
            causes.setdefault(self.cause_of(trial), trial)
        return causes


def smallest_failure(trial: Trial, cause: Cause, attempt: Attempt) -> Trial:
    return smaller(trial, attempt, partial(_fails_so, cause))


def _fails_so(cause: Cause, trial: Trial) -> bool:
    way, edge = cause
    return trial.failed and _way(trial) == way and (edge is None or edge in trial.trace.edges)


def _way(trial: Trial) -> Way:
    return way_of(Failure(trial.case, trial.result))


def _cost(trial: Trial) -> int:
    return cost_of(trial.case)
