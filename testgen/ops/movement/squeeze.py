"""The same values, without some axes of size 1."""

from collections.abc import Iterator
from dataclasses import dataclass

from testgen.cases.covering import LENGTHS
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.ports import INPUT, OUTPUT, Shape
from testgen.ops.movement._axis import model_axes_setting, rising
from testgen.ops.movement._copies import EVERY_DTYPE, add_copy_faults, add_few_lengths
from testgen.ops.movement._move import Move
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


@dataclass(frozen=True)
class Squeeze(Move):
    name = "squeeze"
    dtypes = EVERY_DTYPE
    ports = (INPUT, OUTPUT._replace(scalar=True))
    builtins = (Builtin("SQUEEZE", vector_slots={"squeeze_dims": 0}),)

    squeeze_dims: tuple[int, ...] = model_axes_setting(
        "squeeze_dims",
        None,
        "The axes to drop. A negative one counts from the last.  [default: all of size 1]",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        # That is how a model says "all of size 1".
        object.__setattr__(self, "squeeze_dims", self.squeeze_dims or ())

    def axes_of(self, shape: Shape) -> Shape:
        if not self.squeeze_dims:
            return tuple(axis for axis, size in enumerate(shape) if size == 1)
        axes = rising(self.squeeze_dims, shape, "--squeeze-dims")
        for axis in axes:
            if shape[axis] != 1:
                raise InputError(
                    f"Axis {axis} has size {shape[axis]}, and only one of size 1 can be dropped. "
                    "Choose other --squeeze-dims."
                )
        return axes

    def output_shape(self, shape: Shape) -> Shape:
        axes = self.axes_of(shape)
        return tuple(size for axis, size in enumerate(shape) if axis not in axes)

    def real(self, x: Array) -> Array:
        return x.squeeze(self.axes_of(x.shape))


SPEC = OperatorSpec(Squeeze, "--input 1x1x1x64 --squeeze-dims 1,2 --run")
add_few_lengths(SPEC, Recipe("", Squeeze()))
add_copy_faults(SPEC)
SPEC.families.vary(
    {"rows": LENGTHS, "columns": LENGTHS, "squeeze_dims": ((), (0,), (2,), (-2,), (2, 0))},
    lambda rows, columns, **setting: {"input": (1, rows, 1, columns), **setting},
)


@SPEC.family(FaultClass.AXES, FaultClass.BATCH)
def choices_of_axes() -> Iterator[Recipe]:
    """All of size 1, some of them, from the end, none, and every axis that there is."""
    shape = (1, 3, 1, 1, 5, 1)
    yield Recipe("all", Squeeze(), shape, level="smoke")
    yield Recipe("first", Squeeze((0,)), shape)
    yield Recipe("middle", Squeeze((3, 2)), shape, level="smoke")
    yield Recipe("from_the_end", Squeeze((-1, -6)), shape)
    yield Recipe("none", Squeeze(), (2, 3, 5))
    yield Recipe("to_scalar", Squeeze(), (1, 1))


SPEC.add_special_values(Recipe("", Squeeze(), (1, 19)))
