"""Solves for codes, scales and biases that put a weighted sum's results where faults show."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from testgen.cases.base_recipe import CaseRequest, hint
from testgen.cases.formats import usual_rounding
from testgen.cases.recipe import ZeroPoint
from testgen.model.activation import activation_clamp
from testgen.model.calibration import bias_quantization, effective_scale
from testgen.model.parameters import FLAG, INTEGERS, POSITIVES, Declared
from testgen.model.tensor import Tensor
from testgen.quant.arrays import INT32_MAX, Array, Int64Array, keep_bits, storage_type
from testgen.quant.rounding import RULES, Rounding, quantize_multiplier, real_factor
from testgen.quant.scheme import Quantization

Data = Literal["full", "small", "same_sign", "opposite_sign", "peak", "ends", "ramp"]
Limit = Literal["none", "saturate", "explicit"]
FilterZeroPoints = Literal["none", "one", "each"]

# Attempts start with results past both bounds in every channel. They go on with one bound in a few
# channels, which suits lumpy sums, and at last leave the bounds alone.
_BOLD_ATTEMPTS, _BOUNDED_ATTEMPTS, ATTEMPTS = 2, 40, 200
# Reduced rounding takes factors below 128. Under a whole number, a sum that wrapped at 32 bits
# would wrap back when it is scaled.
_LARGEST_FACTOR = 97.31


@dataclass(frozen=True)
class Values(Declared):
    """What a case's numbers should be like."""

    data: Data = hint(Data, "full")
    """`full` spans the types. `small` stays near the zero point, for factors around and above one.
    `same_sign` and `opposite_sign` put the inputs at the top or bottom, and give each channel's
    large weights one sign. `peak` is the same within a few codes of the extremes. `ends` uses only
    the extremes, the lowest weight code included. `ramp` walks each accumulator in steps of one
    over a rounding threshold."""
    limit: Limit = hint(Limit, "none")
    """`none` keeps results inside the type, unless there is an activation. The others put some
    beyond each bound: the type's, or those of a clamp that is chosen for the case."""
    input_zero_point: ZeroPoint = hint(ZeroPoint, "inside")
    output_zero_point: ZeroPoint = hint(ZeroPoint, "inside")
    filter_zero_points: FilterZeroPoints = hint(FilterZeroPoints, "none")
    """For int8 weights: `one` for all channels, or one for `each`. uint8 always has one."""
    per_channel: bool = hint(FLAG, True)
    dyadic: bool = hint(FLAG, False)
    """Factors of two significant bits, which make exact ties."""
    factors: tuple[float, ...] = hint(POSITIVES, ())
    targets: tuple[int, ...] = hint(INTEGERS, ())
    scales: tuple[float, float] | None = hint(POSITIVES)
    """For a ramp: each channel's effective scale, the code at its threshold, and the input and
    output scales."""


class Problem(NamedTuple):
    """What the solver must know of the operator and its shapes."""

    product_sums: Callable[[Int64Array, Int64Array], Int64Array]
    """From centred inputs and weights to sums with output channels last."""
    activation: str
    has_bias: bool
    exact_product: bool
    """Whether input scale x weight scale must be exact in float32."""


class Solution(NamedTuple):
    input: Tensor
    filter: Tensor
    bias: Tensor | None
    output: Quantization
    clamp: tuple[float, float]


