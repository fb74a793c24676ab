"""Varies one property of a failing case at a time, to learn which ones the failure needs."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from testgen.case import Case
from testgen.hunt.judge import Candidate, Judge, with_other_numbers
from testgen.hunt.properties import Property, properties_of
from testgen.hunt.search import Failure


class Need(NamedTuple):
    """Of the values that were tried."""

    name: str
    failing: tuple[Any, ...]
    passing: tuple[Any, ...]

    @property
    def is_threshold(self) -> bool:
        several = self._is_of_numbers and len(self.failing) > 2
        return several and min(self.failing) > max(self.passing)

    @property
    def _is_of_numbers(self) -> bool:
        return all(type(value) is int for value in (*self.failing, *self.passing))

    @property
    def _is_any_but_passing(self) -> bool:
        """A zero point is compared only with 0 and 1, so its own value is a mere example."""
        return self.name.endswith("zero point") and 0 in self.passing

    def is_met_by(self, value: Any) -> bool:
        if self._is_any_but_passing:
            return value not in self.passing
        if value in (*self.failing, *self.passing) or not self._is_of_numbers:
            return value in self.failing
        if self.is_threshold:
            return bool(value > max(self.passing))
        # Fast paths and their leftovers go by multiples.
        for multiples, others in ((self.failing, self.passing), (self.passing, self.failing)):
            if (step := math.gcd(*multiples)) > 1 and all(other % step for other in others):
                return bool(value % step == 0) == (multiples is self.failing)
        return False

    def wanted(self) -> str:
        if self.is_threshold:
            return f"{self.name} {min(self.failing)} or more"
        if self._is_any_but_passing and self.failing != (1,):
            return f"{self._text(self.failing)} or the like"
        return self._text(self.failing)

    def unwanted(self) -> str:
        return self._text(self.passing)

    def _text(self, values: Sequence[Any]) -> str:
        if isinstance(values[0], bool) or values[0] is None:
            return f"{'' if values[0] else 'no '}{self.name}"
        if len(values) > 2 and type(values[0]) is int and values[-1] - values[0] < len(values):
            return f"{self.name} {values[0]} to {values[-1]}"
        *others, last = (
            ",".join(map(str, each)) if isinstance(each, tuple) else str(each) for each in values
        )
        return f"{self.name} {', '.join(others)}{' or ' * bool(others)}{last}"


_ITS_NUMBERS = Need("numbers", ("like these",), ("at random",))
_TRIES = 6


def needs_of(judge: Judge, case: Case) -> list[Need]:
    properties = list(properties_of(case).values())
    verdicts = [judge.verdict(other) for other in with_other_numbers(lambda: case, _TRIES)]
    failures = sum(isinstance(verdict, Failure) for verdict in verdicts)
    if 2 * failures >= verdicts.count(True):
        return list(_needs_among(judge, properties))
    # Any change of shape changes the sums too, so it would seem to matter.
    zero_points = [each for each in properties if each.name.endswith("zero point")]
    return [*_needs_among(judge, zero_points), _ITS_NUMBERS]


def _needs_among(judge: Judge, properties: Sequence[Property]) -> Iterator[Need]:
    """A value counts as passing only if it also passes with other numbers."""
    for each in properties:
        failing, passing = [each.value], []
        for value in (value for value in each.nearby if value != each.value):
            changed = cache(partial(each.changed, value))
            verdicts = []
            candidates: list[Candidate] = [changed, *with_other_numbers(changed, _TRIES)]
            for candidate in candidates:
                verdicts.append(judge.verdict(candidate))
                if isinstance(verdicts[-1], Failure):
                    failing.append(value)
                    break
            else:
                passing += [value] * any(verdicts)
        if passing:
            in_order = sorted(failing) if isinstance(each.value, int) else failing
            yield Need(each.name, tuple(in_order), tuple(passing))


def meets(case: Case, needs: Sequence[Need]) -> bool:
    properties = properties_of(case)
    return all(n.name in properties and n.is_met_by(properties[n.name].value) for n in needs)


def describe(needs: Sequence[Need]) -> str:
    if not needs:
        return "No change of one size or setting makes it pass."
    wanted, unwanted = (map(text, needs) for text in (Need.wanted, Need.unwanted))
    return f"It needs {'; '.join(wanted)}. It passes with {'; with '.join(unwanted)}."
