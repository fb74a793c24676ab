"""The checksummed lines that an image writes for testgen."""

import re
import zlib

_RECORD = re.compile(r"@tg (\w+) (.*) \*([0-9a-f]{8})$")


def read_record(line: str) -> tuple[str, str] | None:
    """Its kind and its words, if the line ends in a record whose checksum holds."""
    record = _RECORD.search(line, max(line.rfind("@tg "), 0))
    if record and zlib.crc32(f"{record[1]} {record[2]}".encode()) == int(record[3], 16):
        return record[1], record[2]
    return None
