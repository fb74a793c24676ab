"""Names the source line at an address in an image."""

import re
from functools import lru_cache
from pathlib import Path

from testgen.errors import ToolError
from testgen.resources import HARNESS
from testgen.run.binutils import output_of

# A line in the C library, or in the compiler's header of intrinsics, is of no use to a user.
_TOOLCHAIN_FILE = re.compile(r"/newlib/|/picolibc|/lib/(gcc|clang)/|/usr/include/|/libsanitizer/")
_NOT_THE_KERNEL = (f"{HARNESS}/core/", f"{HARNESS}/coverage/")
_ADAPTER = re.compile(re.escape(f"{HARNESS}/runtimes/") + "(?!reference/)")


def is_kernel_source(path: str) -> bool:
    """Not the toolchain's or the harness's, whose code may be compiled along with it."""
    is_library_header = "/include/c++/" in path or "-none-eabi/include/" in path
    is_ours = path.startswith(_NOT_THE_KERNEL) or _ADAPTER.match(path)
    return not (is_library_header or _TOOLCHAIN_FILE.search(path) or is_ours)


def function_name(signature: str) -> str:
    return signature.replace("(anonymous namespace)::", "").partition("(")[0].strip("?")


def describe_location(addr2line: str, image: Path, pc: int, lr: int) -> str:
    """', at <file>:<line> in <function>()', or as much of that as the image tells."""
    built = image.stat().st_mtime_ns
    function, source = _look_up(addr2line, image, built, pc) if pc else (None, None)
    if source:
        return f", at {source}"
    within = f", in {function}()" if function else ""
    # The link register holds the return address, with any Thumb bit set.
    if lr and (caller := _look_up(addr2line, image, built, max(lr - 2, 0))[1]):
        return f"{within}, in a call from {caller}"
    return f"{within}, at pc {pc:#010x}" if pc else ""


@lru_cache(maxsize=4096)
def _look_up(
    addr2line: str, image: Path, built: int, address: int
) -> tuple[str | None, str | None]:
    """The function, and the user's innermost line. `built` tells an image from its successor."""
    try:
        lines = output_of([addr2line, "-Cfie", str(image), hex(address)]).splitlines()
    except ToolError:
        return None, None
    function = None
    for signature, place in zip(lines[::2], lines[1::2], strict=False):
        function = function_name(signature)
        place = place.partition(" (discriminator")[0]
        if place.rpartition(":")[2].strip("0?") and not _TOOLCHAIN_FILE.search(place):
            return function, f"{place} in {function}()"
    return function, None
