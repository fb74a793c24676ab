"""Reads a text file as people save it."""

from pathlib import Path

from testgen.errors import InputError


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
