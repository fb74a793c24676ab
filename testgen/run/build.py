"""Configures and builds a suite with CMake, doing only what has changed."""

import json
import math
import os
import re
import shutil
import subprocess
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from testgen.errors import InputError, ToolError
from testgen.ops import OPERATORS
from testgen.resources import HARNESS
from testgen.run import tools
from testgen.run.paths import for_cmake
from testgen.run.settings import PathName, Settings
from testgen.suite.folder import locked

_STAMP = "testgen-configured.json"
_ENVIRONMENT = ("CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS", "CMAKE_PREFIX_PATH", "GTEST_ROOT")
_FOR_ANOTHER_CPU = re.compile(
    "file format not recognized|wrong format|is incompatible with|VFP register arg|CPU arch"
)
_ERROR_LINE = re.compile(
    rf"\berror:|undefined reference|multiple definition|cannot find|{_FOR_ANOTHER_CPU.pattern}",
    re.I,
)
_MISSING_ADAPTER = re.compile(r"undefined reference to \W(testgen_\w+)")
_ADAPTERS = {f"testgen_{name.replace('-', '_')}" for name in OPERATORS}
_MOST_ERROR_LINES = 8


class Build:
    def __init__(self, suite: Path, settings: Settings, target_name: str) -> None:
        self.suite = for_cmake(suite.resolve())
        self.settings = settings
        root = Path(settings.build_dir or self.suite / ".testgen-build").resolve()
        self.folder = for_cmake(root / target_name, holds_images=target_name != "host")
        self.executable = self.folder / "testgen_suite"

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Keeps other runs out of the build folder."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot make {self.folder}: {error.strerror}. Choose another --build-dir."
            ) from None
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
        self, runtime: str, fixed: Mapping[str, str] = {}, files: Mapping[str, bytes] = {}
    ) -> None:
        """A change in the `fixed` variables, or in the `files` for the folder, starts it afresh."""
        builder = tools.BUILDER.require()
        generator = "Ninja" if Path(builder).name == "ninja" else "Unix Makefiles"
        command = [
            *(tools.CMAKE.require(), "-S", str(self.suite), "-B", str(self.folder)),
            *("-G", generator, f"-DTESTGEN_HARNESS={HARNESS}", "--no-warn-unused-cli"),
            *(f"-D{name}={value}" for name, value in fixed.items()),
        ]
        changing = [f"-D{name}={value}" for name, value in self._variables(runtime).items()]
        environment = [os.environ.get(name, "") for name in _ENVIRONMENT]
        wanted = {
            "fixed": [*command, *environment, *map(zlib.crc32, files.values())],
            "changing": changing,
            "roots": {k: v for k, v in os.environ.items() if re.fullmatch("TESTGEN_.*_ROOT", k)},
        }
        stamp_file = self.folder / _STAMP
        try:
            stamp = json.loads(stamp_file.read_text())
        except ValueError:
            stamp = {}
        if stamp == {**wanted, "libraries": self._library_states()}:
            return
        if stamp.get("fixed") != wanted["fixed"]:
            self._empty()
            for name, content in files.items():
                (self.folder / name).write_bytes(content)
        # Until it succeeds, the next run must configure again.
        stamp_file.write_text(json.dumps({"fixed": wanted["fixed"]}))
        self.executable.unlink(missing_ok=True)
        self._run([*command, *changing], "CMake could not configure the suite")
        stamp_file.write_text(json.dumps({**wanted, "libraries": self._library_states()}))

    def cached(self, variable: str) -> str:
        """A variable's value in CMake's cache."""
        cache = (self.folder / "CMakeCache.txt").read_text(errors="replace")
        found = re.search(rf"^{variable}:\w+=(.*)$", cache, re.M)
        return found[1] if found else variable

    def make(self) -> None:
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
        command = [tools.CMAKE.require(), "--build", str(self.folder), "--parallel", jobs]
        self._run(command, "The build failed")

    def make_ahead(self) -> None:
        """Builds as it was last configured, if that was for these kernel sources."""
        sources = path_list(self.settings.kernel_sources)
        with suppress(OSError, ValueError, KeyError):
            changing = json.loads((self.folder / _STAMP).read_text())["changing"]
            if sources and f"-DTESTGEN_KERNEL_SOURCES={sources}" in changing:
                with self.opened():
                    self.make()

    def _variables(self, runtime: str) -> dict[str, str]:
        settings = self.settings
        roots = [] if settings.runtime_root is None else [settings.runtime_root]
        return {
            "TESTGEN_SUITE_NAME": "suite",
            "TESTGEN_RECORDS": "ON",
            f"TESTGEN_{runtime.upper().replace('-', '_')}_ROOT": path_list(roots),
            "TESTGEN_INCLUDES": path_list(settings.includes),
            "TESTGEN_LIBRARIES": path_list(settings.libraries),
            "TESTGEN_DEFINES": ";".join(settings.defines),
            "TESTGEN_KERNEL_SOURCES": path_list(settings.kernel_sources),
            "TESTGEN_KERNEL_FLAGS": ";".join(settings.cflags),
            "TESTGEN_SANITIZE": "ON" if settings.sanitize else "OFF",
            "TESTGEN_RUNNER": settings.runner,
            "TESTGEN_TIMEOUT": str(math.ceil(settings.timeout)),
            "TESTGEN_TOLERANCE": "" if settings.tolerance is None else str(settings.tolerance),
            "TESTGEN_READ_SLACK": "" if settings.read_slack is None else str(settings.read_slack),
        }

    def _library_states(self) -> list[list[int]]:
        listing = self.folder / "testgen_suite.libraries"
        paths = map(Path, listing.read_text().splitlines() if listing.exists() else [])
        states = [path.stat() for path in paths if path.exists()]
        return [[state.st_size, state.st_mtime_ns, state.st_ctime_ns] for state in states]

    def _empty(self) -> None:
        for path in self.folder.iterdir():
            if path.is_dir():
                shutil.rmtree(path)
            elif path.name != _STAMP:
                path.unlink()
        (self.folder / ".gitignore").write_text("*\n")

    def _run(self, command: list[str], failure: str) -> None:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        output = done.stdout.decode(errors="replace")
        log = self.folder / "build.log"
        log.write_text(output)
        if done.returncode == 0:
            return
        if ours := re.search(r"^\s+testgen:\s(.*?)(\n\s*\n|\nCall Stack|\Z)", output, re.S | re.M):
            raise ToolError(" ".join(ours[1].split()))
        missing = sorted(set(_MISSING_ADAPTER.findall(output)) & _ADAPTERS)
        if missing and self.settings.kernel_sources:
            suffixes = {Path(source).suffix for source in self.settings.kernel_sources}
            in_cpp = " In C++, each needs TESTGEN_API and testgen/operators.h."
            raise ToolError(
                f"The kernel sources do not define {', '.join(missing)}. They replace all of the "
                "runtime's adapters: add these, or leave their operators out of the suite (for a "
                f"model, with --layers).{in_cpp if suffixes - {'.c', '.s', '.S'} else ''}"
            )
        if _FOR_ANOTHER_CPU.search(output):
            failure += ": a library was built for another CPU or float ABI than the target's"
        raise ToolError(f"{failure}. The whole log is {log}\n{_error_lines(output)}")


def path_list(paths: Sequence[PathName]) -> str:
    return ";".join(str(for_cmake(Path(path))) for path in paths)


def _error_lines(output: str) -> str:
    lines = [line.rstrip()[:300] for line in output.splitlines() if line.strip()]
    starts = [index for index, line in enumerate(lines) if line.startswith("CMake Error")]
    # A linker's lines come before the error of the script that ran it.
    first = starts[0] if starts else len(lines)
    errors = list(filter(_ERROR_LINE.search, lines[:first])) or lines[first:]
    shown = list(dict.fromkeys(errors))[:_MOST_ERROR_LINES] or lines[-_MOST_ERROR_LINES:]
    return "\n".join(f"  {line}" for line in shown)
