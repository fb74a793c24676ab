"""Folder names from the names that users give their suites and models."""

import os
import unicodedata

_MOST_BYTES = 200


def folder_name(text: str) -> str:
    """One path component that file systems, CMake and shells all take as it is, in any script."""
    kept = (
        each if each in "._-" or unicodedata.category(each)[0] in "LMN" else " "
        for each in unicodedata.normalize("NFC", text)
    )
    name = "_".join("".join(kept).split()).strip(".")
    return as_file_name(name.encode()[:_MOST_BYTES].decode(errors="ignore")) or "suite"


def as_file_name(text: str) -> str:
    """Stands for the text's UTF-8 bytes in a path, even where the locale is ASCII."""
    return os.fsdecode(text.encode())
