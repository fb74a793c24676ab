"""Picks elements or slices. The indices' last axis holds a position on each leading axis."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from testgen.cases.base_recipe import Level
from testgen.cases.covering import Sizes
from testgen.cases.recipe import Recipe
from testgen.errors import InputError, UnsupportedError
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import check_symmetric
from testgen.model.ports import INPUT, OUTPUT, Shape
from testgen.ops.indexing import _lookup as lookup
from testgen.ops.indexing._lookup import Indexed
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_DEEPEST_IN_MICRO = 5


def _check_depth(case: Case) -> None:
    check_symmetric(case)
    if case.shapes["indices"][-1] > _DEEPEST_IN_MICRO:
        raise UnsupportedError(f"no index of more than {_DEEPEST_IN_MICRO} positions; use fewer")


@dataclass(frozen=True)
class GatherNd(lookup.Lookup):
    name = "gather-nd"
    ports = (INPUT, lookup.INDICES, OUTPUT._replace(scalar=True))
    builtins = (Builtin("GATHER_ND", micro_check=_check_depth),)

    def output_shape(self, shape: Shape, indices: Shape) -> Shape:
        if indices[-1] > len(shape):
            raise InputError(
                f"Indices of {shape_text(indices)} have {indices[-1]} positions each, and an input "
                f"of {shape_text(shape)} has only {len(shape)} axes. Shorten their last axis."
            )
        return lookup.within_the_rank_limit(indices[:-1] + shape[indices[-1] :])

    def limits(self, shape: Shape, indices: Shape) -> Array:
        return np.array(shape[: indices[-1]])

    def run_length(self, shape: Shape, indices: Shape) -> int:
        return math.prod(shape[indices[-1] :])

    def usual_indices(self, shape: Shape) -> Shape:
        return lookup.USUAL_COUNT, max(len(shape) - 1, 1)

    def real(self, x: Array, indices: Array) -> Array:
        self.check_indices(x.shape, indices)
        return np.asarray(x[tuple(np.moveaxis(indices, -1, 0))])


SPEC = OperatorSpec(GatherNd, "--input 6x7x8 --indices 4x2 --run", Indexed)
lookup.add_lookups(SPEC, GatherNd(), lambda count: (count, 1))


@SPEC.family(FaultClass.AXES, FaultClass.BATCH)
def every_depth() -> Iterator[Recipe]:
    """From whole slices to single elements. Neighbouring sizes differ."""
    for rank in range(1, 6):
        for depth in range(1, rank + 1):
            shape, indices = (2, 3, 2, 4, 5)[-rank:], ((5, depth), (3, 2, depth))[depth % 2]
            level: Level = "smoke" if rank == 3 else "default"
            yield Indexed(f"rank_{rank}_depth_{depth}", GatherNd(), shape, indices, level=level)
    yield Indexed("rank_6", GatherNd(), (2, 3, 2, 3, 2, 3), (7, 5))
    yield Indexed("one_slice", GatherNd(), (5, 7, 3), (2,))
    yield Indexed("scalar_output", GatherNd(), (5, 7), (2,))


SPEC.families.vary(
    {
        **dict.fromkeys(("outer", "middle", "count"), Sizes((1, 2, 5, 9))),
        "inner": Sizes((1, 3, 4, 19)),
        "depth": (1, 2, 3),
    },
    lambda outer, middle, inner, count, depth: {
        "input": (outer, middle, inner),
        "indices": (count, depth),
    },
)


def _strides_from_the_first(k: FaultyKernel, indices: Array) -> Array:
    sizes = k.input.shape[: indices.shape[-1]]
    runs = np.ravel_multi_index(tuple(np.moveaxis(indices, -1, 0)), sizes, order="F")
    return np.stack(np.unravel_index(runs, sizes), axis=-1)


def _only_the_first(count: int, indices: Array) -> Array:
    return np.where(np.arange(indices.shape[-1]) < count, indices, 0)


SPEC.catalogue.traits.append(
    lambda case: {
        "indices of one position": case.shapes["indices"][-1] == 1,
        "indices of single elements": case.shapes["indices"][-1] == len(case.input.shape),
    }
)
add = SPEC.faults_of(FaultClass.AXES)
add("an index's positions are read in reverse", lookup.choosing(lambda _, at: at[..., ::-1]))
add("the first axis has the shortest stride", lookup.choosing(_strides_from_the_first))
add("an index's first position alone counts", lookup.choosing(lambda _, at: _only_the_first(1, at)))
add("an index's fifth position is ignored", lookup.choosing(lambda _, at: _only_the_first(4, at)))
