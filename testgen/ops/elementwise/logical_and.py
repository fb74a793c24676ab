"""Whether both inputs are true, with broadcasting."""

from dataclasses import dataclass

import numpy as np

from testgen.model.builtin import Builtin
from testgen.ops.elementwise._logical import Logical, logical_spec


@dataclass(frozen=True)
class LogicalAnd(Logical):
    name = "logical-and"
    builtins = (Builtin("LOGICAL_AND"),)
    real = staticmethod(np.logical_and)


SPEC = logical_spec(LogicalAnd)
