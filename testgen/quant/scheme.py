"""What a convention is asked for, and the parameters that it answers with."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from testgen.errors import InputError
from testgen.quant.arrays import FLOAT32_MAX, INT32_MAX, INT32_MIN, Array, extremes, frozen

_SHORTEST_QUICK_ROW = 1024


class Scheme(NamedTuple):
    """How to quantize a tensor. `axis` is None for one scale over the whole of it."""

    symmetric: bool
    axis: int | None
    bits: int
    signed: bool | None
    narrow_range: bool
    reduce_range: bool = False
    group_size: int | None = None
    value_range: tuple[Array, Array] | None = None

    def extremes(self, values: Array, fill_with_zeros: bool = False) -> tuple[Array, Array]:
        """The smallest and largest value to represent, for each scale.

        `fill_with_zeros` is what becomes of a last group that is short.
        """
        if self.value_range is not None:
            return self.value_range
        if self.axis is None:
            return np.ravel(values.min()), np.ravel(values.max())
        if self.group_size is not None:
            rows = np.moveaxis(values, self.axis, 0).reshape(values.shape[self.axis], -1)
            size = min(self.group_size, rows.shape[1])
            missing = ((0, 0), (0, -rows.shape[1] % size))
            rows = np.pad(rows, missing) if fill_with_zeros else np.pad(rows, missing, "edge")
            groups = rows.reshape(len(rows), -1, size)
            return groups.min(axis=2), groups.max(axis=2)
        blocks = values.reshape(math.prod(values.shape[: self.axis]), values.shape[self.axis], -1)
        return _by_channel(np.minimum, blocks), _by_channel(np.maximum, blocks)


def _by_channel(pick: np.ufunc, blocks: Array) -> Array:
    """Reduces [outer, channel, inner] to [channel]. NumPy is slow on short rows, so they join."""
    joined = _SHORTEST_QUICK_ROW // blocks[0].size
    if 1 < joined < len(blocks):
        whole = len(blocks) // joined * joined
        folded = pick.reduce(blocks[:whole].reshape(-1, joined * blocks[0].size))
        blocks = np.concatenate([folded.reshape(joined, *blocks.shape[1:]), blocks[whole:]])
    rows = blocks[0] if len(blocks) == 1 else pick.reduce(blocks)
    if rows.shape[1] < 16:
        rows = np.asfortranarray(rows)
    picked: Array = pick.reduce(rows, axis=1)
    return picked


@dataclass(frozen=True, eq=False)
class Quantization:
    """real = (code - zero_point) * scale, with one pair in all or one for each index of `axis`.

    `bits` is needed only for codes narrower than their storage, such as int4. With `group_size`,
    there is a pair for each run of that many values in a channel: [channels, groups] of them.
    `value_range` is kept by conventions whose arithmetic uses the range itself.
    """

    scale: Array
    zero_point: Array = field(default_factory=lambda: np.zeros(1, np.int32))
    axis: int | None = None
    bits: int | None = None
    narrow_range: bool = False
    convention: str = "tflite"
    reduce_range: bool = False
    group_size: int | None = None
    value_range: tuple[Array, Array] | None = None

    def __post_init__(self) -> None:
        scale, zero_point = np.asarray(self.scale, np.float64), np.asarray(self.zero_point)
        if self.group_size is None:
            scale = scale.ravel()
        elif scale.ndim != 2 or self.group_size < 1:
            raise InputError("Groups need a size from 1, and scales of shape [channels, groups].")
        if not (scale.size and _are_scales(scale)):
            raise InputError(
                "A scale must be a positive, finite float32. Rescale the data or give a range."
            )
        if zero_point.size not in (1, scale.size):
            raise InputError(f"{scale.size} scales cannot have {zero_point.size} zero points.")
        least, greatest = extremes(zero_point) if zero_point.dtype.kind in "iu" else (0, math.inf)
        if least < INT32_MIN or greatest >= 2**32:
            raise InputError("A zero point must be a 32-bit integer.")
        if scale.size > 1 and self.axis is None:
            raise InputError("Several scales need the axis that they run along.")
        # Only uint32 codes have a zero point beyond int32.
        kind = np.int32 if greatest <= INT32_MAX else np.int64
        if zero_point.shape != scale.shape:
            zero_point = zero_point.repeat(scale.size // zero_point.size).reshape(scale.shape)
        object.__setattr__(self, "scale", frozen(scale, np.float32))
        object.__setattr__(self, "zero_point", frozen(zero_point, kind))

    def spread(self, values: Array, shape: tuple[int, ...]) -> Array:
        """One value for each scale, arranged to broadcast over a tensor of this shape."""
        if self.axis is None:
            return values.reshape((1,) * len(shape))
        if self.group_size is None:
            return values.reshape([-1 if axis == self.axis else 1 for axis in range(len(shape))])
        rest = [size for axis, size in enumerate(shape) if axis != self.axis]
        group = np.arange(math.prod(rest)) // self.group_size
        rows = values.reshape(self.scale.shape)[:, group]
        return np.moveaxis(rows.reshape(len(rows), *rest), 0, self.axis)

    def fits(self, shape: tuple[int, ...]) -> bool:
        if self.axis is None:
            return True
        if not 0 <= self.axis < len(shape):
            return False
        channels = shape[self.axis]
        groups = [-(-math.prod(shape) // channels // self.group_size)] if self.group_size else []
        return bool(self.scale.shape == (channels, *groups))


def _are_scales(scale: Array) -> bool:
    ends = scale.ravel().tolist() if scale.size <= 48 else (scale.min(), scale.max())
    return all(2.0**-149 <= each <= FLOAT32_MAX for each in ends)
