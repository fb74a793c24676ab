"""SVDF: its operator, its families and its faults, which are each long enough for a file."""

from testgen.faults.catalogue import Traits
from testgen.model.case import Case
from testgen.ops.recurrent import _svdf_families, _svdf_faults
from testgen.ops.recurrent._svdf import Svdf
from testgen.ops.spec import OperatorSpec

__all__ = ["Svdf"]

_EXAMPLE = "--input 12x1x16 --units 8 --memory 8 --rank 2 --run"


def _traits(case: Case) -> Traits:
    return {
        f"an {case.tensors['state'].dtype} state": case.dtype == "int8",
        "a state zero point": case.dtype == "int8" and case.tensors["state"].zero_point.any(),
        "a batch above 1": case.input.shape[1] > 1,
        "a rank above 1": case.params["rank"] > 1,
        "a memory above 1": case.tensors["time_weights"].shape[1] > 1,
        "a depth that 4 does not divide": case.input.shape[2] % 4,
        "a memory that 4 does not divide": case.tensors["time_weights"].shape[1] % 4,
        "no bias": case.bias is None,
    }


SPEC = OperatorSpec(Svdf, _EXAMPLE, _svdf_families.Series)
SPEC.families = _svdf_families.FAMILIES
SPEC.include(_svdf_faults.FAULTS)
SPEC.catalogue.traits = [_traits]
