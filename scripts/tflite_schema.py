"""Reads opcodes, types and field slots out of the `tflite` package, for scripts/regenerate."""

import json
import re
from importlib import import_module
from typing import Any

import tflite

_TABLES = (
    *("Model", "OperatorCode", "SubGraph", "Operator"),
    *("Tensor", "QuantizationParameters", "Buffer"),
)


class _SlotRecorder:
    """Stands in for a flatbuffers builder, and notes which slot a field is added to."""

    def __getattr__(self, method: str) -> Any:
        def prepend(slot: int, value: Any, default: float) -> None:
            kind = method.removeprefix("Prepend").removesuffix("Slot")
            self.field = [slot, kind, bool(default) if kind == "Bool" else default]

        return prepend


def _members(enum: type) -> dict[str, int]:
    return {name: value for name, value in vars(enum).items() if not name.startswith("_")}


def _fields(table: str) -> dict[str, list[Any]]:
    """The slot, type and default of each."""
    fields = {}
    for name, add in vars(import_module(f"tflite.{table}")).items():
        if name.startswith(f"{table}Add"):
            add(recorder := _SlotRecorder(), 0)
            words = re.findall("[A-Z][a-z0-9]*", name.removeprefix(f"{table}Add"))
            fields["_".join(words).lower()] = recorder.field
    return fields


def _scalar_fields(table: str) -> dict[str, list[Any]]:
    return {name: each for name, each in _fields(table).items() if each[1] != "UOffsetTRelative"}


def schema_json() -> bytes:
    """One line for each entry, so that a newer schema makes a short diff."""
    options = {name: number for name, number in _members(tflite.BuiltinOptions).items() if number}
    parts: dict[str, dict[str, Any]] = {
        "codes": _members(tflite.BuiltinOperator),
        "options": {name: [number, _scalar_fields(name)] for name, number in options.items()},
        "tables": {name: _fields(name) for name in _TABLES},
        "types": {name.lower(): number for name, number in _members(tflite.TensorType).items()},
        "activations": _members(tflite.ActivationFunctionType),
    }
    blocks = (
        f'"{key}": {{\n' + ",\n".join(f' "{n}": {json.dumps(v)}' for n, v in part.items()) + "}"
        for key, part in parts.items()
    )
    return ("{" + ",\n".join(blocks) + "}\n").encode()
