"""The same values in another shape."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from testgen.case import Case, Fault
from testgen.errors import InputError
from testgen.limits import MAX_RANK, shape_text
from testgen.ops.shared import probe
from testgen.ops.shared.builtin import Builtin
from testgen.ops.shared.families import Families, Line, Order, line
from testgen.ops.shared.layer import Shape, Shapes, Tensors, Unary, centred
from testgen.ops.shared.mutants import Mutant, always, dtypes
from testgen.ops.shared.orders import (
    LENGTHS,
    add_length_families,
    finished,
    kit_for,
    operand,
    shape_option,
)
from testgen.parameters import Kind, Parameter, whole_numbers
from testgen.quant.arrays import Array, Int64Array
from testgen.quant.rounding import Rounding

_SIZES = Kind(
    "AxBx...",
    f"one to {MAX_RANK} sizes, such as 1x-1",
    lambda value: whole_numbers(value, tuple(range(1, MAX_RANK + 1)), -1),
    "array",
)
_SHAPE = Parameter("shape", _SIZES, "The output's. One size may be -1, for what is left.", (1, -1))


@dataclass(frozen=True)
class Reshape(Unary):
    name = "reshape"
    settings = (_SHAPE,)
    params = (_SHAPE._replace(help="The output's."),)
    builtins = (Builtin("Reshape", 22, inputs=("input", "shape")),)
    keeps_quantization = True

    shape: Shape = (1, -1)

    def output_shape(self, shapes: Shapes) -> Shape:
        count, known = math.prod(shapes["input"]), abs(math.prod(self.shape))
        shape = tuple(count // max(known, 1) if size < 0 else size for size in self.shape)
        if math.prod(shape) != count or self.shape.count(-1) > 1:
            raise InputError(
                f"The {count} values of {shape_text(shapes['input'])} do not make "
                f"{shape_text(self.shape)}. Choose another shape."
            )
        return shape

    def geometry(self, shapes: Shapes) -> dict[str, Any]:
        return {"shape": self.output_shape(shapes)}

    def float_output(self, tensors: Tensors) -> tuple[Array, float]:
        return tensors["input"].data.reshape(self.shape), 0.0

    def accumulate(self, tensors: Tensors, rounding: Rounding | None) -> Int64Array:
        return centred(tensors["input"]).reshape(self.shape)

    def resized(self, case: Case, shapes: Shapes) -> Self:
        fits = math.prod(shapes["input"]) == case.output.data.size
        return self if fits else replace(self, shape=(1, -1))

    def constants(self, case: Case) -> dict[str, Array]:
        return {"shape": np.array(case.output.shape)}

    @classmethod
    def imported(
        cls, settings: dict[str, Any], shapes: Shapes, arrays: Mapping[str, Array]
    ) -> Self:
        return cls(shapes["output"])


def _make(order: Order) -> Case:
    return finished(order, Reshape.configured(order.options), {"input": operand(order)})


family = Families(_make)
add_length_families(family, shape=(-1, 1))
family.vary(
    {"rows": LENGTHS, "columns": LENGTHS, "shape": ((1, -1), (-1,), (-1, 1, 1))},
    lambda rows, columns, shape: {"input": (rows, columns), "shape": shape},
)


@family(Fault.AXES, Fault.BATCH)
def ranks() -> Iterator[Line]:
    """To more dimensions, to fewer, and to the same sizes in another order."""
    for shape in ("120", "2x60", "6x4x5", "5x4x3x2", "2x3x2x2x5"):
        yield line(f"to_{shape}", "smoke", input="2x3x4x5", shape=shape)
        yield line(f"from_{shape}", input=shape, shape="2x3x4x5")


KIT = kit_for(
    Reshape,
    "--input 1x4x4x8 --shape 1x128 --run",
    (shape_option("1x14x14x8"),),
    family,
    probe.catalogue(
        probe.ELEMENT_LOOP,
        probe.BATCH_LOOP[:1],
        [
            Mutant(
                Fault.AXES,
                "the input is read in column order",
                lambda k: k.input.reshape(k.right.shape, order="F"),
                always,
            ),
            Mutant(
                Fault.NARROW_INTEGERS,
                "the count of elements is taken for that of bytes",
                lambda k: k.where(k.flat_index >= k.right.size // k.right.itemsize, k.unwritten),
                dtypes("int16", "float32"),
            ),
        ],
    ),
)
