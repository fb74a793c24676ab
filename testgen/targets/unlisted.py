"""What a chip needs from reset, when it is known only by its name and memory map in pyOCD."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from testgen.targets import TARGETS, Step
from testgen.targets.load import load_target

_SRAM = 0x20000000
_EXTERNAL = 0x60000000
_LEAST_RAM = 4096
# The maps give each part of FlexRAM at its largest. After reset, every i.MX RT has this much DTCM.
_FLEXRAM_DTCM = 32 << 10
_WORD = 0xFFFFFFFF

# Kinetis chips start with a watchdog running, of one of three kinds.
_AS_THE_K64F = re.compile(r"k[268]\d|kl82|kv1|kw24")
_WATCHDOGS = {
    re.compile(r"kl[024]\d|kw[034]\d|k32l2b"): (Step(0x40048100, 0, _WORD, 32, False),),  # SIM.COPC
    re.compile(r"ke1"): (
        Step(0x40052004, 0xD928C520, _WORD, 32, False),  # WDOG.CNT: unlock
        Step(0x40052008, 0xFFFF, _WORD, 32, False),  # WDOG.TOVAL
        Step(0x40052000, 0x20, 0xA0, 32, False),  # WDOG.CS: off
    ),
}


class Ram(NamedTuple):
    start: int
    size: int
    is_default: bool = True


def usable_ram(chip: str, regions: Sequence[Ram]) -> Ram:
    """RAM from the start of Arm's SRAM area needs no set-up, and has no border inside it."""
    for start, size, _ in regions:
        if start <= _SRAM <= start + size - _LEAST_RAM:
            size -= _SRAM - start
            return Ram(_SRAM, _FLEXRAM_DTCM if chip.startswith("mimxrt10") else size)
    return max(regions, key=lambda each: (each.start < _EXTERNAL, each.is_default, each.size))


def setup_of(chip: str) -> tuple[Step, ...]:
    """That of a ready-made board with this chip, or else of its family."""
    chip = "k64f" if _AS_THE_K64F.match(chip) else chip
    for board in map(load_target, TARGETS):
        if board.pyocd == chip:
            return board.setup
    return next((steps for family, steps in _WATCHDOGS.items() if family.match(chip)), ())
