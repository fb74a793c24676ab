"""Reads a .tflite file's main graph, and says what any other file is."""

import math
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
import tflite

from testgen.errors import InputError
from testgen.limits import MAX_LAYERS, MAX_MODEL_BYTES, LimitError, check_bytes
from testgen.ops.shared.builtin import Builtin
from testgen.quant.arrays import Array
from testgen.render.tflite import TENSOR_TYPES

_DTYPES = {code: name for name, code in TENSOR_TYPES.items()} | {1: "float16"}
_DAMAGE = (struct.error, IndexError, ValueError, TypeError, AttributeError, OverflowError)
_NPUS = {"ethos-u": "an Ethos-U NPU", "edgetpu": "the Edge TPU", "neutron": "a Neutron NPU"}
_CONVERT = "Convert it to .tflite first"
_OTHER_FORMATS = (
    (b"version https://git-lfs", "a Git LFS pointer. Run `git lfs pull`"),
    (b"\x1f\x8b", "compressed with gzip. Unpack it"),
    (b"PK", "a zip archive, such as a PyTorch checkpoint. Unpack it, or convert it to .tflite"),
    (b"\x93NUMPY", "a NumPy array. Give it as --input-data"),
    (b"GGUF", f"a GGUF model. {_CONVERT}"),
    (b"\x08", f"a protocol buffer, such as an ONNX model. {_CONVERT}"),
    (b"\x80", f"a Python pickle. {_CONVERT}"),
    (b"<", "a web page or XML. Download the model itself"),
)


class ModelTensor(NamedTuple):
    shape: tuple[int, ...]
    dtype: str
    scale: Array
    """Empty if it is not quantized."""
    zero_point: Array
    axis: int
    data: Array | None
    """A constant's values."""
    dynamic_batch: bool


class Node(NamedTuple):
    code: int
    name: str
    inputs: tuple[int, ...]
    """-1 for one that is absent."""
    output: int
    options: Mapping[tuple[str, int | None], Any]
    """By setting and half of a pair, for an operator that testgen has."""


class Graph(NamedTuple):
    tensors: list[ModelTensor]
    nodes: list[Node]
    inputs: tuple[int, ...]


def read_file(path: Path) -> bytes:
    try:
        check_bytes(path, size := path.stat().st_size, MAX_MODEL_BYTES)
        with path.open("rb") as file:
            return file.read(size or 64)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None


def read_graph(data: bytes, name: str, builtins: Mapping[int, Builtin]) -> Graph:
    if data[4:8] != b"TFL3":
        raise InputError(f"{name} is not a .tflite model. It is {_what_it_is(data)}.")
    try:
        graph = _graph(data, builtins)
    except InputError as error:
        raise type(error)(f"{name} {error}") from None
    except _DAMAGE:
        raise InputError(
            f"{name} is a .tflite model that is truncated or damaged. Copy or convert it again."
        ) from None
    for node in graph.nodes:
        for word, npu in _NPUS.items():
            if word in node.name.lower():
                raise InputError(
                    f"{name} was compiled for {npu}, so its layers are gone. "
                    "Use the model from before that step."
                )
    return graph


def _what_it_is(data: bytes) -> str:
    if not data:
        return "empty"
    if len(data) < 8:
        return f"truncated, at {len(data)} byte(s)"
    if b"0x54, 0x46, 0x4c, 0x33" in data[:4096].lower():
        return "a model as a C array. Use the .tflite file that it was made from"
    if data[4:6] == b"ET":
        return f"an ExecuTorch program. {_CONVERT}"
    if data[8:10] == b'{"':
        return f"a safetensors file. {_CONVERT}"
    known = (what for start, what in _OTHER_FORMATS if data.startswith(start))
    return next(known, "of no format that testgen knows")


