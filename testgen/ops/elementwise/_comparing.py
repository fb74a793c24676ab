"""What the six comparisons share. Codes are compared as real values, rounded to 1/256."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np

from testgen.cases.base_recipe import CaseRequest
from testgen.cases.recipe import ZERO_POINTS
from testgen.cases.special import EVERY_SPECIAL_PAIR
from testgen.errors import UnsupportedError
from testgen.faults import loops, rounding
from testgen.faults.fault import dtypes, scaled
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.tensor import Tensor
from testgen.ops.elementwise import _broadcasting as broadcasting
from testgen.ops.elementwise import _ordering as ordering
from testgen.ops.elementwise._pairs import (
    OPERANDS,
    RESULT,
    Pairs,
    add_neighbours,
    beside,
)
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array, is_denormal
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import Rounding

_CANDIDATES = 200
_FEW_VALUES = 2


@dataclass(frozen=True)
class Comparison(Operator):
    dtypes: ClassVar[tuple[str, ...]] = ("int8", "float32", "int32", "int64")
    ports = (*OPERANDS, RESULT._replace(dtypes=("bool",)))
    output_shape = staticmethod(broadcasting.broadcast_shape)
    real: ClassVar["staticmethod[..., Any]"]

    class Params(NamedTuple):
        left_shift: Annotated[int, "Of both inputs, less their zero points."]
        input: Multiplier
        input2: Multiplier

    def prepare(self, first: Tensor, second: Tensor, y: Tensor) -> Params:
        return self.Params(8, Multiplier.of(first.scale), Multiplier.of(second.scale))

    def evaluate(self, params: Params, a: Tensor, b: Tensor, y: Tensor, rule: Rounding) -> Any:
        return self.real(*_in_256ths(params, a, b, rule))


def _in_256ths(params: Comparison.Params, a: Tensor, b: Tensor, rule: Rounding) -> list[Array]:
    pairs = (params.input, a), (params.input2, b)
    return [scale(tensor.centred << params.left_shift, rule) for scale, tensor in pairs]


def _check_scales(case: Case) -> None:
    if case.rounding and max(tensor.scale[0] for tensor in case.inputs.values()) >= 1:
        raise UnsupportedError("no comparison at a scale of 1 or more; use a smaller one")


comparison_builtin = partial(Builtin, aborts=_check_scales)


class Matches(Pairs):
    """Random values are hardly ever equal, so both inputs draw from a few that they share."""

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        if self.given:
            return Pairs.inputs(self.but(close="input2" not in self.given), request)
        if (
            self.close
            or self.one_bit_apart
            or self.data != "full"
            or request.format.dtype == "bool"
        ):
            return super().inputs(request)
        many = self.but(input=(_CANDIDATES,), input2=None)
        first, second = Pairs.inputs(many, request).values()
        second = beside(first, second, np.zeros(_CANDIDATES, int))
        distinct = np.sort(np.unique(first.data, return_index=True)[1])
        gaps = np.abs(first.dequantize().data - second.dequantize().data)[distinct]
        few = distinct[np.argsort(gaps, kind="stable")[:_FEW_VALUES]]
        return {
            name: pool.with_data(pool.data[few[request.draw.integers(0, len(few) - 1, shape)]])
            for (name, shape), pool in zip(self.shapes().items(), (first, second), strict=True)
        }


def near_ties(like: Pairs) -> Iterator[Pairs]:
    """Equal values and neighbours, at scales on both sides of the rounding's 1/256."""
    close = like.but(input=(1, 199), close=True)
    for index, span in enumerate((0.3, 1, 3.7, 24, 200)):
        yield close.but(name=f"close_{index}", span=span, level="smoke" if span == 1 else "default")
        yield close.but(name=f"close_exact_{index}", span=span, dyadic=True)
    for name, ratio in (("smaller", 1 / 37), ("larger", 37), ("near", 0.73)):
        yield close.but(name=f"second_scale_{name}", ratio=ratio)
    for end in ZERO_POINTS[1:]:
        yield like.but(name=f"ends_{end}", input=(1, 35), data="ends", zero_point=end)


