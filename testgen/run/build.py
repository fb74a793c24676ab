"""Configures and builds a suite with CMake, doing only what has changed."""

import json
import math
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from testgen.errors import InputError, TestgenError, ToolError
from testgen.resources import HARNESS
from testgen.run import children, configured, flags, tools
from testgen.run.adapters import Adapters
from testgen.run.build_errors import build_error
from testgen.run.environment import (
    build_environment,
    folders_in,
    what_shapes_a_build,
    words_of,
)
from testgen.run.ledger import Ledger, read_json
from testgen.run.paths import for_cmake
from testgen.run.settings import PathName, Settings
from testgen.runtimes import runtime_named
from testgen.suite import Suite
from testgen.suite.folder import locked
from testgen.workers import parallel_jobs

_STAMP = "testgen-configured.json"
_KERNEL_FLAGS, _DEFINES, _LINK_FLAGS = "kernel.flags", "defines.flags", "link.flags"
# CMake writes this when the fault lies in what it was given.
_REFUSAL = "testgen-refusal.txt"
# And this when it has found another fault that it can name.
_REASON = "testgen-failure.txt"
_MOST_ATTEMPTS = 3


class Build:
    def __init__(self, suite: Path, settings: Settings, target_name: str) -> None:
        self.suite = for_cmake(suite.resolve())
        self.settings = settings
        root = Path(settings.build_dir or self.suite / ".testgen-build").resolve()
        self.folder = for_cmake(root / target_name, holds_images=target_name != "host")
        self.executable = self.folder / "testgen_suite"
        self._environment = build_environment()
        self.adapters = Adapters(self.folder, settings)
        self._configure_again: Callable[[], None] | None = None

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Keeps other runs out of the build folder."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            entries = [self.folder, *self.folder.iterdir()]
        except OSError as error:
            raise InputError(
                f"Cannot build in {self.folder}: {error.strerror}. Choose another --build-dir."
            ) from None
        for path in entries:
            if not os.access(path, os.R_OK | os.W_OK) and os.path.lexists(path):
                raise InputError(f"You may not write to {path}. Choose another --build-dir.")
        with locked(self.folder):
            if not (self.folder / _STAMP).exists():
                if any(self.folder.iterdir()):
                    raise InputError(
                        f"{self.folder} holds files that testgen did not write. "
                        "Choose another --build-dir."
                    )
                (self.folder / _STAMP).write_text("{}")
            yield

    def configure(
        self, suite: Suite, fixed: Mapping[str, str] = {}, files: Mapping[str, bytes] = {}
    ) -> None:
        """A change in the `fixed` variables, or in the `files` for the folder, starts it afresh."""
        runtime = runtime_named(suite.runtime)
        self.adapters.expect(suite, runtime)
        self._configure_again = partial(self._configure, runtime.built_in, fixed, files)
        self._configure_again()

    def _configure(
        self, runtime: str, fixed: Mapping[str, str], files: Mapping[str, bytes]
    ) -> None:
        stamp_file, command = self.folder / _STAMP, self._command(fixed)
        stamp = read_json(stamp_file)
        if stamp.get("foundation") != self._foundation(command, files):
            self._empty()
            for name, content in files.items():
                (self.folder / name).write_bytes(content)
        elif stamp.get("choices") == self._choices(runtime):
            return
        # Until it succeeds, the next run must configure again.
        stamp_file.write_text("{}")
        self.executable.unlink(missing_ok=True)
        configured.ask(self.folder)
        variables = [f"-D{name}={value}" for name, value in self._variables(runtime).items()]
        self._run([*command, "-UTESTGEN_*_ROOT", *variables], "CMake could not configure the suite")
        stamp = {"foundation": self._foundation(command, files), "choices": self._choices(runtime)}
        stamp_file.write_text(json.dumps({**stamp, "runtime": runtime}))

    def cached(self, variable: str) -> str:
        """A variable's value in CMake's cache."""
        cache = (self.folder / "CMakeCache.txt").read_text(errors="replace")
        found = re.search(rf"^{variable}:\w+=(.*)$", cache, re.M)
        return found[1] if found else variable

    def defines(self, macro: str) -> bool:
        """Whether CMake found reason to define it."""
        return f"-D{macro} ".encode() in (self.folder / "compile_commands.json").read_bytes()

    def make(self) -> None:
        """Afterwards the program is built from the files as they now are."""
        try:
            self._make()
        except ToolError:
            if not self._adapters_have_changed():
                raise
            self._make()
            return
        if self.adapters.kept and self._adapters_have_changed():
            self._make()
        self.adapters.check_replacements(self.cached("CMAKE_NM"))

    def _adapters_have_changed(self) -> bool:
        if not (self._configure_again and self.adapters.choose_again(self.cached("CMAKE_NM"))):
            return False
        self._configure_again()
        return True

    def _make(self) -> None:
        for name, words in self._flag_files.items():
            (self.folder / name).write_bytes(flags.response_file(words))
        command = [tools.CMAKE.require(), "--build", str(self.folder)]
        command += ["--parallel", str(parallel_jobs())]
        if (self.folder / "build.ninja").exists():
            command += ["--", "-d", "keepdepfile"]
        link_words = [*self._flag_files[_LINK_FLAGS], *words_of("LDFLAGS", self._environment)]
        link_words += (f"-L{each}" for each in folders_in(self._environment, "LIBRARY_PATH"))
        header_path = folders_in(self._environment, "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
        system_folders = configured.system_folders(self.folder)
        for _ in range(_MOST_ATTEMPTS):
            ledger = Ledger(self.executable, system_folders, header_path, link_words)
            if not ledger.drop_stale():
                return
            try:
                self._run(command, "The build failed")
            finally:
                changed = ledger.record()
            if not changed:
                return
        raise ToolError(f"{changed[0]} keeps changing during the build. Run again when it rests.")

    def make_ahead(self) -> None:
        """Builds for the host before the suite is read, if nothing needs configuring first."""
        if not (self.settings.kernel_sources and os.path.lexists(self.folder / _STAMP)):
            return
        with suppress(OSError, TestgenError), self.opened():  # The build that follows reports it.
            stamp = read_json(self.folder / _STAMP)
            if (
                "runtime" in stamp
                and stamp["choices"] == self._choices(stamp["runtime"])
                and stamp["foundation"] == self._foundation(self._command({}), {})
            ):
                self.make()

    def _command(self, fixed: Mapping[str, str]) -> list[str]:
        builder = tools.BUILDER.require()
        generator = "Ninja" if Path(builder).name == "ninja" else "Unix Makefiles"
        return [
            *(tools.CMAKE.require(), "-S", str(self.suite), "-B", str(self.folder)),
            *("-G", generator, f"-DCMAKE_MAKE_PROGRAM={builder}", "--no-warn-unused-cli"),
            *("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_SUPPRESS_REGENERATION=ON"),
            f"-DTESTGEN_HARNESS={HARNESS}",
            *(f"-D{name}={value}" for name, value in fixed.items()),
        ]

    def _foundation(self, command: list[str], files: Mapping[str, bytes]) -> list[Any]:
        """What CMake takes in only once, so that a change needs an empty folder."""
        return [
            command,
            list(map(zlib.crc32, files.values())),
            what_shapes_a_build(self._environment),
            configured.toolchain_state(self.folder, self._environment),
        ]

    def _choices(self, runtime: str) -> list[Any]:
        """What CMake takes in each time that it configures."""
        return [self._variables(runtime), configured.inputs_state(self.suite, self.executable)]

    @cached_property
    def _flag_files(self) -> dict[str, list[str]]:
        cflags, link_flags = (
            flags.anchored(list(flags.expanded(given)))
            for given in (self.settings.cflags, self.settings.link_flags)
        )
        compiling, linking = flags.by_step(cflags)
        return {
            _DEFINES: ["-D" + each.removeprefix("-D") for each in self.settings.defines if each],
            _KERNEL_FLAGS: compiling,
            _LINK_FLAGS: flags.ungrouped([*linking, *link_flags]),
        }

    def _variables(self, runtime: str) -> dict[str, str]:
        settings, files = self.settings, self._flag_files
        roots = [] if settings.runtime_root is None else [settings.runtime_root]
        macros = flags.macro_names([*files[_DEFINES], *files[_KERNEL_FLAGS]])
        sanitize = settings.sanitize
        return {
            "TESTGEN_SUITE_NAME": "suite",
            "TESTGEN_RECORDS": "ON",
            f"TESTGEN_{runtime.upper().replace('-', '_')}_ROOT": path_list(roots),
            "TESTGEN_INCLUDES": path_list(settings.includes),
            "TESTGEN_LIBRARIES": path_list(settings.libraries),
            "TESTGEN_KERNEL_SOURCES": path_list(settings.kernel_sources),
            "TESTGEN_KEPT_ADAPTERS": ";".join(self.adapters.kept),
            "TESTGEN_ALIGNMENT": str(settings.alignment or ""),
            "TESTGEN_MACRO_NAMES": ";".join(macros),
            "TESTGEN_DEFINES_FILE": _DEFINES if files[_DEFINES] else "",
            "TESTGEN_KERNEL_FLAGS": f"@{_KERNEL_FLAGS}" if files[_KERNEL_FLAGS] else "",
            "TESTGEN_LINK_FLAGS_FILE": _LINK_FLAGS if files[_LINK_FLAGS] else "",
            "TESTGEN_SANITIZE": sanitize if isinstance(sanitize, str) else str(int(sanitize)),
            "TESTGEN_RUNNER": settings.runner,
            "TESTGEN_TIMEOUT": str(math.ceil(settings.timeout)),
            "TESTGEN_TOLERANCE": "" if settings.tolerance is None else str(settings.tolerance),
            "TESTGEN_READ_SLACK": "" if settings.read_slack is None else str(settings.read_slack),
        }

    def _empty(self) -> None:
        for path in self.folder.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            elif path.name != _STAMP:
                path.unlink()
        (self.folder / ".gitignore").write_text("*\n")

    def _run(self, command: list[str], failure: str) -> None:
        log, refusal = self.folder / "build.log", self.folder / _REFUSAL
        reason = self.folder / _REASON
        for path in (refusal, reason):
            path.unlink(missing_ok=True)
        environment = {**self._environment, "TESTGEN_FAILURE_FILE": str(reason)}
        status, output = children.run(command, environment)
        log.write_bytes(output.encode())
        if refusal.exists():
            raise InputError(os.fsdecode(refusal.read_bytes()))
        if status != 0 and reason.exists():
            raise ToolError(os.fsdecode(reason.read_bytes()))
        if status != 0:
            raise build_error(failure, output, log, self.settings)


def path_list(paths: Sequence[PathName]) -> str:
    return ";".join(str(for_cmake(Path(path))) for path in paths)
