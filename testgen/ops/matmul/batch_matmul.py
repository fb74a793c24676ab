"""Batched products of matrices: the operator, its families and its faults, in a file each."""

from testgen.faults.catalogue import Traits
from testgen.model.case import Case
from testgen.ops.matmul import _families, _faults
from testgen.ops.matmul._batch_matmul import BatchMatmul
from testgen.ops.spec import OperatorSpec

__all__ = ["BatchMatmul"]


def _traits(case: Case) -> Traits:
    *batches, rows, columns = case.output.shape
    params, sizes = case.params, {"a depth": case.operator.depth(case.shapes)}
    sizes |= {"a number of rows": rows, "a number of columns": columns}
    holds = {
        "a transposed first input": params["adj_x"],
        "a transposed second input": params["adj_y"],
        "a constant second input": params["constant_input2"],
        "several batches": max(batches, default=1) > 1,
        "5 axes": len(batches) == 3,
        "a left shift": params.get("shift", 0) > 0,
    }
    for words, size in sizes.items():
        holds |= {f"{words} that {n} does not divide": size % n for n in (2, 4, 16)}
        holds[f"{words} above 255"] = size > 255
    for tensor, which in zip(case.inputs.values(), ("first", "second"), strict=True):
        holds[f"a broadcast {which} input"] = (
            tensor.data[..., 0, 0].size < case.output.data[..., 0, 0].size
        )
        holds[f"a {which} input with a zero point"] = case.rounding and tensor.zero_point.any()
    return holds


SPEC = OperatorSpec(BatchMatmul, "--input 2x8x16 --input2 16x4 --run", _families.Matrices)
SPEC.families = _families.FAMILIES
SPEC.include(_faults.FAULTS)
SPEC.catalogue.traits = [_traits]
