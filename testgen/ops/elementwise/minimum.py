"""The smaller of two inputs, with broadcasting."""

from dataclasses import dataclass

import numpy as np

from testgen.model.builtin import Builtin
from testgen.ops.elementwise._extremes import Extreme, extreme_spec


@dataclass(frozen=True)
class Minimum(Extreme):
    name = "minimum"
    in_float16 = "sums"
    builtins = (Builtin("MINIMUM"),)
    real = staticmethod(np.minimum)


SPEC = extreme_spec(Minimum)
