"""The larger of two inputs, with broadcasting."""

from dataclasses import dataclass

import numpy as np

from testgen.model.builtin import Builtin
from testgen.ops.elementwise._extremes import Extreme, extreme_spec


@dataclass(frozen=True)
class Maximum(Extreme):
    name = "maximum"
    in_float16 = "sums"
    builtins = (Builtin("MAXIMUM"),)
    real = staticmethod(np.maximum)


SPEC = extreme_spec(Maximum)
