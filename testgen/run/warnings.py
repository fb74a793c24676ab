"""Warnings about options and variables that will not do what the user expects."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from testgen.run.build import Build
from testgen.run.environment import FLAG_VARIABLES, words_of
from testgen.run.settings import Settings
from testgen.suite import Suite

_FLUSHING = re.compile(r"-Ofast|-ffast-math|-funsafe-math-optimizations|-mdaz-ftz")


def no_effect(option: str, why: str) -> str:
    return f"Warning: {option} has no effect {why}."


def build_warnings(suite: Suite, settings: Settings) -> Iterator[str]:
    link_flags = [*settings.link_flags, *words_of("LDFLAGS")]
    if _tests_only_the_reference(suite, settings):
        # With --wrap, the linker sends calls into a library that nothing else refers to.
        wraps = any("--wrap" in flag for flag in link_flags)
        given = {
            "--library": settings.libraries and not wraps,
            "--include": settings.includes,
            "--define": settings.defines,
        }
        why = "on what is tested, which is testgen's own kernels. Add --kernel-source or --runtime"
        yield from (no_effect(option, why) for option, value in given.items() if value)
    if suite.standalone:
        why = "on a standalone suite, which has checks of its own"
        checks = {"--tolerance": settings.tolerance, "--read-slack": settings.read_slack}
        yield from (no_effect(option, why) for option, value in checks.items() if value is not None)
    if os.environ.get("CMAKE_TOOLCHAIN_FILE"):
        yield no_effect(
            "CMAKE_TOOLCHAIN_FILE", "here. Set CC and CXX, or toolchain_file in a target file"
        )
    sources = {name: words_of(name) for name in FLAG_VARIABLES if name.startswith(("CXX", "LD"))}
    for source, words in {"--link-flag": settings.link_flags, **sources}.items():
        if flag := next(filter(_FLUSHING.fullmatch, words), None):
            yield (
                f"Warning: {flag} in {source} can flush tiny floats to zero in the whole program, "
                "testgen's comparisons included. --cflag gives it to the kernel alone."
            )


def unused_libraries(suite: Suite, build: Build) -> Iterator[str]:
    """After linking. One that was meant to replace a runtime's function may have lost to it."""
    link_map, settings = build.executable.with_suffix(".map"), build.settings
    # With link-time optimization, a map need not tell where code came from.
    is_merged = any(f.startswith("-flto") for f in (*settings.cflags, *settings.link_flags))
    if is_merged or _tests_only_the_reference(suite, settings):
        return
    if not (settings.libraries and link_map.exists() and build.executable.exists()):
        return
    taken = link_map.read_bytes()
    for library in map(Path, settings.libraries):
        with library.open("rb") as file:
            is_archive = file.read(7) == b"!<arch>"
        if is_archive and os.fsencode(f"{library.name}(") not in taken:
            why = "here: the linker took nothing from it. To replace a runtime's function, give "
            yield no_effect(f"--library {library}", why + "its object file instead")


def _tests_only_the_reference(suite: Suite, settings: Settings) -> bool:
    return suite.runtime == "reference" and not settings.kernel_sources
