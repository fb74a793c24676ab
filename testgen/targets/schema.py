"""What a target file may hold, with its values as people type them. docs/targets.md has more."""

import re
import shlex
from collections.abc import Collection
from typing import Any, ClassVar

from msgspec import Struct

from testgen.targets import ARCHITECTURES, COMPILER_NAMES, TARGETS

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


class Format(Word):
    choices = ("1",)


class Base(Word):
    choices = TARGETS


class Console(Word):
    choices = ("semihosting", "uart")


class Cpu(Word):
    @classmethod
    def parse(cls, value: Any) -> str:
        cpu = re.sub(r"0\+$", "0plus", super().parse(value))
        if not any(each.has_cpu(cpu) for each in ARCHITECTURES):
            raise ValueError(", or ".join(each.cpus for each in ARCHITECTURES))
        return cpu


class Abi(Word):
    choices = ("ilp32", "ilp32e", "ilp32f", "ilp32d")


class Compiler(Word):
    @classmethod
    def parse(cls, value: Any) -> str:
        if not re.fullmatch(COMPILER_NAMES, compiler := super().parse(value)):
            raise ValueError("gcc, clang, or one version such as clang-19")
        return compiler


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


class Width(int):
    @classmethod
    def parse(cls, value: Any) -> int:
        if str(value).strip() not in ("8", "16", "32"):
            raise ValueError("one of 8, 16, 32")
        return int(value)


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


def as_typed(kind: Any, value: Any) -> Any:
    """msgspec calls this for each of the types above, and adds the key to its errors."""
    try:
        return kind(kind.parse(value))
    except ValueError as expected:
        raise ValueError(f"Expected {expected}, got {value!r}") from None


class ConditionTable(Struct):
    address: Number
    at_least: Number
    mask: Number = Number(0xFFFFFFFF)


class StepTable(Struct):
    address: Number
    value: Number
    mask: Number | None = None
    bits: Width = Width(32)
    wait: Switch = Switch(False)
    when: ConditionTable | None = None


class UartTable(Struct):
    data: Number
    bits: Width = Width(32)
    baud: Number = Number(115200)
    setup: tuple[StepTable, ...] = ()
    after_byte: tuple[StepTable, ...] = ()


class TargetFile(Struct):
    """A key that is left out has its base's value, or else Target's default."""

    format: Format | None = None
    base: Base | None = None
    description: Text | None = None
    cpu: Cpu | None = None
    fpu: Word | None = None
    flash_start: Number | None = None
    flash_size: Number | None = None
    ram_start: Number | None = None
    ram_size: Number | None = None
    stack_size: Number | None = None
    workspace_size: Number | None = None
    clock_hz: Number | None = None
    console: Console | None = None
    setup: tuple[StepTable, ...] = ()
    uart: UartTable | None = None
    qemu: Word | None = None
    pyocd: Word | None = None
    launch: Command | None = None
    flash_command: Command | None = None
    toolchain_file: Text | None = None
    flags: Command | None = None
    link_flags: Command | None = None
    startup: Texts | None = None
    linker_script: Text | None = None
    compiler: Compiler | None = None
    abi: Abi | None = None
    vector_length: Number | None = None
    clint: Number | None = None
    timer_hz: Number | None = None


def known_keys(table: type[Struct]) -> dict[str, type[Struct] | None]:
    """Each with the type of the table or tables that it holds, if it does."""
    inner: dict[str, type[Struct]] = {
        "uart": UartTable,
        "setup": StepTable,
        "after_byte": StepTable,
    }
    return {key: inner.get(key) for key in table.__struct_fields__}
