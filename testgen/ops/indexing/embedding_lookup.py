"""Picks rows of a table, which is its input. Those of an int8 table may come out as float32."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.cases.base_recipe import CaseRequest
from testgen.cases.covering import LENGTHS, Sizes
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.errors import InputError, UnsupportedError
from testgen.limits import shape_text
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import FLAG
from testgen.model.ports import INPUT, OUTPUT, Port, Shape
from testgen.model.settings import Setting, setting
from testgen.model.tensor import QuantizationType, Tensor, Tensors
from testgen.ops.indexing import _lookup as lookup
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import FLOAT32_MAX, Array


def _dequantizes(case: Case) -> bool:
    return case.input.dtype != case.output.dtype


def _check_zero_point(case: Case) -> None:
    if _dequantizes(case) and case.input.zero_point.any():
        raise UnsupportedError("no zero point in a table that is dequantized; use 0")


@dataclass(frozen=True)
class EmbeddingLookup(lookup.Lookup):
    name = "embedding-lookup"
    ports = (INPUT, lookup.INDICES._replace(axes="number of indices"), OUTPUT)
    builtins = (Builtin("EMBEDDING_LOOKUP", inputs=("indices", "input"), check=_check_zero_point),)

    dequantize: bool = setting(
        FLAG,
        False,
        "Give the rows of an int8 table as float32.",
        Setting(implied=lambda tensors: tensors["input"].dtype != tensors["output"].dtype),
    )

    def dtypes_of(self, port: Port, tensors: Tensors) -> tuple[str, ...]:
        if not (self.dequantize and port.is_written):
            return super().dtypes_of(port, tensors)
        if tensors["input"].dtype == "float32":
            raise InputError("A float32 table has no codes. Drop --dequantize, or use int8.")
        return ("float32",)

    def output_shape(self, table: Shape, indices: Shape) -> Shape:
        if len(table) < 2:
            raise InputError(
                f"The input is a table, with rows and at least one more axis, not {table[0]} "
                f"values. Use {shape_text((*table, 1))}."
            )
        return indices + table[1:]

    def limits(self, shape: Shape, indices: Shape) -> Array:
        return np.array(shape[0])

    def run_length(self, shape: Shape, indices: Shape) -> int:
        return math.prod(shape[1:])

    def real(self, table: Array, indices: Array) -> Array:
        self.check_indices(table.shape, indices)
        return table.take(indices, axis=0)

    def evaluate(self, params: None, table: Tensor, indices: Tensor, y: Tensor, rule: None) -> Any:
        """A code times a scale is exact in float64, so any precision gives the same float32."""
        if not self.dequantize:
            return self.real(table.data, indices.data)
        reals = self.real(table.centred, indices.data) * float(table.scale[0])
        if np.abs(reals).max() > FLOAT32_MAX:
            raise InputError("The table's values overflow float32. Use a smaller scale.")
        return reals


@dataclass(frozen=True)
class Table(lookup.Indexed):
    """One that is dequantized is symmetric, as weights are."""

    def drawn(self, request: CaseRequest, name: str, span: float | None = None) -> Tensor:
        tensor = super().drawn(request, name, span)
        if not (self.value_of("dequantize") and tensor.quantization and tensor.zero_point.any()):
            return tensor
        if tensor.reals is not None:
            return Tensor(tensor.reals).quantize(QuantizationType.PER_TENSOR_SYMMETRIC)
        return tensor.with_quantization(zero_point=np.zeros(1, int))


SPEC = OperatorSpec(EmbeddingLookup, "--input 100x16 --indices 12 --run", Table)
lookup.add_lookups(SPEC, EmbeddingLookup(), lambda count: (count,))


@SPEC.family(FaultClass.AXES)
def ranks() -> Iterator[Recipe]:
    """A row is all that follows the first axis."""
    for rank in range(3, 7):
        yield Table(f"rank_{rank}", EmbeddingLookup(), (5, 3, 2, 4, 1, 2)[:rank], (4,))


@SPEC.family(FaultClass.DISPATCH, FaultClass.TAILS, quantized_only=True)
def dequantized() -> Iterator[Recipe]:
    """Every code, and rows of each kind of length."""
    like = Table("", EmbeddingLookup(dequantize=True))
    yield like.but(name="dequantized_codes", input=(2, 256), data="every")
    yield like.but(name="dequantized_rank_3", input=(5, 3, 2), level="smoke")
    for length in (1, 4, 19):
        yield like.but(name=f"dequantized_runs_of_{length}", input=(7, length))


SPEC.families.vary(
    {"rows": LENGTHS, "columns": LENGTHS, "count": Sizes((1, 2, 5, 9)), "zero_point": ZERO_POINTS},
    lambda rows, columns, count, **row: {**row, "input": (rows, columns), "indices": (count,)},
)

SPEC.catalogue.traits.append(lambda case: {"a table that is dequantized": _dequantizes(case)})
SPEC.faults_of(FaultClass.AXES)(
    "a row is as long as the second axis",
    lambda k: k.where(k.flat_index % lookup.run_length(k) >= k.input.shape[1], k.unwritten),
)
add = SPEC.faults_of(FaultClass.DISPATCH, _dequantizes)
add("codes become floats without their scale", lambda k: k.with_quantization("input", scale=1.0))
add("the lowest code is taken for the next", lambda k: k.with_data(input=k.input.clip(-127)))
add(
    "the scale is held in half precision",
    lambda k: k.with_quantization("input", scale=k.case.input.scale.astype(np.float16)),
)
