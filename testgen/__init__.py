"""Test vectors and GoogleTest cases for quantized microcontroller kernels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Imported on first use, so that each command loads only what it needs.
_HOMES = {
    "Add": "ops.add",
    "AveragePool2D": "ops.average_pool2d",
    "Case": "case",
    "Conv2D": "ops.conv2d.operator",
    "DepthwiseConv2D": "ops.depthwise_conv2d",
    "Dequantize": "ops.dequantize",
    "FakeQuant": "ops.fake_quant",
    "FullyConnected": "ops.fully_connected",
    "InputError": "errors",
    "Logistic": "ops.logistic",
    "MaxPool2D": "ops.max_pool2d",
    "Mean": "ops.mean",
    "Mul": "ops.mul",
    "Operator": "case",
    "Pad": "ops.pad",
    "Quantization": "quant.scheme",
    "QuantizationType": "tensor",
    "Quantize": "ops.quantize",
    "Relu": "ops.relu",
    "Requantize": "ops.requantize",
    "Reshape": "ops.reshape",
    "Rounding": "quant.rounding",
    "SmallFloat": "quant.small_floats",
    "Softmax": "ops.softmax",
    "Sub": "ops.sub",
    "Tanh": "ops.tanh",
    "Tensor": "tensor",
    "TestgenError": "errors",
    "ToolError": "errors",
    "TransposeConv2D": "ops.transpose_conv2d",
    "UnsupportedError": "errors",
    "compare_conventions": "api.compare",
    "flash_suite": "api.run",
    "from_model": "api.from_model",
    "generate": "api.generate",
    "hunt_operator": "api.hunt",
    "pack_nibbles": "quant.small_floats",
    "read_suite": "suite.read",
    "run_plan": "api.plan",
    "run_suite": "api.run",
    "score_suite": "api.score",
    "shrink_case": "api.hunt",
    "signal_to_noise": "quant.noise",
    "unpack_nibbles": "quant.small_floats",
    "verify_suite": "api.verify",
    "write_suite": "api.generate",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from testgen.api.compare import compare_conventions as compare_conventions
    from testgen.api.from_model import from_model as from_model
    from testgen.api.generate import generate as generate
    from testgen.api.generate import write_suite as write_suite
    from testgen.api.hunt import hunt_operator as hunt_operator
    from testgen.api.hunt import shrink_case as shrink_case
    from testgen.api.plan import run_plan as run_plan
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
    from testgen.ops.add import Add as Add
    from testgen.ops.average_pool2d import AveragePool2D as AveragePool2D
    from testgen.ops.conv2d.operator import Conv2D as Conv2D
    from testgen.ops.depthwise_conv2d import DepthwiseConv2D as DepthwiseConv2D
    from testgen.ops.dequantize import Dequantize as Dequantize
    from testgen.ops.fake_quant import FakeQuant as FakeQuant
    from testgen.ops.fully_connected import FullyConnected as FullyConnected
    from testgen.ops.logistic import Logistic as Logistic
    from testgen.ops.max_pool2d import MaxPool2D as MaxPool2D
    from testgen.ops.mean import Mean as Mean
    from testgen.ops.mul import Mul as Mul
    from testgen.ops.pad import Pad as Pad
    from testgen.ops.quantize import Quantize as Quantize
    from testgen.ops.relu import Relu as Relu
    from testgen.ops.requantize import Requantize as Requantize
    from testgen.ops.reshape import Reshape as Reshape
    from testgen.ops.softmax import Softmax as Softmax
    from testgen.ops.sub import Sub as Sub
    from testgen.ops.tanh import Tanh as Tanh
    from testgen.ops.transpose_conv2d import TransposeConv2D as TransposeConv2D
    from testgen.quant.noise import signal_to_noise as signal_to_noise
    from testgen.quant.rounding import Rounding as Rounding
    from testgen.quant.scheme import Quantization as Quantization
    from testgen.quant.small_floats import SmallFloat as SmallFloat
    from testgen.quant.small_floats import pack_nibbles as pack_nibbles
    from testgen.quant.small_floats import unpack_nibbles as unpack_nibbles
    from testgen.suite.read import read_suite as read_suite
    from testgen.tensor import QuantizationType as QuantizationType
    from testgen.tensor import Tensor as Tensor


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'testgen' has no attribute '{name}'")
    return getattr(import_module(f"testgen.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
