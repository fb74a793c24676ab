"""An operator's `Params` as the flat fields of a manifest and a C struct, and back.

A field is `Annotated[type, help]`, with a Kind between the two if the type does not settle it, or
else another NamedTuple. A Multiplier called `above` gives `above_multiplier` and `above_shift`,
and one called `output` plain `multiplier` and `shift`.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, get_args

from testgen.model.parameters import FLAG, INTEGER, INTEGERS, NUMBER, NUMBERS, Parameter
from testgen.quant.multiplier import ChannelMultipliers, Multiplier

_KINDS = {
    bool: FLAG,
    int: INTEGER,
    float: NUMBER,
    tuple[int, ...]: INTEGERS,
    tuple[float, ...]: NUMBERS,
}


def fields_of(params_type: type, prefix: str = "") -> Iterator[Parameter]:
    for name, annotation, inner_prefix in _members(params_type):
        if inner_prefix is not None:
            yield from fields_of(annotation, inner_prefix)
        else:
            python_type, *kind, help = get_args(annotation)
            yield Parameter(prefix + name, kind[0] if kind else _KINDS[python_type], help)


def flattened(params: Any, prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    params_type: type = type(params)
    for (name, _, inner_prefix), value in zip(_members(params_type), params, strict=True):
        flat |= {prefix + name: value} if inner_prefix is None else flattened(value, inner_prefix)
    return flat


def unflattened(params_type: type, flat: Mapping[str, Any], prefix: str = "") -> Any:
    """A field that is not among `flat` is None."""
    values = (
        flat.get(prefix + name) if inner is None else unflattened(annotation, flat, inner)
        for name, annotation, inner in _members(params_type)
    )
    return params_type(*values)


@cache
def has_multiplier(params_type: type) -> bool:
    return any(each in (Multiplier, ChannelMultipliers) for _, each, _ in _members(params_type))


@cache
def _members(params_type: type) -> list[tuple[str, Any, str | None]]:
    """Each field's name and type and, for a NamedTuple, the prefix of its own fields."""
    members = []
    for name, annotation in params_type.__annotations__.items():
        prefix = f"{name}_" if annotation is Multiplier and name != "output" else ""
        members.append((name, annotation, None if get_args(annotation) else prefix))
    return members
