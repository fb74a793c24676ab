"""Padding with zeros, or with the zero point."""

from dataclasses import dataclass

import numpy as np

from testgen.cases.recipe import Recipe
from testgen.faults.fault import has_zero_points
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.ops.movement._constant_padding import add_constant_padding, filled
from testgen.ops.movement._padding import Padding, check_rank, paddings_setting, pairs
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


@dataclass(frozen=True)
class Pad(Padding):
    name = "pad"
    in_float16 = "sums"
    builtins = (Builtin("PAD", "PadOptions", constants={"paddings": pairs}, check=check_rank),)

    paddings: tuple[int, ...] = paddings_setting((1, 1, 1, 1))

    def real(self, x: Array) -> Array:
        return np.pad(x, self.pairs(x.shape))


SPEC = OperatorSpec(Pad, "--input 1x8x8x3 --paddings 0,1,0,1 --run")
add_constant_padding(SPEC)
add = SPEC.faults_of(FaultClass.ZERO_POINT, has_zero_points)
add("padding holds code 0, not the zero point", lambda k: filled(k, 0))
add("padding holds minus the zero point", lambda k: filled(k, -k.zero_point))
SPEC.add_special_values(Recipe("", Pad((1, 0, 2, 1)), (2, 9)))
