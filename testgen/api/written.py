"""Writes many suites on every core, and leaves alone those that are up to date."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import Any

import msgspec

import testgen
from testgen.errors import UnsupportedError
from testgen.model.case import Skipped
from testgen.model.whole_model import is_whole
from testgen.quant.rounding import Rounding
from testgen.resources import HARNESS, TEMPLATES
from testgen.runtimes import runtime_named
from testgen.suite import Suite

_RECORD = ".testgen-build/written.json"


class Written(msgspec.Struct):
    """What a command says of a suite, without its cases."""

    cases: int
    skipped: list[Skipped]
    roundings: set[Rounding]
    without_model: list[Skipped]
    """With --emit-tflite, the cases that no .tflite file can hold."""

    @classmethod
    def of(cls, suite: Suite, emits_models: bool = False) -> "Written":
        roundings = {case.rounding for case in suite.cases if case.rounding}
        without_model = []
        for case in filterfalse(is_whole, suite.cases) if emits_models else ():
            try:
                case.operator.tflite(case)
            except UnsupportedError as reason:
                what = str(reason).partition(";")[0]
                without_model.append(Skipped(case.name, f"the format has {what}"))
        return cls(len(suite.cases), suite.skipped, roundings, without_model)


class _Record(msgspec.Struct):
    request: str
    files: str
    written: Written


def request_digest(runtime: str, *options: Any) -> str:
    """Changes with the options that a suite follows from, and with the files that they name."""
    chosen = runtime_named(runtime)
    named = [Path(chosen.source)] if chosen.own_library() else []
    named += _paths_in(options)
    return _digest(options, chosen.own_library(), _states(named))


def still_written(folder: Path, request: str | None) -> Written | None:
    """What was written here for this very request, if no file has been touched since."""
    record = _untouched_record(folder)
    return record.written if record and record.request == request else None


def is_untouched(folder: Path) -> bool:
    """Whether the suite is known to be just as this very testgen wrote it."""
    return _untouched_record(folder) is not None


def _untouched_record(folder: Path) -> _Record | None:
    with suppress(OSError, msgspec.MsgspecError):
        record = msgspec.json.decode((folder / _RECORD).read_bytes(), type=_Record)
        if record.files == _files_digest(folder):
            return record
    return None


def mark_untouched(suite: Suite) -> None:
    """Spares later runs the checks of an edited suite. It answers no request."""
    remembered(suite.folder, "", Written.of(suite))


def remembered(folder: Path, request: str | None, written: Written) -> Written:
    if request is None:
        return written
    with suppress(OSError, UnicodeError):  # Then the next run writes the suite again.
        record = folder / _RECORD
        record.parent.mkdir(exist_ok=True)
        record.with_name(".gitignore").write_bytes(b"*\n")
        record.write_bytes(msgspec.json.encode(_Record(request, _files_digest(folder), written)))
    return written


def _paths_in(value: Any) -> list[Path]:
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        return [path for item in items for path in _paths_in(item)]
    return [value] if isinstance(value, Path) else []


def _files_digest(folder: Path) -> str:
    return _digest(_states(_files_in(folder.resolve())), _own_state())


@cache
def _own_state() -> str:
    folders = Path(testgen.__file__).parent, TEMPLATES, HARNESS
    return _digest(_states(path for folder in folders for path in _files_in(folder)))


def _files_in(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        found += [Path(parent, name) for name in names]
    return sorted(found)


def _states(paths: Iterable[Path]) -> list[Any]:
    """The time of the last change of status, unlike that of the last write, cannot be set back."""
    states = ((path, path.stat() if path.exists() else None) for path in paths)
    return [(str(path), s and (s.st_size, s.st_mtime_ns, s.st_ctime_ns)) for path, s in states]


def _digest(*parts: Any) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
