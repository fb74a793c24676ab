"""uTensor's ReferenceOperators."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, NamedTuple, cast

from testgen.errors import UnsupportedError
from testgen.model.activation import check_fused_clamp
from testgen.model.case import Case
from testgen.model.frameworks import check_scales_give_params
from testgen.model.tensor import Tensor
from testgen.model.window_settings import named_padding
from testgen.runtimes import check_dimensions
from testgen.runtimes._described import BuiltInRuntime

if TYPE_CHECKING:
    from testgen.ops.conv.conv2d import Conv2D

_LARGEST = 32767
_PLAIN = ({"input": "in"}, "out")
_TWO = ({"input": "a", "input2": "b"}, "c")
_CONVOLUTION = ({"input": "in", "filter": "filter", "bias": "bias"}, "out")
_NAMED_AS_ROLES = ({"input": "input", "filter": "filter", "bias": "bias"}, "output")
_ALONG_AN_AXIS = ({"input": "input"}, "output")
_WHOLE_REDUCTIONS, _POSITIONS = ("reduce-max", "reduce-min"), ("arg-max", "arg-min")
# Each operator's class, and its names for the inputs and the output.
_CLASSES = {
    "conv2d": ("Conv2dOperator", *_CONVOLUTION),
    "depthwise-conv2d": ("DepthwiseSeparableConvOperator", *_CONVOLUTION),
    "fully-connected": ("FullyConnectedOperator", *_NAMED_AS_ROLES),
    "max-pool2d": ("MaxPoolOperator", *_PLAIN),
    "average-pool2d": ("AvgPoolOperator", *_PLAIN),
    "add": ("AddOperator", *_TWO),
    "mul": ("MulOperator", *_TWO),
    "relu": ("ReLUOperator", *_PLAIN),
    "logistic": ("LogisticOperator", *_PLAIN),
    "softmax": ("SoftmaxOperator", *_PLAIN),
    "tanh": ("TanhOperator", {"input": "act_in"}, "act_out"),
    "reshape": ("ReshapeOperator", *_NAMED_AS_ROLES),
    "reduce-max": ("MaxOperator", *_PLAIN),
    "reduce-min": ("MinOperator", *_PLAIN),
    "arg-max": ("ArgMaxOperator", *_ALONG_AN_AXIS),
    "arg-min": ("ArgMinOperator", *_ALONG_AN_AXIS),
    "transpose": ("TransposeOperator", {"input": "input", "perm": "perm"}, "output"),
    "quantize": ("QuantizeOperator", *_NAMED_AS_ROLES),
    "dequantize": ("DequantizeOperator", {"input": "a"}, "b"),
}


class Call(NamedTuple):
    """An operator's class and constructor arguments, and its name for each role."""

    operator: str
    arguments: str
    inputs: list[tuple[str, str]]
    """Each is (its name, the role)."""
    output: str
    resizes: bool
    """Whether it resizes its output, which must then be a RamTensor."""
    axis: int | None = None
    """If it takes one as a tensor. That tensor and its output are then unsigned."""
    param_inputs: tuple[str, ...] = ()
    """Params that it takes as tensors of int32, under their own names."""
    header: str = ""
    """Its own, if uTensor.h leaves it out."""


