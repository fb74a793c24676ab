"""Addition, with broadcasting."""

from dataclasses import dataclass

import numpy as np

from testgen.ops.elementwise._broadcasting import BinaryRecipe, arithmetic_spec
from testgen.ops.elementwise._summing import FAULTS, Summing, summing_builtin


@dataclass(frozen=True)
class Add(Summing):
    name = "add"
    in_float16 = "sums"
    builtins = (summing_builtin("ADD"),)
    combine = staticmethod(np.add)


SPEC = arithmetic_spec(Add, BinaryRecipe, *FAULTS)
