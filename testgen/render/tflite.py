"""Writes a case as a .tflite model of one operator, or a network as one of several.

The model is that of one call, and state is a variable tensor.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import flatbuffers
import numpy as np

from testgen.model.builtin import ABSENT, INT32_VECTOR, TfliteOperator, schema
from testgen.model.case import Case
from testgen.model.network import Network
from testgen.model.ports import PortKind, Shape
from testgen.model.tensor import Tensor
from testgen.model.whole_model import WholeModel
from testgen.render import MARKER
from testgen.render.literals import packed

_SCHEMA_VERSION = 3


class Model(NamedTuple):
    data: bytes
    offsets: dict[str, int]
    """Where each constant tensor starts in `data`."""
    inputs: tuple[str, ...]
    """The names of the graph's inputs, in order."""
    outputs: tuple[str, ...]


def model_of(case: Case) -> Model:
    if isinstance(case.operator, WholeModel):
        return Model(case.operator.data, {}, tuple(case.inputs), tuple(case.outputs))
    return one_operator_model(case)


class _Entry(NamedTuple):
    """A tensor of the model."""

    name: str
    tensor: Tensor
    shape: Shape
    kind: PortKind


class _Node(NamedTuple):
    operator: TfliteOperator
    inputs: list[int]
    outputs: list[int]


def _entries(case: Case, operator: TfliteOperator) -> dict[str, _Entry]:
    """The operator's inputs in its own order, and then its outputs."""
    found = {
        n: _Entry(n, t, case.call_shape(n), case.ports[n].kind) for n, t in case.tensors.items()
    }
    found |= {
        n: _Entry(n, Tensor(a), a.shape, PortKind.CONSTANT) for n, a in operator.constants.items()
    }
    names = [*(name for name in operator.inputs if name != ABSENT), *_results(case)]
    return {name: found[name] for name in names}


def _results(case: Case) -> list[str]:
    return [name for name in case.outputs if case.ports[name].kind is PortKind.OUTPUT]


def _node(case: Case, operator: TfliteOperator, indices: Mapping[str, int]) -> _Node:
    inputs = [-1 if name == ABSENT else indices[name] for name in operator.inputs]
    return _Node(operator, inputs, [indices[name] for name in _results(case)])


def one_operator_model(case: Case) -> Model:
    """Its states follow its outputs, so that any interpreter can show them."""
    operator = case.operator.tflite(case)
    entries = _entries(case, operator)
    indices = {name: index for index, name in enumerate(entries)}
    # In the case's order, since the adapter takes the graph's first input for the call's.
    fed = [name for name in case.inputs if entries[name].kind is PortKind.INPUT]
    shown = [*_results(case), *(n for n, each in entries.items() if each.kind is PortKind.STATE)]
    ends = ([indices[name] for name in names] for names in (fed, shown))
    data, offsets = _file(list(entries.values()), [_node(case, operator, indices)], *ends)
    return Model(data, offsets, tuple(fed), tuple(shown))


def network_model(network: Network) -> bytes:
    """The network's tensors must be numbered from 0 with no gap. Constants come after them."""
    shared: dict[int, _Entry] = {}
    for layer in network.layers:
        for name, index in layer.indices.items():
            tensor, kind = layer.case.tensors[name], layer.case.ports[name].kind
            shared.setdefault(
                index, _Entry(f"tensor_{index}", tensor, layer.case.call_shape(name), kind)
            )
    entries, nodes = [shared[index] for index in range(len(shared))], []
    for case, indices in ((layer.case, dict(layer.indices)) for layer in network.layers):
        operator = case.operator.tflite(case)
        for name, entry in _entries(case, operator).items():
            if name not in indices:
                indices[name] = len(entries)
                entries.append(entry._replace(name=f"{case.name}/{name}", kind=PortKind.CONSTANT))
        nodes.append(_node(case, operator, indices))
    return _file(entries, nodes, list(network.inputs), list(network.outputs))[0]


