"""The paths that CMake cannot take."""

import re
from pathlib import Path

from testgen.errors import InputError

_ANYWHERE = re.compile(r'[;"\\|\r\n]|\$(ENV|CACHE)?[{(<]')
# The script that links images has the build folder's path in its command line.
_IN_A_FOLDER_OF_IMAGES = re.compile(r"[$<>]")


def for_cmake(path: Path, holds_images: bool = False) -> Path:
    """The absolute path, unless CMake or its build tools would take part of it for syntax."""
    path = path.absolute()
    if ".." in path.parts:  # CMake would cancel it against a link before it.
        path = path.resolve() if path.name == ".." else path.parent.resolve() / path.name
    text = str(path)
    found = _ANYWHERE.search(text) or (holds_images and _IN_A_FOLDER_OF_IMAGES.search(text))
    if found or text.count("[") != text.count("]"):
        what = repr(found[0]) if found else "a square bracket without its pair"
        raise InputError(f"CMake cannot take {what} in a path: {text!r}. Rename or move it.")
    return path
