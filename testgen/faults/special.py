"""Faults that only infinities, NaN, denormals and -0 show.

Each applies only to a case that expects such a value, since not every operator ever gives one.
"""

from collections.abc import Callable

import numpy as np

from testgen.faults.fault import Faults
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.quant.arrays import Array, is_denormal

FAULTS = Faults()


def _add(
    name: str,
    is_affected: Callable[[Array], Array],
    changed: Callable[[Array], Array],
    is_judged: Callable[[Case], bool] = lambda case: True,
) -> None:
    def applies(case: Case) -> bool:
        floats = (t.data for t in case.outputs.values() if case.special and t.dtype == "float32")
        return any(is_affected(values).any() for values in floats) and is_judged(case)

    FAULTS.adder(FaultClass.SPECIAL_VALUES, applies)(
        name, lambda k: k.where(is_affected(k.right), changed(k.right))
    )


_add("NaN comes out as 0", np.isnan, np.zeros_like)
_add(
    "an infinity comes out as the largest float",
    np.isinf,
    np.nan_to_num,
    lambda case: not case.bounds.may_saturate,
)
_add("denormals are flushed to zero", is_denormal, lambda y: y * 0, lambda case: not case.tolerance)
_add(
    "-0 comes out as +0",
    lambda y: (y == 0) & np.signbit(y),
    np.zeros_like,
    lambda case: case.bounds.signed_zeros,
)
