"""Reads a text file as people save it."""

import codecs
from pathlib import Path

from testgen.errors import InputError


def read_text(path: Path, most_bytes: int = 64 << 20) -> str:
    """UTF-8 or, with its byte-order mark, UTF-16. Line ends become '\\n'."""
    try:
        with path.open("rb") as file:
            raw = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    if len(raw) > most_bytes:
        raise InputError(
            f"{path} is larger than the limit of {most_bytes >> 20} MiB. Check the path."
        )
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = raw.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = raw.decode("cp1252", errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
