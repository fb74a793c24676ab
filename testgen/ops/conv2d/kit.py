"""Conv2D as the commands see it. What only some commands need is imported when they need it."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from testgen.case import Case
from testgen.ops import Kit
from testgen.ops.conv2d.operator import Conv2D
from testgen.ops.conv2d.requested import OPTIONS, requested_cases
from testgen.ops.formats import Format

if TYPE_CHECKING:
    from testgen.ops.mutants import Faults


def _default_cases(number_format: Format, level: str, seed: int) -> Iterator[Case]:
    from testgen.ops.conv2d.families import default_cases

    return default_cases(number_format, level, seed)


def _faults() -> "Faults":
    return import_module("testgen.ops.conv2d.faults")


KIT = Kit(
    operator=Conv2D,
    example="--input 1x14x14x32 --filters 64 --kernel 3x3 --dtype float32,int8 --run",
    options=OPTIONS,
    requested_cases=requested_cases,
    default_cases=_default_cases,
    faults=_faults,
)
