"""Says where in an output the errors lie."""

from collections.abc import Mapping

import numpy as np

from testgen.quant.arrays import Array

_AXES = {1: ["element"], 2: ["row", "column"], 4: ["batch", "row", "column", "channel"]}
# With fewer errors than this, any region might hold them all by chance.
_FEWEST_FOR_A_REGION = 4


def describe_places(wrong: Array, regions: Mapping[str, Array]) -> str:
    axes = _AXES.get(wrong.ndim) or [f"axis-{axis} position" for axis in range(wrong.ndim)]
    places = []
    for axis, name in enumerate(axes):
        others = tuple(other for other in range(wrong.ndim) if other != axis)
        indices = np.flatnonzero(wrong.any(axis=others)).tolist()
        if place := _describe_indices(indices, wrong.shape[axis], name):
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