class Solver:
    def __init__(self, values: Values, problem: Problem, request: CaseRequest) -> None:
        number_format = self.format = request.format
        self.values, self.draw = values, request.draw
        self.product_sums, self.activation, self.has_bias, self.exact_product = problem
        self.retries = 0 if request.hurried else ATTEMPTS
        self.lowest, self.highest = number_format.activation_range
        self.per_channel = values.per_channel and number_format.signed
        bias_dtype = f"int{number_format.bias_bits}" if self.has_bias else None
        self.rounding = usual_rounding(number_format.dtype, bias_dtype)

    def solve(self, input_shape: tuple[int, ...], filter_shape: tuple[int, ...]) -> Solution:
        bounded = (self.values.limit, self.activation) != ("none", "none")
        for attempt in count():
            self.last = attempt == self.retries
            self.bold = attempt < _BOLD_ATTEMPTS
            self.past_bounds = bounded and attempt < _BOUNDED_ATTEMPTS
            if solution := self._attempt(input_shape, filter_shape):
                return solution
        raise AssertionError("the last attempt takes any data")

    def _attempt(
        self, input_shape: tuple[int, ...], filter_shape: tuple[int, ...]
    ) -> Solution | None:
        values, filters = self.values, filter_shape[0]
        input_zero, weight_zero, output_zero = self._zero_points()
        image = self._inputs(input_shape, input_zero, math.prod(filter_shape[1:]))
        weights = self._weights(filter_shape, weight_zero)
        weight_zeros = np.array([weight_zero])
        if values.filter_zero_points == "each" and self.per_channel:
            weight_zeros = weight_zero // (1 + np.arange(filters))
        sums = self.product_sums(image - input_zero, weights).reshape(-1, filters)

        input_scale, output_scale = self._scales(output_zero)
        output = self._activations(np.array([output_zero]), output_scale, output_zero)
        clamp = self._clamp(output)
        low, high = clamp[0] - output_zero, clamp[1] - output_zero
        factor = self._factors(sums, low, high)
        weight_quantization = Quantization(
            factor * (output_scale / input_scale),
            weight_zeros,
            0 if self.per_channel else None,
            self.format.weight_bits,
        )
        codes = (weights.T + weight_zeros).T
        tensors = {
            "input": self._activations(image, input_scale, input_zero),
            "filter": Tensor(self._stored(codes, 8), weight_quantization),
        }
        multiplier, shift = quantize_multiplier(
            effective_scale(tensors["input"], tensors["filter"], output, filters)
        )

        bias = None
        if self.has_bias:
            offsets = self._bias(sums, multiplier, shift, low, high)
            quantization = bias_quantization(tensors["input"], tensors["filter"])
            bias = Tensor(offsets.astype(f"int{self.format.bias_bits}"), quantization)
            sums = sums + offsets
        takes_any = values.data == "ramp" or self.last
        if not (
            takes_any or self._is_telling(RULES[self.rounding](sums, multiplier, shift), low, high)
        ):
            return None
        assert output.quantization is not None
        return Solution(tensors["input"], tensors["filter"], bias, output.quantization, clamp)

    def _stored(self, codes: Array, bits: int) -> Array:
        return codes.astype(storage_type(bits, self.format.signed))

    def _activations(self, codes: Array, scale: float, zero_point: int) -> Tensor:
        quantization = Quantization(np.array([scale]), np.array([zero_point]))
        return Tensor(self._stored(codes, self.format.activation_bits), quantization)

    def _zero_points(self) -> tuple[int, int, int]:
        """Of the input, weights and output. Magnitudes differ, so no mix-up or sign cancels."""
        if self.format.dtype == "int16":
            return 0, 0, 0
        values, middle = self.values, self.lowest + 128
        centred = not self.has_bias or self.activation == "relu_n1_to_1"
        first, weight, last = self.draw.integers(np.array([2, 5, 2]), np.array([12, 20, 12]), 3)
        signs = self.draw.signs(3)
        inside_input = signs[0] * (2 * first if centred else 8 * first)
        inside_output = signs[2] * ((2 if centred else 6) * last + 1)

        is_offset = values.filter_zero_points != "none" or not self.format.signed

        def place(wanted: ZeroPoint, inside: int) -> int:
            # uint8's lowest is 0, which hides every zero-point fault. Only "zero" may do that.
            ends = {"lowest": self.lowest or 1, "highest": self.highest, "zero": 0}
            return ends.get(wanted, middle + inside)

        return (
            place(values.input_zero_point, int(inside_input)),
            middle + int(signs[1] * weight) if is_offset else 0,
            place(values.output_zero_point, int(inside_output)),
        )

    def _inputs(self, shape: tuple[int, ...], zero_point: int, depth: int) -> Int64Array:
        draw, data, lowest, highest = self.draw, self.values.data, self.lowest, self.highest
        if data == "ramp":
            pixels = math.prod(shape[:-1])
            steps = np.arange(pixels, dtype=np.int64) + zero_point - pixels // 2
            return np.repeat(steps, shape[-1]).reshape(shape)
        if data == "small":
            reach = 3 * (highest - lowest + 1) // 256
            near = max(zero_point - reach, lowest), min(zero_point + reach, highest)
            return draw.integers(*near, shape)
        if data == "ends":
            return lowest + draw.integers(0, 1, shape) * (highest - lowest)
        if data == "full":
            codes = draw.integers(lowest, highest, shape)
            if codes.size >= 8:
                codes.flat[draw.integers(0, codes.size - 1, 2)] = lowest, highest
            return codes
        if self.format.dtype == "int16" and self.rounding is not Rounding.REDUCED:
            highest = min(highest, INT32_MAX // (depth * 130))
            lowest = -highest - 1
        if data == "peak":
            # A few inputs step back, so that the sums differ and yet the factor stays near one.
            return highest - (draw.integers(0, depth, shape) < 4)
        inward = draw.integers(0, (highest - lowest) // 5, shape)
        return lowest + inward if data == "opposite_sign" else highest - inward

    def _weights(self, shape: tuple[int, ...], zero_point: int) -> Int64Array:
        """Less their zero point. None is zero, so that every product counts."""
        draw, data = self.draw, self.values.data
        offset = zero_point if self.format.signed else zero_point - 128
        top = 7 if self.format.dtype == "int4" else 127 - abs(offset)
        channel = np.arange(shape[0]).reshape(-1, *[1] * (len(shape) - 1))
        alternating = 1 - 2 * ((channel + draw.integer(0, 1)) % 2)
        if data == "ramp":
            return np.full(shape, 1 - 2 * (channel // 2 % 2), np.int64)
        if data == "ends":
            return np.where(draw.signs(shape) < 0, -top - 1, top)
        if data in ("same_sign", "opposite_sign", "peak"):
            least = top - 2 if data == "peak" else top * 3 // 4
            one_signed: Int64Array = draw.integers(least, top, shape) * alternating
            return one_signed
        # Unequal reaches give neighbouring channels unequal shifts.
        reaches = np.array([1, 3, 2, 12, 1, 5, 40] if data == "small" else [127, 45, 127, 20, 90])
        picked = reaches[channel % len(reaches) * self.per_channel]
        reach = np.minimum(picked if data == "small" else np.maximum(picked * top // 127, 3), top)
        return draw.integers(np.maximum(reach // 16, 1), reach, shape) * draw.signs(shape)

    def _scales(self, output_zero: int) -> tuple[float, float]:
        """Of the input and output, with an activation's bounds strictly inside the type."""
        if self.values.scales and not self.exact_product:
            return self.values.scales
        share, input_scale, output_scale = self.draw.uniform(
            np.array([0.6, 0.004, 0.01]), np.array([0.9, 0.09, 0.3]), 3
        )
        above, below = self.highest - output_zero, output_zero - self.lowest
        if self.activation == "relu6":
            output_scale = 6 / (share * above)
        elif self.activation == "relu_n1_to_1":
            output_scale = 1 / (share * min(above, below))
        if self.values.dyadic:
            # A power of two multiplies exactly, even for uint8's float32 product.
            input_scale, output_scale = 1 / 32, keep_bits(np.array([output_scale]), 12)[0]
        if self.exact_product:
            input_scale = 1 / 64
        return float(np.float32(input_scale)), float(np.float32(output_scale))

    def _clamp(self, output: Tensor) -> tuple[float, float]:
        if self.values.limit != "explicit":
            return activation_clamp(self.activation, output)
        span = self.highest - self.lowest
        below, above = self.draw.integers(span // 12, span // 4, 2).tolist()
        return self.lowest + below, self.highest - above

    def _factors(self, sums: Int64Array, low: float, high: float) -> Array:
        """Effective scales that spread each channel's results over the codes low..high."""
        values, (pixels, filters) = self.values, sums.shape
        if values.factors:
            given = np.array(values.factors)
            return given if self.per_channel else given[[filters // 2]]
        least, most = sums.min(axis=0), sums.max(axis=0)
        if not self.past_bounds:
            share = self.draw.uniform(0.5, 0.92, filters)
        elif self._spans_both_bounds(pixels, filters):
            share = self.draw.uniform(1.1, 1.4, filters)
        else:
            share = self.draw.uniform(0.5, 0.9 if self.has_bias else 1.5, filters)
        if self.has_bias:
            spread = most - least
            if pixels < 4 and values.data != "peak":
                spread = np.maximum(spread, np.maximum(most, -least) // 2)
            factor = share * (high - low) / np.maximum(spread, 1)
        else:
            # At a bound of zero, as under ReLU, no factor brings that side's results inside.
            up, down = (high or -low) / np.maximum(most, 1), (-low or high) / np.maximum(-least, 1)
            factor = share * np.minimum(up, down)
        factor = np.minimum(factor, _LARGEST_FACTOR * share / 1.5)
        if not self.per_channel:
            factor = np.sort(factor)[[(filters - 1) // 2 * (self.past_bounds and self.bold)]]
        # Rounding down must not undo the reach past the bounds.
        return keep_bits(factor * (1.2 if self.past_bounds else 1), 2) if values.dyadic else factor

    def _spans_both_bounds(self, pixels: int, filters: int) -> bool:
        return filters == 1 or (pixels >= 8 and self.bold)

    def _bias(
        self, sums: Int64Array, multiplier: Int64Array, shift: Int64Array, low: float, high: float
    ) -> Int64Array:
        """Places each channel's results, with one of them on or just beside a threshold."""
        pixels, filters = sums.shape
        channel = np.arange(filters)
        factor = np.maximum(real_factor(multiplier, shift, self.rounding), 2.0**-32)
        if self.values.data == "ramp":
            targets = self._ramp_targets(factor, low, high)
            return self._thresholds(targets, multiplier, shift, factor)

        least, most = sums.min(axis=0), sums.max(axis=0)
        slack = (high - low) - (most - least) * factor
        start = low + self.draw.uniform(0.1, 0.9, filters) * slack
        if self.past_bounds and not self._spans_both_bounds(pixels, filters):
            beyond = (high - low) * self.draw.uniform(0.02, 0.1, filters)
            turn = (channel + self.draw.integer(0, 3)) % min(
                2 if pixels > 2 and self.bold else 5, filters
            )
            start = np.select([turn == 0, turn == 1], [low + slack + beyond, low - beyond], start)
        bias: Int64Array = np.rint(start / factor).astype(np.int64) - least

        # Kernels treat the last pixels apart, so the picks start there.
        picked = sums[(pixels - 1 - channel // 2) % pixels, channel] + bias
        code = RULES[self.rounding](picked, multiplier, shift)
        # An exact tie is the first sum of a positive code, and the last of a negative one.
        first = (code > 0) ^ (self.draw.integers(0, 3, filters) == 0)
        edge = self._thresholds(code + ~first, multiplier, shift, factor) - ~first
        bias += (edge - picked) * (factor < 1)
        return bias

    def _ramp_targets(self, factor: Array, low: float, high: float) -> Int64Array:
        """Codes of both signs, as far out as the accumulator allows."""
        if self.values.targets:
            return np.array(self.values.targets, np.int64)
        room = 2.0**46 if self.rounding is Rounding.REDUCED else 2.0**31 - 2.0**10
        positive = np.arange(factor.size) % 2 == 0
        inside = np.maximum(np.where(positive, high, -low) - 6 * factor - 1, 0)
        reach = np.minimum(inside, room * factor + 0.5)
        steps = np.maximum(reach * self.draw.uniform(0.3, 1, factor.size), reach >= 1).astype(int)
        # Code 1 begins at +0.5 and code 0 at -0.5.
        targets: Int64Array = np.where(positive, steps, 1 - steps)
        return targets

    def _thresholds(
        self, codes: Int64Array, multiplier: Int64Array, shift: Int64Array, factor: Array
    ) -> Int64Array:
        """For each channel, the smallest accumulator that scales to `codes` or more."""
        nearby = np.rint((codes - 0.5) / factor).astype(np.int64) + np.arange(-3, 4)[:, None]
        below = RULES[self.rounding](nearby, multiplier, shift) < codes
        thresholds: Int64Array = nearby[0] + below.sum(axis=0)
        if self.rounding is not Rounding.REDUCED:
            thresholds = np.clip(thresholds, 64 - INT32_MAX, INT32_MAX - 64)
        return thresholds

    def _is_telling(self, scaled: Int64Array, low: float, high: float) -> bool:
        """Whether results vary, mostly escape the clamp, and pass its bounds where they should."""
        inside = scaled[(scaled >= low) & (scaled <= high)]
        if 2 * inside.size < scaled.size or len(set(inside.tolist())) < min(inside.size, 3):
            return False
        if not self.past_bounds or scaled.size < 6:
            return True
        return bool(scaled.min() < low and scaled.max() > high)
