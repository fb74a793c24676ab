"""A search that learns: it varies the cases that reach new code, and steers toward comparisons
that have never been equal."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import count
from random import Random

from testgen.errors import InputError
from testgen.model.case import Case
from testgen.run.results import Status
from testgen.search.drawing import Drawing
from testgen.search.edits import with_new_numbers
from testgen.search.knobs import cost_of, knobs_of
from testgen.search.probe import Edge, Outcome, ProbedStream, Trial
from testgen.search.steering import Steering, smaller
from testgen.search.variations import Variations

_ANY_OUTCOME = 7
_ENLARGEMENTS_OF_A_FIND = 3
_VARIATIONS_OF_A_FIND = 6
_VARIATIONS_IN_A_TURN = 20
_DRAWS_IN_A_TURN = 6
_SHARE_PILED_UP = 0.2
_MOST_PILED_UP = 4
# An equality that holds in fewer cases than this is worth combining with others.
_RARE = 0.1
# Its own draws are numbered apart from those of a blind search.
_FIRST_DRAW = 10**9


class SearchOverError(Exception):
    """For an observer to raise."""


class Guide:
    """`observe` sees every trial. No case that it makes costs more than `limit`."""

    def __init__(
        self,
        stream: ProbedStream,
        drawing: Drawing,
        limit: int,
        observe: Callable[[Trial], None],
        allows: Callable[[Case], bool] = lambda case: True,
    ) -> None:
        self._stream, self._drawing, self._limit = stream, drawing, limit
        self._observe, self._allows = observe, allows
        self._random = Random(drawing.seed)
        self._variations = Variations(self._random, limit)
        self._numbers, self._draws = count(), count(_FIRST_DRAW)
        self._hits = Counter[Edge]()
        self._cheapest: dict[Edge, tuple[int, Trial]] = {}
        self._finds = deque[tuple[Trial, frozenset[Edge]]]()
        """Cases that have yet to be varied, with the edges that they were the first to take."""
        self._outcomes: dict[int, int] = {}
        self._starts: dict[int, list[Trial]] = {}
        """For each comparison, cases that reach it, each closer than the one before."""
        self._attempts, self._reached, self._equal = Counter[int](), Counter[int](), Counter[int]()
        self._in_loops: set[int] = set()

    def learn(self, cases: Iterable[Case]) -> list[Trial]:
        """Runs cases to start from. They are bound to the runtime."""
        trials = [self._run(case) for case in cases]
        self._finds.clear()
        return trials

    def search(self) -> None:
        """Until the observer ends it."""
        with suppress(SearchOverError):
            for turn in count():
                while self._finds:
                    self._exercise(*self._finds.pop())
                attempts = self._steer_to_an_open_comparison()
                # Once each has had its first tries, luck gets more of the time.
                for _ in range(min((attempts + 1) // 2, 4) or turn % 8 == 7):
                    self._try_luck()

    def attempt(self, make: Callable[[], Case]) -> Trial | None:
        """Runs the case, if there is such a case and the runtime and the target can take it."""
        try:
            case = self._drawing.runtime.bind(make(), self._drawing.rules)
        except InputError:
            return None
        if cost_of(case) > self._limit or not (self._drawing.fits(case) and self._allows(case)):
            return None
        return self._run(case.renamed(f"guided_{next(self._numbers)}"))

    def _run(self, case: Case) -> Trial:
        trial = self._stream.trial(case)
        if case.special:  # No search starts from infinities or NaN.
            self._observe(trial)
            return trial
        edges, cost = trial.trace.edges, cost_of(case)
        if not edges <= self._hits.keys():
            self._finds.append((trial, edges.difference(self._hits)))
        self._hits.update(sorted(edges))
        for edge in edges:
            if edge not in self._cheapest or cost < self._cheapest[edge][0]:
                self._cheapest[edge] = cost, trial
        for place, seen in trial.trace.comparisons.items():
            self._reached[place] += 1
            self._equal[place] += seen.was_equal
            self._outcomes[place] = self._outcomes.get(place, 0) | seen.outcomes
            if seen.outcomes.bit_count() > 1:
                self._in_loops.add(place)
            starts = self._starts.setdefault(place, [trial])
            if 0 < abs(seen.gap) < abs(starts[-1].trace.comparisons[place].gap):
                starts[3:] = [trial]
        self._observe(trial)
        return trial

    def _exercise(self, find: Trial, edges: frozenset[Edge]) -> None:
        """Steering leaves a case so small that a bug on its new edges may well not show."""
        for _ in range(_ENLARGEMENTS_OF_A_FIND):
            trial = find
            for name, size in self._variations.larger_sizes(find.case):
                if cost_of(trial.case) * size > knobs_of(find.case)[name].value * self._limit // 16:
                    continue
                larger = self.attempt(partial(self._variations.with_knob, trial.case, name, size))
                trial = larger if larger and edges <= larger.trace.edges else trial
            self.attempt(partial(with_new_numbers, trial.case, self._random.getrandbits(32)))
            self._vary(trial, _VARIATIONS_OF_A_FIND)

    def _is_open(self, place: int) -> bool:
        """A loop's counter reaches its end and never passes it, which is no gap."""
        outcomes = self._outcomes[place]
        if not outcomes & Outcome.EQUAL.value:
            return True
        return outcomes != _ANY_OUTCOME and place not in self._in_loops

    def _steer_to_an_open_comparison(self) -> int:
        """Returns how often that one had been tried."""
        places = list(filter(self._is_open, self._outcomes))
        if not places:
            return 2**10

        def turn(place: int) -> tuple[int, int]:
            was_equal = self._outcomes[place] & Outcome.EQUAL.value
            return self._attempts[place] * (4 if was_equal else 1) + 2 * bool(
                was_equal
            ), self._reached[place]

        place = min(places, key=turn)
        attempts = self._attempts[place]
        self._attempts[place] += 1
        start = self._random.choice(self._starts[place])
        if attempts % 2:  # From somewhere else, in case this start leads nowhere.
            varied = self._vary(start, 4)
            start = next((each for each in varied if place in each.trace.comparisons), start)
        if attempts % 3 != 2 or cost_of(start.case) > self._limit // 16:
            start = smaller(start, self.attempt, lambda each: place in each.trace.comparisons)
        if start.trace.comparisons[place].was_equal:
            self._vary(start, _VARIATIONS_IN_A_TURN)
        else:
            self._steer(start, place, self._random.choice((1, 2, 3, 7)) if attempts else 1)
        return attempts

    def _steer(self, start: Trial, place: int, stride: int = 1) -> Trial | None:
        return Steering(start, self.attempt, self._variations, self._random, stride).toward(place)

    def _try_luck(self) -> None:
        for _ in range(_DRAWS_IN_A_TURN):
            case = self._drawing.case(next(self._draws))
            if cost_of(case) <= self._limit // 8 or not self._hits:
                self._run(case)
        if not self._hits:
            return
        rarity = [1 / hits for hits in self._hits.values()]
        start = self._cheapest[self._random.choices(list(self._hits), rarity)[0]][1]
        varied = self._vary(start, _VARIATIONS_IN_A_TURN)
        if self._random.random() < _SHARE_PILED_UP:
            self._pile_up(min(varied or [start], key=lambda each: cost_of(each.case)))

    def _vary(self, start: Trial, times: int) -> list[Trial]:
        """Returns those that ran. A variation that takes the same edges may be varied further."""
        trials, parent = [], start
        for _ in range(times):
            trial = self.attempt(partial(self._variations.varied, parent.case))
            if trial is None or trial.result.status is Status.SKIPPED:
                continue
            trials.append(trial)
            is_cheap = cost_of(trial.case) <= max(cost_of(start.case), self._limit // 32)
            parent = trial if is_cheap and trial.trace.edges >= start.trace.edges else start
        return trials

    def _pile_up(self, trial: Trial) -> None:
        """Makes rare equalities hold at once, for conditions that are joined without a branch."""
        for _ in range(_MOST_PILED_UP):
            rare = [
                place
                for place, seen in trial.trace.comparisons.items()
                if not seen.was_equal and 0 < self._equal[place] < _RARE * self._reached[place]
            ]
            if not rare:
                return
            trial = self._steer(trial, self._random.choice(rare)) or trial
