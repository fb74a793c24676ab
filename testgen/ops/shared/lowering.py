"""Operators that are a special Conv2D borrow its families and its catalogue."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from testgen.case import Case
from testgen.ops.conv2d.families import FAMILIES
from testgen.ops.conv2d.operator import Conv2D
from testgen.ops.shared.families import Families, Line, Lines
from testgen.ops.shared.layer import Tensors, shapes_of
from testgen.tensor import Tensor

ARITHMETIC_FAMILIES = (
    "rounding_ties",
    "multiplier_precision",
    "factor_range",
    "far_saturation",
    "zero_points",
    "lowest_weight_code",
    "batch_and_bias",
    "one_weight_scale",
    "clamps",
)


def borrow_families(
    families: Families, names: Iterable[str], adapt: Callable[[Line], Iterable[Line]]
) -> None:
    def adapted(lines: Lines) -> Iterator[Line]:
        for entry in lines():
            yield from adapt(entry)

    by_name = {family.lines.__name__: family for family in FAMILIES.all}
    families.all += [by_name[n]._replace(lines=partial(adapted, by_name[n].lines)) for n in names]


def as_conv2d(case: Case, tensors: Tensors, settings: Mapping[str, Any]) -> Case:
    """The case with these tensors in place of its own, as a Conv2D with these settings."""
    operator = Conv2D.configured({**vars(case.operator), **settings})
    tensors = {**case.tensors, **tensors}
    params = {**case.params, **operator.geometry(shapes_of(tensors))}
    return Case(case.name, operator, params, tensors, case.rounding, case.tolerance)


def reshaped(tensor: Tensor, *shape: int) -> Tensor:
    return Tensor(tensor.data.reshape(shape), tensor.quantization)
