"""Several suites as one, so that the harness and the kernel are built once for them all.

A joined folder holds only a build file, which lists the suites' own sources where they lie.
"""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from testgen.errors import InputError
from testgen.model.case import Skipped
from testgen.render import MARKER
from testgen.render.environment import render
from testgen.render.literals import cmake_list
from testgen.render.runtime import relative_path
from testgen.suite import MANIFEST, Suite
from testgen.suite.folder import replace_files

_VARIABLE = re.compile(r"^set\(testgen_suite_(\w+)([^)]*)\)", re.M)
Labelled = tuple[str, Suite]


def joined_builds(suites: Sequence[Labelled], parent: Path) -> Iterator[Suite]:
    """One for each runtime. A suite that cannot share a program is built by itself."""
    groups: dict[tuple[str, str], list[Labelled]] = {}
    for label, suite in suites:
        is_apart = suite.standalone or any(case.origin for case in suite.cases)
        groups.setdefault((suite.runtime, label * is_apart), []).append((label, suite))
    for (runtime, label), members in groups.items():
        name = f"{members[0][1].runtime_name}-{zlib.crc32(repr((runtime, label)).encode()):08x}"
        yield _joined(members, parent / name)


def _prefix(label: str, suite: Suite) -> str:
    """For its tests' names. A standalone suite's are GoogleTest's own, and take none."""
    return "" if suite.standalone else f"s{zlib.crc32(repr(label).encode()):08x}"


def _joined(members: Sequence[Labelled], folder: Path) -> Suite:
    sources, prefixes, operators, listed, has_float16 = [], [], [], [], False
    cases, skipped = [], []
    for label, suite in members:
        own, prefix = _variables(suite.folder), _prefix(label, suite)
        sources += [relative_path(suite.folder.resolve() / each, folder) for each in own["sources"]]
        prefixes += [prefix or "OFF"] * len(own["sources"])
        operators += own["operators"]
        listed += [entry.replace(".", f".{prefix}{prefix and '_'}", 1) for entry in own["cases"]]
        has_float16 |= "has_float16" in own
        cases += [case.in_joined_suite(label, prefix) for case in suite.cases]
        skipped += [Skipped(f"{label}.{name}", reason) for name, reason in suite.skipped]
    first = members[0][1]
    build_file = render(
        "CMakeLists.txt.j2",
        runtime=own["runtime"][0],
        operators=dict.fromkeys(operators),
        standalone=first.standalone,
        sources=[cmake_list(sources)],
        variables={"prefixes": " ".join(prefixes), "has_float16": "ON" if has_float16 else "OFF"},
        cases=listed,
    )
    manifest = json.dumps({"notice": MARKER}).encode()
    replace_files(folder, [("CMakeLists.txt", build_file), (MANIFEST, manifest)], "--build-dir")
    labels = tuple(label for label, _ in members)
    return first._replace(folder=folder, cases=cases, skipped=skipped, labels=labels)


def _variables(folder: Path) -> dict[str, list[str]]:
    try:
        text = (folder / "CMakeLists.txt").read_text(errors="replace")
    except OSError:
        text = ""
    found = {name: words.split() for name, words in _VARIABLE.findall(text)}
    if not {"runtime", "operators", "sources", "cases"} <= found.keys():
        raise InputError(f"{folder} is not a whole suite. Generate it again.")
    return found
