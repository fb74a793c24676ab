"""The shape to which two shapes broadcast. Each input is a list of sizes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from testgen.cases.base_recipe import CaseRequest, Level, shape_option
from testgen.cases.covering import Sizes
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults import loops
from testgen.faults.fault import Output, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.checks import output_shapes
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.parameters import SHAPE
from testgen.model.ports import OUTPUT, Port, Shape
from testgen.model.tensor import Tensor, Tensors, shapes_of
from testgen.ops.indexing._lookup import given_indices
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import INT32_MAX, Array, all_within


@dataclass(frozen=True)
class BroadcastArgs(Operator):
    name = "broadcast-args"
    dtypes = ("int32", "int64")
    ports = (
        Port("input", axes="rank of the first", dtypes=dtypes, holds_indices=True),
        Port("input2", axes="rank of the second", holds_indices=True),
        OUTPUT,
    )
    builtins = (Builtin("BROADCAST_ARGS"),)

    def output_shape(self, first: Shape, second: Shape) -> Shape:
        return max(first, second)

    def real(self, first: Array, second: Array) -> Array:
        # No model has a larger size, and even TensorFlow holds int64 sizes in 32 bits.
        if not all_within(np.append(first, second), 0, INT32_MAX):
            raise InputError(f"The inputs hold sizes, which go from 0 to {INT32_MAX:,}.")
        a, b = _lined_up(first, second)
        if (clash := _clash(a, b)).any():
            raise InputError(
                f"The sizes {a[clash][0]} and {b[clash][0]} do not broadcast. Counted from the "
                "last, each pair must be equal or have a 1."
            )
        return np.where(a == 1, b, a)

    def with_legal_values(self, inputs: Tensors) -> Tensors:
        """A size that clashes becomes the first input's."""
        output_shapes(self, shapes_of(inputs))
        first, second = (np.abs(inputs[name].data) & INT32_MAX for name in ("input", "input2"))
        return {"input": Tensor(first), "input2": Tensor(_agreeing(second, first))}


def _lined_up(first: Array, second: Array) -> tuple[Array, Array]:
    rank = max(len(first), len(second))
    a, b = (np.pad(each, (rank - len(each), 0), constant_values=1) for each in (first, second))
    return a, b


def _clash(a: Array, b: Array) -> Array:
    return np.asarray((a != b) & (a != 1) & (b != 1))


def _agreeing(sizes: Array, other: Array) -> Array:
    a, b = _lined_up(sizes, other)
    return np.where(_clash(a, b), b, a)[-len(sizes) :].astype(sizes.dtype)


@dataclass(frozen=True)
class TwoShapes(Recipe):
    input: Shape = shape_option(SHAPE, (4,), "How many sizes the first shape has.")
    input2: Shape | None = shape_option(
        SHAPE, None, "How many sizes the second shape has.  [default: as many as the first]"
    )

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        """A third of the sizes that are drawn are 1."""
        output_shapes(self.operator, self.shapes())
        draw, dtype, sizes = request.draw, request.format.dtype, {}
        for name, shape in self.shapes().items():
            drawn = np.where(draw.integers(0, 2, shape), draw.integers(2, 999, shape), 1)
            sizes[name] = given_indices(name, self.given.get(name, drawn), dtype).data
        for name, other in (("input2", "input"), ("input", "input2")):
            if name not in self.given:
                sizes[name] = _agreeing(sizes[name], sizes[other])
        return {name: Tensor(each) for name, each in sizes.items()}


SPEC = OperatorSpec(BroadcastArgs, "--input 4 --input2 2 --run", TwoShapes)


def _pair(name: str, first: Shape, second: Shape, level: Level = "default") -> TwoShapes:
    given = {"input": np.array(first), "input2": np.array(second)}
    return TwoShapes(name, BroadcastArgs(), (len(first),), (len(second),), given=given, level=level)


@SPEC.family(FaultClass.BROADCASTING, FaultClass.AXES)
def ranks() -> Iterator[Recipe]:
    """Either shape may be the longer, and either may have the 1."""
    longest, other = (9, 8, 7, 2, 1, 5, 1, 3), (1, 8, 1, 1, 4, 5, 6, 1)
    for first, second in ((1, 1), (4, 4), (4, 1), (4, 2), (3, 5), (6, 5), (8, 8)):
        a, b, name = longest[-first:], other[-second:], f"ranks_{first}_and_{second}"
        yield _pair(name, a, b, "smoke" if (first, second) == (4, 2) else "default")
        yield _pair(f"{name}_swapped", b, a)
    yield _pair("all_sizes_1", (1, 1, 1), (1, 1))


@SPEC.family(FaultClass.BROADCASTING, FaultClass.NARROW_INTEGERS)
def extreme_sizes() -> Iterator[Recipe]:
    """A size of 0 wins against 1. Others cross the limits of narrow integers."""
    yield _pair("sizes_of_0", (0, 1, 0, 3), (1, 0, 0, 1))
    yield _pair("sizes_past_16_bits", (257, 1, 65537, INT32_MAX), (1, 65539, 1, INT32_MAX))


SPEC.families.vary(
    dict.fromkeys(("first", "second"), Sizes((1, 2, 3, 4, 6, 8))),
    lambda first, second: {"input": (first,), "input2": (second,)},
)


def _combining(faulty: Callable[[Array, Array], Array]) -> Output:
    """`faulty` takes the two shapes, lined up."""
    return lambda k: faulty(*_lined_up(*(tensor.data for tensor in k.case.inputs.values())))


def _lined_up_from_the_first(k: FaultyKernel) -> Array:
    a, b = _lined_up(*(tensor.data[::-1] for tensor in k.case.inputs.values()))
    return np.where(a == 1, b, a)[::-1]


def _shorter_alone(k: FaultyKernel) -> Array:
    shorter = min(tensor.data.size for tensor in k.case.inputs.values())
    return k.where(k.flat_index < k.right.size - shorter, k.unwritten)


SPEC.include(loops.ELEMENTS_FOR_BYTES)
add = SPEC.faults_of(FaultClass.BROADCASTING)
add("the larger size wins", _combining(np.maximum))
add("the sizes are multiplied", _combining(np.multiply))
add("the first shape's size always wins", _combining(lambda a, b: a))
add("the second shape's size always wins", _combining(lambda a, b: b))
add = SPEC.faults_of(FaultClass.AXES)
add("the shapes are lined up from their first sizes", _lined_up_from_the_first)
add("the sizes are in reverse order", lambda k: k.right[::-1])
add = SPEC.faults_of(FaultClass.TAILS)
add("sizes beyond the shorter shape are never written", _shorter_alone)
add("only 4 sizes are written", lambda k: k.where(k.flat_index < k.right.size - 4, k.unwritten))
SPEC.faults_of(FaultClass.NARROW_INTEGERS)(
    "a size is held in 16 bits", lambda k: wrapped(k.right.astype(np.int64), 16, signed=False)
)
