"""Tensors from their entries in the manifest and their arrays in vectors.npz."""

from functools import cached_property

import numpy as np

from testgen.errors import InputError
from testgen.model.tensor import Tensor
from testgen.quant.arrays import Array
from testgen.quant.scheme import Quantization
from testgen.suite import VECTORS
from testgen.suite.manifest import TensorEntry
from testgen.suite.vectors import Vectors


def checked_tensor(entry: TensorEntry, vectors: Vectors, key: str, special: bool) -> Tensor:
    dtype = "int8" if entry.dtype == "int4" else entry.dtype
    values = vectors.array(entry.same_as or key, dtype, entry.shape)
    tensor = Tensor(values, _quantization(entry, key), special=special)
    if tensor.dtype != _held_as(entry):
        raise InputError(f"{VECTORS} holds another type or shape under {key!r}.")
    return tensor


class UnreadTensor(Tensor):
    """Of a suite that nobody has edited. A case that passes never needs its values read."""

    _source: tuple[TensorEntry, Vectors, str]

    def __init__(self, entry: TensorEntry, vectors: Vectors, key: str, special: bool) -> None:
        dtype = _held_as(entry)
        bits = 4 if dtype == "int4" else 8 * np.dtype(dtype).itemsize
        vars(self).update(shape=entry.shape, dtype=dtype, bits=bits, reals=None)
        vars(self).update(special=special and dtype == "float32", _source=(entry, vectors, key))

    @cached_property
    def data(self) -> Array:
        return checked_tensor(*self._source, self.special).data

    @cached_property
    def quantization(self) -> Quantization | None:
        entry, _, key = self._source
        return _quantization(entry, key)


def _held_as(entry: TensorEntry) -> str:
    return "float32" if entry.dtype == "float16" else entry.dtype


def _quantization(entry: TensorEntry, key: str) -> Quantization | None:
    if entry.scale is None:
        return None
    if entry.zero_point is None:
        raise InputError(f"{key!r} has a scale and no zero point.")
    try:
        scale, zero_point = np.array(entry.scale), np.array(entry.zero_point)
    except ValueError:
        raise InputError(f"The channels of {key!r} have unequal numbers of groups.") from None
    return Quantization(
        scale,
        zero_point,
        axis=entry.axis,
        bits=4 if entry.dtype == "int4" else None,
        group_size=entry.group_size,
        convention=entry.convention,
    )
