"""A case's sizes by name, and the case cut or stretched along one of them.

Ports that name their axes say which sizes there are. For the others, the operator is asked which
shapes it takes.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.checks import output_shapes
from testgen.model.operator import Operator
from testgen.model.ports import STEPS, Port, Shape, Shapes, each_named
from testgen.model.tensor import Tensor
from testgen.quant.arrays import Array
from testgen.search.edits import remade

_AXES = {1: ("length",), 2: ("rows", "columns"), 4: ("batch", "height", "width", "channels")}
_HEIGHT, _WIDTH = _AXES[4][1:3]


class Extent(NamedTuple):
    name: str
    size: int
    key: str
    """What stands for the same size in a case of another rank."""
    twin: str = ""
    """The key of the same size along the width, if this one is along the height."""
    setting: str = ""
    """The operator's setting that is this size, if one is."""
    port: Port | None = None
    """The variadic port whose tensors it counts, if it is no axis."""

    @property
    def is_a_list(self) -> bool:
        """Whether its positions are whole tensors or calls."""
        return self.port is not None or self.key == STEPS


class Extents(NamedTuple):
    by_name: dict[str, Extent]
    axes: dict[str, list[tuple[str, ...]]]
    """For each input and axis, the sizes whose product it is, the outermost first."""

    def add(self, extent: Extent) -> str:
        self.by_name.setdefault(extent.name, extent)
        return extent.name


def extents_of(case: Case) -> Extents:
    return _extents(case.operator, tuple((name, each.shape) for name, each in case.inputs.items()))


@lru_cache(maxsize=256)
def _extents(operator: Operator, named_shapes: tuple[tuple[str, Shape], ...]) -> Extents:
    shapes, extents = dict(named_shapes), Extents({}, {})
    for port in operator.read_ports:
        if port.is_variadic:
            name = f"number of {port.name}s"
            extents.add(Extent(name, len(port.names_in(shapes)), name, port=port))
    settings = {name.replace("_", " "): name for name in operator.ways}
    for name, size in operator.sizes(shapes).items():
        twin = name.replace(_HEIGHT, _WIDTH) if _HEIGHT in name.split() else ""
        extents.add(Extent(name, size, name, twin, settings.get(name, "")))
    ports = dict(each_named(operator.read_ports, shapes))
    extents.axes.update({name: port.factors for name, port in ports.items() if port.axes})
    _add_unnamed_axes(extents, operator, shapes)
    return extents


