"""Reads a text file as people save it."""

import re
from pathlib import Path

from testgen.errors import InputError

# What comes along when TOML is pasted from a web page or a chat.
_FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.M)
_ODD_SPACE_OUTSIDE_STRINGS = re.compile(
    r"""("(?:\\.|[^"\\\n])*"|'[^'\n]*')|[\xa0\u2000-\u200b\u202f\u2060\u3000\ufeff]"""
)


def read_text(path: Path, most_bytes: int = 64 << 20, may_be_noisy: bool = False) -> str:
    """UTF-8, Windows-1252 or, with its byte-order mark, UTF-16. Line ends become '\\n'."""
    from ftfy import guess_bytes  # Here, since few commands read a user's text.

    try:
        with path.open("rb") as file:
            raw = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    if len(raw) > most_bytes:
        raise InputError(
            f"{path} is larger than the limit of {most_bytes >> 20} MiB. Check the path."
        )
    try:
        text = guess_bytes(raw)[0].removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not whole UTF-16. Save it as UTF-8.") from None
    if "\0" in text and not may_be_noisy:
        raise InputError(f"{path} is not a text file. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml_text(path: Path, most_bytes: int = 1 << 20) -> str:
    text = _FENCE.sub("", read_text(path, most_bytes))
    return _ODD_SPACE_OUTSIDE_STRINGS.sub(lambda found: found[1] or " ", text)


def syntax_hint(text: str, error: str) -> str:
    """What usually mends the line of TOML that this error is about."""
    found = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(found[1]) - 1] if found else text.rstrip().rpartition("\n")[2]
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return " Use straight quotes."
    if "\\" in line:
        return " Write paths with / or in 'single quotes'."
    return ' Put text in quotes, as in "3x3".' if re.search(r"=\s*\[?\s*\w*[A-Za-z]", line) else ""
