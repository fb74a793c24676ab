"""What files hold, whatever their time stamps say."""

import hashlib
import os
import re
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

# It also finds those in comments and dead branches, which at worst costs a compilation.
# Two patterns, since one that starts with a literal is eight times as fast.
_INCLUDES = [
    re.compile(directive + rb"""[ \t(\\]*(["<])([^">\\\n\0]{1,250})""")
    for directive in (rb"inc(?:lude(?:_next)?|bin)", rb"embed")
]
# File systems count time in steps of up to two seconds.
_SETTLED_NS = 3 * 10**9


class Content(NamedTuple):
    digest: str
    includes: list[str]
    """Each name starts with its opening quote or bracket."""


class Contents:
    """A snapshot: each path is looked at once. `remembered` comes from an earlier one.

    The hundreds of headers in the `installed` folders are not read. Any write changes their ctime.
    """

    def __init__(
        self, remembered: dict[str, Any] | None = None, installed: Iterable[str] = ()
    ) -> None:
        self._installed = tuple(f"{folder}/" for folder in installed)
        self._earlier = remembered or {}
        self.remembered: dict[str, Any] = {}
        self._entries: dict[str, set[str]] = {}
        self.seen: dict[str, Content | None] = {}

    def of(self, path: str, is_source: bool = False) -> Content | None:
        """None if there is no such file."""
        if path not in self.seen:
            try:
                self.seen[path] = self._read(path, is_source)
            except (OSError, ValueError):
                self.seen[path] = None
        return self.seen[path]

    def digest(self, path: str | Path) -> str | None:
        content = self.of(str(path))
        return content.digest if content else None

    def entries(self, folder: str) -> set[str]:
        if folder not in self._entries:
            self._entries[folder] = set()
            with suppress(OSError):
                self._entries[folder] = {path.name for path in Path(folder).iterdir()}
        return self._entries[folder]

    def _read(self, path: str, is_source: bool) -> Content | None:
        state = os.stat(path)  # noqa: PTH116  (Thousands are probed, and Path is slow to make.)
        if not stat.S_ISREG(state.st_mode):
            return None
        stamps = [state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns]
        if path.startswith(self._installed):
            return Content(str(stamps), [])
        earlier_stamps, digest, includes = self._earlier.get(path, (None, None, []))
        if stamps != earlier_stamps:
            data = Path(path).read_bytes()
            earlier_digest, digest = digest, hashlib.sha256(data).hexdigest()[:24]
            if digest != earlier_digest:
                found = [each for p in _INCLUDES if is_source for each in p.findall(data)]
                includes = [os.fsdecode(opening + name) for opening, name in dict.fromkeys(found)]
        # No program can set a file's ctime. One that equals its mtime may be a mere copy of that.
        vouches = state.st_mtime_ns < state.st_ctime_ns < time.time_ns() - _SETTLED_NS
        self.remembered[path] = (stamps if vouches else None, digest, includes)
        return Content(digest, includes)


def changed_between(path: str, start_ns: int, end_ns: int) -> bool:
    """Whether the file, or the link that it is, was written or put in place then."""
    try:
        states = Path(path).stat(), Path(path).lstat()
    except OSError:
        return False
    return any(start_ns < state.st_ctime_ns <= end_ns for state in states)
