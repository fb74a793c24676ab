"""Whether each element of the first input is at least the second's, with broadcasting."""

from dataclasses import dataclass

import numpy as np

from testgen.ops.elementwise._comparing import Comparison, comparison_builtin, order_spec


@dataclass(frozen=True)
class GreaterEqual(Comparison):
    name = "greater-equal"
    builtins = (comparison_builtin("GREATER_EQUAL"),)
    real = staticmethod(np.greater_equal)


SPEC = order_spec(GreaterEqual)
