"""Parameter declarations. Options, manifest entries and C structs all follow from them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import Field, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from testgen.errors import InputError
from testgen.limits import MAX_RANK
from testgen.quant.arrays import FLOAT32_MAX, INT32_MAX

CType = Literal["int", "float", "floats", "pair", "quad", "range", "enum", "array"]


class Kind(NamedTuple):
    """A type of value. `parse` takes typed text or Python values, and raises ValueError."""

    metavar: str
    expected: str
    parse: Callable[[Any], Any]
    c_type: CType | None = None
    choices: tuple[str, ...] = ()
    c_enum: str = ""
    """The name of an enum that operators share. Any other is named after its operator too."""


class ExplainedError(InputError):
    """Its text says better what is wrong than the kind's own description would."""


class _OutOfBoundsError(ValueError):
    """Its text gives the bounds, which a kind's own description need not."""


class Parameter(NamedTuple):
    name: str
    kind: Kind
    help: str
    default: Any = None

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def help_with_default(self) -> str:
        default, joint = self.default, "x" if "x" in self.kind.metavar else ","
        if isinstance(default, tuple):
            default = joint.join(map(str, default))
        hidden = default is None or default is False
        return self.help if hidden else f"{self.help}  [default: {default}]"

    def in_words(self, value: Any) -> str:
        """Such as "stride 2x1"."""
        name = self.name.replace("_", " ")
        if isinstance(value, tuple):
            joint = "x" if "x" in self.kind.metavar else ","
            return f"{name} {joint.join(f'{each:g}' for each in value)}"
        if isinstance(value, bool):
            return name
        return f"{name} {value:g}" if isinstance(value, float) else f"{name} {value}"

    def parse(self, value: Any) -> Any:
        if value is None:
            return self.default
        try:
            return self.kind.parse(value)
        except ExplainedError:
            raise
        except (TypeError, ValueError, OverflowError) as error:
            bounds = f" {error}" if isinstance(error, _OutOfBoundsError) else ""
            name = self.name.replace("_", "-")
            raise InputError(
                f"{name} must be {self.kind.expected}, not {value!r}.{bounds}"
            ) from None


class Declared:
    """A frozen dataclass whose declared fields are parsed and checked as options are."""

    parameters: ClassVar[tuple[Parameter, ...]] = ()
    notes: ClassVar[Mapping[str, Any]] = {}
    """What else was said of each field."""

    def __init_subclass__(cls) -> None:
        parameters, cls.notes = {each.name: each for each in cls.parameters}, dict(cls.notes)
        for name, value in vars(cls).items():
            if isinstance(value, Field) and value.metadata:
                kind, help, cls.notes[name] = value.metadata["declared"]
                parameters[name] = Parameter(name, kind, help, value.default)
        cls.parameters = tuple(parameters.values())

    def __post_init__(self) -> None:
        for parameter in self.parameters:
            value = getattr(self, parameter.name)
            value = parameter.default if value is None else value
            # Even a default float may have yet to be rounded to float32.
            if value is not parameter.default or isinstance(value, float):
                value = parameter.parse(value)
            object.__setattr__(self, parameter.name, value)


def declared_field(kind: Kind, default: Any, help: str = "", note: Any = None) -> Any:
    return field(default=default, metadata={"declared": (kind, help, note)})


def parse_all(declared: Sequence[Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every declared parameter's value, with defaults for those not given."""
    names = [parameter.name for parameter in declared]
    for name in given:
        if name not in names:
            raise InputError(f"Unknown option '{name}'. The options are {', '.join(names)}.")
    return {parameter.name: parameter.parse(given.get(parameter.name)) for parameter in declared}


def _data(value: Any) -> Any:
    if isinstance(value, str) and not value:
        raise ValueError
    return Path(value) if isinstance(value, str) else value


def _items(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple)):
        return list(value)
    if isinstance(value, str):
        return re.split(r"\s*[xX\u00d7,]\s*", value.strip().strip("[]()"))
    return [value] if isinstance(value, Real) else list(value)


def _whole(value: Any, lowest: int) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, str, Integral)):
        raise TypeError
    if not lowest <= int(value) <= INT32_MAX:
        raise _OutOfBoundsError(f"Its numbers go from {lowest:,} to {INT32_MAX:,}.")
    return int(value)


