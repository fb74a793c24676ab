"""ReLU, which may change the scale, and ReLU6, which keeps it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from testgen.cases.base_recipe import CaseRequest, hint
from testgen.cases.covering import LENGTHS
from testgen.cases.families import add_length_families
from testgen.cases.recipe import Recipe
from testgen.faults import loops, outputs, rounding
from testgen.faults.fault import has_zero_points, quantized
from testgen.model.activation import activation_alone
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.output_scale import AS_INPUT, CALIBRATED, OutputScale
from testgen.model.parameters import COUNT, choice
from testgen.model.tensor import Tensor
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array, keep_bits
from testgen.quant.multiplier import OneMultiplier
from testgen.quant.rounding import Rounding


@dataclass(frozen=True)
class Relu(Operator):
    name = "relu"
    in_float16 = "sums"
    builtins = (
        Builtin("RELU", implies={"activation": "relu"}),
        Builtin("RELU6", implies={"activation": "relu6"}),
    )

    activation: str = activation_alone(choice("relu", "relu6"), "relu", "ReLU, or ReLU6.")

    Params = OneMultiplier

    @property
    def output_scale(self) -> OutputScale:
        return AS_INPUT if self.activation == "relu6" else CALIBRATED

    def real(self, x: Array) -> Array:
        return x  # The clamp does the rest.

    def prepare(self, x: Tensor, y: Tensor) -> OneMultiplier | None:
        return None if self.activation == "relu6" else super().prepare(x, y)

    def evaluate(self, params: OneMultiplier, x: Tensor, y: Tensor, rule: Rounding | None) -> Array:
        return x.data if rule is None else params.output(x.centred, rule, y.zero_point)


@dataclass(frozen=True, kw_only=True)
class ReluRecipe(Recipe):
    """TFLite Micro's versions divide scales in float32 or in float64, so the ratio is exact."""

    scale_bits: int = hint(COUNT, 12)

    def make(self, request: CaseRequest) -> Case:
        operator, x = self.operator, self.drawn(request, "input")
        if x.quantization is None or operator.output_scale is AS_INPUT or self.given:
            return operator.case(request.name, x, aims=request.aims)
        factor = keep_bits(self.factor or request.draw.number(0.6, 1.7), 12)
        # A bound at the lowest code would be mere saturation.
        zero_point = x.zero_point if factor == 1 else x.zero_point // 4 - 70 * (x.bits == 8)
        output = replace(x.quantization, zero_point=zero_point)
        scaled = x.with_quantization(scale=x.scale * factor)
        return operator.case(request.name, scaled, output=output, aims=request.aims)


SPEC = OperatorSpec(Relu, "--input 1x8x8x16 --activation relu6 --run", ReluRecipe)
add_length_families(
    SPEC.families, ReluRecipe("", Relu(), factor=1, zero_point="zero", data="every")
)


@SPEC.family(FaultClass.CLAMP, FaultClass.ZERO_POINT)
def every_code() -> Iterator[Recipe]:
    """Each bound has values on both sides. At scale 1, codes are their own values."""
    for name in ("relu", "relu6"):
        every = ReluRecipe(f"every_code_{name}", Relu(name), (1, 256), data="every", factor=1)
        yield every.but(level="smoke")
        yield every.but(name=f"lowest_zero_point_{name}", zero_point="lowest")
        yield every.but(name=f"unit_scale_{name}", zero_point="zero", span=256)


@SPEC.family(FaultClass.ROUNDING, FaultClass.REQUANTIZATION_RANGE, quantized_only=True)
def factors() -> Iterator[Recipe]:
    """Exact ties, and factors below and above one."""
    for factor in (1 / 8, 1 / 4, 3 / 8, 1 / 2, 0.37, 0.83, 1.5, 2.7):
        yield ReluRecipe(f"factor_{round(factor * 1000)}", Relu(), (1, 255), factor=factor)


SPEC.families.cross(
    {
        "length": LENGTHS,
        "activation": ("relu", "relu6"),
        "zero_point": ("inside", "lowest", "zero"),
    },
    lambda length, **row: {**row, "input": (2, length), "data": "every"},
)

# Results below zero are clamped, so a fault that touches only those cannot show.
_BELOW_ZERO = (rounding.MULTIPLY_TRUNCATES, rounding.MULTIPLY_TIES_AWAY)
SPEC.include(rounding.SHIFT_TIES_EVEN, rounding.SHIFT_FLOORS)
SPEC.include(fault for fault in rounding.NEAR_FACTOR_ONE if fault not in _BELOW_ZERO)
SPEC.include(outputs.ZERO_POINT_IGNORED, outputs.SATURATES_EARLY, outputs.WRAPS, loops.ELEMENTS)
SPEC.include(outputs.LOWER_BOUND_LOST, outputs.UPPER_BOUND_LOST, outputs.UPPER_BOUND_LOW)
SPEC.include(outputs.INPUT_ZERO_POINT_IGNORED)
SPEC.faults_of(FaultClass.CLAMP, quantized)(
    "ReLU6 stops at code 6",
    lambda k: k.where(k.operator.activation == "relu6", np.minimum(k.right, 6)),
)
SPEC.faults_of(FaultClass.ZERO_POINT, has_zero_points)(
    "the lower bound is code 0, not the zero point", lambda k: k.stage.but(low=0)
)
# Kernels differ in what a clamp makes of a NaN.
SPEC.add_special_values(ReluRecipe("", Relu(), (1, 19)), nan=(), zeros=())
