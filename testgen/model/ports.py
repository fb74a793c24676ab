"""An operator's ports: the tensors that its kernel reads and writes, and their axes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from testgen.errors import InputError
from testgen.limits import shape_text

Shape = tuple[int, ...]
Shapes = Mapping[str, Shape]

ANY_AXIS = -1
STEPS = "steps"


class PortKind(StrEnum):
    INPUT = "input"
    CONSTANT = "constant"
    """Part of a model, as weights are. It is the same in every call of a series."""
    STATE = "state"
    """Read and then rewritten by each call of a series. It starts at zero, or its zero point."""
    OUTPUT = "output"


_WRITTEN = (PortKind.STATE, PortKind.OUTPUT)


class Port(NamedTuple):
    name: str
    kind: PortKind = PortKind.INPUT
    axes: str = ""
    """Such as "batch, groups * channels". Without them it takes any rank.

    If an operator has state, every port but the constants starts with the axis "steps".
    """
    dtypes: tuple[str, ...] | Mapping[str, tuple[str, ...]] = ()
    """The usual one first. They may depend on the first input's dtype, which is the default."""
    optional: bool = False
    most: int = 1
    """Above 1 it is variadic, and its tensors are called <name>_0, <name>_1 and so on."""
    scalar: bool = False
    """Whether it may have no axis at all."""
    channel_axis: int | None = None
    """Where it may have a scale for each position. ANY_AXIS allows groups too."""
    scale_of: tuple[str, ...] = ()
    """For a bias, the two ports whose scales multiply to give its own."""
    last_axes: tuple[str, ...] = ()
    """In place of `axes`, the names of those that follow any number of axes that broadcast."""
    holds_indices: bool = False
    """Whether it holds positions or sizes: plain integers, however the others are quantized."""

    @property
    def is_written(self) -> bool:
        return self.kind in _WRITTEN

    @property
    def is_variadic(self) -> bool:
        return self.most > 1

    @property
    def factors(self) -> list[tuple[str, ...]]:
        """For each axis, the sizes whose product it is, the outermost first."""
        axes = self.axes.split(", ") if self.axes else []
        return [() if axis == "1" else tuple(axis.split(" * ")) for axis in axes]

    def names(self, count: int) -> list[str]:
        """Of so many tensors at this port."""
        return [f"{self.name}_{n}" for n in range(count)] if self.is_variadic else [self.name]

    def names_in(self, named: Mapping[str, Any]) -> list[str]:
        """Of its tensors among these."""
        if not self.is_variadic:
            return [self.name] if self.name in named else []
        count = 0
        while f"{self.name}_{count}" in named:
            count += 1
        return self.names(count)

    def argument(self, named: Mapping[str, Any]) -> Any:
        """As an operator's methods take it: a list if it is variadic, and None if it is absent."""
        if self.is_variadic:
            return [named[name] for name in self.names_in(named)]
        return named.get(self.name)

    def named(self, argument: Any) -> dict[str, Any]:
        """The reverse of `argument`."""
        if argument is None:
            return {}
        if not self.is_variadic:
            return {self.name: argument}
        if not isinstance(argument, list | tuple):
            raise InputError(f"Give the {self.name}s as a list.")
        return dict(zip(self.names(len(argument)), argument, strict=True))


INPUT = Port("input")
OUTPUT = Port("output", PortKind.OUTPUT)


def each_named(ports: Sequence[Port], named: Mapping[str, Any]) -> Iterator[tuple[str, Port]]:
    """The name of each tensor among these, in the order of the ports, with its port."""
    for port in ports:
        if port.most > 1:
            yield from ((name, port) for name in port.names_in(named))
        elif port.name in named:
            yield port.name, port


def by_name(ports: Sequence[Port], results: Any) -> dict[str, Any]:
    """Names what stands for one port, or each of a sequence that stands for several."""
    named: dict[str, Any] = {}
    for port, each in zip(ports, [results] if len(ports) == 1 else results, strict=True):
        named |= port.named(each)
    return named


def check_filled(ports: Sequence[Port], named: Mapping[str, Any]) -> None:
    """Refuses a tensor that is missing, and one that no port takes."""
    for port in ports:
        count = len(port.names_in(named))
        if not (count or port.optional):
            raise InputError(f"The {port.name} is missing.")
        if count > port.most:
            raise InputError(f"There can be {port.most} {port.name}s at most, not {count}.")
    if unknown := named.keys() - dict(each_named(ports, named)):
        known = ", ".join(port.name for port in ports)
        raise InputError(f"'{min(unknown)}' is not among the operator's tensors: {known}.")


def check_ranks(ports: Sequence[Port], shapes: Shapes) -> None:
    for name, port in each_named(ports, shapes):
        if not (shapes[name] or port.scalar):
            raise InputError(f"The {name} is a scalar. Give it one dimension of size 1.")
        if port.axes and len(shapes[name]) != port.axes.count(",") + 1:
            raise InputError(
                f"The {name} must have the axes [{port.axes}], and is {shape_text(shapes[name])}."
            )


def named_sizes(ports: Sequence[Port], shapes: Shapes, known: Mapping[str, int]) -> dict[str, int]:
    """The size behind each name of an axis. `known` are those that are settings of the operator."""
    axes = [
        (name, factors, length)
        for name, port in each_named(ports, shapes)
        for factors, length in zip(port.factors, shapes[name], strict=False)
    ]
    sizes = {factor: known.get(factor, 0) for _, factors, _ in axes for factor in factors}
    for name, factors, length in sorted(axes, key=lambda axis: len(axis[1])):
        others = math.prod(sizes[factor] or 1 for factor in factors)
        sizes |= {factor: max(length // others, 1) for factor in factors if not sizes[factor]}
        if math.prod(sizes[factor] for factor in factors) != length:
            wanted = " * ".join(str(sizes[factor]) for factor in factors)
            raise InputError(
                f"The {name} is {shape_text(shapes[name])}, and its {' * '.join(factors)} must be "
                f"{wanted} to fit the other shapes and the settings."
            )
    return sizes


def shape_from(port: Port, sizes: Mapping[str, int]) -> Shape:
    return tuple(math.prod(sizes[factor] for factor in factors) for factors in port.factors)
