"""Case: one call of a kernel, or a series of calls, with what it must give."""

import copy
import hashlib
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from testgen.errors import InputError
from testgen.limits import MAX_NAME_LENGTH
from testgen.model.ports import Port, PortKind, Shape, each_named
from testgen.model.prepared import unflattened
from testgen.model.tensor import Tensor
from testgen.quant.arrays import FLOAT32_MAX, Array
from testgen.quant.bounds import Bounds, Precision, distance
from testgen.quant.rounding import Rounding

if TYPE_CHECKING:
    from testgen.model.operator import Operator

# The C library defines these as macros, which would expand inside TEST().
_LOWER_CASE_MACROS = {"errno", "i386", "linux", "stderr", "stdin", "stdout", "unix"}
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True, eq=False)
class Case:
    """The tensors at its operator's written ports are what the kernel must give.

    If the operator has state, the case is a series of calls. Every tensor but the constants then
    has a first axis with an entry for each call, and a state's entry is its value after that call.
    """

    name: str
    operator: "Operator"
    params: Mapping[str, Any]
    tensors: Mapping[str, Tensor]
    rounding: Rounding | None
    tolerance: float = 0
    aims: tuple[str, ...] = ()
    origin: Mapping[str, str] = field(default_factory=dict)
    """For a model's layer, where the data of each tensor came from."""
    precision: Precision | None = field(default=None, repr=False)
    """Kept from when the output was computed, which `bounds` would else do again."""
    is_float16: bool = False
    """Whether the kernel's tensors are float16. Here they are float32, which holds them exactly."""
    ports: dict[str, Port] = field(init=False, repr=False)
    """The port of each of its tensors."""

    def __post_init__(self) -> None:
        name = self.name
        if not isinstance(name, str) or not 0 < len(name) <= MAX_NAME_LENGTH:
            raise InputError(f"A case's name needs 1 to {MAX_NAME_LENGTH} characters: {name!r}.")
        if _NOT_TEXT.search(name):
            raise InputError(f"A case's name must be Unicode text without NUL: {name!r}.")
        object.__setattr__(self, "params", MappingProxyType(dict(self.params)))
        ports = dict(each_named(self.operator.ports, self.tensors))
        in_order = {**dict.fromkeys(ports), **self.tensors}
        object.__setattr__(self, "ports", ports)
        object.__setattr__(self, "tensors", MappingProxyType(in_order))

    @cached_property
    def prepared(self) -> Any:
        """Its params as its operator's Params."""
        return unflattened(self.operator.Params, self.params)

    @property
    def inputs(self) -> dict[str, Tensor]:
        """All that the kernel only reads."""
        return {name: self.tensors[name] for name, p in self.ports.items() if not p.is_written}

    @property
    def outputs(self) -> dict[str, Tensor]:
        """All that the kernel writes, its state too."""
        return {name: self.tensors[name] for name, p in self.ports.items() if p.is_written}

    @property
    def input(self) -> Tensor:
        """The first one."""
        return next(iter(self.tensors.values()))

    @property
    def bias(self) -> Tensor | None:
        """The tensor that joins the kernel's sums at their own scale, if there is one."""
        return next((self.tensors[name] for name, p in self.ports.items() if p.scale_of), None)

    @property
    def output_name(self) -> str:
        return self.operator.ports[-1].names(1)[0]

    @property
    def output(self) -> Tensor:
        """The first one."""
        return self.tensors[self.output_name]

    @property
    def shapes(self) -> dict[str, Shape]:
        return {name: tensor.shape for name, tensor in self.tensors.items()}

    @property
    def steps(self) -> int | None:
        """How many calls it makes, if its operator has state."""
        return len(self.input.data) if self.operator.has_state else None

    def call_shape(self, name: str) -> Shape:
        """Of the tensor as one call sees it."""
        in_series = self.operator.has_state and self.ports[name].kind is not PortKind.CONSTANT
        return self.tensors[name].shape[in_series:]

    @cached_property
    def dtype(self) -> str:
        return self.operator.dtype_of(self)

    @property
    def stored_dtype(self) -> str:
        """As `--dtype` names it."""
        return "float16" if self.is_float16 else self.dtype

    def stored(self, name: str) -> tuple[str, Array]:
        """The dtype and the values of a tensor, as the kernel has it."""
        tensor = self.tensors[name]
        if self.is_float16 and tensor.dtype == "float32":
            return "float16", tensor.data.astype(np.float16)
        return tensor.dtype, tensor.data

    @cached_property
    def special(self) -> bool:
        """Whether it is about infinities, NaN, denormals or -0, in what it reads and writes."""
        return any(tensor.special for tensor in self.tensors.values())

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

    def limits(self, name: str | None = None) -> tuple[float, float]:
        """Of a written tensor: the case's clamp if it is an output, or else its type's."""
        name = name or self.output_name
        if "clamp" in self.params and self.ports[name].kind is PortKind.OUTPUT:
            low, high = self.params["clamp"]
            if self.special:  # The largest float stands for no bound.
                low = -math.inf if low == -FLOAT32_MAX else low
                high = math.inf if high == FLOAT32_MAX else high
            return low, high
        tensor = self.tensors[name]
        return (-math.inf, math.inf) if tensor.dtype == "float32" else tensor.code_range

    def clamped(self, values: Array, name: str | None = None) -> Array:
        """Values for a written tensor, within its limits and of its type and shape."""
        like, (low, high) = self.tensors[name or self.output_name].data, self.limits(name)
        if values.dtype.kind == "f" and self.special:
            # np.clip's zeros and the sign of a NaN would depend on the machine.
            sides = [values < low, values > high, np.isnan(values)]
            values = np.select(sides, [low, high, math.nan], values)
        elif values.dtype.kind == "f":
            values = np.clip(values, low, high)
        elif values.dtype != like.dtype or "clamp" in self.params:
            # On integers, np.clip spends most of its time on the bounds.
            values = np.minimum(np.maximum(values.astype(np.int64, copy=False), low), high)
        with np.errstate(over="ignore"):
            return values.astype(like.dtype).reshape(like.shape)

    @cached_property
    def bounds(self) -> Bounds:
        return self.operator.bounds(self)

    def wrong_outputs(
        self,
        output: Array,
        other: Array | None = None,
        users_tolerance: float | None = None,
        name: str | None = None,
    ) -> Array:
        """Where the values of a written tensor are wrong, as the harness judges them.

        With `other`, where they are unlike those. The bounds are about the expected values, so
        wherever `other` departs from them the tolerance alone counts.
        """
        name = name or self.output_name
        bounds = self.bounds if self.ports[name].kind is PortKind.OUTPUT else Bounds()
        bounds = bounds if name == self.output_name else bounds._replace(halvings=None)
        expected = self.tensors[name].data
        other = expected if other is None else other
        if expected.dtype == bool:
            return np.not_equal(output, other)
        as_expected = other == expected
        allowed: Array | float = self.tolerance
        if self.tolerance and expected.dtype.kind == "f":
            each = bounds.allowed_errors(expected, self.tolerance)
            allowed = np.where(as_expected, each, self.tolerance)
        if bounds.may_saturate:
            saturated = np.isinf(other) & (output == np.copysign(FLOAT32_MAX, other))
            output = np.where(saturated, other, output)
        errors = distance(output, other)
        wrong: Array = ~(errors <= np.maximum(allowed, users_tolerance or 0))  # NaN is wrong.
        if self.tolerance or users_tolerance:
            wrong |= bounds.outside(output) & as_expected & (errors > 0)
        if bounds.signed_zeros:
            wrong |= (output == 0) & (other == 0) & (np.signbit(output) != np.signbit(other))
        return wrong

    def describe(self) -> str:
        return self.operator.describe(self) + ", stored as float16" * self.is_float16

    def renamed(self, name: str) -> "Case":
        return replace(self, name=name)

    def in_joined_suite(self, label: str, prefix: str) -> "Case":
        """As it is called where its suite is built with others: see suite/joined.py."""
        joined, identifier = copy.copy(self), "_".join(filter(None, [prefix, self.identifier]))
        vars(joined).update(name=f"{label}.{self.name}", identifier=identifier)
        return joined

    def with_rounding(self, rounding: Rounding) -> "Case":
        """The same inputs, with the output that another rule gives."""
        if self.rounding is None or rounding is self.rounding:
            return self
        return replace(self, rounding=rounding).recomputed()

    def recomputed(self) -> "Case":
        """This case, with the results that its inputs give."""
        return self.with_outputs(self.operator.results(self))

    def with_output(self, expected: Array) -> "Case":
        return self.with_outputs({self.output_name: expected})

    def with_outputs(self, expected: Mapping[str, Array]) -> "Case":
        written = {name: self.tensors[name].with_data(each) for name, each in expected.items()}
        return replace(self, tensors={**self.tensors, **written}, precision=None)


class Skipped(NamedTuple):
    """A case that was left out, and why."""

    name: str
    reason: str
