"""Faulty kernels, as functions of a model of the right one."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from testgen.case import Case, Fault
from testgen.quant.arrays import Array
from testgen.quant.rounding import Rounding

Applies = Callable[[Case], bool]


class Mutant(NamedTuple):
    fault: Fault
    name: str
    output: Callable[[Any], Array]
    """Takes the operator's model of a kernel."""
    applies: Applies
    """Whether a kernel for the case's number format can have this fault at all."""
    path: tuple[str, ...] = ()
    """The traits of the cases that reach the faulty code. Others get the right result."""
    hint: str = ""

    @property
    def title(self) -> str:
        return f"{self.name}, with {' and '.join(self.path)}" if self.path else self.name


class Faults(NamedTuple):
    """An operator's catalogue, and what a diagnosis needs to know of it."""

    mutants: Sequence[Mutant]
    kernel_for: Callable[[Case, int], Any]
    """Takes the byte that the output holds before the kernel runs."""
    traits_of: Callable[[Case], Collection[str]]
    explain: Callable[[Case, tuple[int, ...]], str]
    """How the right value at a place comes about."""
    regions: Callable[[Case], dict[str, Array]]
    """Parts of the output that kernels compute apart, as masks that broadcast over it."""


FIRST_FILL = 0xA5


def mutants_of(
    fault: Fault, applies: Applies, outputs: Mapping[str, Callable[[Any], Array]], hint: str = ""
) -> list[Mutant]:
    return [Mutant(fault, name, output, applies, hint=hint) for name, output in outputs.items()]


def chosen(mutants: Sequence[Mutant], *names: str) -> list[Mutant]:
    by_name = {mutant.title: mutant for mutant in mutants}
    return [by_name[name] for name in names]


def unwritten(case: Case, fill: int) -> Array:
    dtype = case.output.data.dtype
    return np.full(dtype.itemsize, fill, np.uint8).view(dtype)


def in_tail(index: Array, count: int, block: int) -> Array:
    """True past the last whole block, if there is a whole block."""
    tail: Array = index >= (count // block * block or count)
    return tail


def always(case: Case) -> bool:
    return True


def integers(case: Case) -> bool:
    """Whether accumulators are scaled to codes."""
    return case.rounding is not None


def quantized(case: Case) -> bool:
    return case.output.quantization is not None


def dtypes(*names: str) -> Applies:
    return lambda case: case.dtype in names


def rounding(*rules: Rounding) -> Applies:
    return lambda case: case.rounding in rules


def both(first: Applies, second: Applies) -> Applies:
    return lambda case: first(case) and second(case)


def wrapped(values: Any, bits: int, signed: bool = True) -> Any:
    """As held in an integer of this width."""
    half = signed << (bits - 1)
    return ((values + half) & ((1 << bits) - 1)) - half
