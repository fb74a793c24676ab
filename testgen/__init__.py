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
    "diff_model": "api.diff",
    "flash_suite": "api.run",
    "from_model": "api.from_model",
    "generate": "api.generate",
    "generate_all": "api.all",
    "grow_suite": "api.grow",
    "hunt_graph": "api.hunt_graph",
    "hunt_operator": "api.hunt",
    "mutate_kernel": "api.mutate",
    "pack_nibbles": "quant.small_floats",
    "read_suite": "suite.read",
    "report_log": "api.report_log",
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
    from testgen.api.diff import diff_model as diff_model
    from testgen.api.from_model import from_model as from_model
    from testgen.api.generate import generate as generate
    from testgen.api.generate import write_suite as write_suite
    from testgen.api.grow import grow_suite as grow_suite
    from testgen.api.hunt import hunt_operator as hunt_operator
    from testgen.api.hunt import shrink_case as shrink_case
    from testgen.api.hunt_graph import hunt_graph as hunt_graph
    from testgen.api.mutate import mutate_kernel as mutate_kernel
    from testgen.api.plan import run_plan as run_plan
    from testgen.api.report_log import report_log as report_log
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
    from testgen.ops.activation.elu import Elu as Elu
    from testgen.ops.activation.hard_swish import HardSwish as HardSwish
    from testgen.ops.activation.leaky_relu import LeakyRelu as LeakyRelu
    from testgen.ops.activation.log_softmax import LogSoftmax as LogSoftmax
    from testgen.ops.activation.logistic import Logistic as Logistic
    from testgen.ops.activation.relu import Relu as Relu
    from testgen.ops.activation.softmax import Softmax as Softmax
    from testgen.ops.activation.tanh import Tanh as Tanh
    from testgen.ops.conv.conv2d import Conv2D as Conv2D
    from testgen.ops.conv.depthwise_conv2d import DepthwiseConv2D as DepthwiseConv2D
    from testgen.ops.conv.fully_connected import FullyConnected as FullyConnected
    from testgen.ops.conv.transpose_conv2d import TransposeConv2D as TransposeConv2D
    from testgen.ops.convert.cast import Cast as Cast
    from testgen.ops.convert.dequantize import Dequantize as Dequantize
    from testgen.ops.convert.fake_quant import FakeQuant as FakeQuant
    from testgen.ops.convert.quantize import Quantize as Quantize
    from testgen.ops.convert.requantize import Requantize as Requantize
    from testgen.ops.elementwise.add import Add as Add
    from testgen.ops.elementwise.add_n import AddN as AddN
    from testgen.ops.elementwise.div import Div as Div
    from testgen.ops.elementwise.equal import Equal as Equal
    from testgen.ops.elementwise.floor_div import FloorDiv as FloorDiv
    from testgen.ops.elementwise.floor_mod import FloorMod as FloorMod
    from testgen.ops.elementwise.greater import Greater as Greater
    from testgen.ops.elementwise.greater_equal import GreaterEqual as GreaterEqual
    from testgen.ops.elementwise.less import Less as Less
    from testgen.ops.elementwise.less_equal import LessEqual as LessEqual
    from testgen.ops.elementwise.logical_and import LogicalAnd as LogicalAnd
    from testgen.ops.elementwise.logical_or import LogicalOr as LogicalOr
    from testgen.ops.elementwise.maximum import Maximum as Maximum
    from testgen.ops.elementwise.minimum import Minimum as Minimum
    from testgen.ops.elementwise.mul import Mul as Mul
    from testgen.ops.elementwise.not_equal import NotEqual as NotEqual
    from testgen.ops.elementwise.prelu import Prelu as Prelu
    from testgen.ops.elementwise.select_v2 import SelectV2 as SelectV2
    from testgen.ops.elementwise.squared_difference import SquaredDifference as SquaredDifference
    from testgen.ops.elementwise.sub import Sub as Sub
    from testgen.ops.indexing.broadcast_args import BroadcastArgs as BroadcastArgs
    from testgen.ops.indexing.dynamic_update_slice import DynamicUpdateSlice as DynamicUpdateSlice
    from testgen.ops.indexing.embedding_lookup import EmbeddingLookup as EmbeddingLookup
    from testgen.ops.indexing.fill import Fill as Fill
    from testgen.ops.indexing.gather import Gather as Gather
    from testgen.ops.indexing.gather_nd import GatherNd as GatherNd
    from testgen.ops.indexing.shape import Shape as Shape
    from testgen.ops.matmul.batch_matmul import BatchMatmul as BatchMatmul
    from testgen.ops.movement.batch_to_space_nd import BatchToSpaceNd as BatchToSpaceNd
    from testgen.ops.movement.broadcast_to import BroadcastTo as BroadcastTo
    from testgen.ops.movement.concatenation import Concatenation as Concatenation
    from testgen.ops.movement.depth_to_space import DepthToSpace as DepthToSpace
    from testgen.ops.movement.expand_dims import ExpandDims as ExpandDims
    from testgen.ops.movement.mirror_pad import MirrorPad as MirrorPad
    from testgen.ops.movement.pack import Pack as Pack
    from testgen.ops.movement.pad import Pad as Pad
    from testgen.ops.movement.padv2 import PadV2 as PadV2
    from testgen.ops.movement.reshape import Reshape as Reshape
    from testgen.ops.movement.reverse_v2 import ReverseV2 as ReverseV2
    from testgen.ops.movement.slice import Slice as Slice
    from testgen.ops.movement.space_to_batch_nd import SpaceToBatchNd as SpaceToBatchNd
    from testgen.ops.movement.space_to_depth import SpaceToDepth as SpaceToDepth
    from testgen.ops.movement.split import Split as Split
    from testgen.ops.movement.split_v import SplitV as SplitV
    from testgen.ops.movement.squeeze import Squeeze as Squeeze
    from testgen.ops.movement.strided_slice import StridedSlice as StridedSlice
    from testgen.ops.movement.transpose import Transpose as Transpose
    from testgen.ops.movement.unpack import Unpack as Unpack
    from testgen.ops.pool.average_pool2d import AveragePool2D as AveragePool2D
    from testgen.ops.pool.l2_pool_2d import L2Pool2D as L2Pool2D
    from testgen.ops.pool.max_pool2d import MaxPool2D as MaxPool2D
    from testgen.ops.recurrent.lstm import Lstm as Lstm
    from testgen.ops.recurrent.svdf import Svdf as Svdf
    from testgen.ops.reduce.arg_max import ArgMax as ArgMax
    from testgen.ops.reduce.arg_min import ArgMin as ArgMin
    from testgen.ops.reduce.cumsum import Cumsum as Cumsum
    from testgen.ops.reduce.l2_normalization import L2Normalization as L2Normalization
    from testgen.ops.reduce.mean import Mean as Mean
    from testgen.ops.reduce.reduce_all import ReduceAll as ReduceAll
    from testgen.ops.reduce.reduce_max import ReduceMax as ReduceMax
    from testgen.ops.reduce.reduce_min import ReduceMin as ReduceMin
    from testgen.ops.reduce.sum import Sum as Sum
    from testgen.ops.resize.resize_bilinear import ResizeBilinear as ResizeBilinear
    from testgen.ops.resize.resize_nearest_neighbor import (
        ResizeNearestNeighbor as ResizeNearestNeighbor,
    )
    from testgen.ops.unary.abs import Abs as Abs
    from testgen.ops.unary.ceil import Ceil as Ceil
    from testgen.ops.unary.cos import Cos as Cos
    from testgen.ops.unary.exp import Exp as Exp
    from testgen.ops.unary.floor import Floor as Floor
    from testgen.ops.unary.log import Log as Log
    from testgen.ops.unary.logical_not import LogicalNot as LogicalNot
    from testgen.ops.unary.neg import Neg as Neg
    from testgen.ops.unary.round import Round as Round
    from testgen.ops.unary.rsqrt import Rsqrt as Rsqrt
    from testgen.ops.unary.sin import Sin as Sin
    from testgen.ops.unary.sqrt import Sqrt as Sqrt
    from testgen.ops.unary.square import Square as Square
    from testgen.ops.unary.zeros_like import ZerosLike as ZerosLike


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
