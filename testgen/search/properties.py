"""What can be changed about a case, one thing at a time: sizes, settings, bias and zero points."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from testgen.model.case import Case
from testgen.model.parameters import Parameter
from testgen.ops.shared.layer import Layer
from testgen.search import edits
from testgen.search.extents import extents_of, taken

_SIDES = ("top", "bottom", "left", "right")
_ALL_SIZES_UP_TO = 16
_TWINS = {
    "height": "width",
    "kernel height": "kernel width",
    "stride in height": "stride in width",
    "dilation in height": "dilation in width",
}


class Property(NamedTuple):
    name: str
    value: Any
    simpler: Sequence[Any]
    """The simplest first."""
    nearby: Sequence[Any]
    """Values to try, to learn whether it matters."""
    changed: Callable[[Any], Case]
    is_size: bool = False
    is_zero_point: bool = False
    twin: str = ""
    """The same property along the width, if this one is along the height."""


def properties_of(case: Case) -> dict[str, Property]:
    found = [*_sizes(case)]
    if isinstance(case.operator, Layer):
        covered = {each.name.replace(" ", "_") for each in found}
        for setting in case.operator.settings:
            found += [] if setting.name in covered else _of_setting(case, setting)
        found += _of_numbers(case)
    return {each.name: each._replace(twin=_TWINS.get(each.name, "")) for each in found}


def _number(name: str, value: int, least: int, changed: Callable[[int], Case]) -> Property:
    few = range(least, min(value, _ALL_SIZES_UP_TO + 1))
    below = {*few, value // 8, value // 2, value * 3 // 4, *range(value - 5, value)}
    near = {*range(least, 5), *range(value - 2, value + 4), 2 * value}
    simpler = sorted(each for each in below if least <= each < value)
    return Property(name, value, simpler, sorted(each for each in near if each >= least), changed)


def _sizes(case: Case) -> Iterator[Property]:
    for name, size in extents_of(case).sizes.items():

        def resized(count: int, name: str = name, size: int = size) -> Case:
            return taken(case, name, np.arange(count) % size)

        yield _number(name, size, 1, resized)._replace(is_size=True)


def _of_setting(case: Case, setting: Parameter) -> Iterator[Property]:
    name, value = setting.name, getattr(case.operator, setting.name)

    def changed(new: Any) -> Case:
        operator: Any = case.operator
        return edits.remade(case, edits.operands(case), replace(operator, **{name: new}))

    def part_changed(index: int, new: int) -> Case:
        parts = getattr(case.operator, name)
        return changed((*parts[:index], new, *parts[index + 1 :]))

    if name in ("stride", "dilation", "kernel"):
        for index, axis in enumerate(("height", "width")):
            label = f"kernel {axis}" if name == "kernel" else f"{name} in {axis}"
            yield _number(label, value[index], 1, partial(part_changed, index))
        return
    if name.startswith("padding") and isinstance(value, tuple):
        for index, count in enumerate(value):
            ends = f"pad {'after' if index % 2 else 'before'} axis {index // 2}"
            label = f"{_SIDES[index]} pad" if name == "padding" else ends
            yield _number(label, count, 0, partial(part_changed, index))
    choices = {"padding": ("valid", "same"), "clamp": (None,), "beta": (1.0,)}.get(name, ())
    if name == "activation":
        choices = setting.kind.choices
    if isinstance(value, bool):
        choices = (False, True)
    if choices:
        value = "explicit" if name == "padding" and isinstance(value, tuple) else value
        simpler = choices[: choices.index(value)] if value in choices else choices
        yield Property(name.replace("_", " "), value, simpler, choices, changed)


def _of_numbers(case: Case) -> Iterator[Property]:
    assert isinstance(case.operator, Layer)
    if "bias" in case.operator.roles:
        has = "bias" in case.tensors
        yield Property("bias", has, [False] * has, (False, True), partial(edits.with_bias, case))
    if not edits.has_free_scales(case):
        return
    for role, tensor in case.tensors.items():
        follows_input = role == "output" and case.operator.keeps_quantization
        if tensor.zero_point.any() and not follows_input:
            changed = partial(edits.with_zero_point, case, role)
            value = int(tensor.zero_point[0])
            simpler = (0,) if value == 1 else (0, 1)
            name = f"{role} zero point"
            yield Property(name, value, simpler, (0, 1), changed, is_zero_point=True)
