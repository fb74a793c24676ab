"""Sizes beyond which a request is refused before anything is allocated."""

import math
from collections.abc import Sequence

from testgen.errors import InputError

MAX_RANK = 6
MAX_ELEMENTS = 1 << 26
MAX_OPERATIONS = 1 << 36
MAX_CASES = 100_000
MAX_SUITE_ELEMENTS = 1 << 30
MAX_NAME_LENGTH = 200
MAX_MODEL_BYTES = 1 << 28
MAX_LAYERS = 10_000


def shape_text(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape))


def check_size(what: str, shape: Sequence[int]) -> None:
    if math.prod(shape) > MAX_ELEMENTS:
        raise InputError(
            f"{what} would be {shape_text(shape)}, more than the limit of {MAX_ELEMENTS:,} "
            "elements. Use a smaller shape."
        )


def check_suite_size(cases: int, elements_each: int) -> None:
    if cases > MAX_CASES or cases * elements_each > MAX_SUITE_ELEMENTS:
        raise InputError(
            f"{cases:,} cases of {elements_each:,} elements exceed a suite's limit of "
            f"{MAX_CASES:,} cases and {MAX_SUITE_ELEMENTS:,} elements. Lower --count."
        )
