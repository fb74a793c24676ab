"""Cuts the input into equal parts along an axis. Each is an output, with the input's scale."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.cases.base_recipe import Level
from testgen.cases.covering import Sizes
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.model.axis import from_zero
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import COUNT
from testgen.model.ports import INPUT, Port, PortKind, Shape
from testgen.model.settings import setting
from testgen.ops.movement._axis import axis_setting, with_size
from testgen.ops.movement._cutting import add_cutting_faults
from testgen.ops.movement._move import Move
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_MOST_OUTPUTS = 16


@dataclass(frozen=True)
class Split(Move):
    name = "split"
    dtypes = ("int8", "int16", "float32", "int32")
    ports = (INPUT, Port("output", PortKind.OUTPUT, most=_MOST_OUTPUTS))
    builtins = (
        Builtin(
            "SPLIT", inputs=("axis", "input"), constants={"axis": lambda case: case.params["axis"]}
        ),
    )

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
        return [with_size(shape, axis, shape[axis] // count)] * count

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
add_cutting_faults(SPEC)
SPEC.add_special_values(Recipe("", Split(axis=1, num_splits=2), (2, 10)))
