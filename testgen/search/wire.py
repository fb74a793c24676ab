"""A case as the bytes that the streaming runner reads. docs/formats.md describes them."""

import struct
import zlib
from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from testgen.model.case import Case
from testgen.model.parameters import Parameter
from testgen.render.call import entries
from testgen.render.literals import packed
from testgen.runtimes import Runtime

SIGN_AND_VERSION = b"TGC\x04"

# In the order of their enumerators in kernel.h.
_DTYPES = (None, "float32", "int4", "int8", "uint8", "int16", "int32", "int64", "bool", "uint32")
_ROUNDINGS = (None, "double", "single", "reduced", "float64")


def frame(serial: int, payload: bytes) -> bytes:
    checked = struct.pack("<II", serial, len(payload)) + payload
    return SIGN_AND_VERSION + struct.pack("<I", zlib.crc32(checked)) + checked


def payload_of(case: Case, runtime: Runtime) -> bytes:
    out = _Payload()
    out.integers(min(case.operator.operations(case) // 1000 + 1, 2**31 - 1))
    out.floats(case.tolerance)
    bounds = case.bounds
    codes, reals = bounds.harness_ranges(case.output.dtype == "float32")
    out.integers(*codes)
    out.floats(*reals, bounds.relative)
    out.array(b"" if bounds.halvings is None else bounds.halvings.tobytes())
    out.integers(bounds.signed_zeros, bounds.may_saturate, _ROUNDINGS.index(case.rounding))
    if runtime.needs_model:
        from testgen.render.tflite import model_of

        out.array(model_of(case).data)
    else:
        out.array(b"")
    lists = entries(case)
    out.integers(*map(len, lists), case.steps or 0)
    for name, is_constant in chain(*lists):
        out.text(name)
        if (tensor := case.tensors.get(name)) is None:
            out.integers(is_constant, 0)
            continue
        scaled, shape = tensor.quantization is not None, case.call_shape(name)
        dtype, scales = _DTYPES.index(tensor.dtype), tensor.scale.size if scaled else 0
        out.integers(is_constant, dtype, len(shape), *shape, scales)
        out.array(tensor.scale.astype("<f4", copy=False).tobytes() if scaled else b"")
        out.array(tensor.zero_point.astype("<i4", copy=False).tobytes() if scaled else b"")
        out.array(packed(tensor).tobytes())
    for parameter in case.operator.params:
        if parameter.kind.c_type:
            out.parameter(parameter, case.params.get(parameter.name))
    return bytes(out + bytes(-len(out) % 16))


@cache
def _packer(count: int, code: str) -> Callable[..., bytes]:
    return struct.Struct(f"<{count}{code}").pack


class _Payload(bytearray):
    def integers(self, *values: int) -> None:
        self.extend(_packer(len(values), "i")(*values))

    def floats(self, *values: float) -> None:
        self.extend(_packer(len(values), "f")(*values))

    def text(self, name: str) -> None:
        self.extend(name.encode() + bytes(4 - len(name) % 4))

    def array(self, data: bytes) -> None:
        self.extend(len(data).to_bytes(4, "little"))
        if data:
            self.extend(bytes(-len(self) % 16) + data + bytes(-len(data) % 4))

    def parameter(self, parameter: Parameter, value: Any) -> None:
        match parameter.kind.c_type:
            case "enum":
                self.integers(parameter.kind.choices.index(value))
            case "array":
                self.array(np.array(value or (), "<i4").tobytes())
            case "floats":
                self.array(np.array(value or (), "<f4").tobytes())
            case "float":
                self.floats(value)
            case "range":
                is_float = isinstance(value[0], float)
                self.integers(*((0, 0) if is_float else value))
                self.floats(*(value if is_float else (0, 0)))
            case "pair" | "quad":
                self.integers(*value)
            case _:
                self.integers(int(value or 0))
