"""What the operators share that add positions before and after each axis."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.errors import InputError, UnsupportedError
from testgen.limits import shape_text
from testgen.model.case import Case
from testgen.model.parameters import Kind, Parameter, whole_numbers
from testgen.model.ports import Shape
from testgen.model.settings import Setting, setting
from testgen.ops.movement._move import Move
from testgen.quant.arrays import Array

PADDINGS = Kind("N,N,...", "whole numbers", lambda value: whole_numbers(value, (), 0), "array")
_FOR_EVERY_AXIS = Setting(
    (Parameter("paddings", PADDINGS, "Before and after each axis."),),
    resolve=lambda pad, tensors: {"paddings": pad.for_every_axis(tensors["input"].shape)},
    parts=lambda index: f"pad {'after' if index % 2 else 'before'} axis {index // 2}",
)


def paddings_setting(default: tuple[int, ...] | None) -> Any:
    usual = "  [default: 1 on every side, or round an image]" * (default is None)
    help = f"Before and after each axis, or T,B,L,R for an image.{usual}"
    return setting(PADDINGS, default, help, _FOR_EVERY_AXIS)


@dataclass(frozen=True)
class Padding(Move):
    paddings: tuple[int, ...] | None = paddings_setting(None)

    def usual_pad(self, length: int) -> int:
        """On either side of an axis of this length, if no paddings are given."""
        return 1

    def for_every_axis(self, shape: Shape) -> tuple[int, ...]:
        counts = self.paddings
        if counts is None:
            padded = shape[1:3] if len(shape) == 4 else shape
            counts = tuple(self.usual_pad(length) for length in padded for _ in range(2))
        if len(counts) == len(shape) == 4:
            counts = (0, 0, *counts, 0, 0)
        if len(counts) != 2 * len(shape):
            raise InputError(
                f"An input of {shape_text(shape)} needs {2 * len(shape)} paddings, one before and "
                f"one after each axis, not {len(counts)}."
            )
        return counts

    def pairs(self, shape: Shape) -> Array:
        return np.reshape(self.for_every_axis(shape), (-1, 2))

    def output_shape(self, shape: Shape, *others: Shape) -> Shape:
        counts = self.for_every_axis(shape)
        return tuple(map(sum, zip(counts[::2], shape, counts[1::2], strict=True)))


def pairs(case: Case) -> Array:
    return np.reshape(case.params["paddings"], (-1, 2))


def check_rank(case: Case) -> None:
    if len(case.input.shape) > 5:
        raise UnsupportedError("no padding of more than 5 dimensions; use fewer")


def padded_axes(case: Case) -> dict[str, object]:
    """As traits."""
    return {f"padding on axis {axis}": pair.any() for axis, pair in enumerate(pairs(case))}


def is_padding(case: Case) -> Array:
    """For each output."""
    return np.pad(np.zeros(case.input.shape, bool), pairs(case), constant_values=True)
