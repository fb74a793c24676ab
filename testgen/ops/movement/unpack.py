"""Takes each position along an axis as an output without that axis, and with the input's scale."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults.kernel import FaultyKernel
from testgen.model.axis import from_zero
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.ports import INPUT, Port, PortKind, Shape
from testgen.ops.movement._axis import model_axis_setting, new_axis
from testgen.ops.movement._cutting import add_cutting_faults
from testgen.ops.movement._move import Move
from testgen.ops.movement._stacks import MOST_TENSORS, add_stack_families
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


@dataclass(frozen=True)
class Unpack(Move):
    name = "unpack"
    dtypes = ("int8", "int16", "float32", "int32")
    ports = (INPUT, Port("output", PortKind.OUTPUT, most=MOST_TENSORS, scalar=True))
    builtins = (Builtin("UNPACK", more_fields={"num": lambda case: len(case.outputs)}),)

    axis: int | None = model_axis_setting(
        None,
        "The axis that has a position for each output.",
        lambda unpack, shape: unpack.axis_of(shape),
        usual="the shortest that is longer than 1",
    )

    def axis_of(self, shape: Shape) -> int:
        if self.axis is not None:
            return from_zero(self.axis, shape)
        return min(range(len(shape)), key=lambda axis: (shape[axis] == 1, shape[axis]))

    def output_shape(self, shape: Shape) -> list[Shape]:
        axis = self.axis_of(shape)
        if shape[axis] > MOST_TENSORS:
            raise InputError(
                f"There can be {MOST_TENSORS} outputs at most, and axis {axis} has {shape[axis]} "
                "positions. Choose another --axis or --input."
            )
        return [shape[:axis] + shape[axis + 1 :]] * shape[axis]

    def real(self, x: Array) -> list[Array]:
        return list(map(np.asarray, np.moveaxis(x, self.axis_of(x.shape), 0)))


def _arranged(shape: Shape, count: int, axis: int) -> dict[str, Any]:
    at = new_axis(axis, shape)
    return {"input": (*shape[:at], count, *shape[at:]), "axis": axis}


def _as_if_last(k: FaultyKernel) -> Array:
    names = list(k.case.outputs)
    return k.input.reshape(-1, len(names))[:, names.index(k.written)]


SPEC = OperatorSpec(Unpack, "--input 1x5x16 --axis 1 --run")
add_stack_families(SPEC, _arranged)
add_cutting_faults(SPEC, parts_have_sizes=False)
SPEC.faults_of(FaultClass.AXES)("single values are dealt out in turn", _as_if_last)
SPEC.add_special_values(Recipe("", Unpack(1), (2, 2, 9)))
