"""What manifest.json holds. docs/formats.md describes it."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from testgen.model.case import Case

NEWEST_FORMAT = 2

_FORMAT_1_TENSORS = {"input", "input2", "filter", "bias", "output"}

Size = Annotated[int, Meta(gt=0)]
Int32 = Annotated[int, Meta(ge=-(2**31), lt=2**31)]
Dtype = Literal[
    "bool", "int4", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "float32"
]


class Version(Struct):
    """All that every format, a later one too, is sure to have."""

    format: Size


class TensorEntry(Struct):
    dtype: Dtype
    shape: tuple[Size, ...]
    scale: list[float] | None = None
    zero_point: list[Int32] | None = None
    axis: Int32 | None = None
    group_size: Int32 | None = None
    convention: str = "tflite"


class CaseEntry(Struct):
    name: str
    operator: str
    rounding: str
    tolerance: int | float
    aims: tuple[str, ...]
    params: dict[str, Any]
    """The operator's own declarations check these."""
    tensors: dict[str, TensorEntry]
    origin: dict[str, str] = {}
    steps: Size | None = None


class SkippedEntry(Struct):
    name: str
    reason: str


class Manifest(Struct):
    runtime: str
    seed: int
    cases: list[CaseEntry]
    skipped: list[SkippedEntry]
    standalone: bool = False
    vectors_stamp: str | None = None


def format_needed(cases: Iterable[Case]) -> int:
    """The oldest that can hold them, so that a suite opens in as many releases as it can."""
    fits_format_1 = all(
        name in _FORMAT_1_TENSORS and tensor.dtype != "bool" and tensor.shape
        for case in cases
        for name, tensor in case.tensors.items()
    )
    return 1 if fits_format_1 else 2
