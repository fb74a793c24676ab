"""Joins the harness and an adapter into text that one source file can hold."""

import re
from pathlib import Path
from typing import NamedTuple

from testgen.resources import HARNESS
from testgen.runtimes import runtime_named

_INCLUDE = re.compile(r'#include [<"](.+)[>"]')
_CORE = HARNESS / "core"
_HOST = [HARNESS / f"arch/host/{name}.cpp" for name in ("clock", "platform", "memory", "signals")]
_CONDITIONAL_INCLUDES = re.compile(r"^#if .*\n(?:#include <.*\n)+#endif\n", re.M)


class Inlined(NamedTuple):
    includes: list[str]
    """Of the C library and the runtime, which must stay outside the unnamed namespace."""
    text: str


def inline_harness(runtime: str, operator: str) -> Inlined:
    sources = [_adapter(runtime, operator), *sorted(_CORE.glob("*.cpp")), *_HOST]
    includes, text = _joined(sources, [_CORE])
    # The small runner's header may bring the harness's own names and include guards.
    return Inlined(includes, re.sub(r"\btestgen(?=::|;| \{|$)", "harness", text, flags=re.M))


def inline_checker(runtime: str | None, operator: str) -> Inlined:
    """What runs one case with no test framework. With no runtime, the adapter is linked in."""
    adapters = [] if runtime is None else [_adapter(runtime, operator)]
    adapters = [path if path.exists() else path.with_stem("adapter") for path in adapters]
    core = [path for path in sorted(_CORE.glob("*.cpp")) if path.stem != "expect"]
    return _joined([*adapters, *core, *_HOST], [_CORE])


def inline_reference(operator: str) -> str | None:
    """The reference adapter, if there is one, as a file that needs only the harness's C headers."""
    if not (path := _adapter("reference", operator)).exists():
        return None
    includes, text = _joined([path], [])
    return "\n".join([*includes, "", text, ""])


def _adapter(runtime: str, operator: str) -> Path:
    folder = HARNESS / "runtimes" / runtime_named(runtime).adapters_folder
    return folder / f"{operator.replace('-', '_')}.cpp"


def _joined(sources: list[Path], folders: list[Path]) -> Inlined:
    """With the headers that lie beside them or in these folders."""
    includes: dict[str, None] = {}
    seen: set[Path] = set()

    def expand(path: Path) -> list[str]:
        if path in seen:
            return []
        seen.add(path)
        lines: list[str] = []
        source = path.read_text(encoding="utf-8")
        includes.update(dict.fromkeys(map(str.strip, _CONDITIONAL_INCLUDES.findall(source))))
        for line in _CONDITIONAL_INCLUDES.sub("", source).splitlines():
            match = _INCLUDE.match(line)
            if match is None:
                lines.append(line)
            elif ours := [
                f / match[1] for f in (path.parent, *folders) if (f / match[1]).is_file()
            ]:
                lines += expand(ours[0].resolve())
            else:
                includes[line] = None
        return [*lines, ""]

    text = "\n".join(line for path in sources for line in expand(path))
    text = re.sub(r"^#.*\bTESTGEN_\w+_H_\b.*$", "", text, flags=re.M)
    return Inlined(list(includes), re.sub(r"\n{3,}", "\n\n", text).strip())
