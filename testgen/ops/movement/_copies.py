"""What the operators share that are plain copies, or nearly so."""

from collections.abc import Iterator
from dataclasses import dataclass

from testgen.cases.base_recipe import BaseRecipe, shape_option
from testgen.cases.recipe import Recipe
from testgen.faults import loops
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import SHAPE_OR_SCALAR
from testgen.model.ports import Shape
from testgen.ops.spec import OperatorSpec

EVERY_DTYPE = ("int8", "int16", "uint8", "float32", "int32", "int64", "bool")
"""For kernels that copy bytes, whatever they mean."""


@dataclass(frozen=True)
class MaybeScalar(Recipe):
    input: Shape = shape_option(SHAPE_OR_SCALAR, (1, 14, 14, 8))


def add_few_lengths(spec: OperatorSpec, like: BaseRecipe) -> None:
    @spec.family(FaultClass.TAILS, FaultClass.NARROW_INTEGERS)
    def lengths() -> Iterator[BaseRecipe]:
        """Less than a block, whole blocks, a remainder, and past an 8-bit or a 16-bit count."""
        for count in (3, 4, 16, 47, 259):
            level = "smoke" if count == 47 else "default"
            yield like.but(name=f"length_{count}", input=(1, count), level=level)
        yield like.but(name="length_past_65535", input=(1, 301, 221), level="thorough")


def add_copy_faults(spec: OperatorSpec) -> None:
    spec.include(loops.ELEMENTS, loops.ONE_BATCH, loops.ELEMENTS_FOR_BYTES)
    spec.faults_of(FaultClass.AXES)("the values are written in column order", lambda k: k.input.T)
