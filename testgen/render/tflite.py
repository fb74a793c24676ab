"""Writes a case as a .tflite model of one operator.

The model is that of one call. State is a variable tensor, and also follows the graph's outputs, so
that any interpreter can show it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import flatbuffers
import numpy as np

from testgen.model.builtin import ABSENT, INT32_VECTOR, schema
from testgen.model.case import Case
from testgen.model.ports import PortKind, Shape
from testgen.model.tensor import Tensor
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


def one_operator_model(case: Case) -> Model:
    operator = case.operator.tflite(case)
    kinds = {name: port.kind for name, port in case.ports.items()}
    kinds |= dict.fromkeys(operator.constants, PortKind.CONSTANT)
    tensors = {**case.tensors, **{name: Tensor(each) for name, each in operator.constants.items()}}
    results = [name for name in case.outputs if kinds[name] is PortKind.OUTPUT]
    names = [*(name for name in operator.inputs if name != ABSENT), *results]
    fed, constants, states = (
        [name for name in names if kinds[name] is kind]
        for kind in (PortKind.INPUT, PortKind.CONSTANT, PortKind.STATE)
    )
    fed.sort(key=list(case.tensors).index)  # The adapter takes the graph's first for the call's.
    writer = _Writer()

    def indices(some: Sequence[str]) -> int:
        return writer.numbers([-1 if name == ABSENT else names.index(name) for name in some])

    vectors = {name: writer.aligned_bytes(packed(tensors[name])) for name in constants}
    buffers = [writer.table("Buffer"), *(writer.table("Buffer", data=v) for v in vectors.values())]
    entries = [
        writer.tensor(
            name,
            tensors[name],
            case.call_shape(name) if name in case.tensors else tensors[name].shape,
            buffer=constants.index(name) + 1 if name in vectors else 0,
            is_variable=name in states,
        )
        for name in names
    ]
    outputs = indices(results)
    node = writer.table(
        "Operator",
        inputs=indices(operator.inputs),
        outputs=outputs,
        builtin_options_type=operator.options_type,
        builtin_options=writer.slots(operator.options) if operator.options_type else None,
    )
    graph = writer.table(
        "SubGraph",
        tensors=writer.tables(entries),
        inputs=indices(fed),
        outputs=indices(results + states) if states else outputs,
        operators=writer.tables([node]),
    )
    code = writer.table(
        "OperatorCode", deprecated_builtin_code=min(operator.code, 127), builtin_code=operator.code
    )
    model = writer.table(
        "Model",
        version=_SCHEMA_VERSION,
        operator_codes=writer.tables([code]),
        subgraphs=writer.tables([graph]),
        buffers=writer.tables(buffers),
        description=writer.builder.CreateString(MARKER),
    )
    writer.builder.Finish(model, b"TFL3")
    data = bytes(writer.builder.Output())
    # The builder counts from the end, and a vector starts with its length.
    offsets = {name: len(data) - vector + 4 for name, vector in vectors.items()}
    return Model(data, offsets, tuple(fed), (*results, *states))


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
