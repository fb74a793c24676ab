"""A kernel's walk over its windows, as index arithmetic on flat memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np

from testgen.faults.sameness import is_same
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
        return (((y >= top) & (y < bottom)) & ((x >= left) & (x < right)))[None, ..., None]

    @cached_property
    def patches(self) -> Array:
        """[batch, row, column, tap row, tap column, channel]. Memory wraps round."""
        return self._patches_at(slice(None), slice(None), slice(None))

    def in_pieces(self, compute: Callable[[Array], Array], most: int) -> Array:
        """`compute(self.patches)`, from `most` values at a time, or else from one window.

        Each output pixel must depend on its own window alone.
        """
        shape = (len(self.image), *self.right.output)
        windows = max(most // (self.taps[0] * self.taps[1] * self.image.shape[3]), 1)
        steps = max(windows // (shape[1] * shape[2]), 1), max(windows // shape[2], 1), windows
        cuts = (
            [slice(start, start + step) for start in range(0, size, step)]
            for size, step in zip(shape, steps, strict=True)
        )
        first, *others = product(*cuts)
        if not others:
            return compute(self.patches)
        piece = compute(self._patches_at(*first))
        whole = np.empty((*shape, *piece.shape[3:]), piece.dtype)
        whole[first] = piece
        for place in others:
            whole[place] = compute(self._patches_at(*place))
        return whole

    def reads_as(self, other: Self) -> bool:
        """True only if both give the same patches, which it tells without making them."""
        return (
            (self.address, self.padding, self.beyond)
            == (other.address, other.padding, other.beyond)
            and self.pitches[1] == other.pitches[1]
            and (self.pitches[0] == other.pitches[0] or len(self.image) == 1)
            and all(map(is_same, self._coordinates, other._coordinates))
            and is_same(self.inside, other.inside)
            and is_same(self.image, other.image)
        )

    def _patches_at(self, batches: slice, rows: slice, columns: slice) -> Array:
        y, x = self._coordinates[0][rows], self._coordinates[1][:, columns]
        starts = np.arange(*batches.indices(len(self.image))) * self.pitches[0]
        pixel = starts.reshape(-1, 1, 1, 1, 1) + y * self.pitches[1] + x
        if self.address is np.asarray:  # A pixel's channels stay together, so move them as one.
            memory, at = self._pixels, pixel
        else:
            channels = self.image.shape[3]
            memory = self._pixels.ravel()
            at = self.address(pixel[..., None] * channels + np.arange(channels))
        values: Array = memory.take(at % len(memory), axis=0)
        if self.beyond is not None:
            values[(at < 0) | (at >= len(memory))] = self.beyond
        values[:, ~self.inside[0, rows, columns, ..., 0]] = self.padding
        return values

    @cached_property
    def _pixels(self) -> Array:
        return np.ascontiguousarray(self.image).reshape(-1, self.image.shape[3])

    @cached_property
    def _coordinates(self) -> tuple[Array, Array]:
        y, x = (
            np.arange(self.right.output[axis])[:, None] * self.stride[axis]
            + np.arange(self.taps[axis]) * self.dilation[axis]
            - self.origin[axis]
            for axis in (0, 1)
        )
        return self.row_index(y)[:, None, :, None], self.column_index(x)[None, :, None, :]
