"""Random float32 data on which a dropped product always exceeds the tolerance."""

import math

import numpy as np

from testgen.ops.shared.draw import Draw, Shape
from testgen.quant.arrays import Array, power_of_two_above

# Past this depth, float32's worst-case error nears the smallest product, 1/16.
_DEEPEST_INEXACT_SUM = 1024


def output_spread(activation: str) -> float:
    """A standard deviation that puts results on both sides of the activation's bounds."""
    return 0.8 if activation == "relu_n1_to_1" else 3.0


def float_operands(
    draw: Draw, input_shape: Shape, filter_shape: tuple[int, ...], activation: str
) -> tuple[Array, Array, Array]:
    """Inputs, weights and a bias whose results mostly lie between the activation's bounds.

    Deep sums get values of so few bits that float32 adds them exactly, in any order.
    """
    depth = math.prod(filter_shape[1:])
    bits = 24 if depth <= _DEEPEST_INEXACT_SUM else max((24 - depth.bit_length()) // 2, 0)

    def away_from_zero(shape: Shape) -> Array:
        signed = draw.uniform(-0.75, 0.75, shape)
        magnitude = np.ceil((np.abs(signed) + 0.25) * 2**bits) / 2**bits
        values: Array = np.copysign(magnitude, signed).astype(np.float32)
        return values

    gain = power_of_two_above(1.6 * output_spread(activation) / math.sqrt(depth))
    image, weights = away_from_zero(input_shape), away_from_zero(filter_shape) * np.float32(gain)
    bias = away_from_zero(filter_shape[0])
    return image, weights, np.abs(bias) * 4 if activation in ("relu", "relu6") else bias / 2
