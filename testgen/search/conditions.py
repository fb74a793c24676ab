"""Varies the properties of a failing case, to learn the conditions under which it fails."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

from testgen.errors import InputError
from testgen.model.activation import ACTIVATION_FIELD, ACTIVATIONS
from testgen.model.case import Case
from testgen.model.ports import STEPS
from testgen.search import edits
from testgen.search.judge import Candidate, Judge, Verdict
from testgen.search.properties import Property, properties_of
from testgen.search.search import Failure

Changes = Mapping[str, Any]
"""New values of properties, by name, in the order in which to make them."""

_TRIES = 6
# A single bool is right half the time, whatever the fault.
_TRIES_FOR_A_BOOL = 32


class Condition(NamedTuple):
    """A property that matters, with the values of it that were tried."""

    name: str
    failing: tuple[Any, ...]
    passing: tuple[Any, ...]
    is_zero_point: bool = False
    twin: str = ""
    key: str = ""
    """These two are its Property's."""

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
        return self.is_zero_point and 0 in self.passing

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
            return f"{_text(self.name, self.failing)} or the like"
        return _text(self.name, self.failing)

    def unwanted(self) -> str:
        return _text(self.name, self.passing)


def _text(name: str, values: Sequence[Any]) -> str:
    if isinstance(values[0], bool) or values[0] is None:
        return f"{'' if values[0] else 'no '}{name}"
    if len(values) > 2 and type(values[0]) is int and values[-1] - values[0] < len(values):
        return f"{name} {values[0]} to {values[-1]}"
    *others, last = map(_value_text, values)
    return f"{name} {', '.join(others)}{' or ' * bool(others)}{last}"


