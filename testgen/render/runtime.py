"""A runtime's description as CMake reads it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from testgen.model.case import Case
from testgen.render import MARKER
from testgen.render.literals import cmake_list
from testgen.runtimes import Runtime, runtime_named


def runtime_cmake(name: str) -> bytes:
    """For a built-in one. cmake/FindRuntime.cmake reads most of these variables."""
    runtime = runtime_named(name)
    values: dict[str, Any] = {"adapters": [runtime.adapters_folder], "standard": ["cxx_std_11"]}
    if name != "reference":
        root = vars(runtime)["file"].root
        values |= {
            "standard": [f"cxx_std_{root.standard or 11}"],
            "root_variables": root.variables,
            "header": [root.header],
            "include_folders": root.include_folders,
            "library_names": root.libraries,
            "optional_library_names": root.optional_libraries,
            "header_patterns": root.header_patterns,
        }
        for key in ("required_symbol", "without_symbol", "helium_read_slack"):
            values[key] = list(filter(None, [getattr(root, key)]))
        for key in ("defines_if_symbol", "defines_unless_symbol", "defines_unless_declared"):
            values[key] = [f"{macro} {pattern}" for macro, pattern in getattr(root, key).items()]
    lines = [f"set(runtime_{key} {cmake_list(each)})" for key, each in values.items() if each]
    return "\n".join([f"# {MARKER}", *lines, ""]).encode()


def suite_variables(runtime: Runtime, cases: Sequence[Case], folder: Path) -> dict[str, str]:
    """Those that only some suites set."""
    values: dict[str, Any] = {"has_float16": ["ON"] * any(case.is_float16 for case in cases)}
    library = runtime.own_library()
    for name, given in library._asdict().items() if library else ():
        items = given if isinstance(given, list) else [] if given is None else [given]
        values[f"own_{name}"] = [
            relative_path(each, folder) if isinstance(each, Path) else each for each in items
        ]
    return {name: cmake_list(each) for name, each in values.items() if each}


def relative_path(path: Path, folder: Path) -> str:
    """So that a suite can be committed beside the library."""
    try:
        return Path(os.path.relpath(path, folder.resolve())).as_posix()
    except ValueError:  # On Windows, no relative path leads to another drive.
        return path.resolve().as_posix()
