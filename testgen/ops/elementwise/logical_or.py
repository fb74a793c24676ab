"""Whether either input is true, with broadcasting."""

from dataclasses import dataclass

import numpy as np

from testgen.model.builtin import Builtin
from testgen.ops.elementwise._logical import Logical, logical_spec


@dataclass(frozen=True)
class LogicalOr(Logical):
    name = "logical-or"
    builtins = (Builtin("LOGICAL_OR"),)
    real = staticmethod(np.logical_or)


SPEC = logical_spec(LogicalOr)
