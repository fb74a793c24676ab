"""What a runtime's file may hold. docs/your-library.md describes the keys."""

import glob
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from testgen.errors import InputError
from testgen.limits import ALIGNMENTS, MOST_READ_SLACK, SOURCE_SUFFIXES
from testgen.runtimes import RUNTIMES
from testgen.tomlfile import Command, Number, Text, Texts, Word

_PATH_FLAGS = ("-I", "-L")


class Format(Word):
    choices = ("1",)


class Base(Word):
    choices = RUNTIMES


class OperatorTable(Struct):
    dtypes: Texts | None = None
    lacks: Texts = Texts()
    largest_rank: Number | None = None
    largest_dimension: Number | None = None


class RootTable(Struct):
    """How a built-in runtime is found under --runtime-root, and what its build is like.

    Each of the three tables of macros gives a regular expression for each macro.
    """

    variables: Texts
    header: Text | None = None
    include_folders: Texts = Texts()
    libraries: Texts = Texts()
    """Each may have several names, with | between them."""
    optional_libraries: Texts = Texts()
    required_symbol: Text | None = None
    without_symbol: Text | None = None
    defines_if_symbol: dict[str, str] = {}
    defines_unless_symbol: dict[str, str] = {}
    header_patterns: Texts = Texts()
    defines_unless_declared: dict[str, str] = {}
    standard: Number | None = None
    adapters: Text | None = None
    """Another runtime's folder, if it shares that one's adapters."""
    helium_read_slack: Number | None = None


class Description(Struct):
    format: Format | None = None
    description: Text | None = None
    base: Base | None = None
    adapters: Texts = Texts()
    sources: Texts = Texts()
    includes: Texts = Texts()
    libraries: Texts = Texts()
    defines: Texts = Texts()
    flags: Command = Command()
    link_flags: Command = Command()
    rounding: Text | None = None
    alignment: Number | None = None
    read_slack: Number | None = None
    dtypes: Texts | None = None
    optional_dtypes: Texts = Texts()
    lacks: Texts = Texts()
    largest_dimension: Number | None = None
    operators: dict[str, OperatorTable] | list[str] | str = {}
    root: RootTable | None = None


class Library(NamedTuple):
    """What a user's file says to build, with whole paths."""

    sources: list[Path]
    includes: list[Path]
    libraries: list[Path]
    defines: list[str]
    flags: list[str]
    link_flags: list[str]
    read_slack: int | None
    alignment: int | None


def library_of(file: Description, folder: Path) -> Library:
    if file.alignment not in (None, *ALIGNMENTS):
        raise InputError("alignment must be 1, 2, 4, 8 or 16 bytes.")
    if (file.read_slack or 0) > MOST_READ_SLACK:
        raise InputError(f"read_slack must be from 0 to {MOST_READ_SLACK} bytes.")
    sources = [*_found("adapters", file.adapters, folder), *_found("sources", file.sources, folder)]
    if odd := [path for path in sources if path.suffix not in SOURCE_SUFFIXES]:
        raise InputError(f"{odd[0]} is not C, C++ or assembly. Narrow the pattern that names it.")
    return Library(
        list(dict.fromkeys(sources)),
        _found("includes", file.includes, folder, are_folders=True),
        _found("libraries", file.libraries, folder),
        list(file.defines),
        _anchored(file.flags, folder),
        _anchored(file.link_flags, folder),
        file.read_slack,
        file.alignment,
    )


def _found(
    key: str, patterns: Iterable[str], folder: Path, are_folders: bool = False
) -> list[Path]:
    """A pattern that matches nothing is a mistake, and never a reason to test less."""
    paths = []
    for pattern in patterns:
        typed = Path(pattern.replace("\\", "/"))
        typed = typed.expanduser() if typed.parts[:1] == ("~",) else typed
        names = [str(typed)] if (folder / typed).exists() else []
        names = names or glob.glob(str(typed), root_dir=folder, recursive=True)  # noqa: PTH207
        names.sort(key=lambda name: Path(name).as_posix())  # The same order on Windows.
        matches = [path for name in names if (path := folder / name).is_dir() == are_folders]
        if not matches:
            kind = "folder" if are_folders else "file"
            raise InputError(f"In {key}, '{pattern}' names no {kind}. Paths start at {folder}.")
        paths += [path.resolve() for path in matches]
    return paths


def _anchored(flags: Iterable[str], folder: Path) -> list[str]:
    words = (word.replace("{dir}", folder.as_posix()) for word in flags)
    return [
        word[:2] + (folder / word[2:]).as_posix() if word[:2] in _PATH_FLAGS and word[2:] else word
        for word in words
    ]
