"""The same values in another shape."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from testgen.cases.covering import LENGTHS
from testgen.cases.families import add_length_families
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults import loops
from testgen.limits import MAX_RANK, shape_text
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import SHAPE, Kind, Parameter, whole_numbers
from testgen.model.ports import Shape
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensors
from testgen.ops.movement._move import Move
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_SIZES = Kind(
    "AxBx...",
    f"one to {MAX_RANK} sizes, such as 1x-1",
    lambda value: whole_numbers(value, tuple(range(1, MAX_RANK + 1)), -1),
)
_OUTPUTS = Setting(
    (Parameter("shape", SHAPE, "The output's."),),
    resolve=lambda _, tensors: {"shape": tensors["output"].shape},
    implied=lambda tensors: tensors["output"].shape,
)


@dataclass(frozen=True)
class Reshape(Move):
    name = "reshape"
    in_float16 = "sums"
    builtins = (
        Builtin(
            "RESHAPE",
            constants={"shape": lambda case: case.output.shape},
            # Every runtime copies the codes, whatever the output's scale.
            imported=lambda layer: layer.operator.case(layer.name, layer.inputs["input"]),
        ),
    )

    shape: Shape = setting(
        _SIZES, (1, -1), "The output's shape. One size may be -1, for what is left.", _OUTPUTS
    )

    def output_shape(self, given: Shape) -> Shape:
        count, known = math.prod(given), abs(math.prod(self.shape))
        shape = tuple(count // max(known, 1) if size < 0 else size for size in self.shape)
        if math.prod(shape) != count or self.shape.count(-1) > 1:
            raise InputError(
                f"The {count} values of {shape_text(given)} do not make "
                f"{shape_text(self.shape)}. Choose another shape."
            )
        return shape

    def real(self, x: Array) -> Array:
        return x.reshape(self.shape)

    def rebuilt(self, case: Case, tensors: Tensors) -> Case:
        fits = tensors.get("input", case.input).data.size == math.prod(case.params["shape"])
        return Move.rebuilt(self if fits else replace(self, shape=(1, -1)), case, tensors)


SPEC = OperatorSpec(Reshape, "--input 1x4x4x8 --shape 1x128 --run")
add_length_families(SPEC.families, Recipe("", Reshape((-1, 1))))
SPEC.families.vary(
    {"rows": LENGTHS, "columns": LENGTHS, "shape": ((1, -1), (-1,), (-1, 1, 1))},
    lambda rows, columns, shape: {"input": (rows, columns), "shape": shape},
)


@SPEC.family(FaultClass.AXES, FaultClass.BATCH)
def ranks() -> Iterator[Recipe]:
    """To more dimensions, to fewer, and to the same sizes in another order."""
    for shape in ((120,), (2, 60), (6, 4, 5), (5, 4, 3, 2), (2, 3, 2, 2, 5)):
        yield Recipe(f"to_{shape_text(shape)}", Reshape(shape), (2, 3, 4, 5), level="smoke")
        yield Recipe(f"from_{shape_text(shape)}", Reshape((2, 3, 4, 5)), shape)


SPEC.include(loops.ELEMENTS, loops.ONE_BATCH, loops.ELEMENTS_FOR_BYTES)
SPEC.faults_of(FaultClass.AXES)(
    "the input is read in column order", lambda k: k.input.reshape(k.right.shape, order="F")
)
SPEC.add_special_values(Recipe("", Reshape((9, 2)), (2, 9)))
