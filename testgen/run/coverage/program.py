"""The suite's program, linked once more so that it counts what it runs.

It shares every object but the kernel's with the ordinary build, which it leaves as it is.
"""

import os
import re
import shlex
import shutil
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from testgen.errors import ToolError
from testgen.resources import HARNESS
from testgen.run import children
from testgen.run.binutils import output_of
from testgen.run.build import Build
from testgen.run.build_errors import build_error
from testgen.run.units import Unit, units_in

_END_CASE = "_ZN7testgen8platform7EndCaseEv"
_WATCH = "_ZN7testgen8platform5WatchEmb"
END_OF_CASE = f"__wrap_{_END_CASE}"
_OLDEST_GCC = 12  # The first with __gcov_info_to_gcda().
_ASSEMBLY = (".s", ".S")
_HARNESS_HELPERS = {"testgen_bytes", "testgen_elements"}
_RUNNER = re.compile(r"/libgtestd?\.a$")
_SYMBOL = re.compile(r"^(.*):[0-9a-f ]* (\w) (\S+)$", re.M)
_SECTION_OF_COUNTED_FILES = (
    "  .gcov_info : ALIGN(4) {\n"
    "    testgen_gcov_start = .; KEEP(*(.gcov_info)) testgen_gcov_end = .;\n"
    "  } > FLASH\n"
)


class Libraries(NamedTuple):
    counted_files: int
    """How many of their objects were compiled with --coverage."""
    other_functions: set[str]


