"""Reads and checks a target file."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from testgen.errors import InputError
from testgen.targets import ARCHITECTURES, FOLDER, TARGETS, Condition, Step, Target, Uart
from testgen.targets.riscv import has_vectors
from testgen.targets.schema import StepTable, TargetFile, UartTable
from testgen.textfile import read_toml_text
from testgen.tomlfile import parse_toml, suggestion

_REQUIRED = ("cpu", "flash_start", "flash_size", "ram_start", "ram_size")


def load_target(name: str | PathLike[str]) -> Target:
    """A built-in target by its name, or a target file by its path."""
    path = FOLDER / f"{str(name).lower()}.toml" if str(name).lower() in TARGETS else Path(name)
    if not path.exists():
        raise InputError(
            f"'{name}' is neither a target nor a file. {suggestion(str(name), ['host', *TARGETS])}"
        )
    try:
        values = _values(path)
        if missing := [key for key in _REQUIRED if key not in values]:
            raise InputError(f"It needs {', '.join(missing)}, or a base that has them.")
        target = Target(name=re.sub(r"[^\w.-]", "_", path.stem, flags=re.A), **values)
        _check(target)
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None
    return target


def with_vector_length(target: Target, bits: int) -> Target:
    """Under another name, since its costs are not those of the original."""
    if not target.is_qemu or not has_vectors(target):
        raise InputError(f"--vector-length is for riscv32-vector and its like, not {target.name}.")
    changed = replace(target, name=f"{target.name}-{bits}", vector_length=bits)
    _check(changed)
    return changed


def _values(path: Path) -> dict[str, Any]:
    """What the file and its base give, as Target's fields."""
    text = path.read_text("utf-8") if path.parent == FOLDER else read_toml_text(path)
    file, keys = parse_toml(text, TargetFile)
    folder = path.absolute().parent
    values = {key: getattr(file, key) for key in keys - {"format", "base"}}
    for key, value in values.items():
        match key:
            case "launch" | "flash_command" | "flags" | "link_flags":
                values[key] = tuple(word.replace("{dir}", str(folder)) for word in value)
            case "toolchain_file" | "linker_script":
                values[key] = _existing(key, folder / value)
            case "startup":
                values[key] = tuple(_existing(key, folder / each) for each in value)
            case "setup":
                values[key] = tuple(map(_step, value))
            case "uart":
                values[key] = _uart(value)
    return {**(_values(FOLDER / f"{file.base}.toml") if file.base else {}), **values}


def _existing(key: str, path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"{key} must be the path of a file, and {path} is not one.")
    return path


def _step(table: StepTable) -> Step:
    whole = (1 << table.bits) - 1
    mask = whole if table.mask is None else table.mask
    if mask > whole or table.value & ~mask:
        raise InputError(f"The value or mask at {table.address:#x} does not fit its mask or bits.")
    test = table.when
    when = Condition(test.address, test.mask, test.at_least) if test else None
    return Step(table.address, table.value, mask, table.bits, bool(table.wait), when)


def _uart(table: UartTable) -> Uart:
    setup, after_byte = tuple(map(_step, table.setup)), tuple(map(_step, table.after_byte))
    return Uart(table.data, table.bits, table.baud, setup, after_byte)


def _check(target: Target) -> None:
    flash_end, ram_end = target.flash_start + target.flash_size, target.ram_start + target.ram_size
    if max(flash_end, ram_end) > 1 << 32 or min(target.flash_size, target.ram_size) < 4096:
        raise InputError("Flash and RAM must each have 4K or more, and lie below 4 GiB.")
    if target.flash_start < ram_end and target.ram_start < flash_end:
        raise InputError("Flash and RAM overlap. Check their starts and sizes.")
    if target.ram_start % 16:
        raise InputError("ram_start must be a multiple of 16.")
    if not 1024 <= target.stack_bytes < target.ram_size:
        raise InputError("stack_size must be 1K or more, and less than ram_size.")
    if target.clock_hz == 0:
        raise InputError("clock_hz must be positive.")
    for other in ARCHITECTURES:
        for key in other.own_keys if other is not target.architecture else ():
            if getattr(target, key) != getattr(Target, key):
                raise InputError(f"{key} is for {other.title}, and the cpu is {target.cpu}.")
    target.architecture.check(target)
    if target.console == "uart" and target.uart is None:
        raise InputError('console = "uart" needs a [uart] table.')
