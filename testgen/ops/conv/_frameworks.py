"""What TensorFlow and TFLite Micro ask of every operator with weights."""

from dataclasses import replace

import numpy as np

from testgen.errors import UnsupportedError
from testgen.model.calibration import bias_quantization
from testgen.model.case import Case
from testgen.model.frameworks import Answer, TensorFlow, check_symmetric
from testgen.model.tensor import Tensor

_INT32 = 2  # In the schema's TensorType.


def bias_type(case: Case) -> int:
    """TensorFlow returns garbage for 16x8 unless it is told of a 32-bit bias."""
    return _INT32 * (case.dtype == "int16" and case.bias is not None and case.bias.bits == 32)


def check_in_micro(case: Case, *may_have_zero_points: str) -> None:
    check_symmetric(case, *may_have_zero_points)
    # It would read such a bias as 64 bits wide.
    if bias_type(case) and 32 not in case.operator.bias_widths:
        raise UnsupportedError(f"no 32-bit bias for 16x8 {case.operator.name}; use 64 bits")


def with_a_bias(case: Case, tensorflow: TensorFlow, *stand_ins: str) -> Answer:
    weights = case.tensors["filter"]
    if case.dtype != "uint8":
        check_symmetric(case)
    elif weights.scale.size > 1 or weights.dtype != "uint8":
        raise UnsupportedError("no weights for uint8 but uint8 ones with one scale")
    if case.bias is not None or case.dtype == "float32":
        return tensorflow.reference_kernel(case, *stand_ins)
    zeros = np.zeros(case.output.shape[-1], np.int64 if case.dtype == "int16" else np.int32)
    tensors = {**case.tensors, "bias": Tensor(zeros, bias_quantization(case.input, weights))}
    how = "with a bias of zeros, since TensorFlow insists on a bias"
    return tensorflow.reference_kernel(replace(case, tensors=tensors), *stand_ins, how)
