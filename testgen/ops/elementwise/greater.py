"""Whether each element of the first input is greater than the second's, with broadcasting."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np

from testgen.cases.base_recipe import CaseRequest, hint, shape_option
from testgen.cases.covering import LENGTHS
from testgen.cases.recipe import ZERO_POINTS
from testgen.errors import UnsupportedError
from testgen.faults import loops
from testgen.faults.fault import dtypes, scaled
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin, has_another_algorithm
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.parameters import FLAG, SHAPE_OR_SCALAR
from testgen.model.ports import Port, PortKind, Shape
from testgen.model.tensor import Tensor
from testgen.ops.elementwise import _broadcasting as broadcasting
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import Rounding


def _check(case: Case) -> None:
    if case.rounding and max(tensor.scale[0] for tensor in case.inputs.values()) >= 1:
        raise UnsupportedError("no comparison at a scale of 1 or more; use a smaller one")
    if len(case.output.shape) > 4 and case.input.shape != case.tensors["input2"].shape:
        raise UnsupportedError("no comparison that broadcasts over more than 4 axes; use fewer")


@dataclass(frozen=True)
class Greater(Operator):
    """Codes are compared as real values, rounded to 1/256."""

    name = "greater"
    dtypes = ("int8", "int16", "float32", "int32", "int64")
    ports = (
        Port("input", scalar=True),
        Port("input2", scalar=True),
        Port("output", PortKind.OUTPUT, dtypes=("bool",), scalar=True),
    )
    # Both take int16: TFLite Micro never sets its multipliers, and TensorFlow compares the codes.
    builtins = (
        Builtin(
            "GREATER",
            check=_check,
            micro_dtypes=("int8", "float32", "int32", "int64"),
            in_tensorflow=has_another_algorithm("int16"),
        ),
    )

    class Params(NamedTuple):
        left_shift: Annotated[int, "Of both inputs, less their zero points."]
        input: Multiplier
        input2: Multiplier

    def output_shape(self, first: Shape, second: Shape) -> Shape:
        return broadcasting.broadcast_shape(first, second)

    def real(self, first: Array, second: Array) -> Any:
        return first > second

    def prepare(self, first: Tensor, second: Tensor, y: Tensor) -> Params:
        return self.Params(8, Multiplier.of(first.scale), Multiplier.of(second.scale))

    def evaluate(self, params: Params, a: Tensor, b: Tensor, y: Tensor, rule: Rounding) -> Any:
        return np.greater(*_in_256ths(params, a, b, rule))


def _in_256ths(params: Greater.Params, a: Tensor, b: Tensor, rule: Rounding) -> list[Array]:
    pairs = (params.input, a), (params.input2, b)
    return [scale(tensor.centred << params.left_shift, rule) for scale, tensor in pairs]


@dataclass(frozen=True)
class Pairs(broadcasting.BinaryRecipe):
    input: Shape = shape_option(SHAPE_OR_SCALAR, (1, 14, 14, 8))
    input2: Shape | None = shape_option(SHAPE_OR_SCALAR, None, broadcasting.SECOND_SHAPE_HELP)
    _: KW_ONLY
    close: bool = hint(FLAG, False)
    """Whether each second value is the first, or the next below or above it."""

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        first, second = super().inputs(request).values()
        if self.close and first.shape == second.shape:
            steps = request.draw.integers(-1, 1, first.shape)
            second = _beside(first, second, steps)
        return {"input": first, "input2": second}


def _beside(first: Tensor, second: Tensor, steps: Array) -> Tensor:
    if first.dtype == "float32":
        return Tensor(np.nextafter(first.data, first.data + steps.astype(np.float32) * 1e30))
    nearest = first.data.astype(np.int64)
    if second.quantization is not None:
        nearest = (
            np.rint(first.centred * (first.scale / second.scale)).astype(int) + second.zero_point
        )
    lowest, highest = second.code_range
    codes = np.clip(nearest, lowest + 1, highest - 1) + steps
    return second.with_data(codes.astype(second.data.dtype).reshape(second.shape))


SPEC = OperatorSpec(Greater, broadcasting.EXAMPLE, Pairs)
broadcasting.add_broadcasting(SPEC, Pairs("", Greater()))


@SPEC.family(FaultClass.ROUNDING, FaultClass.NARROW_INTEGERS)
def near_ties() -> Iterator[Pairs]:
    """Equal values and neighbours, at scales on both sides of the rounding's 1/256."""
    for index, span in enumerate((0.3, 1, 3.7, 24, 200)):
        close = Pairs(f"close_{index}", Greater(), (1, 199), span=span, close=True)
        yield close.but(level="smoke" if span == 1 else "default")
        yield close.but(name=f"close_exact_{index}", dyadic=True)
    for name, ratio in (("smaller", 1 / 37), ("larger", 37), ("near", 0.73)):
        yield Pairs(f"second_scale_{name}", Greater(), (1, 199), ratio=ratio, close=True)
    for end in ZERO_POINTS[1:]:
        yield Pairs(f"ends_{end}", Greater(), (1, 35), data="ends", zero_point=end)


@SPEC.family(FaultClass.BROADCASTING)
def scalars() -> Iterator[Pairs]:
    """Tensors with no axis at all, as a converter writes a threshold."""
    yield Pairs("second_has_no_axis", Greater(), (3, 19), (), data="small", level="smoke")
    yield Pairs("first_has_no_axis", Greater(), (), (3, 19), data="small")
    yield Pairs("neither_has_an_axis", Greater(), (), ())


SPEC.families.cross(
    {
        "length": LENGTHS,
        "second": ("same", "same", "scalar", "row", "column"),
        "zero_point": ("inside", "zero"),
        "swapped": (False, True),
        "ratio": (1, 0.3, 2.9),
        "data": ("full", "tiny"),
        "close": (False, True),
    },
    broadcasting.arranged_pair,
)


def _operands(k: FaultyKernel) -> list[Array]:
    first, second = k.case.inputs.values()
    rule = k.case.rounding
    return [first.data, second.data] if rule is None else _in_256ths(k.params, first, second, rule)


def _compared_as(dtype: str, k: FaultyKernel) -> Any:
    return np.greater(*(tensor.data.astype(dtype) for tensor in k.case.inputs.values()))


SPEC.include(loops.ELEMENTS)
add = SPEC.faults_of(FaultClass.ROUNDING)
add("equal values count as greater", lambda k: np.greater_equal(*_operands(k)))
add("true is stored as 255", lambda k: k.right * np.uint8(255))
add = SPEC.faults_of(FaultClass.ROUNDING, scaled)
add("codes are compared without their scales", lambda k: _compared_as("int64", k))
add(
    "real values are compared without rounding",
    lambda k: k.reals > k.case.tensors["input2"].dequantize().data,
)
add("the first input's multiplier serves both", lambda k: k.but(input2=k.params.input))
add = SPEC.faults_of(FaultClass.NARROW_INTEGERS, dtypes("int32", "int64"))
add("values pass through float32", lambda k: _compared_as("float32", k))
add("values are compared as unsigned", lambda k: _compared_as(f"u{k.case.dtype}", k))
add("the sign of a difference that wraps decides", lambda k: np.subtract(*_operands(k)) > 0)
SPEC.faults_of(FaultClass.NARROW_INTEGERS, dtypes("int64"))(
    "values are held in 32 bits", lambda k: _compared_as("int32", k)
)
