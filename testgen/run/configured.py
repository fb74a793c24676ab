"""What a configured build folder rests on, as CMake's file API tells it."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from testgen.resources import HARNESS
from testgen.run import children
from testgen.run.contents import Contents
from testgen.run.environment import words_of
from testgen.run.ledger import read_json

_API = ".cmake/api/v1"


def ask(folder: Path) -> None:
    """Before configuring."""
    (folder / _API / "query").mkdir(parents=True, exist_ok=True)
    for kind in ("toolchains", "cmakeFiles"):
        (folder / _API / "query" / f"{kind}-v1").touch()


def system_folders(folder: Path) -> list[str]:
    """Where the compilers look for headers by themselves."""
    implicit = (compiler.get("implicit", {}) for compiler in _compilers(folder))
    return sorted({path for each in implicit for path in each.get("includeDirectories", [])})


def toolchain_state(folder: Path, environment: Mapping[str, str]) -> list[Any]:
    """Changes with a compiler, also behind a wrapper, and with any file of a toolchain's."""
    compilers = sorted({each["path"] for each in _compilers(folder) if "path" in each})
    wrapped = (word for name in ("CC", "CXX") for word in words_of(name, environment)[1:])
    programs = [*compilers, *filter(None, map(shutil.which, [*wrapped, "as", "ld"]))]
    scripts = [
        each["path"]
        for each in _reply(folder, "cmakeFiles", "inputs")
        if each.get("isExternal")
        and not (each.get("isCMake") or each.get("isGenerated"))
        and not Path(each["path"]).is_relative_to(HARNESS / "runtimes")
    ]
    try:
        states = [Path(program).stat() for program in programs]
        versions = [children.run([each, "--version"], environment)[1] for each in compilers]
    except OSError:
        return []
    stamps = [[state.st_size, state.st_mtime_ns, state.st_ctime_ns] for state in states]
    return [stamps, versions, list(map(Contents().digest, scripts))]


def inputs_state(suite: Path, program: Path) -> list[Any]:
    """Changes with the suite's build file, the adapters, and what was found of the runtime."""
    listing, contents = program.with_suffix(".probed"), Contents()
    probed = os.fsdecode(listing.read_bytes()).splitlines() if listing.exists() else []
    states = [Path(path).stat() if Path(path).is_file() else Path(path).is_dir() for path in probed]
    scripts = [suite / "CMakeLists.txt", *sorted(HARNESS.glob("runtimes/*.cmake"))]
    return [
        list(map(contents.digest, scripts)),
        [s if isinstance(s, bool) else [s.st_size, s.st_mtime_ns, s.st_ctime_ns] for s in states],
    ]


def _compilers(folder: Path) -> list[dict[str, Any]]:
    return [each["compiler"] for each in _reply(folder, "toolchains", "toolchains")]


def _reply(folder: Path, kind: str, key: str) -> list[dict[str, Any]]:
    files = sorted((folder / _API / "reply").glob(f"{kind}-v1-*.json"))
    return [entry for file in files for entry in read_json(file).get(key, [])]
