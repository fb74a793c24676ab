"""Picks positions along one axis. Leading axes may be a batch, with indices for each entry."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.cases.base_recipe import Level
from testgen.cases.covering import Sizes
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.axis import AsTypedInModel, axis_setting, from_zero
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import INTEGER, Parameter
from testgen.model.ports import INPUT, OUTPUT, Shape
from testgen.model.settings import setting
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.indexing import _lookup as lookup
from testgen.ops.indexing._lookup import Indexed
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_BATCH_DIMS = AsTypedInModel(
    (Parameter("batch_dims", INTEGER, "How many leading axes the indices share with the input."),),
    lambda gather, tensors: {"batch_dims": gather.batch_rank(tensors["indices"].shape)},
)


@dataclass(frozen=True)
class Gather(lookup.Lookup):
    name = "gather"
    ports = (INPUT, lookup.INDICES._replace(scalar=True), OUTPUT._replace(scalar=True))
    builtins = (Builtin("GATHER"),)

    axis: int = axis_setting("The axis to pick from.", default=0)
    batch_dims: int = setting(
        INTEGER,
        0,
        "How many leading axes the indices share with the input. -1 is all but their last.",
        _BATCH_DIMS,
    )

    def batch_rank(self, indices: Shape) -> int:
        return self.batch_dims + len(indices) * (self.batch_dims < 0)

    def output_shape(self, shape: Shape, indices: Shape) -> Shape:
        axis, batch = from_zero(self.axis, shape), self.batch_rank(indices)
        if not 0 <= batch <= min(axis, len(indices)):
            raise InputError(
                f"--batch-dims {self.batch_dims} must count no more axes than the {len(indices)} "
                f"of the indices, or the {axis} before --axis."
            )
        if shape[:batch] != indices[:batch]:
            raise InputError(
                f"The indices are {shape_text(indices)}, and must start with the input's batch of "
                f"{shape_text(shape[:batch])}."
            )
        return lookup.within_the_rank_limit(shape[:axis] + indices[batch:] + shape[axis + 1 :])

    def limits(self, shape: Shape, indices: Shape) -> Array:
        return np.array(shape[self.axis])

    def run_length(self, shape: Shape, indices: Shape) -> int:
        return math.prod(shape[from_zero(self.axis, shape) + 1 :])

    def usual_indices(self, shape: Shape) -> Shape:
        if self.batch_dims < 0:
            return shape[: from_zero(self.axis, shape)] + (2,) * min(-self.batch_dims, len(shape))
        return (*shape[: self.batch_dims], lookup.USUAL_COUNT)

    def blocks(self, x: Array, indices: Shape) -> Array:
        """The input as [batch, outer, position, run]."""
        batches = math.prod(indices[: self.batch_rank(indices)])
        return x.reshape(batches, -1, x.shape[self.axis], self.run_length(x.shape, indices))

    def real(self, x: Array, indices: Array) -> Array:
        self.check_indices(x.shape, indices)
        blocks = self.blocks(x, indices.shape)
        picked = np.take_along_axis(blocks, indices.reshape(len(blocks), 1, -1, 1), 2)
        return picked.reshape(self.output_shape(x.shape, indices.shape))

    def rebuilt(self, case: Case, tensors: Tensors) -> Case:
        """The indices follow the input's batch, when that is cropped or stretched."""
        x, indices = ({**case.inputs, **tensors}[name].data for name in ("input", "indices"))
        for axis in range(min(self.batch_rank(indices.shape), x.ndim, indices.ndim)):
            indices = indices.take(range(x.shape[axis]), axis, mode="wrap")
        return super().rebuilt(case, {**tensors, "indices": Tensor(indices)})


SPEC = OperatorSpec(Gather, "--input 4x10x8 --axis 1 --indices 2x3 --run", Indexed)
lookup.add_lookups(SPEC, Gather(), lambda count: (count,))


@SPEC.family(FaultClass.AXES)
def every_axis() -> Iterator[Recipe]:
    """With indices of every rank. All sizes differ, so that no axis can stand in for another."""
    for rank in range(1, 5):
        for axis in range(rank):
            shape, indices = (2, 3, 4, 5)[-rank:], ((6,), (3, 2))[(rank + axis) % 2]
            level: Level = "smoke" if rank == 3 else "default"
            yield Indexed(f"rank_{rank}_axis_{axis}", Gather(axis), shape, indices, level=level)
    yield Indexed("rank_6", Gather(4), (2, 2, 3, 1, 4, 2), (3,))
    yield Indexed("indices_of_rank_4", Gather(1), (2, 5, 2), (2, 1, 3, 2))
    yield Indexed("negative_axis", Gather(-2), (3, 4, 5), (6,))
    yield Indexed("scalar_index", Gather(1), (3, 7, 5), ())
    yield Indexed("scalar_output", Gather(), (7,), ())


@SPEC.family(FaultClass.BATCH)
def batches() -> Iterator[Recipe]:
    """With and without axes between the batch and the one that is picked from."""
    for axis, batch_dims in ((1, 1), (2, 1), (3, 1), (2, 2), (3, 2), (3, 3)):
        name, operator = f"batch_dims_{batch_dims}_axis_{axis}", Gather(axis, batch_dims)
        level: Level = "smoke" if (axis, batch_dims) == (2, 1) else "default"
        yield Indexed(name, operator, (3, 2, 4, 6), level=level)
    yield Indexed("one_index_for_each_batch", Gather(1, 1), (5, 7, 3), (5,))
    yield Indexed("negative_batch_dims", Gather(2, -2), (3, 2, 7), (3, 2, 4))


def _arranged(batch: int, outer: int, size: int, run: int, count: int, batch_dims: int) -> Any:
    indices = (batch, count) if batch_dims else (count,)
    return {
        "input": (batch, outer, size, run),
        "indices": indices,
        "axis": 2,
        "batch_dims": batch_dims,
    }


SPEC.families.cross(
    {
        "run": Sizes((1, 4, 19)),
        "count": Sizes((1, 4, 9)),
        "size": Sizes((2, 9)),
        "outer": Sizes((1, 3)),
        "batch": (1, 2),
        "batch_dims": (0, 1),
    },
    _arranged,
)


def _blocks(k: FaultyKernel) -> Any:
    return k.operator.blocks(k.input, k.case.shapes["indices"])


def _reading(k: FaultyKernel, blocks: Array) -> Array:
    return k.with_data(input=np.broadcast_to(blocks, _blocks(k).shape).reshape(k.input.shape))


def _indices_outermost(k: FaultyKernel) -> Array:
    batches, outer, _, run = _blocks(k).shape
    return k.right.reshape(batches, outer, -1, run).swapaxes(1, 2)


SPEC.catalogue.traits.append(
    lambda case: {
        "the first axis": case.params["axis"] == 0,
        "the last axis": case.params["axis"] == len(case.input.shape) - 1,
        "batch dimensions": case.params["batch_dims"] > 0,
    }
)
add = SPEC.faults_of(FaultClass.AXES)
add("the input does not advance along the axes before", lambda k: _reading(k, _blocks(k)[:, :1]))
add("the indices' axes come first in the output", _indices_outermost)
add = SPEC.faults_of(FaultClass.BATCH)
add("every batch reads the first input", lambda k: _reading(k, _blocks(k)[:1]))
add(
    "every batch follows the first one's indices",
    lookup.choosing(lambda k, indices: indices.reshape(len(_blocks(k)), -1)[0]),
)
