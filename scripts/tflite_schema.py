"""Reads the opcodes and the tables of options out of the `tflite` package, for scripts/regenerate."""

import json
import re
from importlib import import_module

import tflite


class _SlotRecorder:
    """Stands in for a flatbuffers builder, and notes which slot a field is added to."""

    def __getattr__(self, method):
        def prepend(slot, value, default):
            self.field = [slot, method.removeprefix("Prepend").removesuffix("Slot"), default]

        return prepend


def _members(enum):
    return {name: value for name, value in vars(enum).items() if isinstance(value, int) and name[0] != "_"}


def _scalar_fields(table):
    fields = {}
    for name, add in vars(import_module(f"tflite.{table}")).items():
        if name.startswith(f"{table}Add"):
            add(recorder := _SlotRecorder(), 0)
            words = re.findall("[A-Z][a-z0-9]*", name.removeprefix(f"{table}Add"))
            if recorder.field[1] != "UOffsetTRelative":
                fields["_".join(words).lower()] = recorder.field
    return fields


def schema_json() -> bytes:
    tables = {name: number for name, number in _members(tflite.BuiltinOptions).items() if number}
    parts = {
        "codes": _members(tflite.BuiltinOperator),
        "options": {name: [number, _scalar_fields(name)] for name, number in tables.items()},
    }
    blocks = (
        f'"{key}": {{\n' + ",\n".join(f' "{n}": {json.dumps(v)}' for n, v in part.items()) + "}"
        for key, part in parts.items()
    )
    return ("{" + ",\n".join(blocks) + "}\n").encode()
