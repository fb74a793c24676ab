"""The magnitude of x."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from testgen.cases.covering import LENGTHS
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.faults import outputs, rounding
from testgen.faults.fault import quantized, wrapped
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import in_either_precision
from testgen.model.tensor import Tensor
from testgen.ops.unary._function import Function, InDomain, function_spec
from testgen.quant.arrays import Array
from testgen.quant.multiplier import Multiplier, OneMultiplier
from testgen.quant.rounding import Rounding


@dataclass(frozen=True)
class Abs(Function):
    name = "abs"
    dtypes = ("int8", "int16", "float32")
    builtins = (Builtin("ABS", micro_check=in_either_precision),)
    real = staticmethod(np.abs)

    Params = OneMultiplier

    def prepare(self, x: Tensor, y: Tensor) -> OneMultiplier:
        """In float32, as TensorFlow does."""
        return OneMultiplier(Multiplier.of(x.scale / y.scale))

    def evaluate(self, params: OneMultiplier, x: Tensor, y: Tensor, rule: Rounding) -> Array:
        return params.output(np.abs(x.centred), rule, y.zero_point)

    def accumulators(self, case: Case) -> Array:
        return np.abs(case.input.centred)


SPEC = function_spec(Abs)
SPEC.families.vary(
    {
        "input": LENGTHS,
        "zero_point": ZERO_POINTS,
        "factor": (None, 1, 1, 0.25, 0.37, 1.7),
        "any_magnitude": (False, True),
    }
)


@SPEC.family(FaultClass.ROUNDING, FaultClass.CLAMP, FaultClass.ZERO_POINT, quantized_only=True)
def scales() -> Iterator[Recipe]:
    """Equal scales have a path of their own, on which the lowest code has no opposite."""
    like = InDomain("", Abs(), (1, 256))
    for end in ZERO_POINTS:
        same = like.but(name=f"one_scale_{end}", zero_point=end, factor=1, dyadic=True)
        yield same.but(level="smoke" if end == "zero" else "default")
    for index, factor in enumerate((1 / 2, 1 / 4, 3 / 8, 0.37, 0.83, 3 / 2, 2.7)):
        yield like.but(name=f"factor_{index}", dyadic=factor in (1 / 2, 1 / 4), factor=factor)
    yield like.but(name="saturate", saturate=True, level="smoke")


SPEC.include(rounding.SHIFT_TIES_EVEN, rounding.SHIFT_FLOORS, rounding.MULTIPLY_FLOORS)
SPEC.include(rounding.SINGLE_ROUNDING, rounding.DOUBLE_ROUNDING, rounding.LEFT_SHIFT_DROPPED)
SPEC.include(outputs.INPUT_ZERO_POINT_IGNORED, outputs.ZERO_POINT_IGNORED, outputs.WRAPS)
SPEC.faults_of(FaultClass.NARROW_INTEGERS, quantized)(
    "the magnitude is held in the input's type",
    lambda k: k.stage.but(sums=wrapped(k.stage.sums, k.case.input.bits)),
)
SPEC.faults_of(FaultClass.DISPATCH, quantized)(
    "the change of scale is left out", lambda k: k.but(output=Multiplier.of(1))
)
