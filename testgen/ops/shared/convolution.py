"""What Conv2D and its depthwise form share: weights that slide over an NHWC image."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from testgen.case import Case
from testgen.ops.shared.layer import Shape, Shapes, shapes_of
from testgen.ops.shared.weighted import Weighted
from testgen.ops.shared.window import PADDING, STRIDE, Pads, Pair, Window, named_padding, window_of
from testgen.parameters import PAIR, Parameter
from testgen.quant.arrays import Array
from testgen.tensor import Tensor

DILATION = Parameter("dilation", PAIR, "Step between a window's taps: height, width.", (1, 1))
WINDOW_SETTINGS = (
    STRIDE,
    DILATION,
    Parameter("padding", PADDING, "A rule, or top, bottom, left and right.", "valid"),
)

_PATCH_ELEMENTS_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class Convolution(Weighted):
    stride: Pair = (1, 1)
    dilation: Pair = (1, 1)
    padding: str | Pads = "valid"

    def window(self, image: Shape, weights: Shape) -> Window:
        return _window(image[1:3], weights[1:3], self.stride, self.dilation, self.padding)

    def slid_shape(self, image: Shape, weights: Shape) -> Shape:
        window = self.window(image, weights)
        window.check(image[0], image[3])
        return (image[0], *window.output, weights[self.channel_axis])

    def geometry(self, shapes: Shapes) -> dict[str, Any]:
        padding = self.padding if isinstance(self.padding, str) else "explicit"
        pads = self.window(shapes["input"], shapes["filter"]).pads
        return {**super().geometry(shapes), "padding": padding, "pads": pads}

    def for_oracle(self, case: Case) -> Case:
        if isinstance(self.padding, str):
            return super().for_oracle(case)
        zero = 0 if case.rounding is None else int(case.input.zero_point[0])
        padded = Tensor(window_of(case).pad(case.input.data, zero), case.input.quantization)
        operator, tensors = replace(self, padding="valid"), {**case.tensors, "input": padded}
        params = {**case.params, **operator.geometry(shapes_of(tensors))}
        return operator.for_oracle(replace(case, operator=operator, params=params, tensors=tensors))

    def tflite_settings(self, case: Case) -> dict[str, Any]:
        padding = named_padding(case)
        return {**super().tflite_settings(case), "padding": padding}


@lru_cache(maxsize=16)  # Making a case asks for it at every step.
def _window(image: Pair, kernel: Pair, stride: Pair, dilation: Pair, padding: str | Pads) -> Window:
    return Window(image, kernel, stride, dilation).with_padding(padding)


def correlate(window: Window, image: Array, weights: Array) -> Array:
    """With OHWI weights."""
    return multiply_patches(window.patches(window.pad(image)), weights)


def multiply_patches(patches: Array, weights: Array) -> Array:
    """One matrix product for each group, in pieces where the copied patches would be large."""
    pixels = patches.shape[:3]
    if patches.size > _PATCH_ELEMENTS_AT_ONCE and max(pixels) > 1:
        axis = pixels.index(max(pixels))
        halves = np.array_split(patches, 2, axis)
        return np.concatenate([multiply_patches(half, weights) for half in halves], axis)
    count, group_channels = math.prod(pixels), weights.shape[3]
    groups = patches.shape[5] // group_channels
    if groups == 1:
        windows = np.ascontiguousarray(patches).reshape(count, -1)
        products: Array = windows @ weights.reshape(len(weights), -1).T
        return products.reshape(*pixels, len(weights))
    rows = patches.reshape(count, -1, groups, group_channels).transpose(2, 0, 1, 3)
    columns = weights.reshape(groups, len(weights) // groups, -1).transpose(0, 2, 1)
    sums: Array = np.ascontiguousarray(rows).reshape(groups, count, -1) @ columns
    return sums.transpose(1, 0, 2).reshape(*pixels, len(weights))
