"""Says where in an output the errors lie."""

from collections.abc import Mapping

import numpy as np

from testgen.model.case import Case
from testgen.quant.arrays import Array

_AXES = {1: ["element"], 2: ["row", "column"], 4: ["batch", "row", "column", "channel"]}
# With fewer errors than this, any region might hold them all by chance.
_FEWEST_FOR_A_REGION = 4


def axes_of(case: Case, name: str) -> dict[str, int]:
    """A written tensor's sizes in one call, by what a position along each is called.

    An axis that is a product is taken apart.
    """
    factors = case.ports[name].factors[case.operator.has_state :]
    if not factors:
        return _usual_axes(case.call_shape(name))
    sizes = case.operator.sizes(case.shapes)
    return {_position_in(factor): sizes[factor] for axis in factors for factor in axis}


def _usual_axes(shape: tuple[int, ...]) -> dict[str, int]:
    names = _AXES.get(len(shape)) or [f"axis-{axis} position" for axis in range(len(shape))]
    return dict(zip(names, shape, strict=True))


def _position_in(size: str) -> str:
    is_a_count = size.endswith(("s", "batch"))
    return size.removesuffix("s") if is_a_count else f"{size} position"


def describe_places(
    wrong: Array, regions: Mapping[str, Array], axes: Mapping[str, int] | None = None
) -> str:
    axes = axes or _usual_axes(wrong.shape)
    places, by_axis = [], wrong.reshape(list(axes.values()))
    for axis, (name, size) in enumerate(axes.items()):
        others = tuple(other for other in range(len(axes)) if other != axis)
        indices = np.flatnonzero(by_axis.any(axis=others)).tolist()
        if place := _describe_indices(indices, size, name):
            places.append(place)
    for name, region in regions.items():
        inside = np.broadcast_to(region, wrong.shape)
        by_chance = inside.mean() ** int(wrong.sum())
        if wrong.sum() >= _FEWEST_FOR_A_REGION and by_chance < 0.02 and inside[wrong].all():
            places.append(name)
    if places:
        return ", ".join(f"only {place}" for place in places)
    return "everywhere" if wrong.mean() > 0.5 else "scattered"


def _describe_indices(indices: list[int], size: int, name: str) -> str | None:
    plural = f"{name}es" if name.endswith("ch") else f"{name}s"
    first, last = indices[0], indices[-1]
    if len(indices) == size:
        return None
    if first == last:
        spatial = name in ("row", "column") and first in (0, size - 1)
        return f"the {'last' if first else 'first'} {name}" if spatial else f"{name} {first}"
    if indices == list(range(first, last + 1)):
        return f"{plural} {first} and up" if last == size - 1 else f"{plural} {first} to {last}"
    if indices == [0, size - 1]:
        return f"the first and last {plural}"
    if size >= 6 and indices == list(range(first % 2, size, 2)):
        return f"{'odd' if first else 'even'} {plural}"
    return None
