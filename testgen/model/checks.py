"""Refuses shapes and types that an operator's ports do not take."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from testgen.errors import InputError
from testgen.limits import MAX_OPERATIONS, LimitError, check_size
from testgen.model.ports import (
    ANY_AXIS,
    Port,
    Shape,
    Shapes,
    by_name,
    check_filled,
    check_ranks,
    each_named,
)
from testgen.model.tensor import Tensor, Tensors

if TYPE_CHECKING:
    from testgen.model.operator import Operator

_NEVER_SCALED = ("float32", "bool")


def output_shapes(operator: "Operator", shapes: Shapes) -> dict[str, Shape]:
    """Of what it writes, if the shapes that it reads fit together and keep to the limits."""
    return dict(_output_shapes(operator, tuple(shapes.items())))


@lru_cache(maxsize=1024)  # A suite has each recipe's shapes in every number format.
def _output_shapes(operator: "Operator", named: tuple[tuple[str, Shape], ...]) -> Shapes:
    shapes = dict(named)
    check_filled(operator.read_ports, shapes)
    check_ranks(operator.read_ports, shapes)
    for name, shape in shapes.items():
        check_size(f"The {name}", shape)
    found = operator.output_shape(*(port.argument(shapes) for port in operator.read_ports))
    written = by_name(operator.written_ports, found)
    for name, shape in written.items():
        check_size(f"The {name}", shape)
    if sum(map(math.prod, written.values())) * operator.depth(shapes) > MAX_OPERATIONS:
        raise LimitError(
            f"This needs more than the limit of {MAX_OPERATIONS:,} multiplications. "
            "Use a smaller shape."
        )
    return written


def check_types(operator: "Operator", tensors: Tensors, ports: Sequence[Port] = ()) -> None:
    """Refuses a mixture of types or scales that no kernel computes, at these ports or at all."""
    first_name, first = next(iter(tensors.items()))
    for name, port in each_named(ports or operator.ports, tensors):
        tensor, allowed = tensors[name], operator.dtypes_of(port, tensors)
        if name == first_name and not port.dtypes:
            allowed = tuple(dtype for dtype in operator.dtypes if dtype != "int4")
        if port.holds_indices:
            _check_indices(name, tensor, allowed)
            continue
        if tensor.dtype not in allowed:
            raise InputError(
                f"The {name} is {tensor.dtype}. {operator.name} takes {', '.join(allowed)}."
                if name == first_name
                else f"With {first.dtype} input, the {name} must be {' or '.join(allowed)}, not "
                f"{tensor.dtype}. Quantize all of the tensors, or none."
            )
        may_be_plain = tensor.dtype in operator.plain_integers and tensor.dtype in operator.dtypes
        if not (tensor.dtype in _NEVER_SCALED or may_be_plain):
            _check_has_scale(name, tensor)
        if may_be_plain and tensor.quantization is not None:
            raise InputError(f"{operator.name} takes {tensor.dtype} with no Quantization.")
        if tensor.quantization is not None:
            _check_scales(name, port, tensor)
    if first.quantization is not None and operator.ports[-1].names_in(tensors):
        operator.output_scale.check(operator, tensors)


def _check_indices(name: str, tensor: Tensor, allowed: Sequence[str]) -> None:
    if tensor.dtype not in allowed:
        raise InputError(f"The {name} must be {' or '.join(allowed)}, not {tensor.dtype}.")
    if tensor.quantization is not None:
        raise InputError(f"The {name} must be plain integers, with no Quantization.")


def _check_has_scale(name: str, tensor: Tensor) -> None:
    if tensor.quantization is None:
        raise InputError(f"The {name} is {tensor.dtype} with no scale. Give it a Quantization.")


def _check_scales(name: str, port: Port, tensor: Tensor) -> None:
    assert tensor.quantization is not None
    if tensor.scale.size > 1 and port.channel_axis != ANY_AXIS:
        if port.channel_axis is None:
            raise InputError(f"Integer kernels take one scale for the {name}. Use per-tensor.")
        if tensor.quantization.axis != port.channel_axis or tensor.quantization.group_size:
            raise InputError(
                f"The {name}'s scales must run along axis {port.channel_axis}, its output channels."
            )
    if port.scale_of and tensor.zero_point.any():
        raise InputError(f"The {name}'s zero point must be 0.")
