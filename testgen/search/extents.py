"""A case's sizes by name, and the case cut or stretched along one of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from testgen.model.case import Case
from testgen.model.tensor import Tensor
from testgen.ops.shared.layer import Layer
from testgen.quant.arrays import Array
from testgen.search.edits import operands, remade

_AXES = {1: ("length",), 2: ("rows", "columns"), 4: ("batch", "height", "width", "channels")}


class Extents(NamedTuple):
    sizes: dict[str, int]
    axes: Mapping[str, Sequence[tuple[str, ...]]]
    """For each role and axis, the sizes whose product it is, the outermost first."""


def extents_of(case: Case) -> Extents:
    if "filter" in case.tensors:
        return _of_weighted(case)
    if case.params.get("group_size") or vars(case.operator).get("packed"):
        return Extents({}, {})  # Its values are tied to their neighbours.
    # A conversion's scales may belong to its output.
    tensors = operands(case) if isinstance(case.operator, Layer) else case.tensors
    shape = np.broadcast_shapes(*(tensor.shape for tensor in tensors.values()))
    names = _AXES.get(len(shape)) or [f"size of axis {axis}" for axis in range(len(shape))]
    sizes = dict(zip(names, shape, strict=True))
    axes = {
        role: [
            (name,) if size == sizes[name] else ()
            for name, size in zip(names[-len(tensor.shape) :], tensor.shape, strict=True)
        ]
        for role, tensor in tensors.items()
    }
    return Extents(sizes, axes)


def _of_weighted(case: Case) -> Extents:
    image, weights = case.input.shape, case.tensors["filter"].shape
    settings = vars(case.operator)
    window = {}
    sizes = {"batch": image[0]}
    if len(image) == 4:
        sizes |= {"height": image[1], "width": image[2]}
        window = {"kernel height": weights[1], "kernel width": weights[2]}
    pixels, taps = [(name,) for name in sizes], [(name,) for name in window]
    inputs: tuple[str, ...] = ("channels",)
    if "depth_multiplier" in settings:
        sizes |= {"channels": image[-1], "depth multiplier": weights[-1] // image[-1]}
        outputs: tuple[str, ...] = ("channels", "depth multiplier")
        filter_axes = [(), *taps, outputs]
    else:
        groups = image[-1] // weights[-1]
        grouped = {"groups": groups} if "groups" in settings else {}
        sizes |= grouped | {"channels": weights[-1], "filters": weights[0] // groups}
        inputs, outputs = (*grouped, "channels"), (*grouped, "filters")
        filter_axes = [outputs, *taps, ("channels",)]
    axes = {"input": [*pixels, inputs], "filter": filter_axes, "bias": [outputs]}
    return Extents(sizes | window, axes)


def taken(case: Case, name: str, indices: Array) -> Case:
    """With these positions along the named size. One may come several times."""
    sizes, axes = extents_of(case)
    tensors, params = dict(case.tensors), dict(case.params)
    for role in tensors.keys() & axes.keys():
        for axis, names in enumerate(axes[role]):
            if name in names:
                positions = np.arange(tensors[role].shape[axis]).reshape([sizes[n] for n in names])
                chosen = positions.take(indices, names.index(name)).ravel()
                tensors[role] = _taken(tensors[role], axis, chosen)
                if params.get("axis") == axis and role == "input":
                    params |= _scale_params(case, chosen)
    setting: dict[str, Any] = {name.replace(" ", "_"): len(indices)}
    operator: Any = case.operator
    if setting.keys() <= vars(operator).keys():
        operator = replace(operator, **setting)
    return remade(replace(case, params=params), tensors, operator)


def _taken(tensor: Tensor, axis: int, chosen: Array) -> Tensor:
    quantization = tensor.quantization
    if quantization is not None and quantization.axis == axis:
        scale, zero_point = tensor.scale[chosen], tensor.zero_point[chosen]
        quantization = replace(quantization, scale=scale, zero_point=zero_point, value_range=None)
    return Tensor(tensor.data.take(chosen, axis), quantization)


def _scale_params(case: Case, chosen: Array) -> dict[str, tuple[float, ...]]:
    """A conversion's params that have a value for each scale."""
    count = case.input.shape[case.params["axis"]]
    return {
        name: tuple(case.params[name][index] for index in chosen)
        for name, kind, _, _ in case.operator.params
        if kind.c_type == "floats" and len(case.params[name]) == count
    }
