"""Joins the harness and an adapter into text that one source file can hold."""

import re
from pathlib import Path
from typing import NamedTuple

from testgen.resources import HARNESS

_INCLUDE = re.compile(r'#include [<"](.+)[>"]')
_CORE = HARNESS / "core"


class Inlined(NamedTuple):
    includes: list[str]
    """Of the C library and the runtime, which must stay outside the unnamed namespace."""
    text: str


def inline_harness(runtime: str, operator: str) -> Inlined:
    includes: dict[str, None] = {}
    seen: set[Path] = set()

    def expand(path: Path) -> list[str]:
        if path in seen:
            return []
        seen.add(path)
        lines: list[str] = []
        source = iter(path.read_text(encoding="utf-8").splitlines())
        for line in source:
            match = _INCLUDE.match(line)
            if line.startswith("#if defined(__unix__)"):
                block = [line, *iter(source.__next__, "#endif"), "#endif"]
                includes["\n".join(block)] = None
            elif match is None:
                lines.append(line)
            elif ours := [p for p in (path.parent / match[1], _CORE / match[1]) if p.is_file()]:
                lines += expand(ours[0].resolve())
            else:
                includes[line] = None
        return [*lines, ""]

    adapter = HARNESS / "runtimes" / runtime.replace("-", "_") / f"{operator}.cpp"
    sources = [adapter, *sorted(_CORE.glob("*.cpp")), HARNESS / "host" / "platform.cpp"]
    text = "\n".join(line for path in sources for line in expand(path))
    # The small runner's header may bring the harness's own names and include guards.
    text = re.sub(r"\btestgen(?=::|;| \{|$)", "harness", text, flags=re.M)
    text = re.sub(r"^#.*\bTESTGEN_\w+_H_\b.*$", "", text, flags=re.M)
    return Inlined(list(includes), re.sub(r"\n{3,}", "\n\n", text).strip())
