"""A Conv2D kernel as index arithmetic on flat memory, with every step open to a fault."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from testgen.case import Case
from testgen.ops.shared.convolution import multiply_patches
from testgen.ops.shared.layer import centred
from testgen.ops.shared.mutants import in_tail, unwritten
from testgen.ops.shared.output_stage import OutputStage
from testgen.ops.shared.window import Pair, window_of
from testgen.quant.arrays import Array


def _unchanged(values: Array) -> Array:
    return values


@dataclass(frozen=True)
class KernelModel:
    case: Case
    fill: int
    """The byte that the output holds before the kernel runs."""
    image: Array
    """Less the zero point."""
    weights: Array
    zero_point: int
    stride: Pair
    dilation: Pair
    origin: Pair
    """The top and left pads."""
    bounds: tuple[float, float, float, float]
    """A tap counts if top <= y < bottom and left <= x < right. Otherwise it is `padding`."""
    pitches: Pair
    """Pixels from one batch, and from one row, to the next."""
    padding: float = 0
    row_index: Callable[[Array], Array] = _unchanged
    column_index: Callable[[Array], Array] = _unchanged
    address: Callable[[Array], Array] = _unchanged
    beyond: float | None = None
    """What memory outside the input holds, if it does not wrap round."""

    @cached_property
    def patches(self) -> Array:
        """[batch, row, column, tap row, tap column, channel]. Memory wraps round."""
        batches, rows, columns, _ = self.case.output.shape
        (_, height, width, _), channels = self.weights.shape, self.image.shape[3]
        y = self.row_index(self._coordinates(0, rows, height))[:, None, :, None]
        x = self.column_index(self._coordinates(1, columns, width))[None, :, None, :]
        top, bottom, left, right = self.bounds
        inside = (y >= top) & (y < bottom) & (x >= left) & (x < right)
        pixel = (
            np.arange(batches).reshape(-1, 1, 1, 1, 1) * self.pitches[0] + y * self.pitches[1] + x
        )
        address = self.address(pixel[..., None] * channels + np.arange(channels))
        values = self.image.ravel()[address % self.image.size]
        if self.beyond is not None:
            values = np.where((address >= 0) & (address < self.image.size), values, self.beyond)
        return np.where(inside[..., None], values, self.padding)

    @cached_property
    def stage(self) -> OutputStage:
        return OutputStage.of(self.case, self.sums(self.patches, self.weights))

    @cached_property
    def right(self) -> Array:
        return self.stage.output()

    def in_other_memory(self) -> "list[KernelModel]":
        return [replace(self, beyond=value) for value in (-255, 255)]

    def sums(self, patches: Array, weights: Array) -> Array:
        sums = multiply_patches(patches.astype(np.float64), weights.astype(np.float64))
        return sums.astype(self.image.dtype)

    def but(self, **changes: Any) -> Array:
        changed = replace(self, **changes)
        return self.with_patches(changed.patches, changed.weights)

    def with_patches(self, patches: Array, weights: Array | None = None) -> Array:
        return self.stage.but(sums=self.sums(patches, self.weights if weights is None else weights))

    def with_weights(self, weights: Array) -> Array:
        return self.with_patches(self.patches, weights.reshape(self.weights.shape))

    def with_products(self, total: Callable[[Array], Array]) -> Array:
        """`total` adds up products whose last axis runs over one filter's weights."""
        filters, groups = len(self.weights), self.groups
        rows = self.patches.reshape(*self.patches.shape[:5], groups, -1)
        rows = np.moveaxis(rows, 5, 3).reshape(*rows.shape[:3], groups, 1, -1)
        products = rows * self.weights.reshape(groups, filters // groups, -1)
        return self.stage.but(sums=total(products).reshape(self.stage.sums.shape))

    def where(self, region: Array, faulty: Array) -> Array:
        return np.where(region, faulty, self.right)

    @property
    def unwritten(self) -> Array:
        return unwritten(self.case, self.fill)

    @property
    def groups(self) -> int:
        return int(self.image.shape[3] // self.weights.shape[3])

    @property
    def size(self) -> Pair:
        return self.image.shape[1], self.image.shape[2]

    @property
    def batch(self) -> Array:
        """The batch index of each output, to broadcast."""
        return np.arange(len(self.right)).reshape(-1, 1, 1, 1)

    def channel_tail(self, block: int) -> Array:
        """The output channels that are left after whole blocks, in each group."""
        each = len(self.weights) // self.groups
        return in_tail(np.arange(len(self.weights)) % each, each, block)

    def pixel_tail(self, block: int) -> Array:
        _, rows, columns, _ = self.right.shape
        return in_tail(np.arange(rows * columns), rows * columns, block).reshape(rows, columns, 1)

    def _coordinates(self, axis: int, outputs: int, taps: int) -> Array:
        starts = np.arange(outputs)[:, None] * self.stride[axis] - self.origin[axis]
        coordinates: Array = starts + np.arange(taps) * self.dilation[axis]
        return coordinates


def kernel_for(case: Case, fill: int) -> KernelModel:
    window, operands = window_of(case), (case.input, case.tensors["filter"])
    image, weights = (centred(t) if case.rounding else t.data.astype(np.float64) for t in operands)
    height, width = window.image
    return KernelModel(
        case,
        fill,
        image,
        weights,
        zero_point=int(case.input.zero_point[0]) if case.rounding else 0,
        stride=window.stride,
        dilation=window.dilation,
        origin=(window.pads[0], window.pads[2]),
        bounds=(0, height, 0, width),
        pitches=(height * width, width),
    )
