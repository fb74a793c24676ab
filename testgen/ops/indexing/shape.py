"""The input's sizes, as int32. It reads none of its values."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.cases.covering import Sizes
from testgen.cases.recipe import Recipe
from testgen.faults import loops
from testgen.faults.fault import Output, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.limits import MAX_RANK
from testgen.model.builtin import Builtin, schema
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.ports import INPUT, OUTPUT
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_SIZES = OUTPUT._replace(dtypes=("int32",), holds_indices=True)


@dataclass(frozen=True)
class Shape(Operator):
    name = "shape"
    dtypes = ("int8", "int16", "float32", "int32", "int64", "bool")
    ports = (INPUT, _SIZES)
    builtins = (Builtin("SHAPE", more_fields={"out_type": lambda _: schema()["types"]["int32"]}),)

    def output_shape(self, shape: tuple[int, ...]) -> tuple[int]:
        return (len(shape),)

    def real(self, x: Array) -> Array:
        return np.array(x.shape)


SPEC = OperatorSpec(Shape, "--input 1x8x6x3 --run")


@SPEC.family(FaultClass.AXES)
def ranks() -> Iterator[Recipe]:
    """Neighbouring sizes differ, and a size of 1 is a size like any other."""
    for rank in range(1, MAX_RANK + 1):
        each = Recipe(f"rank_{rank}", Shape(), (2, 3, 1, 2, 4, 3)[:rank])
        yield each.but(level="smoke") if rank == 4 else each
    yield Recipe("sizes_of_1", Shape(), (1, 5, 1, 1))


@SPEC.family(FaultClass.NARROW_INTEGERS)
def long_dimensions() -> Iterator[Recipe]:
    """A size crosses the limit of 8 or 16 bits."""
    yield Recipe("size_past_255", Shape(), (1, 259))
    for limit in (32767, 65535):
        yield Recipe(f"size_past_{limit}", Shape(), (limit + 4, 1), level="thorough")
    yield Recipe("elements_past_65535", Shape(), (257, 256), level="thorough")


def _arranged(rank: int, **sizes: int) -> Any:
    return {"input": tuple(sizes.values())[:rank]}


SPEC.families.vary(
    {
        "rank": range(1, MAX_RANK + 1),
        **{f"size_{axis}": Sizes((1, 2, 3, 5)) for axis in range(MAX_RANK)},
    },
    _arranged,
)


def _writing(sizes: Callable[[FaultyKernel, Array], Array]) -> Output:
    """`sizes` takes the right ones, and may give too few or too many."""

    def output(k: FaultyKernel) -> Array:
        written = sizes(k, k.right).astype(np.int32)
        return np.append(written, np.repeat(k.unwritten, k.right.size))[: k.right.size]

    return output


SPEC.include(loops.ELEMENTS_FOR_BYTES)
add = SPEC.faults_of(FaultClass.AXES)
add("the sizes are in reverse order", _writing(lambda _, sizes: sizes[::-1]))
add("the batch is taken to be 1", _writing(lambda _, sizes: np.append(1, sizes[1:])))
add("sizes of 1 are left out", _writing(lambda _, sizes: sizes[sizes > 1]))
add(
    "the shape is extended to 4 axes",
    _writing(lambda _, sizes: np.pad(sizes, (max(4 - sizes.size, 0), 0), constant_values=1)),
)
add = SPEC.faults_of(FaultClass.TAILS)
add("the last size is never written", _writing(lambda _, sizes: sizes[:-1]))
add("only 4 sizes are written", _writing(lambda _, sizes: sizes[:4]))
add("only 5 sizes are written", _writing(lambda _, sizes: sizes[:5]))
add = SPEC.faults_of(FaultClass.NARROW_INTEGERS)
add("a size is held in uint8", _writing(lambda _, sizes: wrapped(sizes, 8, signed=False)))
add("sizes are written as int64", _writing(lambda _, sizes: sizes.astype("<i8").view("<i4")))
