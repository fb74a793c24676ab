"""What a target file may hold, with its values as people type them. docs/targets.md has more."""

import re
from typing import Any

from msgspec import Struct

from testgen.targets import ARCHITECTURES, COMPILER_NAMES, TARGETS
from testgen.tomlfile import Command, Number, Switch, Text, Texts, Word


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


class Lanes(Word):
    choices = ("ones", "kept")


class Abi(Word):
    choices = ("ilp32", "ilp32e", "ilp32f", "ilp32d")


class Compiler(Word):
    @classmethod
    def parse(cls, value: Any) -> str:
        if not re.fullmatch(COMPILER_NAMES, compiler := super().parse(value)):
            raise ValueError("gcc, clang, or one version such as clang-19")
        return compiler


class Width(int):
    @classmethod
    def parse(cls, value: Any) -> int:
        if str(value).strip() not in ("8", "16", "32"):
            raise ValueError("one of 8, 16, 32")
        return int(value)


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
    agnostic_lanes: Lanes | None = None
    clint: Number | None = None
    timer_hz: Number | None = None
