"""float16 cases: a recipe's float32 case, with values so coarse that float16 computes it exactly.

No order of adding, and no wider accumulator, can then change a result. Only an average rounds.
"""

import math
from dataclasses import replace

import numpy as np

from testgen.cases.base_recipe import BaseRecipe, CaseRequest
from testgen.cases.formats import Format
from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.tensor import Tensor
from testgen.quant.arrays import Array

_WHOLE_NUMBERS = 2048  # float16 has every one up to this.
_UNIT_ROUNDOFF = 2.0**-11
# The reciprocal of the count, the product and the expected value are each rounded.
_ROUNDINGS_OF_AN_AVERAGE = 3


def float16_case(recipe: BaseRecipe, request: CaseRequest) -> Case | None:
    """None for special values, and for sums that are too long to be exact."""
    if recipe.given:
        raise InputError("float16 cases cannot take your own data. Use float32.")
    wide = recipe.make(request._replace(format=Format("float32")))
    if wide is None or wide.special:
        return None
    operator, steps = wide.operator, _most_steps(wide)
    if steps < 1:
        return None
    units: dict[str, float] = {}
    tensors = dict(wide.inputs)
    for name, tensor in tensors.items():
        if tensor.dtype != "float32":
            continue
        if wide.ports[name].scale_of:  # A bias counts in the products' unit.
            unit, most = math.prod(units.values()), _WHOLE_NUMBERS // 4
        else:
            like = [tensor] if operator.in_float16 == "products" else wide.inputs.values()
            largest = max(float(np.abs(each.data).max()) for each in like) or 1
            unit, most = 2.0 ** math.ceil(math.log2(largest / steps)), steps
            units[name] = unit = min(max(unit, 2.0**-7), 2.0**2)
        tensors[name] = Tensor(_on_grid(tensor.data, unit, most))
    case = operator.assemble(request.name, tensors, aims=request.aims)
    rounded = case.output.data.astype(np.float16).astype(np.float32)
    tolerance = 0.0
    if operator.in_float16 == "averages":
        tolerance = _ROUNDINGS_OF_AN_AVERAGE * _UNIT_ROUNDOFF * float(np.abs(rounded).max())
    elif not np.array_equal(rounded, case.output.data):  # As at a clamp that float16 lacks.
        return None
    return replace(case.with_output(rounded), tolerance=tolerance, is_float16=True)


def _most_steps(case: Case) -> int:
    """Of each operand, so that no sum leaves the whole numbers. A quarter is left for the bias."""
    of_a_term = _WHOLE_NUMBERS * 3 // 4 // max(case.operator.depth(case.shapes), 2)
    return math.isqrt(of_a_term) if case.operator.in_float16 == "products" else of_a_term


def _on_grid(values: Array, unit: float, most: int) -> Array:
    """Away from zero, since a zero hides what it is multiplied by."""
    steps = np.copysign(np.minimum(np.ceil(np.abs(values) / unit), most), values)
    coarse: Array = (steps * unit + 0).astype(np.float32)
    return coarse