def _value_text(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_value_text, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


_ITS_NUMBERS = Condition("numbers", ("like these",), ("at random",), key="numbers")


@dataclass
class Survey:
    """What varying a case has shown."""

    conditions: list[Condition] = field(default_factory=list)
    together: Changes = field(default_factory=dict)
    """Changes that make it pass together, where none of them does by itself."""
    slightly_off: bool = False
    """Whether a case that is only slightly off counts as passing."""

    def is_met_by(self, case: Case) -> bool:
        values = {each.key: each.value for each in properties_of(case).values()}
        return all(
            each.key in values and each.is_met_by(values[each.key]) for each in self.conditions
        )

    def describe(self) -> str:
        passes = "passes, or is only slightly off," if self.slightly_off else "passes"
        text = "No change of one size or setting makes it pass."
        if self.conditions:
            wanted = "; ".join(each.wanted() for each in self.conditions)
            unwanted = "; with ".join(each.unwanted() for each in self.conditions)
            text = f"It needs {wanted}. It {passes} with {unwanted}."
        if self.together:
            changes = " and ".join(_text(name, [value]) for name, value in self.together.items())
            text += f" It {passes} with {changes} together."
        return text


def survey_of(judge: Judge, case: Case) -> Survey:
    """A slight error may be this fault or another, so it counts as passing only if nothing does."""
    strict = _Surveyor(judge, case, slight_passes=False)
    survey = strict.survey()
    if survey.conditions or not strict.met_slight:
        return survey
    lenient = _Surveyor(judge, case, slight_passes=True).survey()
    return lenient if lenient.conditions else survey


class _Surveyor:
    def __init__(self, judge: Judge, case: Case, slight_passes: bool) -> None:
        self._judge = judge
        self._case = case
        self._survey = Survey(slightly_off=slight_passes)
        self._tries = _TRIES_FOR_A_BOOL if case.output.dtype == "bool" else _TRIES
        self.met_slight = False
        self._harmless: dict[str, list[Changes]] = {}
        """For each property, the changes of it after which the case still fails."""

    def survey(self) -> Survey:
        properties = list(properties_of(self._case).values())
        others = self._judge.with_other_numbers(lambda: self._case, self._tries)
        verdicts = [self._judge.verdict(other) for other in others]
        failures = sum(isinstance(v, Failure) or v is Verdict.SLIGHTLY_OFF for v in verdicts)
        if 2 * failures >= verdicts.count(Verdict.PASSES):
            self._vary(properties)
            self._vary_together()
        else:
            # Any change of shape changes the sums too, so it would seem to matter.
            self._vary([each for each in properties if each.is_zero_point])
            self._survey.conditions.append(_ITS_NUMBERS)
        return self._survey

    def _vary(self, properties: Sequence[Property]) -> None:
        fails = {
            each.name: {v: self._vary_one(each.name, v, {}) for v in each.nearby if v != each.value}
            for each in properties
        }
        # A larger filter, say, is legal only in a larger input. So room is made for it first.
        rooms = [changes[-1] for changes in self._harmless.values()]
        for each in properties:
            outcomes = fails[each.name]
            for value in (value for value in outcomes if outcomes[value] is None):
                others = (room for room in ({}, *rooms) if each.name not in room)
                legal = (room for room in others if self._is_legal({**room, each.name: value}))
                if room := next(legal, None):
                    outcomes[value] = self._vary_one(each.name, value, room)
            failing = [each.value, *(value for value in outcomes if outcomes[value])]
            if passing := tuple(value for value in outcomes if outcomes[value] is False):
                in_order = tuple(sorted(failing) if isinstance(each.value, int) else failing)
                self._survey.conditions.append(
                    Condition(each.name, in_order, passing, each.is_zero_point, each.twin, each.key)
                )

    def _vary_one(self, name: str, value: Any, room: Changes) -> bool | None:
        changes = {**room, name: value}
        if fails := self._fails(changes):
            self._harmless.setdefault(name, []).append(changes)
        return fails

    def _vary_together(self) -> None:
        """Piles up changes that are harmless one by one, as when either of two sizes must be 1."""
        known = {condition.name for condition in self._survey.conditions}
        made: dict[str, Any] = {}
        for name, (changes, *_) in self._harmless.items():
            if name in known or not known.isdisjoint(changes):
                continue
            more = {**made, **changes}
            if fails := self._fails(more):
                made = more
            elif fails is False:
                for dropped in reversed(list(more)):
                    fewer = {key: value for key, value in more.items() if key != dropped}
                    more = fewer if self._fails(fewer) is False else more
                self._survey.together = more
                return

    def _is_legal(self, changes: Changes) -> bool:
        return self._judge.bound(partial(_changed, self._case, changes)) is not None

    def _fails(self, changes: Changes) -> bool | None:
        """False only if it passes with other numbers too. None if nothing can be told."""
        changed = cache(partial(_changed, self._case, changes))
        if (case := self._judge.bound(changed)) is None:
            return None
        candidates: list[Candidate] = [
            changed,
            *self._judge.with_other_numbers(changed, self._tries),
        ]
        candidates += self._judge.with_small_numbers(changed, 0)  # All positive: none cancel.
        if case.steps and STEPS not in changes:
            # A longer memory, say, takes more calls to fill.
            longer = cache(partial(_with_more_steps, case))
            candidates += [longer, *self._judge.with_other_numbers(longer)]
        if case.params.get(ACTIVATION_FIELD.name) in ACTIVATIONS[1:]:
            # At scale 1 it leaves so few codes that it would hide any fault.
            candidates += [partial(_with_finer_steps, each) for each in candidates]
        verdicts = []
        for candidate in candidates:
            verdicts.append(self._judge.verdict(candidate))
            if isinstance(verdicts[-1], Failure):
                return True
        if Verdict.SLIGHTLY_OFF in verdicts:
            self.met_slight = True
            return False if self._survey.slightly_off else None
        return False if Verdict.PASSES in verdicts else None


def _with_finer_steps(candidate: Candidate) -> Case:
    return edits.with_finer_steps(candidate())


def _with_more_steps(case: Case) -> Case:
    sizes = case.operator.sizes(case.shapes)
    return _changed(case, {STEPS: sizes[STEPS] + max(sizes.values())})


def _changed(case: Case, changes: Changes) -> Case:
    for name, value in changes.items():
        if (each := properties_of(case).get(name)) is None:
            raise InputError(f"The case has no {name} any more.")
        case = each.changed(value)
    return case
