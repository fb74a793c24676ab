"""The geometry of a window that slides over an NHWC image."""

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from testgen.errors import InputError
from testgen.limits import check_size, shape_text
from testgen.model.case import Case
from testgen.model.ports import Shape, Shapes
from testgen.quant.arrays import Array

Pair = tuple[int, int]
Pads = tuple[int, int, int, int]

IMAGE_AXES = "batch, height, width, channels"


class Window(NamedTuple):
    """Pairs are (height, width), and pads are (top, bottom, left, right)."""

    image: Pair
    kernel: Pair
    stride: Pair
    dilation: Pair
    pads: Pads = (0, 0, 0, 0)

    @property
    def reach(self) -> Pair:
        """The size of the dilated kernel."""
        (height, width), (down, across) = self.kernel, self.dilation
        return (height - 1) * down + 1, (width - 1) * across + 1

    @property
    def padded(self) -> Pair:
        top, bottom, left, right = self.pads
        return self.image[0] + top + bottom, self.image[1] + left + right

    @property
    def output(self) -> Pair:
        (rows, columns), (height, width) = self.padded, self.reach
        return (rows - height) // self.stride[0] + 1, (columns - width) // self.stride[1] + 1

    @property
    def leftover(self) -> Pair:
        """The rows and columns, padding included, that lie past the last window."""
        (rows, columns), (height, width) = self.padded, self.reach
        return (rows - height) % self.stride[0], (columns - width) % self.stride[1]

    def with_padding(self, padding: str | Pads) -> "Window":
        if padding == "same":
            top, bottom = _same_pads(self.image[0], self.reach[0], self.stride[0])
            left, right = _same_pads(self.image[1], self.reach[1], self.stride[1])
            return self._replace(pads=(top, bottom, left, right))
        return self._replace(pads=(0, 0, 0, 0) if isinstance(padding, str) else padding)

    def named_padding(self) -> str | None:
        """'valid' or 'same', if either gives these pads."""
        return next((name for name in ("valid", "same") if self.with_padding(name) == self), None)

    def output_shape(self, image: Shape, channels: int) -> Shape:
        """Refuses a window that does not fit the NHWC image."""
        if min(self.output) < 1:
            dilated = f" ({shape_text(self.reach)} dilated)" if self.reach != self.kernel else ""
            padded = f" ({shape_text(self.padded)} padded)" if any(self.pads) else ""
            raise InputError(
                f"The {shape_text(self.kernel)} kernel{dilated} is larger than the "
                f"{shape_text(self.image)} input{padded}. "
                "Use a smaller kernel, a larger input or same padding."
            )
        check_size("The padded input", (image[0], *self.padded, image[3]))
        return (image[0], *self.output, channels)

    def pad(self, image: Array, fill: float = 0) -> Array:
        if not any(self.pads):
            return image
        top, _, left, _ = self.pads
        padded = np.full((len(image), *self.padded, image.shape[3]), fill, image.dtype)
        padded[:, top : top + self.image[0], left : left + self.image[1]] = image
        return padded

    def patches(self, padded: Array) -> Array:
        """A view of the padded image as [batch, row, column, tap row, tap column, channel]."""
        assert padded.shape[1:3] == self.padded
        padded = np.ascontiguousarray(padded)
        batch, row, column, channel = padded.strides
        return np.ndarray(
            (len(padded), *self.output, *self.kernel, padded.shape[3]),
            padded.dtype,
            padded.data.toreadonly(),
            strides=(
                batch,
                row * self.stride[0],
                column * self.stride[1],
                row * self.dilation[0],
                column * self.dilation[1],
                channel,
            ),
        )


@lru_cache(maxsize=16)  # Making a case asks for it at every step.
def padded_window(
    image: Any, kernel: Any, stride: Any, dilation: Pair, padding: str | Pads
) -> Window:
    return Window(image, kernel, stride, dilation).with_padding(padding)


class Sliding(ABC):
    """An operator each of whose outputs comes from one window of its input."""

    @abstractmethod
    def window(self, shapes: Shapes) -> Window: ...

    def over_windows(self, case: Case, patches: Array, inside: Array) -> Array:
        """Its accumulators before any bias, from the input's levels in each window.

        Both arrays are as `Window.patches` gives them, and `inside` is false for padding. An
        operator whose faults are another's needs none.
        """
        raise NotImplementedError


def window_of(case: Case) -> Window:
    assert isinstance(case.operator, Sliding)
    return case.operator.window(case.shapes)


def _same_pads(size: int, reach: int, stride: int) -> Pair:
    """Enough for ceil(size / stride) outputs, with the odd element last."""
    total = max((size - 1) // stride * stride + reach - size, 0)
    return total // 2, total - total // 2
