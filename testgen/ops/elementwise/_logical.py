"""What logical and and logical or share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from testgen.faults import loops
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.ops.elementwise._broadcasting import EXAMPLE, add_brief_broadcasting, broadcast_shape
from testgen.ops.elementwise._ordering import values_of
from testgen.ops.elementwise._pairs import OPERANDS, RESULT, Pairs
from testgen.ops.spec import OperatorSpec


@dataclass(frozen=True)
class Logical(Operator):
    dtypes = ("bool",)
    ports = (*OPERANDS, RESULT)
    output_shape = staticmethod(broadcast_shape)
    real: ClassVar["staticmethod[..., Any]"]


def logical_spec(operator: type[Logical]) -> OperatorSpec:
    spec, like = OperatorSpec(operator, EXAMPLE, Pairs), Pairs("", operator())
    add_brief_broadcasting(spec, like)

    @spec.family(FaultClass.BROADCASTING, FaultClass.DISPATCH)
    def single_values() -> Iterator[Pairs]:
        """One of the two settles every result, and the other leaves them to the other input."""
        for value in (False, True):
            one, word = np.array([value]), str(value).lower()
            yield Pairs(f"first_is_{word}", operator(), (1,), (2, 19), given={"input": one})
            yield Pairs(f"second_is_{word}", operator(), (2, 19), (1,), given={"input2": one})

    spec.include(loops.ELEMENTS)
    add = spec.faults_of(FaultClass.DISPATCH)
    add("true is stored as 255", lambda k: k.right * np.uint8(255))
    add("the two bytes are added", lambda k: np.add(*values_of(k), dtype=np.uint8))
    add("and and or change places", lambda k: k.right ^ np.logical_xor(*values_of(k)))
    add("two trues give false", lambda k: k.where(np.logical_and(*values_of(k)), False))
    add("two falses give true", lambda k: k.where(~np.logical_or(*values_of(k)), True))
    return spec
