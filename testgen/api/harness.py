"""Copying the C++ harness into the user's project."""

from os import PathLike
from pathlib import Path

from testgen.errors import InputError
from testgen.render import MARKER
from testgen.resources import HARNESS
from testgen.user_path import given_path

_RECEIPT = "testgen-files.txt"


def copy_harness(folder: str | PathLike[str]) -> None:
    """Copies it, or updates an earlier copy. Refuses to overwrite any other file."""
    folder = given_path("--copy", folder)
    files = filter(Path.is_file, HARNESS.rglob("*"))
    names = sorted(path.relative_to(HARNESS).as_posix() for path in files)
    receipt = folder / _RECEIPT
    try:
        lines = receipt.read_text(errors="replace").splitlines() if receipt.is_file() else []
        ours = {_RECEIPT, *lines} if lines[:1] == [MARKER] else set()
        for name in (*names, _RECEIPT):
            if (folder / name).exists() and name not in ours:
                raise InputError(
                    f"{folder / name} exists and testgen did not write it. Choose another folder."
                )
        folder.mkdir(parents=True, exist_ok=True)
        receipt.write_bytes("\n".join([MARKER, *names, ""]).encode())
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes((HARNESS / name).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot write {error.filename}: {error.strerror}.") from None
