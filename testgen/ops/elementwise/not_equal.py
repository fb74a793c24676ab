"""Whether each element of the first input differs from the second's, with broadcasting."""

from dataclasses import dataclass

import numpy as np

from testgen.ops.elementwise._comparing import Comparison, comparison_builtin, equality_spec


@dataclass(frozen=True)
class NotEqual(Comparison):
    name = "not-equal"
    dtypes = (*Comparison.dtypes, "bool")
    builtins = (comparison_builtin("NOT_EQUAL"),)
    real = staticmethod(np.not_equal)


SPEC = equality_spec(NotEqual)
