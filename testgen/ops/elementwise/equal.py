"""Whether each element of the first input equals the second's, with broadcasting."""

from dataclasses import dataclass

import numpy as np

from testgen.ops.elementwise._comparing import Comparison, comparison_builtin, equality_spec


@dataclass(frozen=True)
class Equal(Comparison):
    name = "equal"
    dtypes = (*Comparison.dtypes, "bool")
    builtins = (comparison_builtin("EQUAL"),)
    real = staticmethod(np.equal)


SPEC = equality_spec(Equal)
