"""Varies one property of a failing case at a time, to learn which ones the failure needs."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain
from typing import Any, NamedTuple

from testgen.case import Case
from testgen.hunt.judge import Judge, with_other_numbers
from testgen.hunt.properties import properties_of
from testgen.hunt.search import Failure


class Need(NamedTuple):
    """Of the values that were tried."""

    name: str
    failing: tuple[Any, ...]
    passing: tuple[Any, ...]

    @property
    def is_threshold(self) -> bool:
        if not all(type(value) is int for value in (*self.failing, *self.passing)):
            return False
        return len(self.failing) > 2 and min(self.failing) > max(self.passing)

    def is_met_by(self, value: Any) -> bool:
        if self.name.endswith("zero point") and self.passing == (0,):
            return bool(value)
        return value in self.failing or (self.is_threshold and value > max(self.passing))

    def wanted(self) -> str:
        if self.is_threshold:
            return f"{self.name} {min(self.failing)} or more"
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


def needs_of(judge: Judge, case: Case) -> Iterator[Need]:
    """A value counts as passing only if it also passes with other numbers."""
    for each in properties_of(case).values():
        failing, passing = [each.value], []
        for value in (value for value in each.nearby if value != each.value):
            changed = cache(partial(each.changed, value))
            verdicts = []
            for candidate in chain([changed], with_other_numbers(changed)):
                verdicts.append(judge.verdict(candidate))
                if isinstance(verdicts[-1], Failure):
                    failing.append(value)
                    break
            else:
                passing += [value] * any(verdicts)
        if passing:
            in_order = sorted(failing) if isinstance(each.value, int) else failing
            yield Need(each.name, tuple(in_order), tuple(passing))


def needs_its_numbers(judge: Judge, case: Case) -> bool:
    verdicts = [judge.verdict(other) for other in with_other_numbers(lambda: case)]
    return any(verdicts) and not any(isinstance(verdict, Failure) for verdict in verdicts)


def meets(case: Case, needs: Sequence[Need]) -> bool:
    properties = properties_of(case)
    return all(n.name in properties and n.is_met_by(properties[n.name].value) for n in needs)


def describe(needs: Sequence[Need], particular_numbers: bool) -> str:
    wanted = [need.wanted() for need in needs] + ["particular numbers"] * particular_numbers
    unwanted = [need.unwanted() for need in needs] + ["random numbers"] * particular_numbers
    if not wanted:
        return "No change of one size or setting makes it pass."
    return f"It needs {'; '.join(wanted)}. It passes with {'; with '.join(unwanted)}."
