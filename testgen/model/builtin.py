"""An operator's form in a .tflite file, and what the frameworks that run such files make of it.

Opcodes and the slots of options come from tflite_schema.json, which scripts/regenerate writes.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from operator import attrgetter
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from testgen.errors import UnsupportedError
from testgen.model.assembly import prepared_params
from testgen.model.case import Case
from testgen.model.model_layer import ModelLayer
from testgen.model.output_scale import AS_INPUT, Fixed
from testgen.model.ports import PortKind
from testgen.model.tensor import Tensor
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


class MicroDefect(NamedTuple):
    """Where TFLite Micro's kernel is wrong. Such cases stay in its suites, and fail there."""

    condition: Callable[[Case], object]
    summary: str
    crashes: bool = False
    """Whether it can end the process, so that the wheel must not be given the case."""
    varies: bool = False
    """Whether the result depends on stale memory, so that the wheel's would be down to chance."""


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
    micro_check: Callable[[Case], None] = lambda case: check_symmetric(case)
    """Raises UnsupportedError for what TFLite Micro's kernel lacks."""
    micro_asserts: Callable[[Case], None] = lambda case: None
    """The same for what only a build with assertions refuses."""
    micro_defects: tuple[MicroDefect, ...] = ()
    micro_arena: Callable[[Case], int] | None = None
    """Bytes that its kernel takes from the arena for sums: at most 8 for each that it writes."""
    in_tensorflow: Callable[[Case, "TensorFlow"], "Answer"] | None = None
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


class Answer(NamedTuple):
    """An oracle's outputs, and how what it computed departs from the case that it was given."""

    outputs: Mapping[str, Array]
    stand_ins: tuple[str, ...] = ()
    """Each reads after "judged", such as "as a 1x1 convolution"."""
    known_defect: str | None = None
    """Of the oracle's, which this case can show."""


class TensorFlow(Protocol):
    """What `verify` lends to an operator."""

    module: Any

    def reference_kernel(self, case: Case, *stand_ins: str) -> Answer:
        """Runs the case's model."""


def _unjudged(what: str, *dtypes: str) -> Callable[[Case, TensorFlow], Answer]:
    def answer(case: Case, tensorflow: TensorFlow) -> Answer:
        if case.dtype in dtypes:
            raise UnsupportedError(f"{what} for {case.dtype} {case.operator.name}")
        return tensorflow.reference_kernel(case)

    return answer


# For dtypes that TensorFlow computes otherwise, such as by a table, or not at all.
has_another_algorithm = partial(_unjudged, "another algorithm")
lacks = partial(_unjudged, "no kernel")


def by_its_function(name: str, *params: str) -> Callable[[Case, TensorFlow], Answer]:
    """For an operator that its reference kernels leave out. `name` is such as "math.ceil"."""

    def answer(case: Case, tensorflow: TensorFlow) -> Answer:
        if case.output.quantization and case.operator.output_scale is not AS_INPUT:
            raise UnsupportedError(f"no reference kernel for {case.dtype} {case.operator.name}")
        function = attrgetter(name)(tensorflow.module)
        result = function(case.input.data, *(case.params[each] for each in params))
        return Answer({"output": result.numpy()}, ("by TensorFlow's own operation",))

    return answer


def like_micro(case: Case, tensorflow: TensorFlow) -> Answer:
    """For an operator of which TensorFlow has no more than TFLite Micro has."""
    case.operator.builtin.check_in_micro(case)
    check_symmetric(case)
    return tensorflow.reference_kernel(case)


class _ScalesInFloat64(Tensor):
    @property
    def scale(self) -> Array:
        return super().scale.astype(np.float64)


def in_either_precision(case: Case) -> None:
    """For a kernel whose releases work out the multipliers in float32, or else in float64."""
    check_symmetric(case)
    if case.input.quantization is None:
        return
    wide = {name: _ScalesInFloat64(t.data, t.quantization) for name, t in case.tensors.items()}
    other = replace(case, params={**case.params, **prepared_params(case.operator, wide)})
    if other.params == case.params:
        return
    # Not the case's own outputs, or a wrong one of them would pass for this difference.
    ours, theirs = case.operator.results(case), case.operator.results(other)
    if any((ours[name] != theirs[name]).any() for name in ours):
        raise UnsupportedError(
            "releases that differ here, in the precision of multipliers; use other scales"
        )


def check_symmetric(case: Case, *exempt: str) -> None:
    """TensorFlow Lite's scheme has no zero point on weights or on 16-bit values."""
    for name, tensor in case.tensors.items():
        port = case.ports[name]
        is_fixed = port.is_written and isinstance(case.operator.output_scale, Fixed)
        must_be_zero = port.kind is PortKind.CONSTANT or (tensor.dtype == "int16" and not is_fixed)
        has_one = tensor.quantization is not None and tensor.zero_point.any()
        if must_be_zero and has_one and name not in exempt:
            raise UnsupportedError(
                f"no zero point for the {tensor.dtype} {name}; use symmetric quantization"
            )


def check_scales_give_params(case: Case) -> None:
    """For runtimes that work out their own multipliers."""
    prepared = prepared_params(case.operator, case.tensors)
    if any(case.params[name] != value for name, value in prepared.items()):
        raise UnsupportedError("no ready multipliers; give scales")


@cache
def schema() -> dict[str, Any]:
    return dict(json.loads(SCHEMA_FILE.read_bytes()))