class CountingBuild(Build):
    """Stands in for `ordinary`, which must be open and up to date."""

    def __init__(self, ordinary: Build, counts_adapters: bool) -> None:
        vars(self).update(vars(ordinary))
        self._ordinary = ordinary
        self.folder = ordinary.folder / "counting"
        self.executable = self.folder / ordinary.executable.name
        self._units = units_in(ordinary.folder)
        given = {Path(source).resolve() for source in self.settings.kernel_sources}
        self._kernel = [
            unit
            for unit in self._units
            if unit.source.resolve() in given
            or (counts_adapters and unit.source.is_relative_to(HARNESS / "runtimes"))
        ]
        self._compiled = [unit for unit in self._kernel if unit.source.suffix not in _ASSEMBLY]
        # GCC's gcov cannot read what a cross Clang writes, so QEMU traces that kernel instead.
        self._is_traced = (ordinary.folder / "target.cmake").exists() and any(
            "clang" in Path(unit.command[0]).name for unit in self._compiled
        )
        self.counted = [] if self._is_traced else self._compiled
        self._is_compiled = False
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()

    def cached(self, variable: str) -> str:
        return self._ordinary.cached(variable)

    def make(self) -> None:
        if self._is_compiled:
            self._link()
            return
        self._compile_counter()
        try:
            # Optimization merges lines, and drops those that only assign.
            self._compile_kernel("-O0")
            self._link()
        except ToolError:
            # Inline assembly and C's `inline` may need it all the same.
            self._compile_kernel()
            self._link()
        self._is_compiled = True

    @cached_property
    def libraries(self) -> Libraries:
        """A kernel's assembly files count as a library, as gcov cannot see into them."""
        own = {unit.object for unit in self._units}
        own -= {unit.object for unit in self._kernel if unit not in self.counted}
        paths = [word for word in self._link_command if word.endswith((".a", ".o", ".obj"))]
        return self._libraries_at([path for path in paths if path not in own])

    def _libraries_at(self, paths: list[str]) -> Libraries:
        paths = [str(self._ordinary.folder / path) for path in paths]
        paths = [path for path in paths if Path(path).is_file() and not _RUNNER.search(path)]
        symbols = _SYMBOL.findall(self.tool_output("CMAKE_NM", "-A", *paths)) if paths else []
        counted = {member for member, _, name in symbols if name == "__gcov_merge_add"}
        functions = {
            name for member, kind, name in symbols if kind in "tTW" and member not in counted
        }
        return Libraries(len(counted), functions)

    @property
    def uses_gcov(self) -> bool:
        return bool(self.counted or self.libraries.counted_files)

    @cached_property
    def gcov(self) -> str:
        """The one that belongs to the compiler: no other reads its files."""
        compiler = (self.counted or [self._harness_unit])[0].command[0]
        macros = children.run([compiler, "-dM", "-E", "-x", "c", os.devnull])[1]
        version = re.search(r"__GNUC__ (\d+)", macros)
        if "__clang__" in macros or not version or int(version[1]) < _OLDEST_GCC:
            raise ToolError(f"Coverage needs GCC {_OLDEST_GCC} or later, and {compiler} is not.")
        real = Path(compiler).resolve()
        name = re.sub(r"(gcc|g\+\+|c\+\+|cc)(?=[-.\d]*$)", "gcov", real.name)
        names = [str(real.with_name(name))] if name != real.name else []
        if found := next(filter(None, map(shutil.which, [*names, "gcov"])), None):
            return found
        raise ToolError(f"Coverage needs gcov, which comes with GCC. There is none for {compiler}.")

    def tool_output(self, variable: str, *arguments: str, given: str = "") -> str:
        """Runs the program that this variable of CMake's names."""
        return output_of([self.cached(variable), *arguments], given)

    @property
    def _harness_unit(self) -> Unit:
        """A file of the harness that every target compiles by itself."""
        return next(unit for unit in self._units if unit.source == HARNESS / "core/compare.cpp")

    def _compile_counter(self) -> None:
        unit, source = self._harness_unit, HARNESS / "coverage/counts.cpp"
        files = len(self.counted) + self.libraries.counted_files
        changes = {str(unit.source): str(source), unit.object: "counting/counts.o"}
        command = [changes.get(word, word) for word in unit.command]
        self._step([*command, f"-DTESTGEN_COUNTED_FILES={max(files, 1)}", "-fno-lto", "-g0"])

    def _compile_kernel(self, *flags: str) -> None:
        for unit in self._compiled:
            command = [self._new_objects.get(word, word) for word in unit.command]
            self._step(
                [*command, *["--coverage"] * (not self._is_traced), "-fno-lto", "-w", *flags]
            )
        if self._is_traced:  # These have the functions too that optimization had inlined.
            found = self._libraries_at(list(self._new_objects.values()))
            self.libraries.other_functions.update(found.other_functions - _HARNESS_HELPERS)

    @cached_property
    def _new_objects(self) -> dict[str, str]:
        return {unit.object: f"counting/{index}.o" for index, unit in enumerate(self._compiled)}

    @cached_property
    def _link_command(self) -> list[str]:
        folder, target = self._ordinary.folder, self.executable.name
        if (folder / "build.ninja").exists():
            arguments = "-C", str(folder), "-t", "commands", "-s", target
            line = self.tool_output("CMAKE_MAKE_PROGRAM", *arguments).replace("$$", "$")
        else:
            line = os.fsdecode((folder / f"CMakeFiles/{target}.dir/link.txt").read_bytes())
        return [word for word in shlex.split(line) if word not in (":", "&&")]

    def _link(self) -> None:
        ordinary, name = self._ordinary, self.executable.name
        changes = self._new_objects | {name: f"counting/{name}"}
        before, after = (f"-Dselection={each.folder}/selection.txt" for each in (ordinary, self))
        changes[before] = after
        if (script := ordinary.executable.with_suffix(".ld")).exists():
            text = script.read_text().replace("  .stack ", _SECTION_OF_COUNTED_FILES + "  .stack ")
            self.executable.with_suffix(".ld").write_text(text)
            changes[f"-T{script}"] = f"-T{self.executable}.ld"
        # These two describe the ordinary program.
        dropped = f"-Wl,--dependency-file={name}.linked", f"-Wl,-Map={name}.map"
        command = [changes.get(word, word) for word in self._link_command if word not in dropped]
        command.insert(command.index("-o"), "counting/counts.o")
        self._step([*command, f"-Wl,--wrap={_END_CASE},--wrap={_WATCH}", "-lgcov"])

    def _step(self, command: list[str]) -> None:
        in_folder = ["sh", "-c", 'cd "$0" && exec "$@"', str(self._ordinary.folder)]
        status, output = children.run([*in_folder, *command], self._environment)
        if status != 0:
            (log := self.folder / "build.log").write_bytes(output.encode())
            raise build_error("The build for coverage failed", output, log, self.settings)
