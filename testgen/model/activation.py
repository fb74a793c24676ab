"""Fused activations, and the bounds that they put on an output."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from testgen.errors import InputError, UnsupportedError
from testgen.model.parameters import RANGE, Kind, Parameter, choice
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensor, Tensors
from testgen.quant.arrays import FLOAT32_MAX, round_away

if TYPE_CHECKING:
    from testgen.model.case import Case

# In the order of TensorFlow Lite's ActivationFunctionType.
BOUNDS = {
    "none": (-math.inf, math.inf),
    "relu": (0.0, math.inf),
    "relu_n1_to_1": (-1.0, 1.0),
    "relu6": (0.0, 6.0),
}
ACTIVATIONS = ("none", "relu", "relu6", "relu_n1_to_1")
_ALIASES = {"relu1": "relu_n1_to_1", "relu-1..1": "relu_n1_to_1"}
ACTIVATION = choice(*BOUNDS, aliases=_ALIASES)._replace(c_enum="activation")
ACTIVATION_FIELD = Parameter(
    "activation", ACTIVATION, "Fused activation; `clamp` already includes it."
)
_IN_TFLITE = ("fused_activation_function",)
CLAMP_FIELD = Parameter(
    "clamp", RANGE, "The bounds of the output, as codes, or as floats for float32."
)


class ActivationSetting(Setting):
    def words(self, setting: Parameter, case: "Case") -> str | None:
        activation: str = case.params["activation"]
        return None if activation == setting.default else activation


class _ClampSetting(Setting):
    """A kernel is told the bounds that the activation or the explicit clamp comes to."""

    stand_in = "without the explicit clamp, which testgen applied afterwards"

    def told(self, name: str, operator: Any, tensors: Tensors) -> dict[str, Any]:
        if operator.clamp is None:
            return {name: activation_clamp(operator.activation, tensors["output"])}
        return {name: _explicit_clamp(operator.clamp, tensors["output"])}

    def restored(self, name: str, params: Mapping[str, Any], tensors: Tensors) -> Any:
        if name not in params or params[name] == activation_clamp(
            params.get("activation", "none"), tensors["output"]
        ):
            return None
        return _explicit_clamp(params[name], tensors["output"])

    def words(self, setting: Parameter, case: "Case") -> str | None:
        clamp = vars(case.operator)["clamp"]
        return clamp and setting.in_words(clamp)

    def in_tflite(self, name: str, case: "Case") -> None:
        check_fused_clamp(case)

    def for_oracle(self, case: "Case") -> "Case":
        operator: Any = case.operator
        if operator.clamp is None:
            return case
        params = {**case.params, "clamp": activation_clamp("none", case.output)}
        return replace(case, operator=replace(operator, clamp=None), params=params)

    def check(self, operator: Any) -> None:
        if operator.clamp is not None and operator.activation != "none":
            raise InputError("Give an activation or a clamp, not both.")


def fused_activation() -> Any:
    way = ActivationSetting((ACTIVATION_FIELD,), tflite=_IN_TFLITE)
    return setting(ACTIVATION, "none", "Fused activation.", way)


def activation_alone(kind: Kind, default: str, help: str, floats_only: bool = False) -> Any:
    """For an operator that takes no explicit clamp. Its kernel is told the bounds all the same."""

    def resolve(operator: Any, tensors: Tensors) -> dict[str, Any]:
        ignored = floats_only and tensors["output"].quantization is not None
        clamp = activation_clamp("none" if ignored else operator.activation, tensors["output"])
        return {"activation": operator.activation, "clamp": clamp}

    way = ActivationSetting((ACTIVATION_FIELD, CLAMP_FIELD), resolve, tflite=_IN_TFLITE)
    return setting(kind, default, help, way)


def explicit_clamp() -> Any:
    return setting(RANGE, None, CLAMP_FIELD.help, _ClampSetting())


def check_fused_clamp(case: "Case") -> None:
    """For runtimes that take an activation and not the bounds themselves."""
    if vars(case.operator).get("clamp") and case.params["clamp"] != activation_clamp(
        "none", case.output
    ):
        raise UnsupportedError("no explicit clamp; use a fused activation")


def activation_clamp(activation: str, output: Tensor) -> tuple[float, float]:
    """The activation's bounds in the output's own units: codes, or floats."""
    low, high = BOUNDS[activation]
    if output.dtype == "float32":
        return max(low, -FLOAT32_MAX), min(high, FLOAT32_MAX)
    if activation == "none":
        return output.code_range
    if output.quantization is None:
        return int(low), int(min(high, output.code_range[1]))
    return _nearest_code(low, output), _nearest_code(high, output)


def _nearest_code(bound: float, output: Tensor) -> int:
    """By a float32 division, with ties away from zero."""
    steps = min(max(bound / output.scale.item(), -(2.0**20)), 2.0**20)
    code: int = int(round_away(np.array(steps, np.float32))) + output.zero_point.item()
    lowest, highest = output.code_range
    return min(max(code, lowest), highest)


def _explicit_clamp(clamp: tuple[float, float], output: Tensor) -> tuple[float, float]:
    if output.dtype == "float32":
        return float(np.float32(clamp[0])), float(np.float32(clamp[1]))
    lowest, highest = output.code_range
    if any(bound != int(bound) or not lowest <= bound <= highest for bound in clamp):
        raise InputError(
            f"A clamp on {output.dtype} is two codes from {lowest} to {highest}, "
            f"not {clamp[0]:g},{clamp[1]:g}."
        )
    return int(clamp[0]), int(clamp[1])


def range_to_show(low: float, high: float, activation: str) -> tuple[float, float]:
    """The part of [low, high] that an output should span.

    A converter would cut the range at the activation's bounds, and saturation would then hide a
    missing clamp. So a margin is kept beyond each.
    """
    floor, ceiling = BOUNDS[activation]
    inside_low, inside_high = (min(max(end, floor), ceiling) for end in (low, high))
    margin = (inside_high - inside_low) / 4
    if margin == 0:
        return low, high
    return max(low, inside_low - margin), min(high, inside_high + margin)
