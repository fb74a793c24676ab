"""A path as a user gives it."""

from os import PathLike
from pathlib import Path

from testgen.errors import InputError


def given_path(what: str, path: str | PathLike[str]) -> Path:
    """An empty path, as an unset shell variable gives, would stand for the current folder."""
    if path == "":
        raise InputError(f"{what} is empty. Give a path, or . for the current folder.")
    return Path(path)
