"""How an operator's ports fill `testgen_call`."""

from typing import NamedTuple

from testgen.model.case import Case
from testgen.model.operator import Operator
from testgen.model.ports import Port, PortKind

NAMED_FIELDS = ("input", "input2", "filter", "bias", "output")
"""The tensors that the call has fields for, beside its lists."""


class Entry(NamedTuple):
    """In one of the call's lists. Its name is not among the case's tensors if it is absent."""

    name: str
    is_constant: bool


# A hunt asks for the same ones thousands of times a second.
_ENTRIES: dict[tuple[str, ...], list[list[Entry]]] = {}


def call_lists(operator: type[Operator]) -> dict[str, list[Port]]:
    """The ports behind each list, in the order of testgen::Ports."""
    return {
        "outputs": [port for port in operator.ports if port.kind is PortKind.OUTPUT],
        "states": [port for port in operator.ports if port.kind is PortKind.STATE],
        "inputs": list(operator.read_ports),
    }


def entries(case: Case) -> list[list[Entry]]:
    """Of each list, in that order."""
    key = case.operator.name, *case.tensors
    if key not in _ENTRIES:
        _ENTRIES[key] = [
            [
                Entry(name, port.kind is PortKind.CONSTANT)
                for port in ports
                for name in (port.names_in(case.tensors) if port.is_variadic else [port.name])
            ]
            for ports in call_lists(type(case.operator)).values()
        ]
    return _ENTRIES[key]


def fits_named_fields(case: Case) -> bool:
    """Whether the harness can tell the lists from those fields alone, as operands.cpp does."""
    outputs, states, inputs = ([entry.name for entry in each] for each in entries(case))
    implied = ["input", "input2"] if "input2" in case.tensors else ["input"]
    if "filter" in case.tensors:
        implied = ["input", "filter", "bias"]
    return (outputs, states, inputs) == (["output"], [], implied)
