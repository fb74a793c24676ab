"""Replaces testgen's files in a folder, all or none, and leaves every other file alone.

New files are staged first. Renaming the staging folder commits them, and whoever opens the suite
next finishes a commit that was cut short. CMakeLists.txt is absent while the files are a mixture.
"""

import errno
import json
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from testgen.errors import InputError, ToolError
from testgen.limits import MAX_MANIFEST_BYTES, check_bytes
from testgen.render import MARKER
from testgen.suite import MANIFEST

_STAGING = ".testgen-staging"
_COMMIT = ".testgen-commit"
_STALE = "stale.json"
_BUILD_FILE = "CMakeLists.txt"
_OWN_NAME = re.compile(r"(models/|testgen/)?\w+\.\w+")


@contextmanager
def locked(folder: Path, shared: bool = False) -> Iterator[None]:
    if sys.platform == "win32":  # It cannot lock a folder.
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        yield
    finally:
        with suppress(OSError):  # A forked worker's copy of the descriptor would keep the lock.
            fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


@contextmanager
def opened(folder: Path) -> Iterator[None]:
    """Holds the suite still while it is read or built."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give a suite that testgen wrote.")
    while True:
        with locked(folder, shared=True):
            # Only under the lock: the writer that it waited for may have been killed.
            if not (folder / _COMMIT).exists():
                yield
                return
        with locked(folder):
            _finish_commit(folder)


def replace_files(folder: Path, files: Iterable[tuple[str, bytes]], option: str = "--out") -> None:
    """Makes `files` the whole of testgen's output in the `folder` that `option` chose.

    Unchanged files keep their time.
    """
    created = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            _finish_commit(folder)
            try:
                _stage(folder, files)
                (folder / _STAGING).rename(folder / _COMMIT)
            finally:
                shutil.rmtree(folder / _STAGING, ignore_errors=True)
            _finish_commit(folder)
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{folder} is a file or lies in one. Choose another {option}.") from None
    except PermissionError:
        raise InputError(f"You may not write to {folder}. Choose another {option}.") from None
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.ELOOP, errno.EROFS):
            raise InputError(f"{folder}: {error.strerror}. Choose another {option}.") from None
        raise ToolError(f"Could not write {folder}: {error.strerror}.") from None
    finally:
        for path in created:
            with suppress(OSError):
                path.rmdir()  # Succeeds only if nothing was written.


def out_of_date(folder: Path, fresh: Path) -> list[str]:
    """testgen's files in `folder` that are not as in `fresh`. Git may have changed line ends."""

    def content(path: Path) -> bytes | None:
        data = path.read_bytes() if path.is_file() else None
        return data and (
            data if path.suffix in (".npz", ".tflite") else data.replace(b"\r\n", b"\n")
        )

    names = sorted(_listed_files(folder) | _listed_files(fresh))
    return [name for name in names if content(folder / name) != content(fresh / name)]


def _stage(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    staging = folder / _STAGING
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    listed = _listed_files(folder)
    stale = set(listed)
    for name, content in files:
        stale.discard(name)
        path = folder / name
        if os.path.lexists(path.parent) and not path.parent.is_dir():
            raise _not_ours(path.parent)
        if os.path.lexists(path):
            if not _is_ours(path, name in listed):
                raise _not_ours(path)
            if path.stat().st_size == len(content) and path.read_bytes() == content:
                continue
        (staging / name).parent.mkdir(exist_ok=True)
        (staging / name).write_bytes(content)
    ours = sorted(name for name in stale if _is_ours(folder / name, listed=True))
    (staging / _STALE).write_text(json.dumps(ours))


def _finish_commit(folder: Path) -> None:
    """Safe to run again from the start, wherever it was stopped."""
    commit = folder / _COMMIT
    if not commit.exists():
        return
    staged = [path for path in commit.rglob("*.*") if path.name not in (_STALE, _BUILD_FILE)]
    if staged and (folder / _BUILD_FILE).exists():
        if (commit / _BUILD_FILE).exists():
            (folder / _BUILD_FILE).unlink()
        else:
            (folder / _BUILD_FILE).rename(commit / _BUILD_FILE)
    if (commit / _STALE).exists():
        for name in filter(_OWN_NAME.fullmatch, json.loads((commit / _STALE).read_text())):
            (folder / name).unlink(missing_ok=True)
            if "/" in name:
                with suppress(OSError):
                    (folder / name).parent.rmdir()
        (commit / _STALE).unlink()
    for path in [*staged, commit / _BUILD_FILE]:
        if path.exists():
            target = folder / path.relative_to(commit)
            target.parent.mkdir(exist_ok=True)
            path.replace(target)
    shutil.rmtree(commit)


def _listed_files(folder: Path) -> set[str]:
    try:
        check_bytes(MANIFEST, (folder / MANIFEST).stat().st_size, MAX_MANIFEST_BYTES)
        return set(
            filter(_OWN_NAME.fullmatch, json.loads((folder / MANIFEST).read_bytes())["files"])
        )
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return set()


def _is_ours(path: Path, listed: bool) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    if listed and path.suffix == ".npz":
        return True  # Even if it is damaged: writing it again is the remedy.
    with path.open("rb") as file:
        if path.suffix == ".npz":
            file.seek(max(path.stat().st_size - 256, 0))
        return MARKER.encode() in file.read(256)


def _not_ours(path: Path) -> InputError:
    return InputError(
        f"{path} exists and testgen did not write it, so nothing was written. "
        "Move it, or choose another --out."
    )
