"""What minimum and maximum share. All three tensors have one scale, so codes are only picked."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from testgen.cases.special import EVERY_SPECIAL_PAIR
from testgen.faults import loops
from testgen.faults.fault import dtypes
from testgen.faults.kernel import FaultyKernel
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.output_scale import AS_INPUT
from testgen.ops.elementwise import _ordering as ordering
from testgen.ops.elementwise._broadcasting import EXAMPLE, add_brief_broadcasting, broadcast_shape
from testgen.ops.elementwise._pairs import (
    OPERANDS,
    RESULT,
    Pairs,
    add_neighbours,
)
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_INTEGERS = ("int8", "int16", "int32", "int64")


@dataclass(frozen=True)
class Extreme(Operator):
    dtypes = ("int8", "int16", "float32", "int32", "int64")
    ports = (*OPERANDS, RESULT)
    output_scale = AS_INPUT
    output_shape = staticmethod(broadcast_shape)
    real: ClassVar["staticmethod[..., Any]"]


def _picked(k: FaultyKernel, first: Any, second: Any) -> Array:
    return np.where(k.operator.real(first, second) == first, *ordering.values_of(k))


def _picked_by_magnitude(k: FaultyKernel) -> Array:
    return _picked(k, *(np.abs(tensor.levels) for tensor in k.case.inputs.values()))


def _opposite_in_the_tail(k: FaultyKernel) -> Array:
    first, second = ordering.values_of(k)
    in_tail = k.flat_index >= k.right.size // 16 * 16
    return k.where(in_tail, np.where(k.right == first, second, first))


def extreme_spec(operator: type[Extreme]) -> OperatorSpec:
    spec, like = OperatorSpec(operator, EXAMPLE, Pairs), Pairs("", operator())
    add_brief_broadcasting(spec, like, data=("full", "tiny", "ends"), close=(False, True))
    add_neighbours(spec, like)
    # Kernels differ in whether a NaN wins, and in which of the two zeros does.
    spec.add_special_values(like.but(input=EVERY_SPECIAL_PAIR), nan=(), zeros=())

    spec.include(loops.ELEMENTS, loops.ELEMENTS_FOR_BYTES)
    add = spec.faults_of(FaultClass.DISPATCH)
    add("magnitudes are compared", _picked_by_magnitude)
    add("elements after blocks of 16 get the other value", _opposite_in_the_tail)
    spec.faults_of(FaultClass.ZERO_POINT, dtypes("int8"))(
        "the zero point is taken off and not put back",
        lambda k: k.finish(k.right.astype(int) - k.zero_point),
    )
    spec.faults_of(FaultClass.CLAMP, dtypes(*_INTEGERS))(
        "the type's lowest value is raised by one",
        lambda k: np.maximum(k.right, k.case.limits()[0] + 1),
    )
    ordering.add_narrowing_faults(spec, _picked)
    ordering.add_sign_faults(spec, _picked, *_INTEGERS)
    return spec
