"""Writes a case as a .tflite model of one operator.

Fields are addressed by their slot in TensorFlow Lite's schema, which never renumbers them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import flatbuffers
import numpy as np

from testgen.model.case import Case
from testgen.model.tensor import Tensor
from testgen.render import MARKER
from testgen.render.literals import packed

TENSOR_TYPES = {
    "float32": 0,
    "int32": 2,
    "uint8": 3,
    "int64": 4,
    "int16": 7,
    "int8": 9,
    "int4": 17,
}
_CONSTANT_ROLES = ("filter", "bias")
_OFFSET = "UOffsetTRelative"


class Model(NamedTuple):
    data: bytes
    offsets: dict[str, int]
    """Where each constant tensor starts in `data`."""


def one_operator_model(case: Case) -> Model:
    operator = case.operator.tflite(case)
    roles = [*operator.inputs, "output"]
    extra = {name: Tensor(values.astype(np.int32)) for name, values in operator.constants.items()}
    by_role = {**case.tensors, **extra}
    constants = [role for role in roles if role in _CONSTANT_ROLES or role in extra]
    writer = _Writer()

    vectors = {role: writer.aligned_bytes(packed(by_role[role])) for role in constants}
    buffers = [writer.table(), *(writer.table((0, _OFFSET, vector)) for vector in vectors.values())]
    tensors = [
        writer.tensor(role, by_role[role], constants.index(role) + 1 if role in vectors else 0)
        for role in roles
    ]
    outputs = writer.numbers([len(roles) - 1])
    node = writer.table(
        (1, _OFFSET, writer.numbers(range(len(operator.inputs)))),
        (2, _OFFSET, outputs),
        (3, "Uint8", operator.options_type),
        *([(4, _OFFSET, writer.table(*operator.options))] if operator.options_type else []),
    )
    fed = [index for index, role in enumerate(operator.inputs) if role not in vectors]
    graph = writer.table(
        (0, _OFFSET, writer.tables(tensors)),
        (1, _OFFSET, writer.numbers(fed)),
        (2, _OFFSET, outputs),
        (3, _OFFSET, writer.tables([node])),
    )
    code = writer.table((0, "Int8", min(operator.code, 127)), (3, "Int32", operator.code))
    model = writer.table(
        (0, "Uint32", 3),
        (1, _OFFSET, writer.tables([code])),
        (2, _OFFSET, writer.tables([graph])),
        (4, _OFFSET, writer.tables(buffers)),
        (3, _OFFSET, writer.builder.CreateString(MARKER)),
    )
    writer.builder.Finish(model, b"TFL3")
    data = bytes(writer.builder.Output())
    # The builder counts from the end, and a vector starts with its length.
    return Model(data, {role: len(data) - vector + 4 for role, vector in vectors.items()})


class _Writer:
    def __init__(self) -> None:
        self.builder = flatbuffers.Builder(1024)
        self.builder.ForceDefaults(True)

    def table(self, *fields: tuple[int, str, float]) -> int:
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

    def tensor(self, name: str, tensor: Tensor, buffer: int) -> int:
        fields = [
            (0, _OFFSET, self.numbers(tensor.shape)),
            (1, "Int8", TENSOR_TYPES[tensor.dtype]),
            (2, "Uint32", buffer),
            (3, _OFFSET, self.builder.CreateString(name)),
        ]
        if tensor.quantization is not None:
            quantization = self.table(
                (2, _OFFSET, self.numbers(tensor.scale, "<f4")),
                (3, _OFFSET, self.numbers(tensor.zero_point, "<i8")),
                (6, "Int32", tensor.quantization.axis or 0),
            )
            fields.append((4, _OFFSET, quantization))
        return self.table(*fields)
