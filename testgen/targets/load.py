"""Reads and checks a target file."""

import difflib
import re
import shlex
import tomllib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from testgen.errors import InputError
from testgen.targets import CPUS, FOLDER, TARGETS, Step, Target, Uart
from testgen.textfile import read_text

_REQUIRED = ("cpu", "flash_start", "flash_size", "ram_start", "ram_size")
_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20}


def load_target(name: str | Path) -> Target:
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


def suggestion(word: str, known: Collection[str]) -> str:
    near = difflib.get_close_matches(word.lower(), known, 1)
    return f"Did you mean '{near[0]}'?" if near else f"Use {', '.join(known)}."


def _values(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"This is not valid TOML: {error}.") from None

    def file(value: Any) -> Path:
        found = path.absolute().parent / _text(value)
        if not found.is_file():
            raise ValueError(f"the path of a file, and {found} is not one")
        return found

    def command(value: Any) -> tuple[str, ...]:
        return tuple(word.replace("{dir}", str(path.absolute().parent)) for word in _words(value))

    readers: dict[str, Callable[[Any], Any]] = {
        **dict.fromkeys(("flash_start", "flash_size", "ram_start", "ram_size"), _number),
        **dict.fromkeys(("stack_size", "workspace_size", "clock_hz"), _number),
        **dict.fromkeys(("launch", "flash_command", "flags", "link_flags"), command),
        **dict.fromkeys(("toolchain_file", "linker_script"), file),
        **dict.fromkeys(("fpu", "qemu", "pyocd"), lambda value: _text(value).lower()),
        "format": lambda value: _one_of(str(value), ["1"]),
        "base": lambda value: _one_of(value, TARGETS),
        "description": _text,
        "cpu": lambda value: _one_of(re.sub(r"0\+$", "0plus", _text(value)), CPUS),
        "console": lambda value: _one_of(value, ["semihosting", "uart"]),
        "setup": _steps,
        "uart": _uart,
        "startup": lambda value: tuple(map(file, value if isinstance(value, list) else [value])),
    }
    values = _read(table, readers)
    values.pop("format", None)
    base = values.pop("base", None)
    return {**(_values(FOLDER / f"{base}.toml") if base else {}), **values}


def _read(table: Any, readers: Mapping[str, Callable[[Any], Any]]) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise ValueError("a table")
    values = {}
    for spelling, value in table.items():
        key = spelling.strip().lower().replace("-", "_")
        if key not in readers:
            raise InputError(f"Unknown key '{spelling}'. {suggestion(key, readers)}")
        if key in values:
            raise InputError(f"{key} is given twice. Keep one.")
        try:
            values[key] = readers[key](value)
        except InputError as error:
            raise InputError(f"In {key}: {error}") from None
        except ValueError as expected:
            raise InputError(f"{key} is {value!r}. It must be {expected}.") from None
    return values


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
    if target.clock_hz == 0 or (target.qemu and not target.launch and target.clock_hz % 1_000_000):
        raise InputError("clock_hz must be positive and, for QEMU, a whole number of MHz.")
    if target.console == "uart" and target.uart is None:
        raise InputError('console = "uart" needs a [uart] table.')


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("text in quotes")
    return value.strip()


def _one_of(value: Any, choices: Collection[str]) -> str:
    if (word := _text(value).lower()) not in choices:
        raise ValueError("one of " + ", ".join(choices))
    return word


def _words(value: Any) -> list[str]:
    words = shlex.split(value) if isinstance(value, str) else value
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise ValueError("a command line, or a list of its words")
    return words


def _number(value: Any) -> int:
    sized = r"\s*(?:0x([0-9a-f_]*[0-9a-f])|(\d+)\s*(?:([km])i?)?b?)\s*"
    if isinstance(value, str) and (match := re.fullmatch(sized, value.lower())):
        digits = (match[1] or "").replace("_", "")
        value = int(digits, 16) if digits else int(match[2]) * _UNITS[match[3] or ""]
    if type(value) is not int or not 0 <= value < 1 << 32:
        raise ValueError('a whole number of 32 bits, such as 0x20000000 or "256K"')
    return value


def _width(value: Any) -> int:
    return int(_one_of(str(value), ["8", "16", "32"]))


def _steps(value: Any) -> tuple[Step, ...]:
    if not isinstance(value, list):
        raise ValueError("a list of { address = ..., value = ... }")
    return tuple(map(_step, value))


def _step(table: Any) -> Step:
    readers: dict[str, Callable[[Any], Any]] = {
        **dict.fromkeys(("address", "value", "mask"), _number),
        "bits": _width,
        "wait": lambda value: _one_of(str(value), ["true", "false"]) == "true",
    }
    given = _read(table, readers)
    whole = (1 << given.get("bits", 32)) - 1
    if not {"address", "value"} <= given.keys():
        raise InputError("Each step needs an address and a value.")
    step = Step(**{"mask": whole, "bits": 32, "wait": False, **given})
    if step.mask > whole or step.value & ~step.mask:
        raise InputError(f"The value or mask at {step.address:#x} does not fit its mask or bits.")
    return step


def _uart(table: Any) -> Uart:
    readers: dict[str, Callable[[Any], Any]] = {
        **dict.fromkeys(("data", "baud"), _number),
        **dict.fromkeys(("setup", "after_byte"), _steps),
        "bits": _width,
    }
    given = _read(table, readers)
    if "data" not in given:
        raise InputError("It needs data, the address of the transmit register.")
    return Uart(**{"bits": 32, "baud": 115200, "setup": (), "after_byte": (), **given})
