"""A kernel's walk over its windows, as index arithmetic on flat memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from testgen.model.case import Case
from testgen.model.window import Pair, Window, window_of
from testgen.quant.arrays import Array

Index = Callable[[Array], Array]


@dataclass(frozen=True)
class WindowWalk:
    right: Window
    """As it should be."""
    image: Array
    """Less the zero point."""
    taps: Pair
    stride: Pair
    dilation: Pair
    origin: Pair
    """The top and left pads."""
    bounds: tuple[float, float, float, float]
    """A tap counts if top <= y < bottom and left <= x < right. Otherwise it is `padding`."""
    pitches: Pair
    """Pixels from one batch, and from one row, to the next."""
    beyond: float | None
    padding: float = 0
    row_index: Index = np.asarray
    column_index: Index = np.asarray
    address: Index = np.asarray

    @classmethod
    def of(cls, case: Case, beyond: float | None) -> Self:
        window = window_of(case)
        height, width = window.image
        steps = window.kernel, window.stride, window.dilation, (window.pads[0], window.pads[2])
        memory = (0, height, 0, width), (height * width, width), beyond
        return cls(window, case.input.levels, *steps, *memory)

    @cached_property
    def inside(self) -> Array:
        """Whether each tap counts, to broadcast over the patches."""
        (y, x), (top, bottom, left, right) = self._coordinates, self.bounds
        return ((y >= top) & (y < bottom) & (x >= left) & (x < right))[None, ..., None]

    @cached_property
    def patches(self) -> Array:
        """[batch, row, column, tap row, tap column, channel]. Memory wraps round."""
        (y, x), (batches, _, _, channels) = self._coordinates, self.image.shape
        starts = np.arange(batches).reshape(-1, 1, 1, 1, 1) * self.pitches[0]
        pixel = starts + y * self.pitches[1] + x
        address = self.address(pixel[..., None] * channels + np.arange(channels))
        values = self.image.ravel()[address % self.image.size]
        if self.beyond is not None:
            values = np.where((address >= 0) & (address < self.image.size), values, self.beyond)
        return np.where(self.inside, values, self.padding).astype(self.image.dtype)

    @cached_property
    def _coordinates(self) -> tuple[Array, Array]:
        y, x = (
            np.arange(self.right.output[axis])[:, None] * self.stride[axis]
            + np.arange(self.taps[axis]) * self.dilation[axis]
            - self.origin[axis]
            for axis in (0, 1)
        )
        return self.row_index(y)[:, None, :, None], self.column_index(x)[None, :, None, :]
