"""How far off an output is: slightly, as by rounding or an approximation, or grossly."""

import math
from decimal import ROUND_CEILING, Context

from testgen.model.case import Case
from testgen.quant.arrays import largest_finite
from testgen.quant.bounds import distance
from testgen.run.results import CaseResult

# Of the output's range. That is 4 codes in int8.
_SLIGHT_SHARE = 1 / 64
_WIDEST_RANGE = 1 << 16


def failed_tensor(case: Case, result: CaseResult) -> str:
    """The name of the tensor that the result's observed values are of."""
    return result.tensor or case.output_name


def largest_error(case: Case, result: CaseResult) -> float:
    """A NaN is infinitely far off. It is 0 where nothing is known of the output."""
    if result.observed is None:
        error = result.largest_error or 0
    else:
        expected = case.tensors[failed_tensor(case, result)].data
        error = float(distance(result.observed, expected).max(initial=0))
    return math.inf if math.isnan(error) else error


def slight_error(case: Case, users_tolerance: float | None, name: str | None = None) -> float:
    """The largest error that is still slight, in this written tensor or else the first output."""
    allowed = max(case.tolerance, users_tolerance or 0)
    tensor = case.tensors[name or case.output_name]
    if tensor.dtype == "float32":
        return allowed + 2 * largest_finite(tensor.data) * _SLIGHT_SHARE
    if tensor.quantization is None:
        return 0  # Nothing rounds a bool or a plain integer.
    lowest, highest = tensor.code_range
    return allowed + max(min(highest - lowest + 1, _WIDEST_RANGE) * _SLIGHT_SHARE, 1)


def is_slight(case: Case, result: CaseResult, users_tolerance: float | None) -> bool:
    most = slight_error(case, users_tolerance, failed_tensor(case, result))
    return 0 < largest_error(case, result) <= most


def tolerance_for(case: Case, error: float) -> float:
    """A short figure that allows this error, even when the harness subtracts in float32."""
    if case.output.dtype != "float32":
        return error
    return float(Context(2, ROUND_CEILING).create_decimal(error * (1 + 2**-20)))