def _graph(data: bytes, builtins: Mapping[int, Builtin]) -> Graph:
    model = tflite.Model.GetRootAs(data)
    if model.SubgraphsLength() == 0:
        raise ValueError
    graph = model.Subgraphs(0)
    count, layers = graph.TensorsLength(), graph.OperatorsLength()
    if 4 * max(count, layers) > len(data):
        raise ValueError
    for number, most, unit in ((layers, MAX_LAYERS, "layers"), (count, 8 * MAX_LAYERS, "tensors")):
        if number > most:
            raise LimitError(f"has {number:,} {unit}, beyond the limit of {most:,}.")
    tensors = [_tensor(data, model, graph.Tensors(index)) for index in range(count)]
    nodes = [_node(model, graph.Operators(index), builtins) for index in range(layers)]
    inputs = _numbers(graph.InputsAsNumpy())
    used = [*inputs, *(index for node in nodes for index in (*node.inputs, node.output))]
    if not all(-1 <= index < count for index in used) or -1 in inputs:
        raise ValueError
    return Graph(tensors, nodes, inputs)


def _numbers(vector: Any) -> tuple[Any, ...]:
    """An absent vector reads as 0."""
    return () if isinstance(vector, int) else tuple(vector.tolist())


def _tensor(data: bytes, model: Any, tensor: Any) -> ModelTensor:
    sizes, signature = _numbers(tensor.ShapeAsNumpy()), _numbers(tensor.ShapeSignatureAsNumpy())
    shape = tuple(1 if size < 0 else size for size in sizes[:16])
    dtype = _DTYPES.get(tensor.Type(), f"type {tensor.Type()}")
    scale, zero_point, axis = np.zeros(0, np.float32), np.zeros(0, np.int64), 0
    if (found := tensor.Quantization()) is not None and found.ScaleLength():
        scale, axis = found.ScaleAsNumpy(), found.QuantizedDimension()
        zero_point = np.array(_numbers(found.ZeroPointAsNumpy()) or (0,))
    if tensor.Buffer() >= model.BuffersLength():
        raise ValueError
    buffer = model.Buffers(tensor.Buffer())
    if buffer.Offset() > 1:  # It lies after the flatbuffer.
        raw: Array | None = np.frombuffer(data, np.uint8, buffer.Size(), buffer.Offset())
    else:
        raw = buffer.DataAsNumpy() if buffer.DataLength() else None
    if raw is not None and tensor.Sparsity() is not None:
        dtype = f"sparse {dtype}"
    values = None if raw is None or dtype not in _DTYPES.values() else _values(raw, dtype, shape)
    dynamic = -1 in (*sizes[:1], *signature[:1])
    return ModelTensor(shape, dtype, scale, zero_point, axis, values, dynamic)


def _values(raw: Array, dtype: str, shape: tuple[int, ...]) -> Array:
    count = math.prod(shape)
    if dtype != "int4":
        return np.frombuffer(raw, np.dtype(dtype).newbyteorder("<"), count).reshape(shape)
    pairs = raw.view(np.int8)
    return np.stack([pairs << 4 >> 4, pairs >> 4], axis=1).ravel()[:count].reshape(shape)


def _node(model: Any, operator: Any, builtins: Mapping[int, Builtin]) -> Node:
    if operator.OpcodeIndex() >= model.OperatorCodesLength():
        raise ValueError
    entry = model.OperatorCodes(operator.OpcodeIndex())
    code = max(entry.BuiltinCode(), entry.DeprecatedBuiltinCode())
    name = tflite.BUILTIN_OPCODE2NAME.get(code, f"operator {code}")
    if name == "CUSTOM":
        name = (entry.CustomCode() or b"custom").decode(errors="replace")[:80]
    table, options = operator.BuiltinOptions(), {}
    for field in builtins[code].fields if code in builtins else ():
        flags = getattr(flatbuffers.number_types, f"{field.type}Flags")
        value = (
            field.default
            if table is None
            else table.GetSlot(4 + 2 * field.slot, field.default, flags)
        )
        options[field.setting, field.half] = value
    outputs = _numbers(operator.OutputsAsNumpy()) or (-1,)
    return Node(code, name, _numbers(operator.InputsAsNumpy()), outputs[0], options)
