"""Random float32 data on which a dropped product always exceeds the tolerance."""

import math

import numpy as np

from testgen.cases.draw import Draw, Shape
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


def reals_to_quantize(
    draw: Draw, input_shape: Shape, filter_shape: tuple[int, ...], activation: str
) -> tuple[Array, Array, Array]:
    """Off-centre ranges give non-zero zero points, and unequal gains give unequal scales."""
    filters, depth = filter_shape[0], math.prod(filter_shape[1:])
    spread = output_spread(activation)
    image = draw.uniform(-draw.number(0.3, 0.8), 1, input_shape) * draw.signs(1)
    gains = draw.uniform(0.3, 1, (filters, *[1] * (len(filter_shape) - 1)))
    weights = draw.uniform(-1, 1, filter_shape) * (gains * (5 * spread / math.sqrt(depth)))
    # A positive bias keeps most results clear of a bound at zero.
    signs = 1.5 if activation in ("relu", "relu6") else draw.signs(filters) * 0.7
    return image, weights, draw.uniform(0.2, 1, filters) * signs * spread
