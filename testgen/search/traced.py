"""Builds a runner whose kernel reports its edges and comparisons, and names their source lines."""

import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from testgen.errors import ToolError
from testgen.run import children
from testgen.run.host import Host
from testgen.run.platform import Image, Platform
from testgen.run.settings import Settings
from testgen.search.runner import pipe_of
from testgen.suite import Suite

_HOOK = "__sanitizer_cov_trace_pc"
_HOOKS = ("-fsanitize-coverage=trace-pc,trace-cmp", "-fno-lto", "-fno-optimize-sibling-calls")
# With version 5, addr2line can put a header's lines in the file that includes it.
_DEBUG_INFO = "-gdwarf-4"
_SLOWDOWN = 4
_INSTRUCTION = re.compile(r"^ *([0-9a-f]+):\s(.*)$", re.M)
_NOT_THE_USERS = re.compile(
    r"/newlib/|/picolibc|/lib/(gcc|clang)/|^/usr/include/|/core/testgen/|^\?"
)


class Line(NamedTuple):
    file: str
    line: int
    function: str
    partly: bool
    """Whether some of its code did run."""


def c_sources(settings: Settings) -> list[Path]:
    """The kernel's files in C or C++."""
    return [path for path in map(Path, settings.kernel_sources) if path.suffix not in (".s", ".S")]


def cost_limit(platform: Platform) -> int:
    """Of one traced case. The largest take some tens of milliseconds."""
    return 600_000 if isinstance(platform, Host) else 150_000


def set_aside(image: Image, label: str) -> Image:
    """A copy, which later builds in its folder leave alone."""
    path = image.path.with_name(label + image.path.suffix)
    path.unlink(missing_ok=True)
    shutil.copy(image.path, path)
    return image._replace(path=path)


class Built(NamedTuple):
    platform: Platform
    image: Image


class Workshop(NamedTuple):
    """A runner whose build folder is open. From one build to the next, only the kernel changes."""

    runner: Suite
    settings: Settings
    prepare: Callable[[Settings], Platform]

    def build(self, label: str, **changes: Any) -> Built:
        """With these settings changed."""
        platform = self.prepare(replace(self.settings, **changes))
        platform.configure()
        images, skipped = platform.images(self.runner.cases)
        if not images:
            raise ToolError(f"The runner does not fit {platform.name}. {skipped[0].message}")
        return Built(platform, set_aside(images[0], label)._replace(pipe=pipe_of(self.runner)))

    def build_traced(self) -> Built:
        cflags, timeout = [*self.settings.cflags, *_HOOKS, _DEBUG_INFO, "-w"], self.settings.timeout
        timeout = min(timeout * _SLOWDOWN, max(timeout, 60))
        # Else Clang links a library of its own hooks, which may not be installed.
        link_flags = [*self.settings.link_flags, _HOOKS[0].replace("-f", "-fno-", 1)]
        build = partial(self.build, "traced", link_flags=link_flags, timeout=timeout)
        try:  # -Og keeps each branch of the source.
            return build(cflags=[*cflags, "-Og"])
        except ToolError:  # Some inline assembly compiles only as the user has it.
            return build(cflags=cflags)


class SourceMap:
    """The lines at which the blocks of traced images start, and whether each block ran."""

    def __init__(self) -> None:
        self._blocks: dict[tuple[str, int], list[list[bool]]] = defaultdict(list)
        self._functions: dict[tuple[str, int], str] = {}

    def add(self, platform: Platform, image: Image, reached: Set[int]) -> None:
        calls = _hook_calls(platform, image)
        blocks = defaultdict(list)
        sources = _sources(platform, image, calls.values())
        for place, (function, source) in zip(calls, sources, strict=True):
            file, _, number = source.partition(" (discriminator")[0].rpartition(":")
            if number.isdigit() and int(number) and not _NOT_THE_USERS.search(file):
                blocks[file, int(number)].append(place in reached)
                self._functions.setdefault((file, int(number)), function)
        for line, ran in blocks.items():
            self._blocks[line].append(ran)

    def unreached(self) -> list[Line]:
        return [
            Line(*line, self._functions[line], any(map(any, images)))
            for line, images in sorted(self._blocks.items())
            if not any(map(all, images))
        ]


def _hook_calls(platform: Platform, image: Image) -> dict[int, int]:
    """The address of each call, by the place that the probe gives it."""
    listing = _binutil(platform, "CMAKE_OBJDUMP", "-d", "--no-show-raw-insn", str(image.path))
    if (hook := re.search(rf"^([0-9a-f]+) <_?{_HOOK}>:", listing, re.M)) is None:
        return {}
    instructions = [(int(at, 16), text) for at, text in _INSTRUCTION.findall(listing)]
    return {
        following - int(hook[1], 16): address
        for (address, text), (following, _) in pairwise(instructions)
        if text.endswith(f"{_HOOK}>") and re.search(r"\b(callq?|bl|jalr?)\s", text)
    }


def _sources(platform: Platform, image: Image, addresses: Iterable[int]) -> list[tuple[str, str]]:
    """The function and the "file:line" of each."""
    words, lines = list(map(hex, addresses)), []
    for start in range(0, len(words), 4000):
        batch = words[start : start + 4000]
        lines += _binutil(platform, "CMAKE_ADDR2LINE", "-Cfe", str(image.path), *batch).splitlines()
    names = (each.replace("(anonymous namespace)::", "").partition("(")[0] for each in lines[::2])
    return list(zip(names, lines[1::2], strict=True))


def _binutil(platform: Platform, variable: str, *arguments: str) -> str:
    try:
        status, output = children.run([platform.build.cached(variable), *arguments])
    except OSError as error:
        status, output = 1, str(error)
    if status != 0:
        raise ToolError(f"The toolchain's {variable} failed: {output.strip()[-300:]}")
    return output
