"""Settings whose full value depends on the input's shape, such as a number for each axis."""

from collections.abc import Callable
from typing import Any

from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.model.case import Case
from testgen.model.parameters import Kind, Parameter, whole_numbers
from testgen.model.ports import Shape
from testgen.model.settings import Setting, setting


def numbers_from(lowest: int) -> Kind:
    expected = f"whole numbers from {lowest}"
    return Kind("N,N,...", expected, lambda value: whole_numbers(value, (), lowest), "array")


def settled_setting(
    name: str,
    kind: Kind,
    help: str,
    told: str,
    parts: Callable[[int], str] | None = None,
    default: Any = None,
    way: type[Setting] = Setting,
) -> Any:
    """A kernel gets the value in the operator's `settled(shape)`, which `told` describes."""
    travels = way(
        (Parameter(name, kind, told),),
        lambda operator, tensors: {name: operator.settled(tensors["input"].shape)[name]},
        parts=parts,
    )
    return setting(kind, default, help, travels)


def along_axis(what: str) -> Callable[[int], str]:
    return lambda axis: f"{what} on axis {axis}"


def as_constants(*names: str) -> dict[str, Callable[[Case], Any]]:
    """For a model that holds these params as tensors of one axis."""

    def value_of(name: str) -> Callable[[Case], Any]:
        return lambda case: case.params[name]

    return {name: value_of(name) for name in names}


def for_each_axis(flag: str, given: tuple[int, ...] | None, shape: Shape, rest: int) -> Shape:
    """With `rest` for the axes that the list does not reach."""
    given = given or ()
    if len(given) > len(shape):
        raise InputError(
            f"An input of {shape_text(shape)} has {len(shape)} axes, and {flag} has {len(given)} "
            "numbers. Give one for each axis."
        )
    return (*given, *[rest] * (len(shape) - len(given)))
