"""The cases and faults of padding with one value, be it zero or a given one."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from testgen.cases.base_recipe import BaseRecipe, Level
from testgen.cases.covering import Sizes
from testgen.cases.recipe import ZERO_POINTS
from testgen.faults import loops
from testgen.faults.fault import Faults
from testgen.faults.kernel import FaultyKernel
from testgen.model.fault_class import FaultClass
from testgen.model.ports import Shape
from testgen.ops.movement._padding import is_padding, padded_axes, pairs
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


def add_constant_padding(spec: OperatorSpec) -> None:
    def recipe(name: str, paddings: Shape, shape: Shape, level: Level = "default") -> BaseRecipe:
        options = {"paddings": paddings, "input": shape, "level": level}
        return spec.recipe.from_options(name, spec.operator, options)

    @spec.family(FaultClass.PADDING, FaultClass.AXES)
    def every_side() -> Iterator[BaseRecipe]:
        """Each side alone, and every choice of axes, with unequal amounts."""
        for side in range(8):
            yield recipe(f"side_{side}", tuple(2 * (n == side) for n in range(8)), (2, 3, 4, 5))
        for chosen in product((0, 1), repeat=4):
            paddings = tuple(n * chosen[at // 2] for at, n in enumerate((1, 2, 2, 1, 1, 3, 3, 2)))
            level: Level = "smoke" if sum(chosen) == 4 or chosen == (0, 1, 1, 0) else "default"
            yield recipe(f"axes_{''.join(map(str, chosen))}", paddings, (3, 2, 3, 2), level)
        for rank in (1, 2, 3, 5):
            paddings = (1, 0, 0, 2, 1, 1, 0, 1, 2, 1)[: 2 * rank]
            yield recipe(f"rank_{rank}", paddings, (2, 3, 2, 4, 3)[-rank:])

    @spec.family(FaultClass.NARROW_INTEGERS)
    def long_dimensions() -> Iterator[BaseRecipe]:
        """A pad or a row crosses the limit of an 8-bit or a 16-bit count."""
        yield recipe("pad_past_255", (0, 0, 259, 1), (1, 1, 2, 1))
        yield recipe("row_past_255", (1, 1, 1, 1), (1, 2, 87, 3))
        yield recipe("output_past_65535", (1, 1, 1, 1), (1, 131, 127, 4), "thorough")

    spec.families.cross(_SPACE, _arranged)
    spec.catalogue.traits.append(padded_axes)
    spec.include(loops.CHANNELS, loops.ONE_BATCH, loops.TWO_BATCHES, _FAULTS)


_SPACE: dict[str, tuple[Any, ...]] = {
    "channels": Sizes((1, 3, 4, 16, 19)),
    "rows": ((0, 0), (1, 1), (0, 1), (3, 2)),
    "columns": ((0, 0), (1, 1), (0, 1), (2, 3)),
    "depths": ((0, 0), (0, 0), (0, 1), (2, 5)),
    "zero_point": ZERO_POINTS,
    "batch": (1, 3),
}


def _arranged(batch: int, channels: int, zero_point: str, **pads: Shape) -> dict[str, Any]:
    return {
        "input": (batch, 2, 3, channels),
        "paddings": (0, 0, *pads["rows"], *pads["columns"], *pads["depths"]),
        "zero_point": zero_point,
    }


def fill_of(k: FaultyKernel) -> Any:
    """The right value of the padding."""
    _, *given = k.case.inputs.values()
    return given[0].data.flat[0] if given else k.zero_point


def filled(k: FaultyKernel, value: Any) -> Array:
    return k.where(is_padding(k.case), np.asarray(value))


def _placed(k: FaultyKernel, before: Array) -> Array:
    totals = pairs(k.case).sum(axis=1)
    before = np.minimum(before, totals)
    return np.pad(k.input, np.stack([before, totals - before], 1), constant_values=fill_of(k))


def _but_on(axis: int, k: FaultyKernel) -> Array:
    before = pairs(k.case)[:, 0].copy()
    before[axis] = 0
    return _placed(k, before)


_FAULTS = Faults()
add = _FAULTS.adder(FaultClass.PADDING)
add("before and after are swapped", lambda k: _placed(k, pairs(k.case)[:, 1]))
add("leading pads are half of the total", lambda k: _placed(k, pairs(k.case).sum(1) // 2))
add("leading pads stop at 1", lambda k: _placed(k, np.minimum(pairs(k.case)[:, 0], 1)))
add("the first axis has no leading pad", lambda k: _but_on(0, k))
add("the last axis has no leading pad", lambda k: _but_on(-1, k))
add("the padding is never written", lambda k: filled(k, k.unwritten))
add("padding repeats the edge", lambda k: np.pad(k.input, pairs(k.case), "edge"))
_FAULTS.adder(FaultClass.AXES)(
    "the pads are read in reverse order", lambda k: _placed(k, pairs(k.case)[::-1, 0])
)
_FAULTS.adder(FaultClass.NARROW_INTEGERS)(
    "a pad is held in uint8", lambda k: _placed(k, pairs(k.case)[:, 0] & 255)
)