def _brief_spec(like: Pairs) -> OperatorSpec:
    spec = OperatorSpec(type(like.operator), broadcasting.EXAMPLE, type(like))
    broadcasting.add_brief_broadcasting(
        spec, like, ratio=(1, 0.3, 2.9), span=(0.3, 3.7, 24), close=(False, True)
    )
    add_neighbours(spec, like)
    aims = FaultClass.ROUNDING, FaultClass.ZERO_POINT
    spec.family(*aims, quantized_only=True)(partial(near_ties, like))
    spec.add_special_values(like.but(input=EVERY_SPECIAL_PAIR))
    add = spec.faults_of(FaultClass.SPECIAL_VALUES, lambda case: case.special)
    add("a NaN gives the other result", lambda k: k.right ^ np.isnan(np.maximum(*_operands(k))))
    add("denormals count as zero", partial(_after, lambda x: np.where(is_denormal(x), 0, x)))
    add("-0 counts as below 0", partial(_after, lambda x: x - np.signbit(x) * (x == 0)))
    return spec


def order_spec(operator: type[Comparison]) -> OperatorSpec:
    spec = _brief_spec(Pairs("", operator()))
    add_faults_of_order(spec)
    return spec


def equality_spec(operator: type[Comparison]) -> OperatorSpec:
    spec = _brief_spec(Matches("", operator()))
    add = spec.faults_of(FaultClass.DISPATCH)
    add("a greater first value counts as equal", partial(_bounded, np.minimum))
    add("a greater second value counts as equal", partial(_bounded, np.maximum))
    _add_common_faults(spec)
    spec.faults_of(FaultClass.NARROW_INTEGERS, dtypes("int32", "int64"))(
        "values are held in 16 bits", partial(ordering.compared_as, "int16", _decided)
    )
    spec.faults_of(FaultClass.ROUNDING, dtypes("float32"))(
        "values within 1e-6 count as equal",
        lambda k: _decided(k, np.abs(np.subtract(*_operands(k))) > 1e-6, False),
    )
    return spec


def add_faults_of_order(spec: OperatorSpec) -> None:
    word = "greater" if spec.operator.real(1, 0) != spec.operator.real(0, 0) else "less"
    spec.faults_of(FaultClass.ROUNDING)(
        f"equal values count as {word}", lambda k: k.right ^ np.equal(*_operands(k))
    )
    spec.faults_of(FaultClass.BROADCASTING)(
        "the comparison is reversed where the first input is the smaller", _reversed_if_smaller
    )
    _add_common_faults(spec)
    ordering.add_sign_faults(spec, _decided, "int32", "int64")


def _add_common_faults(spec: OperatorSpec) -> None:
    spec.include(loops.ELEMENTS)
    spec.faults_of(FaultClass.ROUNDING)("true is stored as 255", lambda k: k.right * np.uint8(255))
    add = spec.faults_of(FaultClass.ROUNDING, scaled)
    add("codes are compared without their scales", partial(ordering.compared_as, "int64", _decided))
    add(
        "real values are compared without rounding",
        lambda k: _decided(k, k.reals, k.case.tensors["input2"].dequantize().data),
    )
    add("the first input's multiplier serves both", lambda k: k.but(input2=k.params.input))
    spec.include(rounding.OF_THE_SHIFT)
    ordering.add_narrowing_faults(spec, _decided)


def _decided(k: FaultyKernel, first: Any, second: Any) -> Any:
    return k.operator.real(first, second)


def _operands(k: FaultyKernel) -> list[Array]:
    first, second = k.case.inputs.values()
    rule = k.case.rounding
    return [first.data, second.data] if rule is None else _in_256ths(k.params, first, second, rule)


def _after(change: Callable[[Array], Array], k: FaultyKernel) -> Any:
    return _decided(k, *map(change, _operands(k)))


def _bounded(bound: np.ufunc, k: FaultyKernel) -> Any:
    first, second = _operands(k)
    return _decided(k, bound(first, second), second)


def _reversed_if_smaller(k: FaultyKernel) -> Any:
    first, second = _operands(k)
    return _decided(k, second, first) if first.size < second.size else k.right
