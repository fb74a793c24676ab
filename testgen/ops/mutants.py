"""Faulty kernels, as functions of a model of the right one."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, Protocol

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


class Faults(Protocol):
    """What an operator's `faults` module offers."""

    MUTANTS: Sequence[Mutant]
    AXES: Sequence[str]

    def kernel_for(self, case: Case, fill: int = ...) -> Any: ...

    def traits_of(self, case: Case) -> Collection[str]: ...

    def explain(self, case: Case, index: tuple[int, ...]) -> str: ...

    def regions(self, case: Case) -> dict[str, Array]: ...


def always(case: Case) -> bool:
    return True


def integers(case: Case) -> bool:
    return case.rounding is not None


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
