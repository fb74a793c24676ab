"""Whether each element of the first input is at most the second's, with broadcasting."""

from dataclasses import dataclass

import numpy as np

from testgen.ops.elementwise._comparing import Comparison, comparison_builtin, order_spec


@dataclass(frozen=True)
class LessEqual(Comparison):
    name = "less-equal"
    builtins = (comparison_builtin("LESS_EQUAL"),)
    real = staticmethod(np.less_equal)


SPEC = order_spec(LessEqual)
