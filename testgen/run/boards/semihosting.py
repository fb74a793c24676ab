"""Answers the semihosting calls of a flashed image, whichever route reaches its memory."""

import struct
from typing import NamedTuple, Protocol

_OPEN, _WRITE_STRING, _READ = 0x01, 0x04, 0x06
_LONGEST_STRING = 128


class Memory(Protocol):
    def read_bytes(self, address: int, length: int) -> bytes: ...

    def write_bytes(self, address: int, data: bytes) -> None: ...


class Answer(NamedTuple):
    text: bytes | None
    """What the image printed, or None if it has exited."""
    result: int | None = None
    """For r0. With None, the core stays halted."""


def answer(memory: Memory, operation: int, argument: int, waiting: bytearray) -> Answer:
    """A read takes its bytes out of `waiting`."""
    if operation == _WRITE_STRING:
        return Answer(memory.read_bytes(argument, _LONGEST_STRING).partition(b"\0")[0], 0)
    if operation == _OPEN:
        return Answer(b"", 1)
    if operation != _READ:
        return Answer(None)
    if not waiting:
        return Answer(b"")
    _, buffer, most = struct.unpack("<3I", memory.read_bytes(argument, 12))
    data = bytes(waiting[:most])
    del waiting[:most]
    memory.write_bytes(buffer, data)
    return Answer(b"", most - len(data))
