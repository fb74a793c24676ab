"""The checksummed lines that an image writes for testgen."""

import zlib


def read_record(line: str) -> tuple[str, str] | None:
    """Its kind and its words, if the line ends in a record whose checksum holds."""
    _, start, rest = line.rpartition("@tg ")
    text, _, checksum = rest.rpartition(" *")
    kind, space, words = text.partition(" ")
    if start and space and checksum == f"{zlib.crc32(text.encode()):08x}":
        return kind, words
    return None
