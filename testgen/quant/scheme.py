"""What a convention is asked for, and the parameters that it answers with."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from testgen.errors import InputError
from testgen.quant.arrays import FLOAT32_MAX, INT32_MAX, INT32_MIN, Array, all_within, frozen


class Scheme(NamedTuple):
    """How to quantize a tensor. `axis` is None for one scale over the whole of it."""

    symmetric: bool
    axis: int | None
    bits: int
    signed: bool | None
    narrow_range: bool
    reduce_range: bool
    group_size: int | None
    value_range: tuple[Array, Array] | None

    def extremes(self, values: Array) -> tuple[Array, Array]:
        """The smallest and largest value to represent, for each scale."""
        if self.value_range is not None:
            return self.value_range
        others = tuple(axis for axis in range(values.ndim) if axis != self.axis)
        return np.ravel(values.min(axis=others)), np.ravel(values.max(axis=others))


@dataclass(frozen=True, eq=False)
class Quantization:
    """real = (code - zero_point) * scale, with one pair in all or one for each index of `axis`.

    `bits` is needed only for codes narrower than their storage, such as int4.
    """

    scale: Array
    zero_point: Array = field(default_factory=lambda: np.zeros(1, np.int32))
    axis: int | None = None
    bits: int | None = None
    narrow_range: bool = False
    convention: str = "tflite"

    def __post_init__(self) -> None:
        scale = np.asarray(self.scale, np.float64).ravel()
        zero_point = np.asarray(self.zero_point).ravel()
        if not (scale.size and all(2.0**-149 <= each <= FLOAT32_MAX for each in scale.tolist())):
            raise InputError(
                "A scale must be a positive, finite float32. Rescale the data or give a range."
            )
        if zero_point.size not in (1, scale.size):
            raise InputError(f"{scale.size} scales cannot have {zero_point.size} zero points.")
        if zero_point.dtype.kind not in "iu" or not all_within(zero_point, INT32_MIN, INT32_MAX):
            raise InputError("A zero point must be a 32-bit integer.")
        if scale.size > 1 and self.axis is None:
            raise InputError("Several scales need the axis that they run along.")
        object.__setattr__(self, "scale", frozen(scale.astype(np.float32)))
        object.__setattr__(self, "zero_point", frozen(np.full(scale.shape, zero_point, np.int32)))

    def broadcast(self, rank: int) -> tuple[Array, Array]:
        """The scale and zero point, shaped to broadcast over a tensor of this rank."""
        shape = [-1 if axis == self.axis else 1 for axis in range(rank)]
        return self.scale.reshape(shape), self.zero_point.reshape(shape)
