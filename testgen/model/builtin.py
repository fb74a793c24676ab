"""An operator's form in a .tflite file.

Opcodes and the slots of options come from tflite_schema.json, which scripts/regenerate writes.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from testgen.errors import UnsupportedError
from testgen.model.case import Case
from testgen.model.frameworks import (
    Answer,
    MicroDefect,
    TensorFlow,
    check_scales_give_params,
    check_symmetric,
)
from testgen.model.model_layer import ModelLayer
from testgen.model.ports import PortKind
from testgen.quant.arrays import Array

if TYPE_CHECKING:
    from testgen.model.operator import Operator

SCHEMA_FILE = Path(__file__).with_name("tflite_schema.json")
ABSENT = ""
"""Stands for an input that is left out. Among a Builtin's `inputs`, for one that always is."""
INT32_VECTOR = "Int32Vector"


class OptionField(NamedTuple):
    slot: int
    type: str
    """As flatbuffers names it, such as Int32, or else INT32_VECTOR."""
    default: Any


class TfliteOperator(NamedTuple):
    """A case's operator in a .tflite file. Options are (field slot, type, value)."""

    name: str
    """As in MicroMutableOpResolver's Add<name>()."""
    code: int
    options_type: int
    options: tuple[tuple[int, str, Any], ...]
    inputs: tuple[str, ...]
    """Names of the case's tensors, and keys of `constants`."""
    constants: Mapping[str, Array] = MappingProxyType({})


@dataclass(frozen=True, eq=False)
class Builtin:
    """A setting goes to the field or the constant of its own name, unless it names another."""

    name: str
    """In the schema's BuiltinOperator, such as LEAKY_RELU."""
    options: str | None = None
    """Its table of options, if that is not named after it."""
    inputs: tuple[str, ...] = ()
    """Ports and constants, if not in the order of the ports and then the constants."""
    constants: Mapping[str, Callable[[Case], Any]] = field(default_factory=dict)
    """Tensors of int32 that hold what testgen has as settings or shapes."""
    more_fields: Mapping[str, Callable[[Case], int]] = field(default_factory=dict)
    """Options that are no setting."""
    vector_slots: Mapping[str, int] = field(default_factory=dict)
    """Options that are lists of int32, which tflite_schema.json leaves out, and their slots."""
    implies: Mapping[str, Any] = field(default_factory=dict)
    """Settings that the opcode itself stands for."""
    resolver_name: str | None = None
    """Of MicroMutableOpResolver's Add<name>(), if it is not the name in mixed case."""
    check: Callable[[Case], None] = lambda case: None
    """Raises UnsupportedError for a case that no model means."""
    aborts: Callable[[Case], None] = lambda case: None
    """The same for a legal case on which both frameworks abort."""
    ignored: tuple[str, ...] = ()
    """Options that may have any value in a user's model. Others that nothing holds may not."""
    imported: Callable[[ModelLayer], Case] | None = None
    """If a layer of a user's model needs more than its operator's `case`."""

    micro_dtypes: tuple[str, ...] | None = None
    """TFLite Micro's, if it lacks some of the operator's."""
    micro_check: Callable[[Case], None] = check_symmetric
    """Raises UnsupportedError for what TFLite Micro's kernel lacks."""
    micro_asserts: Callable[[Case], None] = lambda case: None
    """The same for what only a build with assertions refuses."""
    micro_defects: tuple[MicroDefect, ...] = ()
    micro_arena: Callable[[Case], int] | None = None
    """Bytes that its kernel takes from the arena for sums: at most 8 for each that it writes."""
    in_tensorflow: Callable[[Case, TensorFlow], Answer] | None = None
    """If TensorFlow cannot simply run the model. Raises UnsupportedError where it is no oracle."""

    @property
    def code(self) -> int:
        return int(schema()["codes"][self.name])

    @property
    def added_as(self) -> str:
        return self.resolver_name or self.name.title().replace("_", "")

    @cached_property
    def table(self) -> tuple[int, dict[str, OptionField]]:
        """The type of its table of options, or 0, and that table's fields."""
        tables = {name.lower(): table for name, table in schema()["options"].items()}
        if self.options is not None:
            number, fields = tables[self.options.lower()]
        else:
            number, fields = tables.get(f"{self.name.replace('_', '').lower()}options", (0, {}))
            number *= bool(fields or self.vector_slots)
        fields = fields | {name: (at, INT32_VECTOR, ()) for name, at in self.vector_slots.items()}
        return number, {name: OptionField(*each) for name, each in fields.items()}

    def input_names(self, operator: "type[Operator] | Operator") -> tuple[str, ...]:
        ports = (port.name for port in operator.ports if port.kind is not PortKind.OUTPUT)
        return self.inputs or (*ports, *self.constants)

    def setting_fields(self, operator: "type[Operator] | Operator") -> dict[str, tuple[str, ...]]:
        """For each setting that is among its options, the field or the fields that hold it."""
        named = {name: way.tflite or (name,) for name, way in operator.ways.items()}
        return {name: fields for name, fields in named.items() if fields[0] in self.table[1]}

    def node(self, case: Case) -> TfliteOperator:
        self.check(case)
        options = sorted((*self.table[1][name][:2], value) for name, value in self._options(case))
        check_scales_give_params(case)
        constants = {name: np.array(make(case), np.int32) for name, make in self.constants.items()}
        ports = {port.name: port for port in case.operator.ports}
        inputs = [
            each
            for name in self.input_names(case.operator)
            for each in (ports[name].names_in(case.tensors) if name in ports else [name])
            or [ABSENT]
        ]
        while inputs[-1] == ABSENT and ABSENT not in self.inputs:
            inputs.pop()
        return TfliteOperator(
            self.added_as, self.code, self.table[0], tuple(options), tuple(inputs), constants
        )

    def check_in_micro(self, case: Case) -> None:
        """Refuses what even a build of TFLite Micro without assertions lacks."""
        dtypes = self.micro_dtypes or case.operator.dtypes
        if case.dtype not in dtypes:
            raise UnsupportedError(f"no {case.dtype} {case.operator.name}; use {', '.join(dtypes)}")
        self.node(case)
        self.micro_check(case)

    def _options(self, case: Case) -> Iterator[tuple[str, Any]]:
        operator, fields = case.operator, self.setting_fields(case.operator)
        for setting in operator.settings:
            value = operator.ways[setting.name].in_tflite(setting.name, case)
            if setting.name in fields:
                value = setting.kind.choices.index(value) if isinstance(value, str) else value
                is_spread = isinstance(value, tuple) and setting.name not in self.vector_slots
                values: Any = value if is_spread else (value,)
                yield from zip(fields[setting.name], values, strict=True)
        yield from ((name, value(case)) for name, value in self.more_fields.items())


@cache
def schema() -> dict[str, Any]:
    return dict(json.loads(SCHEMA_FILE.read_bytes()))
