"""Test vectors and GoogleTest cases for quantized microcontroller kernels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Imported on first use, so that each command loads only what it needs.
_HOMES = {
    "Case": "case",
    "Conv2D": "ops.conv2d.operator",
    "InputError": "errors",
    "Operator": "case",
    "Quantization": "quant.scheme",
    "QuantizationType": "tensor",
    "Rounding": "quant.rounding",
    "Tensor": "tensor",
    "TestgenError": "errors",
    "ToolError": "errors",
    "UnsupportedError": "errors",
    "flash_suite": "api.run",
    "generate": "api.generate",
    "read_suite": "suite.read",
    "run_suite": "api.run",
    "score_suite": "api.score",
    "verify_suite": "api.verify",
    "write_suite": "api.generate",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from testgen.api.generate import generate as generate
    from testgen.api.generate import write_suite as write_suite
    from testgen.api.run import flash_suite as flash_suite
    from testgen.api.run import run_suite as run_suite
    from testgen.api.score import score_suite as score_suite
    from testgen.api.verify import verify_suite as verify_suite
    from testgen.case import Case as Case
    from testgen.case import Operator as Operator
    from testgen.errors import InputError as InputError
    from testgen.errors import TestgenError as TestgenError
    from testgen.errors import ToolError as ToolError
    from testgen.errors import UnsupportedError as UnsupportedError
    from testgen.ops.conv2d.operator import Conv2D as Conv2D
    from testgen.quant.rounding import Rounding as Rounding
    from testgen.quant.scheme import Quantization as Quantization
    from testgen.suite.read import read_suite as read_suite
    from testgen.tensor import QuantizationType as QuantizationType
    from testgen.tensor import Tensor as Tensor


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'testgen' has no attribute '{name}'")
    return getattr(import_module(f"testgen.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
