"""Reads a .tflite file's main graph, and says what any other file is."""

import struct
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import tflite

from testgen.errors import InputError
from testgen.limits import MAX_LAYERS, MAX_MODEL_BYTES, LimitError, check_bytes
from testgen.model.builtin import Builtin, schema
from testgen.sources.tflite_tensors import (
    ModelTensor,
    has_slots_after,
    numbers,
    read_tensors,
    slot_value,
)
from testgen.words import counted

_OPCODE_NAMES = {code: name for name, code in schema()["codes"].items()}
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

BuiltinWith = Callable[[int], Builtin | None]
"""From an opcode to its Builtin, if testgen has the operator."""


class Node(NamedTuple):
    code: int
    name: str
    inputs: tuple[int, ...]
    """-1 for one that is absent."""
    outputs: tuple[int, ...]
    options: Mapping[str, Any]
    """By the schema's names, for an operator that testgen has."""
    obstacle: str
    """Why its options cannot be read. Empty if they can."""

    @property
    def is_custom(self) -> bool:
        return _OPCODE_NAMES.get(self.code) == "CUSTOM"

    @property
    def output(self) -> int:
        return self.outputs[0]


class Graph(NamedTuple):
    tensors: list[ModelTensor]
    nodes: list[Node]
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    other_subgraphs: int


def read_file(path: Path) -> bytes:
    try:
        check_bytes(path, size := path.stat().st_size, MAX_MODEL_BYTES)
        with path.open("rb") as file:
            return file.read(size or 64)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None


def read_graph(data: bytes, name: str, builtin_with: BuiltinWith) -> Graph:
    if data[4:8] != b"TFL3":
        raise InputError(f"{name} is not a .tflite model. It is {_what_it_is(data)}.")
    try:
        graph = _graph(data, builtin_with)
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
        return f"truncated, at {counted(len(data), 'byte')}"
    if b"0x54, 0x46, 0x4c, 0x33" in data[:4096].lower():
        return "a model as a C array. Use the .tflite file that it was made from"
    if data[4:6] == b"ET":
        return f"an ExecuTorch program. {_CONVERT}"
    if data[8:10] == b'{"':
        return f"a safetensors file. {_CONVERT}"
    known = (what for start, what in _OTHER_FORMATS if data.startswith(start))
    return next(known, "of no format that testgen knows")


def _graph(data: bytes, builtin_with: BuiltinWith) -> Graph:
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
    tensors = read_tensors(data, model, graph)
    nodes = [_node(model, graph.Operators(index), builtin_with) for index in range(layers)]
    inputs, outputs = numbers(graph.InputsAsNumpy()), numbers(graph.OutputsAsNumpy())
    used = [
        *inputs,
        *outputs,
        *(index for node in nodes for index in (*node.inputs, *node.outputs)),
    ]
    if not all(-1 <= index < count for index in used) or -1 in inputs:
        raise ValueError
    return Graph(tensors, nodes, inputs, outputs, model.SubgraphsLength() - 1)


def _node(model: Any, operator: Any, builtin_with: BuiltinWith) -> Node:
    if operator.OpcodeIndex() >= model.OperatorCodesLength():
        raise ValueError
    entry = model.OperatorCodes(operator.OpcodeIndex())
    # The package's BuiltinCode() gives the deprecated field for any small code.
    field = schema()["tables"]["OperatorCode"]["builtin_code"]
    code = max(slot_value(entry._tab, *field), entry.DeprecatedBuiltinCode())
    name = _OPCODE_NAMES.get(code, f"operator {code}")
    if name == "CUSTOM":
        name = (entry.CustomCode() or b"custom").decode(errors="replace")[:80]
    table, obstacle = operator.BuiltinOptions(), ""
    options_type, fields = builtin.table if (builtin := builtin_with(code)) else (0, {})
    if fields and table is not None:
        if operator.BuiltinOptionsType() != options_type:
            table, obstacle = None, f"its options are not those of {name}"
        elif has_slots_after(table, max(each.slot for each in fields.values())):
            obstacle = "it has an option that is newer than this testgen"
    options = {
        key: each.default if table is None else slot_value(table, *each)
        for key, each in fields.items()
    }
    inputs, outputs = numbers(operator.InputsAsNumpy()), numbers(operator.OutputsAsNumpy())
    return Node(code, name, inputs, outputs or (-1,), options, obstacle)
