"""A tensor of a given shape, whose every element is one scalar."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from testgen.cases.base_recipe import shape_option
from testgen.cases.covering import LENGTHS
from testgen.cases.families import add_length_families
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.errors import InputError
from testgen.faults import loops
from testgen.faults.fault import dtypes
from testgen.faults.kernel import FaultyKernel
from testgen.limits import MAX_RANK, shape_text
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.output_scale import AS_INPUT
from testgen.model.parameters import SHAPE, Parameter
from testgen.model.ports import OUTPUT, Port, Shape
from testgen.model.settings import Setting, setting
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


class _Dims(Setting):
    def words(self, setting: Parameter, case: Case) -> None:
        """A description has the output's shape already."""

    def alternatives(self, setting: Parameter, case: Case) -> tuple[Shape, ...]:
        dims = case.output.shape
        return ((math.prod(dims),), dims) if len(dims) > 1 else ()


@dataclass(frozen=True)
class Fill(Operator):
    name = "fill"
    dtypes = ("int8", "float32", "int32")
    ports = (Port("value", scalar=True), OUTPUT)
    builtins = (
        Builtin("FILL", inputs=("dims", "value"), constants={"dims": lambda c: c.output.shape}),
    )
    output_scale = AS_INPUT
    signed_zeros = True

    # It has no help, and so no option: the command takes it as `--input`.
    dims: Shape = setting(
        SHAPE,
        (1,),
        "",
        _Dims(
            (Parameter("dims", SHAPE, "The output's shape."),),
            parts=lambda axis: f"size of axis {axis}",
        ),
    )

    def output_shape(self, value: Shape) -> Shape:
        if value:
            raise InputError(f"The value must be a scalar, with no axis, not {shape_text(value)}.")
        return self.dims

    def real(self, value: Array) -> Array:
        return np.full(self.dims, value)


@dataclass(frozen=True)
class Filled(Recipe):
    input: Shape = shape_option(SHAPE, (1, 14, 14, 8), "The shape to fill.")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "operator", Fill(self.input))

    def shapes(self) -> dict[str, Shape]:
        return {"value": ()}


SPEC = OperatorSpec(Fill, "--input 2x3x4 --run", Filled)
add_length_families(SPEC.families, Filled("", Fill()))
SPEC.add_special_values(Filled("", Fill(), (5,)))
SPEC.families.vary(
    {"rows": (1, 2, 3), "columns": LENGTHS, "zero_point": ZERO_POINTS},
    lambda rows, columns, **row: {**row, "input": (rows, columns)},
)


@SPEC.family(FaultClass.AXES, FaultClass.NARROW_INTEGERS)
def ranks_and_values() -> Iterator[Recipe]:
    """The fewest and the most axes, and values of either sign."""
    yield Filled("rank_1_low", Fill(), (5,), data="low")
    yield Filled(f"rank_{MAX_RANK}_high", Fill(), (2, 3, 1, 2, 2, 3), data="high")


def _first_byte_repeated(k: FaultyKernel) -> Array:
    return np.full(k.right.nbytes, k.input.tobytes()[0], np.uint8).view(k.right.dtype)


SPEC.include(loops.CHANNELS, loops.ONE_BATCH, loops.TWO_BATCHES, loops.ELEMENTS_FOR_BYTES)
SPEC.faults_of(FaultClass.DISPATCH)("the value is ignored for 0", lambda k: np.zeros_like(k.right))
SPEC.faults_of(FaultClass.TAILS)(
    "only the first element is written", lambda k: k.where(k.flat_index > 0, k.unwritten)
)
SPEC.faults_of(FaultClass.ZERO_POINT, dtypes("int8"))(
    "the zero point is added", lambda k: k.finish(k.right.astype(np.int64) + k.zero_point)
)
SPEC.faults_of(FaultClass.NARROW_INTEGERS)(
    "the count is held in uint8", lambda k: k.where(k.flat_index >= k.right.size % 256, k.unwritten)
)
SPEC.faults_of(FaultClass.NARROW_INTEGERS, dtypes("float32", "int32"))(
    "the value's first byte is repeated, as by memset", _first_byte_repeated
)
SPEC.faults_of(FaultClass.NARROW_INTEGERS, dtypes("int32"))(
    "the value passes through float32", lambda k: k.right.astype(np.float32).astype(np.int64)
)
