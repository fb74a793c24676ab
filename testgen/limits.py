"""Sizes beyond which a request is refused before anything is allocated."""

import math
from collections.abc import Sequence

from testgen.errors import InputError

MOST_READ_SLACK = 4096
SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".s", ".S")
ALIGNMENTS = (1, 2, 4, 8, 16)
MAX_RANK = 6
MAX_ELEMENTS = 1 << 26
MAX_OPERATIONS = 1 << 36
MAX_CASES = 100_000
MAX_SUITE_ELEMENTS = 1 << 30
MAX_NAME_LENGTH = 200
MAX_MODEL_BYTES = 1 << 28
MAX_LAYERS = 10_000
MAX_PLAN_BYTES = 1 << 20
MAX_MANIFEST_BYTES = 1 << 30


class LimitError(InputError):
    """Input that is beyond one of these limits."""


def shape_text(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape))


def check_size(what: str, shape: Sequence[int]) -> None:
    if math.prod(shape) > MAX_ELEMENTS:
        raise LimitError(
            f"{what} would be {shape_text(shape)}, more than the limit of {MAX_ELEMENTS:,} "
            "elements. Use a smaller shape."
        )


def check_suite_size(cases: int, elements: int, remedy: str) -> None:
    for count, most, unit in (
        (cases, MAX_CASES, "cases"),
        (elements, MAX_SUITE_ELEMENTS, "elements"),
    ):
        if count > most:
            raise LimitError(f"{count:,} {unit} exceed a suite's limit of {most:,}. {remedy}")


def check_bytes(what: object, size: int, most: int) -> None:
    if size > most:
        raise LimitError(f"{what} has {size:,} bytes, beyond the limit of {most:,}.")