def _add_unnamed_axes(extents: Extents, operator: Operator, shapes: Shapes) -> None:
    """They are lined up from the last, as in broadcasting."""
    unnamed = {name: shape for name, shape in shapes.items() if name not in extents.axes}
    extents.axes.update({name: [()] * len(shape) for name, shape in unnamed.items()})
    rank = max(map(len, unnamed.values()), default=0)
    named = _add_last_axes(extents, operator, unnamed)
    labels = (not named and _AXES.get(rank)) or [f"size of axis {axis}" for axis in range(rank)]
    for axis, label in enumerate(labels[: rank - named], -rank):
        sizes = {name: shape[axis] for name, shape in unnamed.items() if len(shape) >= -axis}
        size, key = max(sizes.values()), f"axis {axis}"
        unlike = {name: size + number for number, name in enumerate(sizes, 1)}
        if len(sizes) > 1 and _written_shapes(operator, shapes, axis, unlike):
            for name, own in sizes.items():
                extent = Extent(f"{label} of {name}", own, f"{key} of {name}")
                extents.axes[name][axis] = (extents.add(extent),)
            continue
        moving = [name for name in sizes if sizes[name] == size]
        factors = [Extent(label, size, key, f"axis {axis + 1}" if label == _HEIGHT else "")]
        for setting, count in _counts_that_divide(operator, shapes, axis, moving):
            name, each = setting.replace("_", " "), f"{label} of each {operator.ports[-1].name}"
            factors = [Extent(name, count, name, setting=setting), Extent(each, size // count, key)]
        for name in moving:
            extents.axes[name][axis] = tuple(map(extents.add, factors))


def _add_last_axes(extents: Extents, operator: Operator, shapes: Shapes) -> int:
    """Returns how many of the last axes have names."""
    for name, port in each_named(operator.read_ports, shapes):
        for axis, label in enumerate(port.last_axes, -len(port.last_axes)):
            extents.axes[name][axis] = (extents.add(Extent(label, shapes[name][axis], label)),)
    return max(len(port.last_axes) for port in operator.read_ports)


def _counts_that_divide(
    operator: Any, shapes: Shapes, axis: int, inputs: list[str]
) -> Iterator[tuple[str, int]]:
    """A setting that counts the outputs, if each of them takes an equal part of this axis."""
    if not operator.ports[-1].is_variadic:
        return
    written = output_shapes(operator, shapes)
    outputs = [written[name] for name in operator.ports[-1].names_in(written)]
    count, size = len(outputs), shapes[inputs[0]][axis]
    other = count - 1 or 2
    for setting in operator.ways:
        if getattr(operator, setting) == count and size % count == 0:
            with suppress(InputError):
                resized = dict.fromkeys(inputs, size // count * other)
                found = _written_shapes(
                    replace(operator, **{setting: other}), shapes, axis, resized
                )
                if len(found) - len(written) == other - count and {*found.values()} == {*outputs}:
                    yield setting, count


def _written_shapes(
    operator: Operator, shapes: Shapes, axis: int, sizes: Mapping[str, int]
) -> Shapes:
    """With these inputs resized along an axis. Empty if the operator refuses that."""
    resized = dict(shapes)
    for name, size in sizes.items():
        resized[name] = (*shapes[name][:axis], size, *shapes[name][axis:][1:])
    try:
        return output_shapes(operator, resized)
    except InputError:
        return {}


def taken(case: Case, name: str, indices: Array) -> Case:
    """With these positions along the named size. One may come several times."""
    extents, axes = extents_of(case)
    if port := extents[name].port:
        others = {n: each for n, each in case.inputs.items() if case.ports[n] is not port}
        listed = port.argument(case.tensors)
        return remade(case, others | port.named([listed[index] for index in indices]))
    tensors, params = dict(case.tensors), dict(case.params)
    for tensor, factors in axes.items():
        for axis, names in enumerate(factors):
            if name in names:
                sizes = [extents[each].size for each in names]
                positions = np.arange(tensors[tensor].shape[axis]).reshape(sizes)
                chosen = positions.take(indices, names.index(name)).ravel()
                if tensor == next(iter(tensors)):
                    params |= case.operator.params_along(case, axis, chosen)
                    tensors |= _outputs_with_scales_along(case, axis, chosen)
                tensors[tensor] = _taken(tensors[tensor], axis, chosen)
    operator: Any = case.operator
    if setting := extents[name].setting:
        operator = replace(operator, **{setting: len(indices)})
    return remade(replace(case, params=params), tensors, operator)


def _outputs_with_scales_along(case: Case, axis: int, chosen: Array) -> dict[str, Tensor]:
    return {
        name: _taken(tensor, axis, chosen)
        for name, tensor in case.outputs.items()
        if tensor.quantization is not None and tensor.quantization.axis == axis
    }


def _taken(tensor: Tensor, axis: int, chosen: Array) -> Tensor:
    quantization = tensor.quantization
    if quantization is not None and quantization.axis == axis:
        scale, zero_point = tensor.scale[chosen], tensor.zero_point[chosen]
        quantization = replace(quantization, scale=scale, zero_point=zero_point, value_range=None)
    return Tensor(tensor.data.take(chosen, axis), quantization, special=tensor.special)


def free_rank(case: Case) -> int | None:
    """The rank of its outputs and its largest input, if axes of size 1 might come and go."""
    rank = max(len(tensor.shape) for tensor in case.inputs.values())
    has_channel_scales = any(t.quantization and t.scale.size > 1 for t in case.tensors.values())
    if has_channel_scales or any(port.axes for port in case.operator.ports):
        return None
    return rank if all(len(tensor.shape) == rank for tensor in case.outputs.values()) else None


def with_rank(case: Case, rank: int) -> Case:
    """The same values in and out, with leading axes of size 1 added, or the first such dropped."""
    before, tensors = len(case.output.shape), case.tensors.values()
    largest = np.max([(1,) * (before - len(t.shape)) + t.shape for t in tensors], axis=0)
    single = (np.flatnonzero(largest == 1) - before).tolist()
    if before - rank > len(single):
        raise InputError("It has too few axes of size 1.")
    dropped = single[: max(before - rank, 0)]

    def reshaped(tensor: Tensor) -> Tensor:
        kept = [n for axis, n in enumerate(tensor.shape, -len(tensor.shape)) if axis not in dropped]
        added = [1] * (rank - before) * (len(tensor.shape) == before)
        return tensor.with_data(tensor.data.reshape(added + kept))

    inputs = {name: reshaped(tensor) for name, tensor in case.inputs.items()}
    expected = reshaped(case.output).data
    for operator in _with_axes_renumbered(replace(case, tensors={**case.tensors, **inputs})):
        with suppress(InputError):
            changed = remade(case, inputs, operator)
            if np.array_equal(changed.output.data, expected):
                return changed
    raise InputError("Its settings do not allow that rank.")


def _with_axes_renumbered(case: Case) -> Iterator[Operator]:
    """Its operator, and then with each other value of any setting that might number an axis."""
    operator: Any = case.operator
    yield operator
    for setting in operator.settings:
        if type(getattr(operator, setting.name)) is int:
            for value in operator.ways[setting.name].alternatives(setting, case):
                yield replace(operator, **{setting.name: value})
