"""Whether each element of the first input is greater than the second's, with broadcasting."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from testgen.cases.covering import LENGTHS
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import MicroDefect, has_another_algorithm
from testgen.ops.elementwise import _broadcasting as broadcasting
from testgen.ops.elementwise._comparing import (
    Comparison,
    add_faults_of_order,
    comparison_builtin,
    near_ties,
)
from testgen.ops.elementwise._pairs import Pairs
from testgen.ops.spec import OperatorSpec

_UNSET_MULTIPLIERS = MicroDefect(
    lambda case: case.dtype == "int16",
    "TFLite Micro never sets the multipliers of an int16 comparison",
    crashes=True,  # It shifts by whatever the arena held.
)


@dataclass(frozen=True)
class Greater(Comparison):
    """Codes are compared as real values, rounded to 1/256."""

    name = "greater"
    dtypes = ("int8", "int16", "float32", "int32", "int64")
    builtins = (
        comparison_builtin(
            "GREATER",
            micro_defects=(_UNSET_MULTIPLIERS,),
            in_tensorflow=has_another_algorithm("int16"),  # It compares the codes.
        ),
    )
    real = staticmethod(np.greater)


SPEC = OperatorSpec(Greater, broadcasting.EXAMPLE, Pairs)
broadcasting.add_broadcasting(SPEC, Pairs("", Greater()))
SPEC.family(FaultClass.ROUNDING, FaultClass.NARROW_INTEGERS)(
    partial(near_ties, Pairs("", Greater()))
)


@SPEC.family(FaultClass.BROADCASTING)
def scalars() -> Iterator[Pairs]:
    """Tensors with no axis at all, as a converter writes a threshold."""
    yield Pairs("second_has_no_axis", Greater(), (3, 19), (), data="small", level="smoke")
    yield Pairs("first_has_no_axis", Greater(), (), (3, 19), data="small")
    yield Pairs("neither_has_an_axis", Greater(), (), ())


SPEC.families.cross(
    {
        "length": LENGTHS,
        "second": ("same", "same", "scalar", "row", "column"),
        "zero_point": ("inside", "zero"),
        "swapped": (False, True),
        "ratio": (1, 0.3, 2.9),
        "data": ("full", "tiny"),
        "close": (False, True),
    },
    broadcasting.arranged_pair,
)
add_faults_of_order(SPEC)
