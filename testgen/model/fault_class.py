"""The classes of kernel bug that a case can be built to expose."""

from enum import StrEnum


class FaultClass(StrEnum):
    ROUNDING = "rounding"
    REQUANTIZATION_RANGE = "requantization-range"
    ZERO_POINT = "zero-point"
    PADDING = "padding"
    AXES = "axes"
    TAILS = "tails"
    DISPATCH = "dispatch"
    BATCH = "batch"
    DILATION_GROUPS = "dilation-groups"
    PER_CHANNEL = "per-channel"
    ACCUMULATOR = "accumulator"
    NARROW_INTEGERS = "narrow-integers"
    CLAMP = "clamp"
    OPTIONAL_BIAS = "optional-bias"
    STRAY_WRITE = "stray-write"
    ALIGNMENT = "alignment"
    BROADCASTING = "broadcasting"
    APPROXIMATION = "approximation"
    STATE = "state"
    SPECIAL_VALUES = "special-values"
