"""Operator and Case."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from testgen.errors import InputError
from testgen.limits import MAX_NAME_LENGTH
from testgen.parameters import Parameter
from testgen.quant.arrays import Array
from testgen.quant.bounds import Bounds, distance
from testgen.quant.rounding import Rounding
from testgen.tensor import Tensor

ROLES = ("input", "input2", "filter", "bias", "output")

# The C library defines these as macros, which would expand inside TEST().
_LOWER_CASE_MACROS = {"errno", "i386", "linux", "stderr", "stdin", "stdout", "unix"}
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Fault(StrEnum):
    """The classes of kernel bug that a case can be built to expose."""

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


class TfliteOperator(NamedTuple):
    """A case's operator in a .tflite file. Options are (field slot, type, value)."""

    name: str
    code: int
    options_type: int
    options: tuple[tuple[int, str, float], ...]
    inputs: tuple[str, ...]
    """Roles, and keys of `constants`."""
    constants: Mapping[str, Array] = MappingProxyType({})


class Operator(ABC):
    """An operation with its settings. Subclasses are frozen dataclasses.

    Settings take what their options take: `stride=2`, `stride=(2, 1)` or `stride="2x1"`.
    """

    name: ClassVar[str]
    dtypes: ClassVar[tuple[str, ...]] = ("int8", "int16", "float32")
    bias_widths: ClassVar[tuple[int, ...]] = ()
    """For 16x8, the usual one first."""
    settings: ClassVar[tuple[Parameter, ...]] = ()
    """The dataclass's fields."""
    params: ClassVar[tuple[Parameter, ...]]
    """What a kernel is told: the manifest's `params`, and the fields of the C struct."""

    def __post_init__(self) -> None:
        for setting in self.settings:
            object.__setattr__(self, setting.name, setting.parse(getattr(self, setting.name)))

    @classmethod
    def configured(cls, options: Mapping[str, Any]) -> Self:
        """With whichever of its settings are among these options."""
        return cls(**{setting.name: options.get(setting.name) for setting in cls.settings})

    @classmethod
    @abstractmethod
    def from_params(cls, params: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> Self:
        """The operator of a stored case. Refuses params and tensors that do not fit together."""

    @abstractmethod
    def compute(self, case: "Case") -> Array:
        """The right output for the case's inputs, params and rounding rule."""

    @abstractmethod
    def describe(self, case: "Case") -> str:
        """The case's shapes and settings, in one line."""

    @abstractmethod
    def operations(self, case: "Case") -> int:
        """Roughly how many multiplications a kernel needs. Timeouts grow with it."""

    @abstractmethod
    def usual_rounding(self, tensors: Mapping[str, Tensor]) -> Rounding | None:
        """TensorFlow Lite's rule for these tensors. None where no accumulator is scaled."""

    def rebuilt(self, case: "Case", tensors: Mapping[str, Tensor]) -> "Case":
        """The case with these tensors in place of its own, and the same output scale."""
        return replace(case, tensors={**case.tensors, **tensors}).recomputed()

    def dtype_of(self, case: "Case") -> str:
        """As `--dtype` names the case's number format."""
        return case.input.dtype

    def bounds(self, case: "Case") -> Bounds:
        """What its output must keep to, besides the case's tolerance."""
        return Bounds(case.params.get("clamp"))

    def for_oracle(self, case: "Case") -> "Case":
        """A case with the same result before its clamp, in the form that frameworks take."""
        return case

    @abstractmethod
    def tflite(self, case: "Case") -> TfliteOperator:
        """Raises UnsupportedError, with the reason, if no .tflite model means this case."""


@dataclass(frozen=True, eq=False)
class Case:
    """One call of a kernel. `tensors["output"]` is what it must return: see `wrong_outputs`."""

    name: str
    operator: Operator
    params: Mapping[str, Any]
    tensors: Mapping[str, Tensor]
    rounding: Rounding | None
    tolerance: float = 0
    aims: tuple[str, ...] = ()
    origin: Mapping[str, str] = field(default_factory=dict)
    """For a model's layer, where the data of each role came from."""

    def __post_init__(self) -> None:
        name = self.name
        if not isinstance(name, str) or not 0 < len(name) <= MAX_NAME_LENGTH:
            raise InputError(f"A case's name needs 1 to {MAX_NAME_LENGTH} characters: {name!r}.")
        if _NOT_TEXT.search(name):
            raise InputError(f"A case's name must be Unicode text without NUL: {name!r}.")
        object.__setattr__(self, "params", MappingProxyType(dict(self.params)))
        object.__setattr__(self, "tensors", MappingProxyType(dict(self.tensors)))

    @property
    def input(self) -> Tensor:
        return self.tensors["input"]

    @property
    def output(self) -> Tensor:
        return self.tensors["output"]

    @property
    def dtype(self) -> str:
        return self.operator.dtype_of(self)

    @property
    def nbytes(self) -> int:
        return sum(tensor.data.nbytes for tensor in self.tensors.values())

    @cached_property
    def identifier(self) -> str:
        """The name as C++, CMake and file systems see it: unchanged, unless that is unsafe."""
        words = re.findall("[A-Za-z0-9]+", self.name)
        macro_or_number = (
            self.name in _LOWER_CASE_MACROS or self.name.isupper() or self.name[0].isdigit()
        )
        # GoogleTest does not run a test whose name starts so.
        disabled = self.name.startswith("DISABLED_")
        if "_".join(words) == self.name and not macro_or_number and not disabled:
            return self.name
        digest = hashlib.sha256(self.name.encode()).hexdigest()[:8]
        return "_".join(["case", *words, digest])

    @cached_property
    def bounds(self) -> Bounds:
        return self.operator.bounds(self)

    def wrong_outputs(
        self, output: Array, other: Array | None = None, users_tolerance: float | None = None
    ) -> Array:
        """Where an output is wrong, as the harness judges it.

        With `other`, where it is unlike that output. The bounds are about the expected values, so
        wherever `other` departs from them the tolerance alone counts.
        """
        expected = self.output.data
        other = expected if other is None else other
        as_expected = other == expected
        allowed: Array | float = self.tolerance
        if self.tolerance and expected.dtype.kind == "f":
            each = self.bounds.allowed_errors(expected, self.tolerance)
            allowed = np.where(as_expected, each, self.tolerance)
        errors = distance(output, other)
        wrong: Array = ~(errors <= np.maximum(allowed, users_tolerance or 0))  # NaN is wrong.
        if self.tolerance or users_tolerance:
            wrong |= self.bounds.outside(output) & as_expected & (errors > 0)
        return wrong

    def describe(self) -> str:
        return self.operator.describe(self)

    def renamed(self, name: str) -> "Case":
        return replace(self, name=name)

    def with_rounding(self, rounding: Rounding) -> "Case":
        """The same inputs, with the output that another rule gives."""
        if self.rounding is None or rounding is self.rounding:
            return self
        return replace(self, rounding=rounding).recomputed()

    def recomputed(self) -> "Case":
        """This case, with the output that its inputs give."""
        return self.with_output(self.operator.compute(self))

    def with_output(self, expected: Array) -> "Case":
        output = Tensor(expected, self.output.quantization)
        return replace(self, tensors={**self.tensors, "output": output})


class Skipped(NamedTuple):
    """A case that was left out, and why."""

    name: str
    reason: str
