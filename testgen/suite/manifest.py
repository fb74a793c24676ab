"""What manifest.json holds. docs/formats.md describes it."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

NEWEST_FORMAT = 2

Size = Annotated[int, Meta(gt=0)]
Int32 = Annotated[int, Meta(ge=-(2**31), lt=2**31)]
ZeroPoint = Annotated[int, Meta(ge=-(2**31), lt=2**32)]
Dtype = Literal[
    "bool",
    "int4",
    "int8",
    "uint8",
    "int16",
    "uint16",
    "int32",
    "uint32",
    "int64",
    "float16",
    "float32",
]


class Version(Struct):
    """All that every format, a later one too, is sure to have."""

    format: Size


class CaseCount(Struct):
    """This and the next three are as much as the limits need, which are checked before the rest."""

    cases: list[Any]


class TensorShape(Struct):
    shape: tuple[Size, ...]


class CaseShapes(Struct):
    tensors: dict[str, TensorShape]


class SuiteShapes(Struct):
    cases: list[CaseShapes]


class TensorEntry(TensorShape):
    dtype: Dtype
    scale: list[float | list[float]] | None = None
    """With a group size, a list for each channel."""
    zero_point: list[ZeroPoint | list[ZeroPoint]] | None = None
    axis: Int32 | None = None
    group_size: Int32 | None = None
    convention: str = "tflite"
    same_as: str | None = None
    """The key of the array that holds its values, if that is another tensor's."""


class ModelEntry(Struct):
    """Of a whole model. Its file is the array `<case>/model`."""

    bytes: Size
    layers: tuple[str, ...]
    operators: tuple[str, ...]
    multiplications: Annotated[int, Meta(ge=0)]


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
    special: bool = False
    model: ModelEntry | None = None


class SkippedEntry(Struct):
    name: str
    reason: str


class Manifest(Struct):
    runtime: str
    seed: int
    cases: list[CaseEntry]
    skipped: list[SkippedEntry]
    standalone: bool = False
    framework: Literal["gtest", "unity"] = "gtest"
    runtime_file: str | None = None
    """The user's own runtime, from the suite's folder."""
    vectors_stamp: str | None = None