def _file(
    entries: list[_Entry], nodes: list[_Node], inputs: list[int], outputs: list[int]
) -> tuple[bytes, dict[str, int]]:
    """With where each constant starts in it."""
    writer = _Writer()
    constants = (each for each in entries if each.kind is PortKind.CONSTANT)
    vectors = {each.name: writer.aligned_bytes(packed(each.tensor)) for each in constants}
    buffers = [writer.table("Buffer"), *(writer.table("Buffer", data=v) for v in vectors.values())]
    numbers = {name: number for number, name in enumerate(vectors, 1)}
    tensors = [
        writer.tensor(name, tensor, shape, numbers.get(name, 0), kind is PortKind.STATE)
        for name, tensor, shape, kind in entries
    ]
    codes = list(dict.fromkeys(node.operator.code for node in nodes))
    operators = [writer.node(node, codes.index(node.operator.code)) for node in nodes]
    graph = writer.table(
        "SubGraph",
        tensors=writer.tables(tensors),
        inputs=writer.numbers(inputs),
        outputs=writer.numbers(outputs),
        operators=writer.tables(operators),
    )
    opcodes = [
        writer.table("OperatorCode", deprecated_builtin_code=min(code, 127), builtin_code=code)
        for code in codes
    ]
    model = writer.table(
        "Model",
        version=_SCHEMA_VERSION,
        operator_codes=writer.tables(opcodes),
        subgraphs=writer.tables([graph]),
        buffers=writer.tables(buffers),
        description=writer.builder.CreateString(MARKER),
    )
    writer.builder.Finish(model, b"TFL3")
    data = bytes(writer.builder.Output())
    # The builder counts from the end, and a vector starts with its length.
    return data, {name: len(data) - vector + 4 for name, vector in vectors.items()}


class _Writer:
    def __init__(self) -> None:
        self.builder = flatbuffers.Builder(1024)
        self.builder.ForceDefaults(True)

    def table(self, table: str, /, **values: int | None) -> int:
        """One of the schema's, without the fields that are None."""
        fields = schema()["tables"][table]
        return self.slots([(*fields[n][:2], v) for n, v in values.items() if v is not None])

    def slots(self, fields: Sequence[tuple[Any, ...]]) -> int:
        """A table from the slot, type and value of each field."""
        fields = [
            (slot, "UOffsetTRelative", self.numbers(value))
            if kind == INT32_VECTOR
            else (slot, kind, value)
            for slot, kind, value in fields
        ]
        self.builder.StartObject(max((slot + 1 for slot, _, _ in fields), default=0))
        for slot, kind, value in fields:
            getattr(self.builder, f"Prepend{kind}Slot")(slot, value, 0)
        return int(self.builder.EndObject())

    def node(self, node: _Node, opcode_index: int) -> int:
        operator = node.operator
        return self.table(
            "Operator",
            opcode_index=opcode_index or None,
            inputs=self.numbers(node.inputs),
            outputs=self.numbers(node.outputs),
            builtin_options_type=operator.options_type,
            builtin_options=self.slots(operator.options) if operator.options_type else None,
        )

    def tables(self, offsets: Sequence[int]) -> int:
        self.builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            self.builder.PrependUOffsetTRelative(offset)
        return int(self.builder.EndVector())

    def numbers(self, values: Any, dtype: str = "<i4") -> int:
        return int(self.builder.CreateNumpyVector(np.array(values, dtype)))

    def aligned_bytes(self, values: Any) -> int:
        self.builder.Prep(16, values.nbytes)
        return int(self.builder.CreateByteVector(values.tobytes()))

    def tensor(self, name: str, like: Tensor, shape: Shape, buffer: int, is_variable: bool) -> int:
        return self.table(
            "Tensor",
            shape=self.numbers(shape),
            type=schema()["types"][like.dtype],
            buffer=buffer,
            name=self.builder.CreateString(name),
            quantization=self.quantization(like),
            is_variable=is_variable or None,
        )

    def quantization(self, tensor: Tensor) -> int | None:
        if tensor.quantization is None:
            return None
        return self.table(
            "QuantizationParameters",
            scale=self.numbers(tensor.scale, "<f4"),
            zero_point=self.numbers(tensor.zero_point, "<i8"),
            quantized_dimension=tensor.quantization.axis or 0,
        )
