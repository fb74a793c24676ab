"""Test vectors and GoogleTest cases for quantized microcontroller kernels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Imported on first use, so that each command loads only what it needs. So are the operators.
_HOMES = {
    "Case": "model.case",
    "InputError": "errors",
    "ModelWarning": "sources.provenance",
    "Operator": "model.operator",
    "Quantization": "quant.scheme",
    "QuantizationType": "model.tensor",
    "Rounding": "quant.rounding",
    "SmallFloat": "quant.small_floats",
    "Tensor": "model.tensor",
    "TestgenError": "errors",
    "ToolError": "errors",
    "UnsupportedError": "errors",
    "compare_conventions": "api.compare",
    "flash_suite": "api.run",
    "from_model": "api.from_model",
    "generate": "api.generate",
    "generate_all": "api.all",
    "grow_suite": "api.grow",
    "hunt_operator": "api.hunt",
    "mutate_kernel": "api.mutate",
    "pack_nibbles": "quant.small_floats",
    "read_suite": "suite.read",
    "run_all": "api.all",
    "run_plan": "api.plan",
    "run_suite": "api.run",
    "score_suite": "api.score",
    "shrink_case": "api.hunt",
    "signal_to_noise": "quant.noise",
    "unpack_nibbles": "quant.small_floats",
    "verify_suite": "api.verify",
    "write_suite": "api.generate",
}

if TYPE_CHECKING:
    from testgen.api.all import generate_all as generate_all
    from testgen.api.all import run_all as run_all
    from testgen.api.compare import compare_conventions as compare_conventions
    from testgen.api.from_model import from_model as from_model
    from testgen.api.generate import generate as generate
    from testgen.api.generate import write_suite as write_suite
    from testgen.api.grow import grow_suite as grow_suite
    from testgen.api.hunt import hunt_operator as hunt_operator
    from testgen.api.hunt import shrink_case as shrink_case
    from testgen.api.mutate import mutate_kernel as mutate_kernel
    from testgen.api.plan import run_plan as run_plan
    from testgen.api.run import flash_suite as flash_suite
    from testgen.api.run import run_suite as run_suite
    from testgen.api.score import score_suite as score_suite
    from testgen.api.verify import verify_suite as verify_suite
    from testgen.errors import InputError as InputError
    from testgen.errors import TestgenError as TestgenError
    from testgen.errors import ToolError as ToolError
    from testgen.errors import UnsupportedError as UnsupportedError
    from testgen.model.case import Case as Case
    from testgen.model.operator import Operator as Operator
    from testgen.model.tensor import QuantizationType as QuantizationType
    from testgen.model.tensor import Tensor as Tensor
    from testgen.quant.noise import signal_to_noise as signal_to_noise
    from testgen.quant.rounding import Rounding as Rounding
    from testgen.quant.scheme import Quantization as Quantization
    from testgen.quant.small_floats import SmallFloat as SmallFloat
    from testgen.quant.small_floats import pack_nibbles as pack_nibbles
    from testgen.quant.small_floats import unpack_nibbles as unpack_nibbles
    from testgen.sources.provenance import ModelWarning as ModelWarning
    from testgen.suite.read import read_suite as read_suite

# scripts/regenerate writes these imports.
if TYPE_CHECKING:
    from testgen.ops.activation.hard_swish import HardSwish as HardSwish
    from testgen.ops.activation.leaky_relu import LeakyRelu as LeakyRelu
    from testgen.ops.activation.logistic import Logistic as Logistic
    from testgen.ops.activation.relu import Relu as Relu
    from testgen.ops.activation.softmax import Softmax as Softmax
    from testgen.ops.activation.tanh import Tanh as Tanh
    from testgen.ops.conv.conv2d import Conv2D as Conv2D
    from testgen.ops.conv.depthwise_conv2d import DepthwiseConv2D as DepthwiseConv2D
    from testgen.ops.conv.fully_connected import FullyConnected as FullyConnected
    from testgen.ops.conv.transpose_conv2d import TransposeConv2D as TransposeConv2D
    from testgen.ops.convert.dequantize import Dequantize as Dequantize
    from testgen.ops.convert.fake_quant import FakeQuant as FakeQuant
    from testgen.ops.convert.quantize import Quantize as Quantize
    from testgen.ops.convert.requantize import Requantize as Requantize
    from testgen.ops.elementwise.add import Add as Add
    from testgen.ops.elementwise.greater import Greater as Greater
    from testgen.ops.elementwise.mul import Mul as Mul
    from testgen.ops.elementwise.sub import Sub as Sub
    from testgen.ops.movement.concatenation import Concatenation as Concatenation
    from testgen.ops.movement.pad import Pad as Pad
    from testgen.ops.movement.reshape import Reshape as Reshape
    from testgen.ops.movement.split import Split as Split
    from testgen.ops.pool.average_pool2d import AveragePool2D as AveragePool2D
    from testgen.ops.pool.max_pool2d import MaxPool2D as MaxPool2D
    from testgen.ops.recurrent.svdf import Svdf as Svdf
    from testgen.ops.reduce.mean import Mean as Mean


def _operators() -> dict[str, str]:
    """The command of each operator's class."""
    from testgen.ops import index

    return {entry["class"]: name for name, entry in index().items()}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"testgen.{_HOMES[name]}"), name)
    if name == "__all__":
        return sorted([*_HOMES, *_operators()])
    if name[:1].isupper() and (command := _operators().get(name)):
        from testgen.ops import spec_named

        return spec_named(command).operator
    raise AttributeError(f"module 'testgen' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*globals(), *_HOMES, *_operators(), "__all__"]
