"""The interface of uTensor's `jinja_env` package, so that generators written for it run here."""

from testgen.compat import quantization_util
from testgen.compat.operators import Operator, SingleOpTest
from testgen.compat.quantization_util import get_quantization_params, quantize
from testgen.compat.templates import env2
from testgen.compat.tensors import QuantizationParams, QuantizationType, Tensor

__all__ = [
    "Operator",
    "QuantizationParams",
    "QuantizationType",
    "SingleOpTest",
    "Tensor",
    "env2",
    "get_quantization_params",
    "quantization_util",
    "quantize",
]
