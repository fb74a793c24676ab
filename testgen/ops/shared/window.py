"""The geometry of a window that slides over an NHWC image."""

from typing import Any, NamedTuple

import numpy as np

from testgen.case import Case
from testgen.errors import InputError, UnsupportedError
from testgen.limits import check_size, shape_text
from testgen.parameters import PADS, PAIR, Kind, Parameter, choice
from testgen.quant.arrays import Array

Pair = tuple[int, int]
Pads = tuple[int, int, int, int]

_NAMED_PADDING = choice("same", "valid")


def _parse_padding(value: Any) -> Any:
    try:
        return _NAMED_PADDING.parse(value)
    except ValueError:
        return PADS.parse(value)


PADDING = Kind("same|valid|T,B,L,R", "same, valid or four numbers T,B,L,R", _parse_padding)
STRIDE = Parameter("stride", PAIR, "Step between windows: height, width.", (1, 1))
PADDING_RULE = Parameter("padding", _NAMED_PADDING, "The rule for the pads.", "valid")
PAD_PARAMS = (
    Parameter("padding", choice("same", "valid", "explicit"), "The rule that gave `pads`."),
    Parameter("pads", PADS, "Top, bottom, left, right."),
)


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

    def check(self, batch: int, channels: int) -> None:
        if min(self.output) < 1:
            dilated = f" ({shape_text(self.reach)} dilated)" if self.reach != self.kernel else ""
            padded = f" ({shape_text(self.padded)} padded)" if any(self.pads) else ""
            raise InputError(
                f"The {shape_text(self.kernel)} kernel{dilated} is larger than the "
                f"{shape_text(self.image)} input{padded}. "
                "Use a smaller kernel, a larger input or same padding."
            )
        check_size("The padded input", (batch, *self.padded, channels))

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


def window_of(case: Case) -> Window:
    """Of a convolution or a pool."""
    params, (_, height, width, _) = case.params, case.input.shape
    kernel = params.get("kernel") or case.tensors["filter"].shape[1:3]
    dilation = params.get("dilation", (1, 1))
    return Window(
        (height, width), (kernel[0], kernel[1]), params["stride"], dilation, params["pads"]
    )


def named_padding(case: Case) -> str:
    """'same' or 'valid', for runtimes that take a rule and not the pads themselves."""
    padding: str | None = case.params["padding"]
    if padding == "explicit":
        padding = window_of(case).named_padding()
    if padding is None:
        raise UnsupportedError("no explicit padding; use same or valid")
    return padding


def _same_pads(size: int, reach: int, stride: int) -> Pair:
    """Enough for ceil(size / stride) outputs, with the odd element last."""
    total = max((size - 1) // stride * stride + reach - size, 0)
    return total // 2, total - total // 2
