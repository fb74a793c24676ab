"""An operator's form in a .tflite file, declared once for writing and for reading."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from testgen.ops.shared.activation import BOUNDS

ENUMS = {"padding": ("same", "valid"), "activation": tuple(BOUNDS)}


class Field(NamedTuple):
    """A slot of the options table, and the setting, or the half of a pair, that it holds."""

    slot: int
    type: str
    setting: str
    half: int | None = None
    default: float = 0

    def written(self, settings: Mapping[str, Any]) -> Any:
        value = settings.get(self.setting, self.default)
        if self.setting in ENUMS:
            return ENUMS[self.setting].index(value)
        return value if self.half is None else value[self.half]


class Builtin(NamedTuple):
    name: str
    """As in MicroMutableOpResolver's Add<name>()."""
    code: int
    options_type: int = 0
    fields: tuple[Field, ...] = ()
    inputs: tuple[str, ...] = ("input",)
    """Roles, and the names of constant int32 tensors."""
    implies: Mapping[str, Any] = MappingProxyType({})
    """Settings that the code itself stands for."""


def activation_field(slot: int) -> Field:
    return Field(slot, "Int8", "activation")


def pair_fields(slot: int, setting: str, default: int = 0) -> tuple[Field, Field]:
    """The schema has the width first."""
    return Field(slot, "Int32", setting, 1, default), Field(slot + 1, "Int32", setting, 0, default)


WINDOW_FIELDS = (Field(0, "Int8", "padding"), *pair_fields(1, "stride"))