def whole_numbers(value: Any, lengths: tuple[int, ...], lowest: int) -> tuple[int, ...]:
    numbers = tuple(_items(value))
    # A stored suite has thousands of plain ints, which need only their range checked.
    if {*map(type, numbers)} != {int} or min(numbers) < lowest or max(numbers) > INT32_MAX:
        numbers = tuple(_whole(item, lowest) for item in numbers)
    if lengths and len(numbers) not in lengths:
        raise ValueError
    return numbers


def _pair(value: Any) -> tuple[int, int]:
    numbers = whole_numbers(value, (1, 2), 1)
    return numbers[0], numbers[-1]


def _range(value: Any) -> tuple[float, float]:
    low, high = (item if isinstance(item, int) else float(item) for item in _items(value))
    if not -FLOAT32_MAX <= low <= high <= FLOAT32_MAX:
        raise ValueError
    return low, high


def _float32(value: Any) -> float:
    if isinstance(value, bool) or not abs(float(value)) <= FLOAT32_MAX:
        raise ValueError
    return float(np.float32(float(value)))


def _positive(value: Any) -> float:
    if isinstance(value, bool) or not 0 < float(value) <= FLOAT32_MAX:
        raise ValueError
    return float(value)


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise TypeError
    return value


def choice(*choices: str, aliases: Mapping[str, str] | None = None) -> Kind:
    """One of some words, whatever their case, and with '-' and '_' alike."""
    spellings = {**{word: word for word in choices}, **(aliases or {})}
    known = {spelling.replace("_", "-"): word for spelling, word in spellings.items()}

    def parse(value: Any) -> str:
        if type(value) is str and value in spellings:
            return spellings[value]
        spelling = str(getattr(value, "value", value)).strip().lower().replace("_", "-")
        if spelling not in known:
            raise ValueError
        return known[spelling]

    return Kind("|".join(choices), "one of " + ", ".join(choices), parse, "enum", choices)


COUNT = Kind("N", "a whole number from 1", lambda value: _whole(value, 1), "int")
PAIR = Kind("HxW", "one or two whole numbers from 1, such as 2 or 3x1", _pair, "pair")
PADS = Kind("T,B,L,R", "four whole numbers", lambda value: whole_numbers(value, (4,), 0), "quad")
RANGE = Kind("MIN,MAX", "two finite numbers with MIN <= MAX, such as -20,100", _range, "range")
INTEGERS = Kind(
    "N,...", "32-bit integers", lambda value: whole_numbers(value, (), -INT32_MAX), "array"
)
COUNTS = Kind("N,...", "whole numbers from 1", lambda value: whole_numbers(value, (), 1), "array")
IMAGE = Kind(
    "NxHxWxC",
    "three or four whole numbers from 1, such as 1x14x14x32",
    lambda value: (1, *whole_numbers(value, (3, 4), 1))[-4:],
)
SHAPE = Kind(
    "AxBx...",
    f"one to {MAX_RANK} whole numbers from 1, such as 2x10",
    lambda value: whole_numbers(value, tuple(range(1, MAX_RANK + 1)), 1),
    "array",
)
SHAPE_OR_SCALAR = Kind(
    "AxBx...|scalar",
    f"{SHAPE.expected}, or scalar",
    lambda value: (
        () if str(value).strip().lower() in ("scalar", "()", "[]") else SHAPE.parse(value)
    ),
)
INTEGER = Kind("N", "a 32-bit integer", lambda value: _whole(value, -INT32_MAX), "int")
CODES = Kind("MIN,MAX", "two codes", lambda value: whole_numbers(value, (2,), -INT32_MAX), "pair")
NUMBER = Kind("X", "a finite number", _float32, "float")
POSITIVE = Kind("X", "a number above 0", _positive)
POSITIVES = Kind("X,...", "numbers above 0", lambda value: tuple(map(_positive, value)))
NUMBERS = Kind(
    "X,...", "finite numbers", lambda value: tuple(map(_float32, _items(value))), "floats"
)
FLAG = Kind("", "true or false", _flag, "int")
DATA = Kind("FILE.npy", "a .npy file or an array", _data)
