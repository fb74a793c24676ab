"""A fault, and the lists in which faults are declared."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, Protocol

from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.quant.arrays import Array
from testgen.quant.rounding import Rounding

if TYPE_CHECKING:
    from testgen.faults.kernel import FaultyKernel

Applies = Callable[[Case], bool]
Output = Callable[["FaultyKernel"], Array]


class Tag(Enum):
    """What a kernel must have, for a fault to be possible in it."""

    IMAGE = auto()
    """Rows and columns of pixels."""
    CHANNEL_SUM = auto()
    """Filters that each sum over several input channels, and lie one after another."""
    GROUPS = auto()


def always(case: Case) -> bool:
    return True


@dataclass(frozen=True, eq=False)
class Fault:
    """Code refers to a fault by the constant that holds it. Its name is only for people."""

    fault_class: FaultClass
    name: str
    output: Output
    applies: Applies = always
    """Whether a kernel for the case's number format can have this fault at all."""
    tags: Collection[Tag] = ()
    hint: str = ""
    having: tuple[str, ...] = ()
    lacking: tuple[str, ...] = ()
    """The traits of the cases that reach the faulty code. Others get the right result."""
    general: "Fault | None" = None
    """The fault that this one is a narrower form of."""

    @property
    def path(self) -> tuple[str, ...]:
        """Those traits, in words."""
        return (*self.having, *(f"not {trait}" for trait in self.lacking))

    @property
    def title(self) -> str:
        return f"{self.name}, with {' and '.join(self.path)}" if self.path else self.name

    @property
    def fault(self) -> FaultClass:
        """The earlier name of `fault_class`, which programs that read a score use."""
        return self.fault_class

    def is_reached_by(self, traits: Collection[str]) -> bool:
        return all(t in traits for t in self.having) and not any(t in traits for t in self.lacking)

    def narrowed(self, **changes: Any) -> "Fault":
        return replace(self, general=self.general or self, **changes)

    def only(self, applies: Applies) -> "Fault":
        return replace(self, applies=both(applies, self.applies))


class Add(Protocol):
    def __call__(self, name: str, output: Output, *tags: Tag, hint: str = "") -> Fault: ...


class Faults(list[Fault]):
    """In a diagnosis, an earlier fault wins over a later one that explains as much."""

    def adder(self, fault_class: FaultClass, applies: Applies = always, *common: Tag) -> Add:
        """A function that adds a fault of this class, and returns it."""

        def add(name: str, output: Output, *tags: Tag, hint: str = "") -> Fault:
            self.append(Fault(fault_class, name, output, applies, (*common, *tags), hint))
            return self[-1]

        return add

    def without(self, *tags: Tag) -> "Faults":
        """For a kernel that lacks these."""
        return Faults(fault for fault in self if not any(tag in fault.tags for tag in tags))


def scaled(case: Case) -> bool:
    """Whether integers are scaled by a multiplier and a shift."""
    return case.rounding is not None


def quantized(case: Case) -> bool:
    return case.output.quantization is not None


def dtypes(*names: str) -> Applies:
    return lambda case: case.dtype in names


def rounding(*rules: Rounding) -> Applies:
    return lambda case: case.rounding in rules


def both(first: Applies, second: Applies) -> Applies:
    return lambda case: first(case) and second(case)


has_zero_points = dtypes("int8", "int4", "uint8")
has_signed_zero_points = dtypes("int8", "int4")
has_channel_scales = dtypes("int8", "int4", "int16")


def in_tail(index: Array, count: int, block: int) -> Array:
    """True past the last whole block, if there is a whole block."""
    tail: Array = index >= (count // block * block or count)
    return tail


def wrapped(values: Any, bits: int, signed: bool = True) -> Any:
    """As held in an integer of this width."""
    half = signed << (bits - 1)
    return ((values + half) & ((1 << bits) - 1)) - half
