"""Changes to a case that follow no plan, and the room that a planned change needs."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

import numpy as np

from testgen.cases.draw import Draw
from testgen.errors import InputError
from testgen.model.case import Case
from testgen.search import edits
from testgen.search.knobs import (
    Kind,
    Knob,
    cost_of,
    edited,
    free_tensors,
    knobs_of,
    random_values,
    value_range,
    with_values,
)
from testgen.search.properties import properties_of

_MOST_RUN = 64
_LONGEST_SPAN = 40


class Variations:
    """Each method raises InputError if there is no such case. No case costs more than `limit`."""

    def __init__(self, random: Random, limit: int) -> None:
        self._random = random
        self._limit = limit
        self._helpers: dict[str, str] = {}
        """For a knob, the size that last made room for it."""

    def with_knob(self, case: Case, name: str, value: int) -> Case:
        """If need be, other sizes grow to make it legal, or shrink to keep it cheap."""
        knob = _knob(case, name)
        if knob.kind is Kind.SIZE and value > knob.value:
            case = self._cheaper(case, self._limit * knob.value // value, name)
        knob = _knob(case, name)  # Names come and go with the sizes.
        try:
            return knob.changed(value)
        except InputError:
            if knob.kind not in (Kind.SIZE, Kind.SETTING) or not 0 <= value <= 300:
                raise
        for helper, roomier in self._roomier(case, name, value):
            with suppress(InputError):
                changed = _knob(roomier(), name).changed(value)
                self._helpers[name] = helper
                return changed
        raise InputError("Nothing makes room for it.")

    def varied(self, case: Case) -> Case:
        changes = (self._nudged, self._far, self._chosen, self._refilled, self._rescaled)
        for change in self._random.choices(changes, (5, 1, 2, 3, 1), k=self._random.randint(1, 3)):
            with suppress(InputError):
                case = change(case)
        return case

    def larger_sizes(self, case: Case) -> list[tuple[str, int]]:
        """Some by a little, and some past every size, stride and pad, so that windows fit."""
        knobs, sizes = knobs_of(case), self._sizes(case, "")
        spans = [knobs[name].value for name in sizes]
        settings = (knob.value for knob in knobs.values() if knob.kind is Kind.SETTING)
        spans += [value for value in settings if value <= _LONGEST_SPAN]
        largest = min(max(spans, default=0), _LONGEST_SPAN)
        return [
            (name, knobs[name].value + self._random.choice((1, 2, largest, 2 * largest)))
            for name in sizes
        ]

    def _roomier(
        self, case: Case, name: str, value: int
    ) -> Iterator[tuple[str, Callable[[], Case]]]:
        knobs = knobs_of(case)
        own, sizes = knobs[name].value, self._sizes(case, name)
        sizes.sort(key=lambda size: size != self._helpers.get(name))
        for size in sizes:
            now = knobs[size].value
            # Enough for a window that grows in proportion, or for a cut that does.
            needed = now * -(-max(value, own) // max(min(value, own), 1)) + abs(value - own)
            for larger in (now + abs(value - own), needed):
                if cost_of(case) * larger <= self._limit * now:
                    yield size, partial(knobs[size].changed, larger)
        yield "", partial(self._chosen, case)

    def _sizes(self, case: Case, but: str) -> list[str]:
        names = [n for n, knob in knobs_of(case).items() if knob.kind is Kind.SIZE and n != but]
        self._random.shuffle(names)
        return names

    def _cheaper(self, case: Case, limit: int, but: str) -> Case:
        for name in self._sizes(case, but) * 2 if cost_of(case) > limit else ():
            with suppress(InputError):
                case = _knob(case, name).changed(1)
            if cost_of(case) <= limit:
                break
        # Not all of the cost grows with any one size.
        if cost_of(case) > 4 * limit:
            raise InputError("It would take too long.")
        return case

    def _nudged(self, case: Case) -> Case:
        name, knob = self._random.choice(list(knobs_of(case).items()))
        if knob.kind is Kind.SIZE and self._random.random() < 0.5:
            return self.with_knob(case, name, self._random.randint(1, 20))
        steps = self._random.choice((-4, -2, -1, 1, 1, 2, 3, 4, 8))
        return self.with_knob(case, name, knob.value + steps * knob.step)

    def _far(self, case: Case) -> Case:
        """Next to a power of two, where a narrow counter or index wraps."""
        name, knob = self._random.choice(list(knobs_of(case).items()))
        bits = self._random.choice((3, 4, 5, 6, 7, 7, 8, 8, 10, 12, 15, 16, 31))
        sign = 1 if knob.kind is Kind.SIZE else self._random.choice((1, 1, -1))
        return self.with_knob(case, name, sign * 2**bits + self._random.randint(-1, 2))

    def _chosen(self, case: Case) -> Case:
        """With another choice for a setting, an optional tensor or the rank."""
        knobs, operator = knobs_of(case), case.operator
        options: list[Callable[[], Case]] = [
            partial(each.changed, value)
            for each in properties_of(case).values()
            if each.name not in knobs
            for value in each.nearby
            if value != each.value
        ]
        if not edits.is_conversion(operator):
            reals = [s.name for s in operator.settings if type(getattr(operator, s.name)) is float]
            options += [partial(self._with_other_real, case, name) for name in reals]
        return edited(case, self._random.choice(options)()) if options else case

    def _with_other_real(self, case: Case, name: str) -> Case:
        operator: Any = case.operator
        value = getattr(operator, name) * self._random.choice((0.25, 0.5, 0.9, 2))
        return edits.remade(case, case.inputs, replace(operator, **{name: value}))

    def _refilled(self, case: Case) -> Case:
        if not free_tensors(case):
            return case
        random = self._random
        name, draw = random.choice(free_tensors(case)), Draw(random.getrandbits(32), "values")
        tensor, values = case.tensors[name], random_values(case, name, draw)
        if tensor.data.dtype.kind not in "iu" or not tensor.shape:
            return with_values(case, name, values)
        zero = 0 if tensor.quantization is None else int(tensor.zero_point[0])
        way = random.randrange(4)
        if way == 0:  # Of any magnitude, so that one of them suits the output's scale.
            largest = 2 ** random.randrange(min(tensor.bits, 30))
            values = zero + draw.integers(-largest, largest, tensor.shape)
        elif way == 1 and tensor.bits <= 16:
            values, start = tensor.data.copy(), random.randrange(tensor.data.size)
            run = random.choice((slice(None), slice(start, start + random.randint(1, _MOST_RUN))))
            values.flat[run] = random.choice((*value_range(case, name), zero))
        return with_values(case, name, values)

    def _rescaled(self, case: Case) -> Case:
        if self._random.random() < 0.2:
            return edits.with_dyadic_scales(case)
        return edits.with_new_numbers(case, self._random.getrandbits(32))


def _knob(case: Case, name: str) -> Knob:
    if name not in knobs_of(case):
        raise InputError("The case has no such number.")
    return knobs_of(case)[name]


def with_values_replaced(case: Case, old: int, new: int) -> Iterator[Callable[[], Case]]:
    """In each tensor that holds `old`, as a code or less its zero point."""
    for name in free_tensors(case):
        tensor = case.tensors[name]
        zero = 0 if tensor.quantization is None else int(tensor.zero_point[0])
        # A comparison of bytes does not say whether they were signed.
        for offset in {0, zero, *[256] * (tensor.dtype == "uint8")}:
            if abs(new) < 2**62 and (found := tensor.data == float(old + offset)).any():
                values = np.where(found, np.int64(new + offset), tensor.data)
                yield partial(with_values, case, name, values)
