"""Changes a case until the two sides of one of the kernel's comparisons are equal.

Nothing is known of how they follow from the case. Each number is moved a little to see whether it
matters, and those that do are followed along their slopes.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from random import Random

from testgen.model.case import Case
from testgen.search.knobs import LARGEST_SIZE, MULTIPLIER, Kind, knobs_of, with_exact_multiplier
from testgen.search.probe import Outcome, Trial
from testgen.search.variations import Variations, with_values_replaced

Attempt = Callable[[Callable[[], Case]], Trial | None]
"""Makes a case and runs it. None if there is no such case."""

_MOST_SLOPES = 8
_STEPS_ALONG_A_SLOPE = 5
_RANDOM_STARTS = 6
_RETREAT = 64, 128


def smaller(trial: Trial, attempt: Attempt, keeps: Callable[[Trial], bool]) -> Trial:
    """With each size as small as a bisection finds it can be."""
    sizes = [name for name, knob in knobs_of(trial.case).items() if knob.kind is Kind.SIZE]
    for name in (*sizes, *reversed(sizes)):
        too_small = 0
        while (knob := knobs_of(trial.case).get(name)) and knob.value > too_small + 1:
            size = (too_small + knob.value) // 2 if too_small else 1
            if (found := attempt(partial(knob.changed, size))) and keeps(found):
                trial = found
            else:
                too_small = size
    return trial


class Steering:
    """From one case. `stride` is how far each number is moved to find its slope."""

    def __init__(
        self, start: Trial, attempt: Attempt, variations: Variations, random: Random, stride: int
    ) -> None:
        self._start = start
        self._attempt = attempt
        self._variations = variations
        self._random = random
        self._stride = stride
        self._knobs = knobs_of(start.case)
        self._nudges: dict[str, Trial | None] = {}
        self._known_slopes: dict[tuple[str, int, bool], float] = {}

    def toward(self, place: int) -> Trial | None:
        """A case that makes them equal, if one is found. Then its neighbours are tried too."""
        tries = chain(self._replacements(place), self._slopes(place), self._from_elsewhere(place))
        for found in filter(None, tries):
            if (seen := found.trace.comparisons.get(place)) and seen.was_equal:
                self._step_past(found)
                # What follows may need the same product to come from other sizes.
                for _ in range(_RANDOM_STARTS):
                    self._factored(place)
                return found
        return None

    def _moving(self, place: int, only: Kind | None = None) -> list[str]:
        """The numbers that change the gap between the sides, in random order."""
        names = (name for name, knob in self._knobs.items() if only in (None, knob.kind))
        moving = [name for name in names if self._slope(name, place)]
        return self._random.sample(moving, len(moving))

    def _slopes(self, place: int) -> Iterator[Trial | None]:
        for name in self._moving(place)[:_MOST_SLOPES]:
            yield self._along(self._start, name, place, self._slope(name, place))

    def _from_elsewhere(self, place: int) -> Iterator[Trial | None]:
        """For where it takes two numbers."""
        moving = self._moving(place)
        for _ in range(_RANDOM_STARTS * (len(moving) > 1)):
            yield self._factored(place)
            first, second = self._random.sample(moving, 2)
            knob = self._knobs[first]
            value = knob.value + self._random.randint(1, 12) * knob.step
            if other := self._moved(self._start, first, value, place):
                yield self._along(other, second, place, None)

    def _replacements(self, place: int) -> Iterator[Trial | None]:
        """Often a side is simply one of the case's own numbers."""
        seen = self._start.trace.comparisons[place]
        sides = [(seen.right, seen.left), (seen.left, seen.right)]
        for old, new in sides[: 1 if seen.left_is_constant else 2]:
            for replaced in with_values_replaced(self._start.case, old, new):
                yield self._attempt(replaced)
            names = [name for name, knob in self._knobs.items() if knob.value == old]
            for name in names if len(names) <= 2 else ():
                yield self._moved(self._start, name, new, place)
            if MULTIPLIER in names:
                yield self._attempt(partial(with_exact_multiplier, self._start.case, new))

    def _set(self, trial: Trial, name: str, value: int) -> Trial | None:
        return self._attempt(partial(self._variations.with_knob, trial.case, name, value))

    def _nudge(self, name: str) -> Trial | None:
        if name not in self._nudges:
            value, step = self._knobs[name].value, self._stride * self._knobs[name].step
            up = self._set(self._start, name, value + step)
            self._nudges[name] = up or self._set(self._start, name, value - step)
        return self._nudges[name]

    def _slope(self, name: str, place: int, mends: bool = True) -> float:
        if (name, place, mends) not in self._known_slopes:
            nudged = self._nudge(name)
            if nudged and mends and place not in nudged.trace.comparisons:
                nudged = self._mended(self._start, nudged, name, place)
            slope = _slope_between(self._start, nudged, name, place)
            self._known_slopes[name, place, mends] = slope
        return self._known_slopes[name, place, mends]

    def _moved(self, trial: Trial, name: str, value: int, place: int) -> Trial | None:
        """With this number set, if the comparison is still reached or can be made to be."""
        moved = self._set(trial, name, value)
        if moved is None or place in moved.trace.comparisons:
            return moved
        return self._mended(trial, moved, name, place)

    def _mended(self, before: Trial, after: Trial, changed: str, place: int) -> Trial | None:
        """Another number makes up for the change, in an equality that led to this place."""
        for broken, seen in after.trace.comparisons.items():
            earlier = before.trace.comparisons.get(broken)
            if seen.was_equal or not earlier or earlier.outcomes != Outcome.EQUAL:
                continue
            for name, knob in knobs_of(after.case).items():
                known = name != changed and name in self._knobs
                if known and (slope := self._slope(name, broken, mends=False)):
                    mended = self._set(after, name, knob.value - round(seen.gap / slope))
                    if mended and place in mended.trace.comparisons:
                        return mended
        return None

    def _along(self, trial: Trial, name: str, place: int, slope: float | None) -> Trial | None:
        """The secant method. With no slope, its first step finds one."""
        may_retreat = True
        for _ in range(_STEPS_ALONG_A_SLOPE):
            seen, knob = trial.trace.comparisons[place], knobs_of(trial.case).get(name)
            if seen.was_equal or knob is None or slope == 0:
                break
            steps = knob.step if slope is None else -seen.gap / slope
            value = knob.value + (round(steps) or int(math.copysign(1, steps)))
            if moved := self._moved(trial, name, value, place):
                slope = _slope_between(trial, moved, name, place) or slope or 0
            elif may_retreat and knob.kind is Kind.SIZE and 0 < value < knob.value:
                # A threshold is in the way. A remainder comes round again further from it.
                may_retreat, far = False, knob.value + self._random.randint(*_RETREAT)
                moved = self._moved(trial, name, far, place)
            if moved is None:
                break
            trial = moved
        return trial

    def _factored(self, place: int) -> Trial | None:
        """If a side is a product of sizes, they share out the factors of the other."""
        if len(sizes := self._moving(place, Kind.SIZE)) < 2:
            return None
        trial, seen = self._start, self._start.trace.comparisons[place]
        names = self._random.sample(sizes, self._random.randint(2, len(sizes)))
        product = math.prod(self._knobs[name].value for name in names)
        left, rest = divmod(seen.left * product, seen.right or 1)
        if rest or not 0 < left <= LARGEST_SIZE**2:
            return None
        for name in names:
            small = [each for each in range(2, min(math.isqrt(left), 1000) + 1) if left % each == 0]
            size = left if name == names[-1] else self._random.choice(small or [1])
            if (moved := self._set(trial, name, size)) is None:
                return None
            trial, left = moved, left // size
        return trial

    def _step_past(self, found: Trial) -> None:
        """For a threshold, the interesting side is just beyond the equality."""
        for name, knob in knobs_of(found.case).items():
            if name in self._knobs and knob.value != self._knobs[name].value:
                for step in (1, -1):
                    self._set(found, name, knob.value + step)


def _slope_between(first: Trial, second: Trial | None, name: str, place: int) -> float:
    """0 if it is not known."""
    if second is None or name not in knobs_of(second.case):
        return 0
    before, after = (each.trace.comparisons.get(place) for each in (first, second))
    run = knobs_of(second.case)[name].value - knobs_of(first.case)[name].value
    return (after.gap - before.gap) / run if before and after and run else 0
