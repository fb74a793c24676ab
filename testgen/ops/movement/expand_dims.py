"""The same values, with one more axis of size 1."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from testgen.cases.covering import LENGTHS
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.ports import INPUT, OUTPUT, Shape
from testgen.ops.movement._axis import in_model, model_axis_setting, new_axis
from testgen.ops.movement._copies import MaybeScalar, add_copy_faults, add_few_lengths
from testgen.ops.movement._move import Move
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


@dataclass(frozen=True)
class ExpandDims(Move):
    name = "expand-dims"
    ports = (INPUT._replace(scalar=True), OUTPUT)
    builtins = (Builtin("EXPAND_DIMS", constants={"axis": lambda case: in_model(case, "axis")}),)

    axis: int = model_axis_setting(
        0, "The new axis, among the output's.", lambda expand, shape: new_axis(expand.axis, shape)
    )

    def output_shape(self, shape: Shape) -> Shape:
        axis = new_axis(self.axis, shape)
        return (*shape[:axis], 1, *shape[axis:])

    def real(self, x: Array) -> Array:
        return np.expand_dims(x, self.axis)


SPEC = OperatorSpec(ExpandDims, "--input 1x49x10 --axis -1 --run", MaybeScalar)
add_few_lengths(SPEC, MaybeScalar("", ExpandDims()))
add_copy_faults(SPEC)
SPEC.families.vary(
    {"rows": LENGTHS, "columns": LENGTHS, "axis": range(-3, 3)},
    lambda rows, columns, axis: {"input": (rows, columns), "axis": axis},
)


@SPEC.family(FaultClass.AXES, FaultClass.BATCH)
def every_axis() -> Iterator[MaybeScalar]:
    """From either end, and from a scalar to the highest rank."""
    for axis in range(-4, 4):
        name, level = f"axis_{axis}".replace("-", "minus_"), "smoke" if axis == 1 else "default"
        yield MaybeScalar(name, ExpandDims(axis), (2, 3, 5)).but(level=level)
    yield MaybeScalar("scalar", ExpandDims(), ())
    yield MaybeScalar("rank_5", ExpandDims(5), (2, 3, 2, 2, 3))


SPEC.add_special_values(MaybeScalar("", ExpandDims(), (19,)))
