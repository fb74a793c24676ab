"""Cuts the input into equal parts along an axis. Each is an output, with the input's scale."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from testgen.cases.base_recipe import Level
from testgen.cases.covering import Sizes
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults import loops
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.output_scale import AS_INPUT
from testgen.model.parameters import COUNT
from testgen.model.ports import INPUT, Port, PortKind, Shape
from testgen.model.settings import setting
from testgen.ops.movement._axis import axis_setting, from_zero
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_MOST_OUTPUTS = 16


@dataclass(frozen=True)
class Split(Operator):
    name = "split"
    dtypes = ("int8", "int16", "float32", "int32")
    ports = (INPUT, Port("output", PortKind.OUTPUT, most=_MOST_OUTPUTS))
    builtins = (
        Builtin(
            "SPLIT", inputs=("axis", "input"), constants={"axis": lambda case: case.params["axis"]}
        ),
    )
    output_scale = AS_INPUT

    num_splits: int = setting(COUNT, 2, "How many outputs there are.")
    axis: int = axis_setting("The axis to cut.")

    def output_shape(self, shape: Shape) -> list[Shape]:
        axis, count = from_zero(self.axis, shape), self.num_splits
        if count > _MOST_OUTPUTS:
            raise InputError(f"There can be {_MOST_OUTPUTS} outputs at most, not {count}.")
        if shape[axis] % count:
            raise InputError(
                f"The {shape[axis]} positions along axis {axis} do not make {count} equal parts. "
                "Choose another --num-splits."
            )
        return [(*shape[:axis], shape[axis] // count, *shape[axis + 1 :])] * count

    def real(self, x: Array) -> list[Array]:
        return np.split(x, self.num_splits, self.axis)


SPEC = OperatorSpec(Split, "--input 1x8x8x12 --num-splits 3 --run")


@SPEC.family(FaultClass.AXES, FaultClass.BATCH)
def every_axis() -> Iterator[Recipe]:
    """All sizes differ, so that no axis can stand in for another."""
    for rank in range(1, 6):
        for axis in range(rank):
            level: Level = "smoke" if rank == 3 else "default"
            shape = tuple(
                6 if n == axis else size for n, size in enumerate((2, 3, 4, 3, 5)[-rank:])
            )
            yield Recipe(f"rank_{rank}_axis_{axis}", Split(3, axis), shape, level=level)


@SPEC.family(FaultClass.TAILS, FaultClass.NARROW_INTEGERS)
def every_count() -> Iterator[Recipe]:
    """One output to sixteen, and runs that cross the limit of an 8-bit or a 16-bit count."""
    for count in (1, 2, 3, 4, 5, 8, 9, _MOST_OUTPUTS):
        level: Level = "smoke" if count == 5 else "default"
        yield Recipe(f"outputs_{count}", Split(count), (3, 7 * count), level=level)
    yield Recipe("run_past_255", Split(), (2, 518))
    yield Recipe("rows_past_255", Split(), (259, 2))
    yield Recipe("run_past_65535", Split(2, 0), (602, 221), level="thorough")


def _arranged(size: int, inner: int, rows: int, **settings: int) -> dict[str, Any]:
    shape = [rows, 2, inner]
    shape[from_zero(settings["axis"], tuple(shape))] = size * settings["num_splits"]
    return {**settings, "input": shape}


SPEC.families.cross(
    {
        "size": Sizes((1, 2, 3, 4, 8, 16, 19)),
        "num_splits": Sizes((1, 2, 3, 4, 7)),
        "inner": Sizes((1, 3, 4)),
        "axis": (0, 1, 2),
        "rows": (1, 3),
    },
    _arranged,
)


def _number(k: FaultyKernel) -> int:
    return list(k.case.outputs).index(k.written)


def _runs(k: FaultyKernel) -> Array:
    """The input as [row, output, position]."""
    rows = math.prod(k.input.shape[: k.case.params["axis"]])
    return k.input.reshape(rows, k.operator.num_splits, -1)


def _dealt_in_turn(k: FaultyKernel) -> Array:
    axis, count = k.case.params["axis"], k.operator.num_splits
    return k.input.take(range(_number(k), k.input.shape[axis], count), axis)


def _only_the_first(most: int, k: FaultyKernel) -> Array:
    return k.where(_number(k) >= most, k.unwritten)


SPEC.catalogue.traits.append(
    lambda case: {
        "the last axis": case.params["axis"] == len(case.input.shape) - 1,
        "the first axis": case.params["axis"] == 0,
        "more than 2 outputs": len(case.outputs) > 2,
    }
)
SPEC.include(loops.ELEMENTS, loops.ONE_BATCH, loops.ELEMENTS_FOR_BYTES)
add = SPEC.faults_of(FaultClass.AXES)
add("the input is cut end to end", lambda k: k.input.reshape(len(k.case.outputs), -1)[_number(k)])
add("positions are dealt out in turn", _dealt_in_turn)
add("the outputs are filled in reverse order", lambda k: _runs(k)[:, -1 - _number(k)])
add("every output gets the first part", lambda k: _runs(k)[:, 0])
add = SPEC.faults_of(FaultClass.TAILS)
for most in (2, 4, 8):
    add(f"outputs after the first {most} are never written", partial(_only_the_first, most))
