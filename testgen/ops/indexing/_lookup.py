"""What the gathers share: indices that each pick a run of the input's elements."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from testgen.cases.base_recipe import CaseRequest, Level, shape_option
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults import loops
from testgen.faults.fault import Faults, Output, in_tail, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.limits import MAX_RANK, check_size
from testgen.model.checks import output_shapes
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.output_scale import AS_INPUT
from testgen.model.parameters import SHAPE, SHAPE_OR_SCALAR
from testgen.model.ports import Port, Shape
from testgen.model.tensor import Tensor, Tensors, shapes_of
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

INDICES = Port("indices", dtypes=("int32",), holds_indices=True)
USUAL_COUNT = 5


@dataclass(frozen=True)
class Lookup(Operator):
    dtypes: ClassVar[tuple[str, ...]] = ("int8", "float32")
    output_scale = AS_INPUT
    signed_zeros = True

    def limits(self, shape: Shape, indices: Shape) -> Array:
        """How many positions an index chooses among, to broadcast over the indices."""
        raise NotImplementedError

    def run_length(self, shape: Shape, indices: Shape) -> int:
        """How many neighbouring elements one choice copies."""
        raise NotImplementedError

    def usual_indices(self, shape: Shape) -> Shape:
        return (USUAL_COUNT,)

    def check_indices(self, shape: Shape, indices: Array) -> None:
        limits = np.broadcast_to(self.limits(shape, indices.shape), indices.shape)
        if (outside := (indices < 0) | (indices >= limits)).any():
            raise InputError(
                f"The index {indices[outside][0]} lies outside the input, where it must be from 0 "
                f"to {limits[outside][0] - 1}."
            )

    def with_legal_values(self, inputs: Tensors) -> Tensors:
        output_shapes(self, shapes_of(inputs))
        indices = inputs["indices"].data
        legal = indices % self.limits(inputs["input"].shape, indices.shape)
        return {**inputs, "indices": Tensor(legal.astype(indices.dtype))}


def within_the_rank_limit(shape: Shape) -> Shape:
    if len(shape) > MAX_RANK:
        raise InputError(
            f"The output would have {len(shape)} axes, beyond the limit of {MAX_RANK}. "
            "Give the input or the indices fewer."
        )
    return shape


def given_indices(name: str, values: Array, dtype: str) -> Tensor:
    with np.errstate(invalid="ignore"):
        converted = values.astype(dtype)
    if not np.array_equal(converted, values):
        raise InputError(f"The {name} must be whole numbers that fit {dtype}.")
    return Tensor(converted)


@dataclass(frozen=True)
class Indexed(Recipe):
    input: Shape = shape_option(SHAPE, (10, 8))
    indices: Shape | None = shape_option(
        SHAPE_OR_SCALAR, None, f"The shape of the indices.  [default: {USUAL_COUNT} look-ups]"
    )

    def shapes(self) -> dict[str, Shape]:
        operator: Any = self.operator
        indices = operator.usual_indices(self.input) if self.indices is None else self.indices
        return {"input": self.input, "indices": indices}

    def drawn(self, request: CaseRequest, name: str, span: float | None = None) -> Tensor:
        """Random indices, but for one that picks the last position and a later one the first."""
        if name != "indices":
            return super().drawn(request, name, span)
        if name in self.given:
            return given_indices(name, self.given[name], "int32")
        operator: Any = self.operator
        shape = self.shapes()[name]
        check_size("The indices", shape)
        output_shapes(operator, self.shapes())
        limits = operator.limits(self.input, shape)
        rows = request.draw.integers(0, limits - 1, shape).reshape(-1, limits.size)
        if len(rows) > 2:
            first = request.draw.integer(0, len(rows) - 2)
            rows[first], rows[first + 1] = limits - 1, 0
        return Tensor(rows.reshape(shape).astype(np.int32))


def add_lookups(spec: OperatorSpec, rows: Operator, indices: Callable[[int], Shape]) -> None:
    """`rows` picks rows of a matrix, and `indices` gives the shape that picks so many."""

    @spec.family(FaultClass.TAILS)
    def run_lengths() -> Iterator[Recipe]:
        """Less than a block, exactly one, and with a remainder, for few indices and for many."""
        for length, count in ((1, 19), (2, 1), (3, 7), (4, 4), (7, 3), (16, 2), (35, 5)):
            level: Level = "smoke" if length in (3, 35) else "default"
            yield Indexed(f"runs_of_{length}", rows, (6, length), indices(count), level=level)
        yield Indexed("one_row", rows, (1, 5), indices(3))

    @spec.family(FaultClass.NARROW_INTEGERS)
    def long_dimensions() -> Iterator[Recipe]:
        """An index, a run or the count of indices crosses the limit of 8 or 16 bits."""
        for limit, level in ((255, "default"), (65535, "thorough")):
            like, past = Indexed("", rows).but(level=level), limit + 4
            yield like.but(name=f"index_past_{limit}", input=(past, 2), indices=indices(9))
            yield like.but(name=f"run_past_{limit}", input=(2, past), indices=indices(3))
            yield like.but(name=f"count_past_{limit}", input=(7, 1), indices=indices(past))

    spec.add_special_values(Indexed("", rows, (3, 11), indices(3)))
    spec.include(loops.ELEMENTS, _FAULTS)


def choosing(faulty: Callable[[FaultyKernel, Array], Array]) -> Output:
    """`faulty` takes the indices, and gives those that the kernel follows."""

    def output(k: FaultyKernel) -> Array:
        indices = k.case.tensors["indices"].data
        followed = np.resize(faulty(k, indices), indices.shape)
        return k.with_data(indices=followed % _limits(k))

    return output


def _limits(k: FaultyKernel) -> Any:
    return k.operator.limits(k.input.shape, k.case.shapes["indices"])


def run_length(k: FaultyKernel) -> int:
    return int(k.operator.run_length(k.input.shape, k.case.shapes["indices"]))


def _leaving(left: Callable[[FaultyKernel, Array, int], Array]) -> Output:
    """`left` takes each output's place in its run, and the length of a run."""
    return lambda k: k.where(left(k, k.flat_index % run_length(k), run_length(k)), k.unwritten)


_FAULTS = Faults()
add = _FAULTS.adder(FaultClass.AXES)
add("the indices are ignored", choosing(lambda _, at: np.arange(at.size)))
add("the first index serves for all", choosing(lambda _, at: at.ravel()[:1]))
add("the indices are followed in rising order", choosing(lambda _, at: np.sort(at, axis=None)))
add("indices count from 1", choosing(lambda _, at: at - 1))
add("the last position is never read", choosing(lambda k, at: np.minimum(at, _limits(k) - 2)))
_FAULTS.adder(FaultClass.TAILS)(
    "a run's elements after blocks of 4 are never copied",
    _leaving(lambda _, at, length: in_tail(at, length, 4)),
)
add = _FAULTS.adder(FaultClass.NARROW_INTEGERS)
add("an index is held in uint8", choosing(lambda _, at: wrapped(at, 8, signed=False)))
add("indices are read as int16", choosing(lambda _, at: at.ravel().astype("<i4").view("<i2")))
add("the length of a run is held in uint8", _leaving(lambda _, at, length: at >= length % 256))
_FAULTS.adder(FaultClass.NARROW_INTEGERS, lambda case: case.input.data.itemsize > 1)(
    "a run's count of elements is taken for that of bytes",
    _leaving(lambda k, at, length: at >= length // k.right.itemsize),
)
