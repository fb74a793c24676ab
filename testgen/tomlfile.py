"""Reads a TOML file into a msgspec Struct, with its keys and values as people type them."""

import difflib
import re
import shlex
import tomllib
from collections.abc import Collection
from typing import Any, ClassVar, TypeVar, get_args, get_origin

import msgspec

from testgen.errors import InputError
from testgen.textfile import syntax_hint

T = TypeVar("T", bound=msgspec.Struct)

_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20}


class Text(str):
    @classmethod
    def parse(cls, value: Any) -> str:
        if not isinstance(value, str) or not value.strip():
            raise ValueError("text in quotes")
        return value.strip()


class Word(str):
    """In any case."""

    choices: ClassVar[Collection[str]] = ()

    @classmethod
    def parse(cls, value: Any) -> str:
        word = Text.parse(str(value) if cls.choices else value).lower()
        if cls.choices and word not in cls.choices:
            raise ValueError("one of " + ", ".join(cls.choices))
        return word


class Number(int):
    @classmethod
    def parse(cls, value: Any) -> int:
        sized = r"\s*(?:0x([0-9a-f_]*[0-9a-f])|(\d+)\s*(?:([km])i?)?b?)\s*"
        if isinstance(value, str) and (match := re.fullmatch(sized, value.lower())):
            digits = (match[1] or "").replace("_", "")
            value = int(digits, 16) if digits else int(match[2]) * _UNITS[match[3] or ""]
        if type(value) is not int or not 0 <= value < 1 << 32:
            raise ValueError('a whole number of 32 bits, such as 0x20000000 or "256K"')
        return value


class Switch(int):
    @classmethod
    def parse(cls, value: Any) -> bool:
        if (word := str(value).strip().lower()) not in ("true", "false"):
            raise ValueError("true or false")
        return word == "true"


class Command(tuple[str, ...]):
    @classmethod
    def parse(cls, value: Any) -> list[str]:
        words = shlex.split(value) if isinstance(value, str) else value
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise ValueError("a command line, or a list of its words")
        return words


class Texts(tuple[str, ...]):
    @classmethod
    def parse(cls, value: Any) -> list[str]:
        return [Text.parse(each) for each in (value if isinstance(value, list) else [value])]


def _as_typed(kind: Any, value: Any) -> Any:
    """msgspec calls this for each of the types above, and adds the key to its errors."""
    try:
        return kind(kind.parse(value))
    except ValueError as expected:
        raise ValueError(f"Expected {expected}, got {value!r}") from None


def parse_toml(text: str, kind: type[T]) -> tuple[T, set[str]]:
    """Also returns the keys that were given."""
    try:
        table = _with_plain_keys(tomllib.loads(text), kind)
        return msgspec.convert(table, kind, dec_hook=_as_typed), set(table)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}.") from None
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        hint = syntax_hint(text, str(error))
        raise InputError(f"This is not valid TOML: {error}.{hint}") from None


def suggestion(word: str, known: Collection[str]) -> str:
    near = difflib.get_close_matches(word.lower(), known, 1)
    return f"Did you mean '{near[0]}'?" if near else f"Use {', '.join(known)}."


def _with_plain_keys(value: Any, kind: Any) -> Any:
    """Keys may be typed in any case, and with '-' for '_'."""
    is_table = isinstance(kind, type) and issubclass(kind, msgspec.Struct)
    if not is_table:
        inner = [each for each in get_args(kind) if each not in (str, ..., type(None))]
        if get_origin(kind) is tuple and isinstance(value, list):
            return [_with_plain_keys(each, inner[0]) for each in value]
        if get_origin(kind) is dict and inner and isinstance(value, dict):
            return {key: _inside(key, each, inner[0]) for key, each in value.items()}
        return _with_plain_keys(value, inner[0]) if inner and isinstance(value, dict) else value
    if not isinstance(value, dict):
        return value
    table, known = {}, {field.name: field.type for field in msgspec.structs.fields(kind)}
    for spelling, each in value.items():
        key = spelling.strip().lower().replace("-", "_")
        if key not in known:
            raise InputError(f"Unknown key '{spelling}'. {suggestion(key, known)}")
        if key in table:
            raise InputError(f"{key} is given twice. Keep one.")
        table[key] = _inside(key, each, known[key])
    return table


def _inside(key: str, value: Any, kind: Any) -> Any:
    try:
        return _with_plain_keys(value, kind)
    except InputError as error:
        raise InputError(f"In {key}: {error}") from None
