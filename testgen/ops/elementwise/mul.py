"""Multiplication, with broadcasting."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from testgen.cases.draw import Draw
from testgen.errors import UnsupportedError
from testgen.faults import outputs, rounding
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import Answer, TensorFlow
from testgen.model.output_scale import Calibrated
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.elementwise._broadcasting import Arithmetic, BinaryRecipe, arithmetic_spec
from testgen.quant.arrays import Array
from testgen.quant.multiplier import Multiplier, OneMultiplier
from testgen.quant.rounding import Rounding


def _products(tensors: Tensors) -> Array:
    return tensors["input"].centred * tensors["input2"].centred


def _unit(tensors: Tensors) -> float:
    return float(tensors["input"].scale[0]) * float(tensors["input2"].scale[0])


def _in_tensorflow(case: Case, tensorflow: TensorFlow) -> Answer:
    if case.rounding is not None:
        first, second, output = (tensor.scale for tensor in case.tensors.values())
        theirs = {**case.params, **Multiplier.of(first * second / output)._asdict()}
        compute = case.operator.compute
        if not np.array_equal(compute(case), compute(replace(case, params=theirs))):
            raise UnsupportedError("a multiplier for mul from float32, which changes this case")
    return tensorflow.reference_kernel(case)


@dataclass(frozen=True)
class Mul(Arithmetic):
    name = "mul"
    in_float16 = "products"
    builtins = (Builtin("MUL", in_tensorflow=_in_tensorflow),)
    output_scale = Calibrated(lambda _, inputs: (_products(inputs) * _unit(inputs), _unit(inputs)))
    Params = OneMultiplier

    def real(self, first: Array, second: Array) -> Any:
        with np.errstate(over="ignore"):
            return first * second

    def factor(self, tensors: Tensors) -> Array:
        return _unit(tensors) / tensors["output"].scale.astype(np.float64)

    def evaluate(
        self, params: OneMultiplier, a: Tensor, b: Tensor, y: Tensor, rule: Rounding
    ) -> Array:
        return params.output(a.centred * b.centred, rule, y.zero_point)

    def accumulators(self, case: Case) -> Array:
        return _products(case.tensors)


class MulRecipe(BinaryRecipe):
    def usual_span(self, draw: Draw) -> float:
        return 3.5 if self.value_of("activation") == "relu_n1_to_1" else 9


SPEC = arithmetic_spec(
    Mul, MulRecipe, *rounding.NEAR_FACTOR_ONE, outputs.SUM_WRAPS, outputs.SUM_SATURATES
)


@SPEC.family(FaultClass.ROUNDING, FaultClass.REQUANTIZATION_RANGE, quantized_only=True)
def factors() -> Iterator[MulRecipe]:
    """Small products, with exact ties at both steps, and factors at and above one."""
    for factor in (1 / 8, 1 / 4, 3 / 8, 1 / 2, 0.37, 1, 1.5, 2.7):
        name = f"factor_{round(factor * 1000)}"
        yield MulRecipe(name, Mul(), (13, 1), (1, 11), data="tiny", dyadic=True, factor=factor)
