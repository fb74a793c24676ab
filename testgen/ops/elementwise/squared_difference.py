"""The square of the difference of two inputs, with broadcasting."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from testgen.cases.base_recipe import CaseRequest
from testgen.cases.recipe import ZERO_POINTS
from testgen.cases.special import EVERY_SPECIAL_PAIR
from testgen.errors import InputError, UnsupportedError
from testgen.faults import loops, outputs, rounding
from testgen.faults.fault import dtypes, scaled, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.model.assembly import evaluated
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import Answer, TensorFlow, lacks
from testgen.model.operator import Operator
from testgen.model.output_scale import Calibrated
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.elementwise._broadcasting import EXAMPLE, add_brief_broadcasting, broadcast_shape
from testgen.ops.elementwise._ordering import values_of
from testgen.ops.elementwise._pairs import OPERANDS, RESULT, Pairs
from testgen.ops.elementwise._summing import Summing
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array
from testgen.quant.fixed_point import high_multiply
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import Rounding, shift_ties_up

_LARGEST_INT32_DIFFERENCE = 46340
# As much as leaves the largest square within 32 bits.
_LEFT_SHIFTS = {"int8": 7, "int16": 0}


def _larger_scale(tensors: Tensors) -> float:
    return float(max(tensors["input"].scale[0], tensors["input2"].scale[0]))


def _real_squares(_: Operator, inputs: Tensors) -> tuple[Array, float]:
    first, second = (each.centred * float(each.scale[0]) for each in inputs.values())
    return np.square(first - second), _larger_scale(inputs) ** 2


def _in_tensorflow(case: Case, tensorflow: TensorFlow) -> Answer:
    if case.dtype == "int8" and case.params["shift"] > 0:  # It would end the process.
        raise UnsupportedError("no squared-difference that shifts its result left")
    return lacks("int16")(case, tensorflow)


@dataclass(frozen=True)
class SquaredDifference(Operator):
    """Codes go to a common unit, as in a subtraction, before their difference is squared."""

    name = "squared-difference"
    dtypes = ("int8", "int16", "float32", "int32")
    ports = (*OPERANDS, RESULT)
    builtins = (Builtin("SQUARED_DIFFERENCE", in_tensorflow=_in_tensorflow),)
    output_scale = Calibrated(_real_squares)
    output_shape = staticmethod(broadcast_shape)
    Params = Summing.Params

    def real(self, first: Array, second: Array) -> Any:
        if first.dtype.kind == "i":
            apart = np.abs(first.astype(np.int64) - second).max()
            if apart > _LARGEST_INT32_DIFFERENCE:
                raise InputError(
                    f"Two inputs lie {apart:,} apart, and the square of that does not fit int32. "
                    f"Keep them within {_LARGEST_INT32_DIFFERENCE:,}."
                )
        return np.square(first - second)

    def factor(self, tensors: Tensors) -> Array:
        unit = 2 * _larger_scale(tensors) / 2 ** _LEFT_SHIFTS[tensors["input"].dtype]
        factor: Array = unit**2 / tensors["output"].scale.astype(np.float64)
        return factor

    def prepare(self, first: Tensor, second: Tensor, y: Tensor) -> Summing.Params:
        tensors = {"input": first, "input2": second, "output": y}
        unit, output = 2 * _larger_scale(tensors), Multiplier.of(self.factor(tensors))
        to_unit = (Multiplier.of(float(x.scale[0]) / unit) for x in (first, second))
        return Summing.Params(output, _LEFT_SHIFTS[first.dtype], *to_unit)

    def evaluate(self, params: Any, a: Tensor, b: Tensor, y: Tensor, rule: Rounding) -> Any:
        return params.output(np.square(_differences(params, a, b, rule)), rule, y.zero_point)

    def accumulators(self, case: Case) -> Any:
        return np.square(_differences_of(case))


def _differences(params: Summing.Params, first: Tensor, second: Tensor, rule: Rounding) -> Array:
    a, b = (x.centred << params.left_shift for x in (first, second))
    return params.input(a, rule) - params.input2(b, rule)


def _differences_of(case: Case) -> Array:
    assert case.rounding is not None
    return _differences(case.prepared, case.input, case.tensors["input2"], case.rounding)


class Differences(Pairs):
    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        """Plain integers may be large, and lie close enough together for the squares to fit."""
        tensors = super().inputs(request)
        if request.format.dtype != "int32":
            return tensors
        given = [int(tensors[name].data.flat[0]) for name in self.given]
        reach = _LARGEST_INT32_DIFFERENCE // 2
        middle = given[0] if given else request.draw.integer(-(2**29), 2**29) * 3
        middle = min(max(middle, reach - 2**31), 2**31 - 1 - reach)
        for name in tensors.keys() - self.given.keys():
            values = tensors[name].levels
            if np.abs(values).max() > reach:
                values = np.rint(values * (reach / 2**31))
            tensors[name] = Tensor(np.asarray(middle + values, np.int32))
        return tensors


SPEC = OperatorSpec(SquaredDifference, EXAMPLE, Differences)
_LIKE = Differences("", SquaredDifference())
add_brief_broadcasting(SPEC, _LIKE, ratio=(1, 0.3, 2.9), saturate=(False, True))


@SPEC.family(FaultClass.ROUNDING, FaultClass.REQUANTIZATION_RANGE, quantized_only=True)
def scales() -> Iterator[Pairs]:
    """Small differences with exact ties, and either input at much the larger scale."""
    table = _LIKE.but(input=(13, 1), input2=(1, 11), data="tiny", dyadic=True, ratio=1)
    yield table.but(name="ties", factor=2**-15, level="smoke")
    for factor in (1 / 8, 3 / 8, 0.37, 1.5, 2.7):
        # So fine a second scale leaves small differences even after the left shift of int8.
        yield table.but(name=f"factor_{round(factor * 1000)}", factor=factor, ratio=1 / 37)
    for index, ratio in enumerate((1 / 2, 2, 1 / 256, 256)):
        yield table.but(name=f"input_ties_{index}", factor=1, ratio=ratio, zero_point="highest")
    for name, ratio in (("smaller", 1 / 37), ("larger", 37), ("equal", 1)):
        yield _LIKE.but(name=f"second_scale_{name}", input=(1, 199), ratio=ratio)


@SPEC.family(FaultClass.CLAMP, FaultClass.ZERO_POINT, FaultClass.ACCUMULATOR)
def ends() -> Iterator[Pairs]:
    """The largest squares, and values so close that expanding the square would lose them."""
    yield _LIKE.but(name="saturate", input=(1, 199), saturate=True, level="smoke")
    yield _LIKE.but(name="neighbours", input=(1, 35), close=True)
    for end in ZERO_POINTS[1:]:
        yield _LIKE.but(name=f"ends_{end}", input=(1, 35), data="ends", zero_point=end, ratio=1)


SPEC.add_special_values(_LIKE.but(input=EVERY_SPECIAL_PAIR))


def _expanded(k: FaultyKernel) -> Any:
    first, second = (values.astype(np.float32) for values in values_of(k))
    return first * first - 2 * first * second + second * second


def _with_ties_up(name: str, k: FaultyKernel) -> Array:
    multiplier, shift = getattr(k.params, name)
    params = k.params._replace(
        **{name: lambda values, _: shift_ties_up(high_multiply(multiplier, values), -shift)}
    )
    return k.finish(evaluated(k.case, params))


SPEC.include(rounding.SHIFT_TIES_EVEN, rounding.SHIFT_FLOORS)
add = SPEC.faults_of(FaultClass.ROUNDING, rounding.DOUBLE)
add("the first input's shift rounds ties up", partial(_with_ties_up, "input"))
add("the second input's shift rounds ties up", partial(_with_ties_up, "input2"))
SPEC.include(outputs.OF_ANY_OUTPUT, outputs.SUM_WRAPS, loops.ELEMENTS)
SPEC.include(rounding.LEFT_SHIFT_DROPPED, rounding.LEFT_SHIFT_TWICE, outputs.UPPER_BOUND_LOW)
add = SPEC.faults_of(FaultClass.REQUANTIZATION_RANGE, scaled)
add("the first input's multiplier serves both", lambda k: k.but(input2=k.params.input))
add("the second input's multiplier serves both", lambda k: k.but(input=k.params.input2))
SPEC.faults_of(FaultClass.REQUANTIZATION_RANGE, dtypes("int8"))(
    "the inputs are not shifted left",
    lambda k: k.but(left_shift=0, shift=k.params.output.shift + 2 * k.params.left_shift),
)
SPEC.faults_of(FaultClass.DISPATCH, scaled)(
    "the square keeps the sign of the difference",
    lambda k: k.stage.but(sums=k.stage.sums * np.sign(_differences_of(k.case))),
)
SPEC.faults_of(FaultClass.NARROW_INTEGERS, dtypes("int32"))(
    "the difference is held in 16 bits",
    lambda k: np.square(wrapped(np.subtract(*values_of(k)), 16)),
)
SPEC.faults_of(FaultClass.APPROXIMATION, dtypes("float32", "int32"))(
    "the square is expanded, in float32", lambda k: k.finish(_expanded(k))
)
