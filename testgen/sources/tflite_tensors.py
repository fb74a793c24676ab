"""Reads a .tflite file's tensors, and says why a tensor's values or scales cannot be had.

The `tflite` package lags behind the schema, so newer fields are read by their slot.
"""

import math
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from flatbuffers import number_types
from flatbuffers.table import Table

from testgen.limits import shape_text
from testgen.model.builtin import INT32_VECTOR, schema
from testgen.quant.arrays import Array

USABLE_DTYPES = ("float32", "bool", "int4", "int8", "uint8", "int16", "int32", "uint32", "int64")
_NEWER_DTYPES = {19: "int2", 20: "uint4", 21: "float8_e4m3fn", 22: "float8_e5m2"}
_DTYPES = _NEWER_DTYPES | {number: name for name, number in schema()["types"].items()}
_QUANTIZATION_DETAILS = {1: "custom", 2: "blockwise", 3: "multi-axis"}
_EXTERNAL_BUFFER_SLOT = _LAST_TENSOR_SLOT = 10
_LAST_QUANTIZATION_SLOT = max(
    each[0] for each in schema()["tables"]["QuantizationParameters"].values()
)
_COMPRESSED = "is compressed into look-up table indices"


class ModelTensor(NamedTuple):
    shape: tuple[int, ...]
    dtype: str
    scale: Array
    """Empty if it is not quantized."""
    zero_point: Array
    axis: int
    data: Array | None
    """A constant's values."""
    dynamic_axes: tuple[int, ...]
    is_variable: bool
    is_stored: bool
    """Whether the model has values for it, even if they cannot be read."""
    obstacle: str
    """Why no case can use it, to follow "its filter". Empty if one can."""
    name: str

    @property
    def dynamic_batch(self) -> bool:
        return 0 in self.dynamic_axes


def slot_value(table: Table, slot: int, kind: str, default: Any = 0) -> Any:
    if kind == INT32_VECTOR:
        offset = table.Offset(4 + 2 * slot)
        return numbers(offset and table.GetVectorAsNumpy(number_types.Int32Flags, offset))
    return table.GetSlot(4 + 2 * slot, default, getattr(number_types, f"{kind}Flags"))


def has_slots_after(table: Table, last_known: int) -> bool:
    vtable = table.Pos - table.Get(number_types.SOffsetTFlags, table.Pos)
    end = min(table.Get(number_types.VOffsetTFlags, vtable), 256)
    return any(table.Offset(offset) for offset in range(6 + 2 * last_known, end, 2))


def numbers(vector: Any) -> tuple[Any, ...]:
    """An absent vector reads as 0."""
    return () if isinstance(vector, int) else tuple(vector.tolist())


def read_tensors(data: bytes, model: Any, graph: Any) -> list[ModelTensor]:
    entries = map(model.Metadata, range(model.MetadataLength()))
    compression = next((each for each in entries if each.Name() == b"COMPRESSION_METADATA"), None)
    listed = set() if compression is None else _listed_as_compressed(data, model, compression)
    tensors = []
    for index in range(graph.TensorsLength()):
        tensor = _tensor(data, model, graph.Tensors(index), compression is not None)
        if index in listed:
            tensor = tensor._replace(data=None, obstacle=_COMPRESSED)
        tensors.append(tensor)
    return tensors


def _listed_as_compressed(data: bytes, model: Any, metadata: Any) -> set[int]:
    """TFLite Micro's subgraphs[0].lut_tensors[].tensor. If that is lost, their sizes tell."""
    with suppress(struct.error, TypeError, ValueError):
        if (raw := _buffer(data, model, metadata.Buffer())) is not None:
            root = Table(raw.tobytes(), struct.unpack_from("<I", raw.tobytes())[0])
            for main_graph in _tables(root, 1):
                return {slot_value(each, 0, "Int32") for each in _tables(main_graph, 0)}
    return set()


def _tables(parent: Table, slot: int) -> Iterator[Table]:
    if offset := parent.Offset(4 + 2 * slot):
        for index in range(parent.VectorLen(offset)):
            yield Table(parent.Bytes, parent.Indirect(parent.Vector(offset) + 4 * index))


def _buffer(data: bytes, model: Any, index: int) -> Array | None:
    if index >= model.BuffersLength():
        raise ValueError
    buffer = model.Buffers(index)
    if buffer.Offset() > 1 and buffer.Size():  # It lies after the flatbuffer.
        return np.frombuffer(data, np.uint8, buffer.Size(), buffer.Offset())
    return buffer.DataAsNumpy() if buffer.DataLength() else None


def _tensor(data: bytes, model: Any, tensor: Any, may_be_compressed: bool) -> ModelTensor:
    sizes, signature = numbers(tensor.ShapeAsNumpy()), numbers(tensor.ShapeSignatureAsNumpy())
    shape = tuple(1 if size < 0 else size for size in sizes[:16])
    dtype = _DTYPES.get(tensor.Type(), f"type {tensor.Type()}")
    scale, zero_point, axis = np.zeros(0, np.float32), np.zeros(0, np.int64), 0
    if (found := tensor.Quantization()) is not None and found.ScaleLength():
        scale, axis = found.ScaleAsNumpy(), found.QuantizedDimension()
        zero_point = np.array(numbers(found.ZeroPointAsNumpy()) or (0,))

    raw, values = _buffer(data, model, tensor.Buffer()), None
    external = bool(slot_value(tensor._tab, _EXTERNAL_BUFFER_SLOT, "Uint32"))
    obstacle = _obstacle(tensor, external)
    if raw is not None and not obstacle and dtype in (*USABLE_DTYPES, "float16"):
        bits = 4 if dtype == "int4" else 8 * np.dtype(dtype).itemsize
        needed = -(-math.prod(shape) * bits // 8)
        if raw.size == needed:
            values = _values(raw, dtype, shape)
        elif raw.size < needed and may_be_compressed:
            obstacle = _COMPRESSED
        else:
            obstacle = f"has {raw.size:,} bytes, where {dtype} {shape_text(shape)} takes {needed:,}"
    dynamic = {at for each in (sizes, signature) for at, size in enumerate(each[:16]) if size < 0}
    return ModelTensor(
        shape,
        dtype,
        scale,
        zero_point,
        axis,
        values,
        dynamic_axes=tuple(sorted(dynamic)),
        is_variable=bool(tensor.IsVariable()),
        is_stored=external or raw is not None,
        obstacle=obstacle,
        name=(tensor.Name() or b"").decode(errors="replace"),
    )


def _obstacle(tensor: Any, external: bool) -> str:
    quantization = tensor.Quantization()
    if external:
        return "is stored outside this file"
    if tensor.Sparsity() is not None:
        return "is sparse"
    if quantization is not None and (details := quantization.DetailsType()):
        return f"has {_QUANTIZATION_DETAILS.get(details, 'an unknown kind of')} quantization"
    if has_slots_after(tensor._tab, _LAST_TENSOR_SLOT) or (
        quantization is not None and has_slots_after(quantization._tab, _LAST_QUANTIZATION_SLOT)
    ):
        return "has a field that is newer than this testgen"
    return ""


def _values(raw: Array, dtype: str, shape: tuple[int, ...]) -> Array:
    count = math.prod(shape)
    if dtype == "bool":
        return raw.astype(bool).reshape(shape)
    if dtype != "int4":
        return np.frombuffer(raw, np.dtype(dtype).newbyteorder("<"), count).reshape(shape)
    pairs = raw.view(np.int8)
    return np.stack([pairs << 4 >> 4, pairs >> 4], axis=1).ravel()[:count].reshape(shape)
