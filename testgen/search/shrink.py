"""Makes a failing case as small and plain as it can be while it fails in the same way."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import combinations, product
from typing import Any

import numpy as np

from testgen.errors import InputError
from testgen.model.case import Case
from testgen.quant.arrays import Array
from testgen.run.results import CaseResult
from testgen.search import edits
from testgen.search.extents import taken
from testgen.search.judge import Candidate, Judge
from testgen.search.properties import Property, properties_of
from testgen.search.search import Failure

_MOST_SINGLE_POSITIONS = 32
_MOST_PIECES = 64
_MOST_VALUES_TO_HALVE = 12


class Shrinker:
    """`best` is always a case that failed alone, so it may be taken at any moment."""

    def __init__(self, judge: Judge, failure: Failure) -> None:
        self._judge = judge
        self.best = failure
        self._accepted: list[CaseResult] = []

    def shrink(self) -> None:
        while self._simplify_each() or self._simplify_a_pair():
            pass
        self._simplify_scales()
        while self._simplify_each(other_numbers=False):
            pass
        for name in self.best.case.inputs:
            self._set_pieces(name, np.zeros_like)
        for name in self.best.case.inputs:
            self._set_pieces(name, lambda values: np.abs(np.sign(values)))
            self._set_pieces(name, np.sign)
            self._halve(name)
        # What held only zeros can go now.
        while self._simplify_each(other_numbers=False):
            pass

    def _accepts(self, candidates: Iterable[Candidate]) -> bool:
        for candidate in candidates:
            verdict = self._judge.verdict(candidate)
            # New numbers can undo a change, such as of the output's zero point, again and again.
            if isinstance(verdict, Failure) and all(
                verdict.result is not r for r in self._accepted
            ):
                self.best = verdict
                self._accepted.append(verdict.result)
                return True
        return False

    def _simplify_each(self, other_numbers: bool = True) -> bool:
        before = self.best
        for name in properties_of(before.case):
            while (each := properties_of(self.best.case).get(name)) and self._accepts(
                candidate
                for value in each.simpler
                for candidate in self._ways_to(each, value, other_numbers)
            ):
                pass
        return self.best is not before

    def _ways_to(self, each: Property, value: Any, other_numbers: bool) -> Iterator[Candidate]:
        case, changed = self.best.case, cache(partial(each.changed, value))
        yield changed
        if each.extent is not None:
            starts = range(1, min(each.value, _MOST_SINGLE_POSITIONS)) if value == 1 else ()
            for start in (each.value - value, *starts):
                yield partial(taken, case, each.name, start + np.arange(value))
            if each.extent.is_a_list and value == each.value - 1:
                for gap in range(1, min(value, _MOST_SINGLE_POSITIONS)):
                    yield partial(taken, case, each.name, np.delete(np.arange(each.value), gap))
        yield lambda: edits.with_sums_of(changed(), case)
        if other_numbers:
            yield from self._judge.with_other_numbers(changed)

    def _simplify_a_pair(self) -> bool:
        """Some faults need two sizes to stay in step, such as an input's and its filter's."""
        steps = [
            [(each, value) for value in dict.fromkeys((*each.simpler[:2], *each.simpler[-1:]))]
            for each in properties_of(self.best.case).values()
        ]
        for firsts, seconds in combinations(steps, 2):
            for first, second in product(firsts, seconds):
                both = cache(partial(_changed_in_turn, first, second))
                if self._accepts([both, *self._judge.with_other_numbers(both)]):
                    return True
        return False

    def _simplify_scales(self) -> None:
        case = self.best.case
        small = [c for seed in range(4) for c in self._judge.with_small_numbers(lambda: case, seed)]
        plainer = (edits.with_unit_scales, edits.with_dyadic_scales)
        self._accepts([*small, *(partial(change, case) for change in plainer)])

    def _set_pieces(self, name: str, change: Callable[[Array], Array]) -> None:
        """Tries all values at once, then halves of them, then quarters, and so on."""
        pieces = 1
        while pieces <= _MOST_PIECES:
            values = self.best.case.tensors[name].levels.ravel()
            places = np.flatnonzero(change(values) != values)
            for piece in np.array_split(places, min(pieces, places.size)) if places.size else ():
                self._set(name, piece, change(values[piece]))
            if pieces >= places.size:
                return
            pieces *= 2

    def _halve(self, name: str) -> None:
        values = self.best.case.tensors[name].levels.ravel()
        is_large = np.isfinite(values) & (np.abs(values) > 1)
        for place in np.flatnonzero(is_large)[:_MOST_VALUES_TO_HALVE]:
            value = values[place]
            while abs(value) >= 2 and self._set(name, place, value := int(value / 2)):
                pass

    def _set(self, name: str, places: Any, new: Any) -> bool:
        case = self.best.case
        values = case.tensors[name].levels
        values.flat[places] = new
        tensors = {**case.inputs, name: edits.with_levels(case.tensors[name], values)}
        changed = cache(partial(edits.remade, case, tensors))
        made_up_for = (
            [] if case.ports[name].scale_of else [lambda: edits.with_sums_of(changed(), case)]
        )
        return self._accepts([changed, *made_up_for])


def _changed_in_turn(*steps: tuple[Property, Any]) -> Case:
    """In whichever order has a legal case between the two."""
    for (first, value), (second, next_value) in (steps, steps[::-1]):
        try:
            if then := properties_of(first.changed(value)).get(second.name):
                return then.changed(next_value)
        except InputError:
            continue
    raise InputError("The two changes do not go together.")
