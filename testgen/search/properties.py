"""What can be changed about a case, one thing at a time.

That is its sizes, its settings, its optional tensors, its zero points and its rank.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.parameters import PAIR, Parameter
from testgen.search import edits
from testgen.search.extents import Extent, extents_of, free_rank, taken, with_rank

_ALL_SIZES_UP_TO = 16


class Property(NamedTuple):
    name: str
    value: Any
    simpler: Sequence[Any]
    """The simplest first."""
    nearby: Sequence[Any]
    """Values to try, to learn whether it matters."""
    changed: Callable[[Any], Case]
    extent: Extent | None = None
    """If it is a size."""
    is_zero_point: bool = False
    twin: str = ""
    """The key of the same property along the width, if this one is along the height."""

    @property
    def key(self) -> str:
        """What stands for the same property in a case of another rank."""
        return self.extent.key if self.extent else self.name


def properties_of(case: Case) -> dict[str, Property]:
    found = [*_sizes(case)]
    if not edits.is_conversion(case.operator):
        covered = {each.extent.setting for each in found if each.extent}
        for setting in case.operator.settings:
            found += [] if setting.name in covered else _of_setting(case, setting)
        found += [*_optional_tensors(case), *_zero_points(case)]
        # It comes last, since the names of sizes change with it.
        if rank := free_rank(case):
            found.append(_number("number of axes", rank, 1, partial(with_rank, case)))
    return {each.name: each for each in found}


def _number(name: str, value: int, least: int, changed: Callable[[int], Case]) -> Property:
    few = range(least, min(value, _ALL_SIZES_UP_TO + 1))
    below = {*few, value // 8, value // 2, value * 3 // 4, *range(value - 5, value)}
    near = {*range(least, 5), *range(value - 2, value + 4), 2 * value}
    simpler = sorted(each for each in below if least <= each < value)
    return Property(name, value, simpler, sorted(each for each in near if each >= least), changed)


def _sizes(case: Case) -> Iterator[Property]:
    def resized(extent: Extent, count: int) -> Case:
        return taken(case, extent.name, np.arange(count) % extent.size)

    for extent in extents_of(case).by_name.values():
        size = _number(extent.name, extent.size, 1, partial(resized, extent))
        yield size._replace(extent=extent, twin=extent.twin)


def _of_setting(case: Case, setting: Parameter) -> Iterator[Property]:
    operator: Any = case.operator
    name, way = setting.name, operator.ways[setting.name]
    own, told = getattr(operator, name), case.params.get(name)
    # What a kernel is told is the same for every way of typing it, such as an axis from the end.
    value: Any = told if type(told) is type(own) else own

    def changed(new: Any) -> Case:
        return edits.remade(case, case.inputs, replace(operator, **{name: new}))

    def with_part(index: int, new: int) -> tuple[int, ...]:
        return (*value[:index], new, *value[index + 1 :])

    def part_changed(index: int, new: int) -> Case:
        return changed(with_part(index, new))

    if way.parts is not None and isinstance(value, tuple):
        least = 0 if _takes(setting, with_part(0, 0)) else 1
        for index, count in enumerate(value):
            part = _number(way.parts(index), count, least, partial(part_changed, index))
            is_height = setting.kind is PAIR and index == 0
            yield part._replace(twin=way.parts(1)) if is_height else part
    if choices := way.alternatives(setting, case):
        current = told if isinstance(told, str) else value
        simpler = choices[: choices.index(current)] if current in choices else choices
        yield Property(name.replace("_", " "), current, simpler, choices, changed)


def _takes(setting: Parameter, value: Any) -> bool:
    try:
        setting.parse(value)
    except InputError:
        return False
    return True


def _optional_tensors(case: Case) -> Iterator[Property]:
    for port in case.operator.read_ports:
        if port.optional and not port.is_variadic:
            has, changed = port.name in case.tensors, partial(edits.with_optional, case, port)
            yield Property(port.name, has, [False] * has, (False, True), changed)


def _zero_points(case: Case) -> Iterator[Property]:
    if not edits.has_free_scales(case):
        return
    labels = {name: name for name in case.tensors}
    if edits.shares_one_scale(case):
        labels = {next(iter(labels)): case.operator.ports[0].name}
    for name, label in labels.items():
        tensor = case.tensors[name]
        if tensor.quantization is not None and tensor.zero_point.any():
            value, changed = int(tensor.zero_point[0]), partial(edits.with_zero_point, case, name)
            simpler = (0,) if value == 1 else (0, 1)
            yield Property(
                f"{label} zero point", value, simpler, (0, 1), changed, is_zero_point=True
            )
