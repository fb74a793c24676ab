"""Decides by content what to build again, where Ninja and make go by time stamps.

It records a digest of each object file and of the program, together with all that went into them.
Whatever no longer matches its record is deleted, so that the build tool has to make it.
"""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from testgen.run import flags
from testgen.run.contents import Contents, changed_between
from testgen.run.flags import Role

_FILE = "testgen-built.json"


class _Object(NamedTuple):
    path: Path
    source: str
    words: list[str]
    paths: dict[Role, list[str]]


class Ledger:
    def __init__(
        self,
        program: Path,
        system_folders: Sequence[str],
        header_path: Sequence[str],
        link_words: Sequence[str],
    ) -> None:
        """The compilers search `system_folders` unasked. The environment adds `header_path`."""
        self._program, self._folder = program, program.parent
        self._header_path, self._link_words = header_path, link_words
        self._objects = list(self._read_commands())
        # CMake counts the folders that the user's variables name as the system's.
        named = {os.path.normpath(each) for unit in self._objects for each in self._folders(unit)}
        self._installed = [folder for folder in system_folders if folder not in named]
        stored = read_json(self._folder / _FILE)
        self._records: dict[str, str] = stored.get("records", {})
        self._look_afresh(stored.get("files"))
        self._start_ns = 0

    def drop_stale(self) -> bool:
        """Returns whether there is anything to build."""
        self._start_ns = self._clock()
        stale = [each.path for each in self._objects if not self._matches(each)]
        if stale or not self._matches(None):
            stale += [self._program.with_suffix(suffix) for suffix in ("", ".map", ".linked")]
        for path in stale:
            path.unlink(missing_ok=True)
            path.with_suffix(".gcda").unlink(missing_ok=True)  # --coverage counted the old code.
        return bool(stale)

    def record(self) -> list[str]:
        """After a build, even a failed one. Returns the files that changed while it ran."""
        before, end_ns = self._contents.seen, self._clock()
        self._look_afresh(self._contents.remembered)
        inputs: dict[Path, set[str] | None] = {e.path: self._sources_of(e) for e in self._objects}
        inputs[self._program] = self._linked_files()
        changed = {
            path
            for path in set().union(*filter(None, inputs.values()))
            if not path.startswith(f"{self._folder}{os.sep}")
            and (
                (path in before and before[path] != self._contents.of(path))
                or changed_between(path, self._start_ns, end_ns)
            )
        }
        self._records = {
            str(product): self._signature(product, files)
            for product, files in inputs.items()
            if files is not None and product.exists() and not files & changed
        }
        stored = {"records": self._records, "files": self._contents.remembered}
        (self._folder / _FILE).write_text(json.dumps(stored))
        return sorted(changed)

    def _look_afresh(self, remembered: dict[str, Any] | None) -> None:
        self._contents = Contents(remembered, self._installed)
        self._included: dict[tuple[str, ...], dict[str, list[str]]] = {}

    def _clock(self) -> int:
        """The file system's, which lags behind the system's."""
        path = self._folder / _FILE
        path.touch()
        return path.stat().st_ctime_ns

    def _matches(self, unit: _Object | None) -> bool:
        """For None, the program."""
        product = unit.path if unit else self._program
        files = self._sources_of(unit) if unit else self._linked_files()
        return bool(files) and self._records.get(str(product)) == self._signature(product, files)

    def _signature(self, product: Path, files: Iterable[str] | None) -> str:
        words = next((e.words for e in self._objects if e.path == product), self._link_words)
        digests = [f"{path} {self._contents.digest(path)}" for path in sorted(files or ())]
        text = "\0".join([*words, *digests, str(self._contents.digest(product))])
        return hashlib.sha256(os.fsencode(text)).hexdigest()[:24]

    def _read_commands(self) -> Iterator[_Object]:
        for entry in json.loads(os.fsdecode((self._folder / "compile_commands.json").read_bytes())):
            command, _, rest = entry["command"].rpartition(" -o CMakeFiles/")
            if not command:  # Only for make does CMake quote an object's name, which has no space.
                command, _, rest = entry["command"].rpartition(' -o "CMakeFiles/')
                rest = _without_escapes(rest.replace('" ', " ", 1))
            compiler, *words = _words(command)
            words = list(flags.expanded(words, self._folder))
            path = self._folder / "CMakeFiles" / rest.partition(" ")[0]
            yield _Object(path, entry["file"], [compiler, *words], flags.paths_in(words))

    def _folders(self, unit: _Object) -> list[str]:
        """Those that the user or the harness has it search for headers."""
        return [self._in_folder(f) for f in (*unit.paths[Role.HEADER_FOLDER], *self._header_path)]

    def _sources_of(self, unit: _Object) -> set[str]:
        """The files that it was compiled from, and each that could take the place of one."""
        folders = (*self._folders(unit), *self._installed)
        own = {unit.source.rpartition("/")[0], *self._folders(unit)}
        read = {unit.source, *self._dependencies(Path(f"{unit.path}.d"))}
        # A name that a macro or an installed header gave shows only in the path that it led to.
        prefixes = [f"{folder}/" for folder in (*own, *self._installed)]
        names = {p.removeprefix(each) for each in prefixes for p in read if p.startswith(each)}
        waiting = [*read, *self._found(unit.paths[Role.INPUT], [*own, str(self._folder)])]
        for folder in own:
            entries = self._contents.entries(folder)
            waiting += self._found([n for n in names if n.partition("/")[0] in entries], [folder])
        included, sources = self._included.setdefault(folders, {}), set()
        while waiting:
            if (path := waiting.pop()) not in sources:
                sources.add(path)
                if path not in included:
                    included[path] = self._included_by(path, folders)
                waiting += included[path]
        return sources

    def _included_by(self, path: str, folders: Sequence[str]) -> list[str]:
        content = self._contents.of(path, is_source=True)
        includes = content.includes if content else []
        beside = [name[1:] for name in includes if name[0] == '"']
        return [
            *self._found([name[1:] for name in includes], folders),
            *self._found(beside, [path.rpartition("/")[0]]),
        ]

    def _found(self, names: Sequence[str], folders: Sequence[str]) -> Iterator[str]:
        for name in names:
            for path in [name] if name[0] == "/" else (f"{folder}/{name}" for folder in folders):
                if self._contents.of(path, is_source=True):
                    # Headers that include each other through .. would give ever longer paths.
                    head, _, tail = path.rpartition("/")
                    yield f"{os.path.realpath(head)}/{tail}" if "./" in name else path

    def _dependencies(self, file: Path) -> Iterator[str]:
        """From a compiler's rule for make. Plain assembly has none."""
        text = os.fsdecode(file.read_bytes()) if file.exists() else ""
        for word in re.findall(r"(?:\\.|[^\s\\])+", text):
            if not word.endswith(":"):
                # Clang reaches the C++ library through "..".
                path = self._in_folder(_unescaped(word))
                plain = os.path.normpath(path) if "/../" in path else path
                yield plain if plain.startswith(tuple(self._installed)) else path

    def _linked_files(self) -> set[str] | None:
        """None if the linker does not list them, and then every run links."""
        listing = self._program.with_suffix(".linked")
        if not listing.exists():
            return None
        # Each has an empty rule of its own. Only some linkers escape its name.
        read = re.findall(r"^(\S.*):$", os.fsdecode(listing.read_bytes()), re.M)
        paths = flags.paths_in(self._link_words)
        names = [name.rpartition("/")[2].removesuffix(".so").removesuffix(".a") for name in read]
        rivals = [
            f"{folder}/{name}{suffix}"
            for folder in paths[Role.LIBRARY_FOLDER]
            for name in names
            for suffix in ("", ".a", ".so")
        ]
        made = [*self._folder.glob("*.elf"), self._program.with_suffix(".images")]
        made += [each.path for each in self._objects]
        named = [*read, *map(_unescaped, read), *rivals, *paths[Role.INPUT], *map(str, made)]
        return {path for path in map(self._in_folder, named) if self._contents.of(path)}

    def _in_folder(self, path: str) -> str:
        return path if path.startswith("/") else f"{self._folder}/{path}"


def read_json(path: Path) -> dict[str, Any]:
    """Empty if the file is missing, or a killed run left it unfinished."""
    try:
        found = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


@cache  # Most objects have the same command, and shlex is slow.
def _words(command: str) -> list[str]:
    return shlex.split(_without_escapes(command))


def _without_escapes(command: str) -> str:
    """CMake leaves in those that are meant for the build tool."""
    return re.sub(r"\\(\$)\$?|\\(`)", r"\1\2", command)


def _unescaped(word: str) -> str:
    return re.sub(r"\\([ #:])", r"\1", word).replace("$$", "$") if {"\\", "$"} & {*word} else word
