"""What the operators share that move an image's blocks of pixels into another axis, or back."""

import math
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from testgen.faults.kernel import FaultyKernel
from testgen.model.case import Case
from testgen.model.ports import Shape
from testgen.ops.movement._move import Move
from testgen.quant.arrays import Array


class BlockMove(Move):
    dtypes = ("int8", "float32")
    from_space: ClassVar[bool]
    """Whether the image is its input, and not its output."""


def image_shape(case: Case) -> Shape:
    operator: Any = case.operator
    return (case.input if operator.from_space else case.output).shape


def in_blocks(image: Array, rows: int, columns: int) -> Array:
    """As [batch, block's row, row in it, block's column, column in it, channel]."""
    batch, height, width, channels = image.shape
    return image.reshape(batch, height // rows, rows, width // columns, columns, channels)


def in_tiles(image: Array, rows: int, columns: int) -> Array:
    """The same axes, for a kernel that takes a block's pixels from whole parts of the image."""
    batch, height, width, channels = image.shape
    tiles = image.reshape(batch, rows, height // rows, columns, width // columns, channels)
    return tiles.transpose(0, 2, 1, 4, 3, 5)


def misplacing(move: Callable[[Array, Case], Array]) -> Callable[[FaultyKernel], Array]:
    """A fault of either direction. `move` takes an image out of space, and pads it with -1."""

    def output(k: FaultyKernel) -> Array:
        shape = image_shape(k.case)
        places = move(np.arange(math.prod(shape)).reshape(shape), k.case).ravel()
        if k.operator.from_space:
            return np.where(places < 0, k.zero_point, k.input.take(places))
        image = np.repeat(k.unwritten, k.right.size)
        image[places[places >= 0]] = k.input.ravel()[places >= 0]
        return image

    return output
