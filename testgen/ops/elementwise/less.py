"""Whether each element of the first input is less than the second's, with broadcasting."""

from dataclasses import dataclass

import numpy as np

from testgen.ops.elementwise._comparing import Comparison, comparison_builtin, order_spec


@dataclass(frozen=True)
class Less(Comparison):
    name = "less"
    builtins = (comparison_builtin("LESS"),)
    real = staticmethod(np.less)


SPEC = order_spec(Less)
