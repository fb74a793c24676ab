"""Compiles the user's kernel with other text in some of its files, which stay untouched."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from testgen.errors import ToolError
from testgen.run import children, flags
from testgen.run.build import Build
from testgen.run.environment import build_environment
from testgen.run.units import units_in

_LABEL = re.compile(rb"\.L[A-Za-z]*[0-9_]+")


class Command(NamedTuple):
    """How the build compiles one file."""

    source: Path
    words: list[str]
    """Without the source and the output. Its paths are absolute."""
    header_folders: list[Path]


def commands_of(build: Build, sources: Iterable[Path]) -> list[Command]:
    by_file = {unit.source.resolve(): unit for unit in units_in(build.folder)}
    commands = []
    for source in sources:
        if (unit := by_file.get(source.resolve())) is None:
            raise ToolError(f"CMake does not say how it compiles {source}.")
        words = list(flags.expanded(unit.command, build.folder))
        for option in ("-o", "-c"):
            at = len(words) - 1 - words[::-1].index(option)
            del words[at : at + 2]
        folders = flags.paths_in(words[1:])[flags.Role.HEADER_FOLDER]
        commands.append(Command(source, words, [Path(each) for each in folders if each[0] == "/"]))
    return commands


class Shadow:
    """A tree of links to the whole file system, in which the `files` are copies.

    So an #include finds a copy by whatever relative path leads to it.
    """

    def __init__(self, root: Path, files: Sequence[Path], commands: Sequence[Command]) -> None:
        """`files` are resolved."""
        self._root = root
        shutil.rmtree(root, ignore_errors=True)
        starts = [self._real(each.source).parent for each in commands]
        starts += (folder.resolve() for each in commands for folder in each.header_folders)
        folders = {*starts, *(up for path in (*files, *starts) for up in path.parents)}
        for folder in folders:
            self._of(folder).mkdir(parents=True, exist_ok=True)
        for folder in folders:
            with suppress(OSError):  # A folder on the way may not be listed.
                for entry in folder.iterdir():
                    if entry not in folders and entry not in files:
                        leads_to = entry.resolve() if entry.is_symlink() else entry
                        is_ours = leads_to in folders or leads_to in files
                        self._of(entry).symlink_to(self._of(leads_to) if is_ours else entry)

    def source(self, path: Path) -> Path:
        return self._of(self._real(path))

    def write(self, texts: Mapping[Path, bytes]) -> None:
        for path, text in texts.items():
            self._of(path).write_bytes(text)

    def include_flags(self, command: Command) -> list[str]:
        """They go before the command's own."""
        return [f"-I{self._of(folder.resolve())}" for folder in command.header_folders]

    def compile(self, command: Command, *options: str) -> tuple[int, str]:
        """The compiler's exit status and output."""
        program, *own = command.words
        words = [program, *self.include_flags(command), *own, "-w", "-g0", "-fno-lto", *options]
        words += [f"-ffile-prefix-map={self._root}=", str(self.source(command.source))]
        return children.run(words, build_environment())

    def code(self, commands: Iterable[Command]) -> bytes | None:
        """A digest of what they compile to. None if one does not compile."""
        digest, output = hashlib.sha256(), self._root.with_suffix(".s")
        for command in commands:
            if self.compile(command, "-S", "-o", str(output))[0] != 0:
                return None
            digest.update(_without_label_numbers(output.read_bytes()))
        return digest.digest()

    def includes(self, command: Command, file: Path) -> bool:
        """Found by breaking the copy, since a list of dependencies spells paths in its own way."""
        copy = self._of(file)
        text = copy.read_bytes()
        copy.write_bytes(b"#error\n")
        try:
            return self.compile(command, "-E", "-o", os.devnull)[0] != 0
        finally:
            copy.write_bytes(text)

    def _of(self, path: Path) -> Path:
        return self._root / path.relative_to(path.anchor)

    @staticmethod
    def _real(path: Path) -> Path:
        """A source that is a link looks for its headers beside the link."""
        return path.absolute().parent.resolve() / path.name


def _without_label_numbers(assembly: bytes) -> bytes:
    """Code that was optimized away still uses some of them up."""
    numbers: dict[bytes, bytes] = {}
    return _LABEL.sub(lambda found: numbers.setdefault(found[0], b".L%d" % len(numbers)), assembly)
