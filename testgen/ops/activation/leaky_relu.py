"""Leaky ReLU: x from zero up, and alpha * x below."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from testgen.cases.covering import LENGTHS
from testgen.cases.families import add_length_families
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.faults import loops, outputs, rounding
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import in_either_precision
from testgen.model.operator import Operator
from testgen.model.parameters import NUMBER
from testgen.model.settings import setting
from testgen.model.tensor import Tensor
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import Rounding


@dataclass(frozen=True)
class LeakyRelu(Operator):
    name = "leaky-relu"
    builtins = (Builtin("LEAKY_RELU", micro_check=in_either_precision),)

    alpha: float = setting(NUMBER, 0.2, "The slope below zero.")

    class Params(NamedTuple):
        above: Multiplier
        below: Multiplier

    def real(self, x: Array) -> Array:
        return np.where(x >= 0, x, np.float32(self.alpha) * x)

    def prepare(self, x: Tensor, y: Tensor) -> Params:
        """In float32, as TensorFlow does. A multiplier has no sign, so alpha's is left out."""
        below = x.scale * np.float32(abs(self.alpha)) / y.scale
        return self.Params(Multiplier.of(x.scale / y.scale), Multiplier.of(below))

    def evaluate(self, params: Params, x: Tensor, y: Tensor, rule: Rounding) -> Array:
        above = params.above(np.maximum(x.centred, 0), rule, y.zero_point)
        below = params.below(np.minimum(x.centred, 0), rule)
        return above + below if self.alpha >= 0 else above - below


SPEC = OperatorSpec(LeakyRelu, "--input 1x8x8x16 --alpha 0.1 --run")
add_length_families(SPEC.families, Recipe("", LeakyRelu()))
SPEC.families.cross({"input": LENGTHS, "alpha": (0.01, 0.3, 1.7, -0.6), "zero_point": ZERO_POINTS})
SPEC.add_special_values(Recipe("", LeakyRelu(), (1, 19)))


@SPEC.family(FaultClass.ROUNDING, FaultClass.CLAMP)
def both_slopes() -> Iterator[Recipe]:
    """Factors that make exact ties, and results beyond the type."""
    for index, alpha in enumerate((0.125, 0.375, 0.83, 2, 0, -0.5)):
        ties = Recipe(f"ties_{index}", LeakyRelu(alpha), (4, 256), dyadic=True, factor=1 / 4)
        yield ties.but(level="smoke")
        yield Recipe(f"saturate_{index}", LeakyRelu(alpha), (1, 256), data="every", saturate=True)


SPEC.include(rounding.OF_THE_SHIFT, rounding.NEAR_FACTOR_ONE, outputs.INPUT_ZERO_POINT_IGNORED)
SPEC.include(loops.ELEMENTS)
add = SPEC.faults_of(FaultClass.DISPATCH)
add("alpha is ignored", lambda k: k.with_settings(alpha=1))
add("alpha's sign is lost", lambda k: k.with_settings(alpha=abs(k.operator.alpha)))
