"""The exponential linear unit: x from zero up, and exp(x) - 1 below."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.cases.base_recipe import CaseRequest
from testgen.cases.covering import LENGTHS
from testgen.cases.families import add_length_families
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.faults import loops, outputs
from testgen.faults.fault import dtypes, quantized
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import by_its_function
from testgen.model.operator import Operator
from testgen.model.tensor import Tensor
from testgen.ops.spec import OperatorSpec
from testgen.quant import exact
from testgen.quant.arrays import Array, round_away
from testgen.quant.bounds import UNDERFLOW, Inexact

# An exp that is good to 2 ulp, the subtraction, and the expected value's own rounding.
_ERROR = 6 * exact.UNIT_ROUNDOFF


def _elu(x: Array) -> Array:
    return np.where(x < 0, exact.exp(np.where(x < 0, x, 0)) - 1, x).astype(np.float32)


@dataclass(frozen=True)
class Elu(Operator):
    name = "elu"
    dtypes = ("int8", "float32")
    builtins = (Builtin("ELU", in_tensorflow=by_its_function("nn.elu")),)

    def real(self, x: Array) -> Inexact:
        return Inexact(_elu(x), exact.rounded_up(_ERROR), np.where(x < 0, _ERROR, UNDERFLOW))

    def evaluate(self, params: None, x: Tensor, y: Tensor, rule: None) -> Inexact:
        """Kernels fill a table in float32. Near a tie, their C library's exp decides an entry."""
        reals, inverse = x.scale * x.centred.astype(np.float32), np.float32(1) / y.scale
        results = _elu(reals)
        low, codes, high = (
            np.clip(
                round_away((results + error * (reals < 0)).astype(np.float32) * inverse)
                + y.zero_point,
                *y.code_range,
            )
            for error in (-_ERROR, 0, _ERROR)
        )
        return Inexact(codes.astype(np.int64), float(np.maximum(high - codes, codes - low).max()))


@dataclass(frozen=True)
class _AwayFromTies(Recipe):
    def make(self, request: CaseRequest) -> Case:
        """Widens the output's scale a little at a time, until the codes need no tolerance."""
        inputs = self.inputs(request)
        for step in range(20):
            case = self.finished(request, inputs, (1 + step / 1024).__mul__)
            if not (case.tolerance and request.format.is_quantized):
                break
        return case


SPEC = OperatorSpec(Elu, "--input 1x8x8x16 --run", _AwayFromTies)
add_length_families(SPEC.families, _AwayFromTies("", Elu(), span=9))
SPEC.families.cross({"input": LENGTHS, "span": (1, 3.3, 9, 40), "zero_point": ZERO_POINTS})
SPEC.add_special_values(_AwayFromTies("", Elu(), (1, 19)))


@SPEC.family(FaultClass.APPROXIMATION, FaultClass.ROUNDING, FaultClass.CLAMP)
def every_code() -> Iterator[Recipe]:
    """From a range that barely bends to one in which exp underflows."""
    every = _AwayFromTies("", Elu(), (1, 256), data="every")
    for index, span in enumerate((0.2, 2, 7, 19, 250)):
        yield every.but(name=f"span_{index}", span=span)
        yield every.but(name=f"below_zero_{index}", span=span, zero_point="highest")
    yield every.but(name="ties", span=8, dyadic=True, factor=1 / 2, level="smoke")
    yield every.but(name="saturate", span=2, saturate=True, level="smoke")


def _below_zero(k: FaultyKernel, values: Any) -> Array:
    return k.where(k.reals < 0, k.from_reals(values))


SPEC.include(loops.ELEMENTS, outputs.INPUT_ZERO_POINT_IGNORED)
add = SPEC.faults_of(FaultClass.APPROXIMATION)
add("the 1 is not taken off", lambda k: _below_zero(k, _elu(k.reals) + 1))
add("inputs below zero give zero", lambda k: _below_zero(k, np.zeros_like(k.reals)))
add("inputs below -4 give -1", lambda k: _below_zero(k, np.where(k.reals < -4, -1, _elu(k.reals))))
add = SPEC.faults_of(FaultClass.ROUNDING, quantized)
add("the result is rounded down", lambda k: k.from_reals(_elu(k.reals), np.floor))
add("ties go to even", lambda k: k.from_reals(_elu(k.reals)))
SPEC.faults_of(FaultClass.DISPATCH, quantized)(
    "the table is read 128 entries off", lambda k: k.with_data(input=k.input ^ np.int8(-128))
)
SPEC.faults_of(FaultClass.APPROXIMATION, dtypes("float32"))(
    "results are rounded to float16", lambda k: k.right.astype(np.float16).astype(np.float32)
)
