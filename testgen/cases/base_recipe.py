"""What every kind of recipe has. A recipe says what a case is like, in any number format.

Its fields are typed and checked, so that a misspelled name or value is an error. Otherwise a case
could claim an aim that it does not test.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self, get_args

import numpy as np

from testgen.cases.draw import Draw
from testgen.cases.formats import Format
from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.parameters import DATA, SHAPE, Declared, Kind, Parameter, choice, declared_field
from testgen.model.ports import Shape, check_ranks
from testgen.quant.arrays import Array

Level = Literal["smoke", "default", "thorough"]
LEVELS: tuple[Level, ...] = get_args(Level)

_SHAPE_OPTION = "a shape option, which the user's data can settle"


class CaseRequest(NamedTuple):
    """One case to make from a recipe."""

    name: str
    format: Format
    draw: Draw
    aims: tuple[str, ...] = ()
    hurried: bool = False
    """Whether the first numbers drawn will do, even if they could be more telling."""


def hint(kind: Any, default: Any = None) -> Any:
    """Declares a field that says what the data should be like. `kind` may be a Literal type."""
    return declared_field(kind if isinstance(kind, Kind) else choice(*get_args(kind)), default)


def option(kind: Kind, default: Any, help: str) -> Any:
    """Declares a field that is an option of the operator's command too."""
    return declared_field(kind, default, help)


def shape_option(kind: Kind, default: Any, help: str = "Input shape.") -> Any:
    return declared_field(kind, default, help, _SHAPE_OPTION)


@dataclass(frozen=True)
class BaseRecipe(Declared, ABC):
    about_own_data: ClassVar[tuple[str, ...]] = ()
    """Options that a hunt does not take, since they say how to quantize the user's data."""

    name: str
    operator: Operator
    input: Shape = shape_option(SHAPE, (1, 14, 14, 8))
    _: KW_ONLY
    level: Level = hint(Level, "default")
    aims: tuple[FaultClass, ...] = ()
    """Beyond those of its family."""
    only_dtype: str | None = None
    """If the other number formats have no such case."""
    given: Mapping[str, Array] = field(default_factory=dict)
    """The user's data, for some ports."""

    @abstractmethod
    def make(self, request: CaseRequest) -> Case | None:
        """None if the number format has no such case."""

    def shapes(self) -> dict[str, Shape]:
        """Of what the kernel reads. A port with no field of its name has the input's."""
        ports = self.operator.read_ports
        own = {port.name: getattr(self, port.name, None) for port in ports}
        return {name: self.input if shape is None else shape for name, shape in own.items()}

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def value_of(self, name: str) -> Any:
        """Of one of its options, or of its operator's settings."""
        return getattr(self.operator if name in self.operator.ways else self, name)

    @classmethod
    def options(cls, operator: type[Operator]) -> tuple[Parameter, ...]:
        """Of the operator's command: shapes, settings, any others, and the user's data."""
        offered = [each for each in cls.parameters if each.help]
        shapes = [each for each in offered if cls.notes[each.name] is _SHAPE_OPTION]
        ports = (port.name for port in operator.read_ports if not port.is_variadic)
        return (
            *(each._replace(help=each.help_with_default, default=None) for each in shapes),
            *(each for each in operator.settings if each.help),
            *(each for each in offered if each not in shapes),
            *(Parameter(f"{name}_data", DATA, cls.data_help(name)) for name in ports),
        )

    @classmethod
    def data_help(cls, port: str) -> str:
        return f"Your own {port.replace('_', ' ')}."

    @classmethod
    def from_options(cls, name: str, operator: type[Operator], options: Mapping[str, Any]) -> Self:
        """From the operator's settings and its own fields, side by side."""
        own = {key: value for key, value in options.items() if key not in operator.ways}
        if unknown := own.keys() - cls.__dataclass_fields__.keys():
            raise TypeError(f"A recipe for {operator.name} has no '{min(unknown)}'.")
        return cls(name, operator.configured(options), **own)

    @classmethod
    def requested(
        cls,
        operator: type[Operator],
        options: Mapping[str, Any],
        given: Mapping[str, Array],
        formats: Sequence[Format],
    ) -> Self:
        """From the options that the user gave, and the data for some ports."""
        settled, arrays = dict(options), {}
        for port in operator.read_ports:
            if (values := given.get(port.name)) is None:
                continue
            lacks_batch = values.ndim == len(port.factors) - 1
            values = (
                values[np.newaxis] if lacks_batch or not (values.ndim or port.scalar) else values
            )
            arrays[port.name] = values
            check_ranks([port], {port.name: values.shape})
            if port.name in cls.notes:
                check_agrees(port.name, options.get(port.name), values.shape)
                settled[port.name] = values.shape
        return cls.from_options("requested", operator, {**settled, "given": arrays})


def check_agrees(option: str, asked: tuple[int, ...] | None, found: tuple[int, ...]) -> None:
    if asked and asked != found:
        flag = f"--{option.replace('_', '-')}"
        raise InputError(
            f"{flag} says {shape_text(asked)}, and the data has {shape_text(found)}. "
            f"Drop {flag}, or check the data's layout."
        )
