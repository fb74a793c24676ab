"""Fused activations, and the bounds that they put on an output."""

import math

import numpy as np

from testgen.errors import InputError
from testgen.parameters import choice
from testgen.quant.arrays import FLOAT32_MAX, round_away
from testgen.tensor import Tensor

# In the order of TensorFlow Lite's ActivationFunctionType.
BOUNDS = {
    "none": (-math.inf, math.inf),
    "relu": (0.0, math.inf),
    "relu_n1_to_1": (-1.0, 1.0),
    "relu6": (0.0, 6.0),
}
ACTIVATION = choice(*BOUNDS, aliases={"relu1": "relu_n1_to_1", "relu-1..1": "relu_n1_to_1"})


def activation_clamp(activation: str, output: Tensor) -> tuple[float, float]:
    """The activation's bounds in the output's own units: codes, or floats."""
    low, high = BOUNDS[activation]
    if output.quantization is None:
        return max(low, -FLOAT32_MAX), min(high, FLOAT32_MAX)
    if activation == "none":
        return output.code_range
    return _nearest_code(low, output), _nearest_code(high, output)


def _nearest_code(bound: float, output: Tensor) -> int:
    """By a float32 division, with ties away from zero."""
    steps = min(max(bound / output.scale.item(), -(2.0**20)), 2.0**20)
    code: int = int(round_away(np.array(steps, np.float32))) + output.zero_point.item()
    lowest, highest = output.code_range
    return min(max(code, lowest), highest)


def explicit_clamp(clamp: tuple[float, float], output: Tensor) -> tuple[float, float]:
    if output.quantization is None:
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
