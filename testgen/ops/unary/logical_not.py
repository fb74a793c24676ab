"""True for false, and false for true."""

from dataclasses import dataclass

import numpy as np

from testgen.cases.families import add_length_families
from testgen.cases.recipe import Recipe
from testgen.faults import loops
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.ops.spec import OperatorSpec


@dataclass(frozen=True)
class LogicalNot(Operator):
    name = "logical-not"
    dtypes = ("bool",)
    builtins = (Builtin("LOGICAL_NOT"),)
    real = staticmethod(np.logical_not)


SPEC = OperatorSpec(LogicalNot, "--input 1x8x8x16 --run")
add_length_families(SPEC.families, Recipe("", LogicalNot()))

SPEC.include(loops.ELEMENTS)
add = SPEC.faults_of(FaultClass.DISPATCH)
add("the input is copied", lambda k: k.input)
add("true is stored as 255", lambda k: k.right * np.uint8(255))
add("all eight bits are flipped", lambda k: ~k.input.astype(np.uint8))