class Utensor(BuiltInRuntime):
    name = "utensor"
    has_kernels_in_adapters = True
    namespace: ClassVar[str] = "ReferenceOperators"
    can_round_once = False
    standalone_template = "standalone_utensor.cpp.j2"

    def check(self, case: Case) -> None:
        check_what_both_lack(case)
        params, name = case.params, case.operator.name
        if params.get("activation") == "relu6" and name == "relu":
            raise UnsupportedError("no ReLU6 that compiles; use relu")
        if params.get("activation", "none") != "none" and name != "relu":
            raise UnsupportedError("no fused activation; use none")
        if case.tensors.get("input2", case.input).shape != case.input.shape:
            raise UnsupportedError("no broadcasting; use inputs of one shape")
        if case.dtype == "int8" and params.get("beta", 1) not in range(1, 128):
            raise UnsupportedError("no beta for int8 but a whole number; use one")
        if name in _WHOLE_REDUCTIONS and case.output.data.size > 1:
            raise UnsupportedError("no reduction over only some axes; use all of them")

    def with_tolerance(self, case: Case) -> Case:
        """Its int8 kernels compute in float32 and truncate, which errs by less than 1."""
        if case.dtype != "int8" or case.operator.name.endswith(("pool2d", "reshape", "transpose")):
            return case
        if case.operator.name in (*_WHOLE_REDUCTIONS, *_POSITIONS):
            return case
        if case.operator.name != "conv2d":
            return replace(case, tolerance=1)
        # Double rounding errs by 0.75 at most.
        error = 1 + 0.75 + cast("Conv2D", case.operator).float_kernel_error(case.tensors)
        return replace(case, tolerance=min(math.ceil(error) - 1, 255))

    def standalone_tensors(self, case: Case) -> Mapping[str, Tensor]:
        if not case.output.shape:
            return {**case.tensors, "output": case.output.with_data(case.output.data.reshape(1))}
        if case.operator.name != "fully-connected":
            return case.tensors
        return {**case.tensors, "filter": case.tensors["filter"].swapaxes(0, 1)}

    def standalone_call(self, case: Case) -> Call:
        name = case.operator.name
        operator, names, output = _CLASSES[name]
        ends = (
            [case.output, case.input]
            if name in ("tanh", "quantize", "dequantize")
            else [case.input]
        )
        types = ", ".join("float" if end.dtype == "float32" else f"{end.dtype}_t" for end in ends)
        return Call(
            f"uTensor::{self.namespace}::{operator}<{types}>",
            ", ".join(self.arguments(case)),
            [(each, role) for role, each in names.items() if role in {*case.tensors, *case.params}],
            output,
            axis=case.params["axis"] if name in _POSITIONS else None,
            resizes=name in ("reshape", "transpose"),
            param_inputs=("perm",) * (name == "transpose"),
            header="uTensor/ops/Transpose.hpp" * (name == "transpose"),
        )

    def arguments(self, case: Case) -> list[str]:
        params = case.params
        if "stride" in params:
            down, across = params["stride"]
            padding = f"uTensor::{named_padding(case).upper()}"
            if "kernel" in params:
                return [braces(*params["kernel"]), braces(1, down, across, 1), padding]
            return [braces(down, across), padding]
        if "shape" in params:
            return [f"TensorShape({', '.join(map(str, params['shape']))})"]
        return [f"{params['beta']:.9g}"] if "beta" in params else []

    def ram_needed(self, case: Case) -> int:
        transposed = (
            case.tensors["filter"].data.nbytes if case.operator.name == "fully-connected" else 0
        )
        return super().ram_needed(case) + transposed + 8 * (case.output.shape or (1,))[-1] + 2560


def braces(*values: int) -> str:
    return "{" + ", ".join(map(str, values)) + "}"


def check_what_both_lack(case: Case) -> None:
    params = case.params
    check_dimensions(case, _LARGEST)
    if max(len(tensor.shape) for tensor in case.tensors.values()) > 4:
        raise UnsupportedError("no more than 4 dimensions; use fewer")
    if "padding" in params:
        named_padding(case)
    if "clamp" in params:
        check_fused_clamp(case)
    check_scales_give_params(case)
    if case.operator.name == "fully-connected" and len(case.input.shape) > 2:
        raise UnsupportedError("no fully-connected of more than 2 dimensions; use rows")
    if case.operator.name == "average-pool2d":
        case.operator.builtin.check(case)
    if case.operator.name == "softmax" and case.output.dtype != case.dtype:
        raise UnsupportedError("no softmax from int8 to int16; drop --int16-output")
    if case.operator.name == "conv2d" and params["dilation"] != (1, 1):
        raise UnsupportedError("no dilation; use 1")
    if params.get("groups", 1) != 1:
        raise UnsupportedError("no groups; use 1")
    if max(*params.get("stride", (1, 1)), *params.get("dilation", ())) > _LARGEST:
        raise UnsupportedError(f"no stride or dilation above {_LARGEST:,}; use a smaller one")


RUNTIME = Utensor()
