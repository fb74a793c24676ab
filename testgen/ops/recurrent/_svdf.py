"""SVDF: each filter keeps a memory of its last features, and weighs them by their age.

A case is a series of calls. `rank` neighbouring filters add up to one unit of the output.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from testgen.errors import UnsupportedError
from testgen.faults.fault import wrapped
from testgen.model import checks
from testgen.model.activation import ACTIVATION, activation_alone
from testgen.model.builtin import Builtin
from testgen.model.calibration import bias_quantization, quantized_bias
from testgen.model.case import Case
from testgen.model.frameworks import (
    Answer,
    MicroDefect,
    TensorFlow,
    check_symmetric,
    in_either_precision,
)
from testgen.model.operator import Operator
from testgen.model.parameters import COUNT
from testgen.model.ports import Port, PortKind, Shape, Shapes, shape_from
from testgen.model.settings import setting
from testgen.model.tensor import Tensor, Tensors, shapes_of
from testgen.quant import exact
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import Rounding, check_accumulator
from testgen.quant.scheme import Quantization

_CONSTANT = PortKind.CONSTANT
_STATE_TYPES = {"int8": ("int16", "int8"), "float32": ("float32",)}
_BIAS_TYPES = {"int8": ("int32",), "float32": ("float32",)}


def _check_has_bias(case: Case) -> None:
    if case.bias is None and case.dtype == "float32":
        raise UnsupportedError("no float32 svdf without a bias, on which it asserts; give one")


_NO_BIAS = MicroDefect(
    lambda case: case.bias is None,
    "TFLite Micro reads the scale of svdf's bias when there is none",
    crashes=True,
)


def _in_tensorflow(case: Case, tensorflow: TensorFlow) -> Answer:
    if case.dtype == "float32":
        return tensorflow.reference_kernel(case)
    check_symmetric(case)
    if case.tensors["state"].dtype != "int16":
        raise UnsupportedError("no int8 state, which it would read as int16")
    with_relu = replace(case, params={**case.params, "activation": "relu"})
    return tensorflow.reference_kernel(with_relu, "with ReLU, which it demands and then ignores")


@dataclass(frozen=True)
class Svdf(Operator):
    name = "svdf"
    dtypes = ("int8", "float32")
    ports = (
        Port("input", axes="steps, batch, depth"),
        Port("feature_weights", _CONSTANT, "units * rank, depth"),
        Port("time_weights", _CONSTANT, "units * rank, memory", _STATE_TYPES),
        Port("bias", _CONSTANT, "units", _BIAS_TYPES, True, scale_of=("state", "time_weights")),
        Port("state", PortKind.STATE, "steps, batch, units * rank * memory"),
        Port("output", PortKind.OUTPUT, "steps, batch, units"),
    )
    builtins = (
        Builtin(
            "SVDF",
            ignored=("asymmetric_quantize_inputs",),
            micro_check=in_either_precision,
            micro_asserts=_check_has_bias,
            micro_defects=(_NO_BIAS,),
            micro_arena=lambda case: (
                8 * case.input.shape[1] * len(case.tensors["time_weights"].data)
            ),
            in_tensorflow=_in_tensorflow,
        ),
    )

    rank: int = setting(COUNT, 1, "Filters for each unit of the output.")
    activation: str = activation_alone(
        ACTIVATION,
        "none",
        "Fused activation. int8 ignores it, as the frameworks do.",
        floats_only=True,
    )

    class Params(NamedTuple):
        feature: Multiplier
        time: Multiplier

    def assemble(self, name: str, tensors: Tensors, **options: Any) -> Case:
        """Unless `state` gives its Quantization, the state's scale is fitted to the features.

        A bias of floats is quantized at state scale x time weight scale.
        """
        tensors = dict(tensors)
        checks.output_shapes(self, shapes_of(tensors))
        checks.check_types(self, tensors, self.ports[:3])
        if tensors["input"].quantization is not None:
            weights = tensors["time_weights"]
            scale = options["state"] = options.get("state") or fitted_state(tensors)
            if "bias" in tensors:
                product = bias_quantization(Tensor(np.zeros(1, weights.dtype), scale), weights)
                tensors["bias"] = quantized_bias(tensors["bias"], tensors["input"], product, 32)
        return super().assemble(name, tensors, **options)

    def output_shape(self, *shapes: Shape | None) -> tuple[Shape, Shape]:
        named = {port.name: shape for port, shape in zip(self.ports, shapes, strict=False) if shape}
        sizes = self.sizes(named)
        return shape_from(self.ports[-2], sizes), shape_from(self.ports[-1], sizes)

    def dtypes_of(self, port: Port, tensors: Tensors) -> tuple[str, ...]:
        if port.kind is PortKind.STATE:
            return (tensors["time_weights"].dtype,)
        return super().dtypes_of(port, tensors)

    def depth(self, shapes: Shapes) -> int:
        return 2 + shapes["input"][-1] // shapes["time_weights"][-1]

    def real(self, x: Array, feature: Array, time: Array, bias: Array | None) -> Inexact:
        features = exact.biased_float_sums(feature_sums, x, feature, np.zeros(1, "f4"), x.shape[-1])
        state = memories_of(features.values, time.shape[1]).astype(np.float32)
        bias, depth = np.zeros(1, "f4") if bias is None else bias, self.rank * time.shape[1]
        output = exact.biased_float_sums(self.unit_sums, state, time, bias, depth)
        # A kernel's own state may be off by the features' tolerance, under each time weight.
        ones = np.ones_like(state[:1, :1])
        gain = float(exact.magnitude_sums(self.unit_sums, ones, time, depth).max())
        tolerance = max(features.tolerance, output.tolerance + 1.001 * gain * features.tolerance)
        return Inexact((state, output.values), tolerance and exact.rounded_up(tolerance))

    def prepare(self, x: Tensor, feature: Tensor, time: Tensor, _: Any, *written: Tensor) -> Params:
        """In float32, as TensorFlow does."""
        state, y = written
        to_state = x.scale * feature.scale / state.scale
        to_output = state.scale * time.scale / y.scale
        return self.Params(Multiplier.of(to_state), Multiplier.of(to_output))

    def evaluate(self, params: Params, x: Tensor, feature: Tensor, *others: Any) -> Any:
        time, bias, state, y, rule = others
        sums = exact.integer_sums(feature_sums, x.centred, feature.centred, x.shape[-1])
        features = params.feature(sums, rule)
        # It saturates before the zero point is added, and so can wrap after all.
        codes = wrapped(np.clip(features, *state.code_range) + state.zero_point, state.bits)
        memories = memories_of(codes - state.zero_point, time.shape[1])
        return memories + state.zero_point, self.from_state(params, memories, time, bias, y, rule)

    def from_state(
        self, params: Params, memories: Array, time: Tensor, bias: Any, y: Tensor, rule: Rounding
    ) -> Array:
        offset = 0 if bias is None else bias.data.astype(np.int64)
        # Kernels add these in any order, so their magnitudes must fit too.
        check_accumulator(self.unit_sums(np.abs(memories), np.abs(time.centred)) + abs(offset), 32)
        return params.time(self.unit_sums(memories, time.centred) + offset, rule, y.zero_point)

    def unit_sums(self, memories: Array, time: Array) -> Array:
        """Over the memories of each unit's filters."""
        products = memories.reshape(*memories.shape[:2], -1) * time.ravel()
        sums: Array = products.reshape(*memories.shape[:2], len(time) // self.rank, -1).sum(axis=-1)
        return sums

    def remarks(self, case: Case) -> list[str]:
        state = [f"{case.tensors['state'].dtype} state"] * (case.dtype == "int8")
        return state + super().remarks(case)


def feature_sums(x: Array, weights: Array) -> Array:
    sums: Array = x @ weights.T
    return sums


def memories_of(features: Array, length: int) -> Array:
    """[step, batch, filter, age] from [step, batch, filter], with the newest last."""
    padded = np.pad(features, ((length - 1, 0), (0, 0), (0, 0)))
    return np.lib.stride_tricks.sliding_window_view(padded, length, axis=0)


def fitted_state(tensors: Tensors, zero_point: int = 0, share: float = 1) -> Quantization:
    """`share` of the largest feature just fits, on either side of the zero point."""
    x, weights = tensors["input"], tensors["feature_weights"]
    top = tensors["time_weights"].code_range[1]
    largest = max(int(np.abs(feature_sums(x.centred, weights.centred)).max()), top // 16)
    steps = share * largest / (top - 1 - abs(zero_point))
    return Quantization(x.scale.astype(np.float64) * weights.scale * steps, np.array([zero_point]))
