"""A bound for each output of a float32 sum, so that large outputs do not hide small ones."""

import numpy as np

from testgen.case import Case
from testgen.errors import InputError
from testgen.ops.shared.exact import rounding_error_bound
from testgen.ops.shared.layer import Layer, bounds_of, shapes_of
from testgen.quant.bounds import EXACT, Bounds
from testgen.tensor import Tensor


def sum_bounds(operator: Layer, case: Case) -> Bounds:
    """For an operator whose output is a sum of products of its tensors' values."""
    clamp_only = Bounds(case.params.get("clamp"))
    if case.output.quantization is not None or not case.tolerance:
        return clamp_only
    operands = {role: tensor for role, tensor in case.tensors.items() if role != "output"}
    magnitudes = {role: Tensor(np.abs(tensor.data)) for role, tensor in operands.items()}
    try:
        sums, derived_tolerance = operator.float_output(operands)
        totals = operator.float_output(magnitudes)[0].astype(np.float64)
    except InputError:  # The magnitudes' total overflows.
        return clamp_only
    if case.tolerance > derived_tolerance:  # Someone has widened it on purpose.
        return clamp_only

    depth = operator.depth(shapes_of(operands))
    errors = rounding_error_bound((totals + np.abs(sums)) / 2, depth, roundings_a_product=2)
    halvings = np.clip(np.frexp(case.tolerance / errors)[1] - 1, 0, EXACT - 1)
    low, high = bounds_of(case)
    surely_clamped = (sums + errors < low) | (sums - errors > high)
    halvings = np.where(surely_clamped, EXACT, halvings).astype(np.uint8)
    return clamp_only._replace(halvings=halvings) if halvings.any() else clamp_only
