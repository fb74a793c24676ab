"""float32 cases with infinities, NaN, denormals and -0, each kind in cases of its own.

A kernel that is built with -ffast-math, or that flushes denormals, leaves them out by their names.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf, nan
from typing import Any

import numpy as np

from testgen.cases.base_recipe import BaseRecipe, CaseRequest
from testgen.cases.families import Families, Family
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.ports import PortKind
from testgen.model.tensor import Tensor
from testgen.quant.arrays import SMALLEST_NORMAL

_LEAST = 2.0**-149
_LARGEST_DENORMAL = SMALLEST_NORMAL - _LEAST
USUAL_VALUES: Mapping[str, Sequence[float]] = {
    "infinities": (inf, -inf),
    "nan": (nan, -nan),
    "denormals": (_LEAST, -_LEAST, _LARGEST_DENORMAL, -_LARGEST_DENORMAL, 3e-41, -SMALLEST_NORMAL),
    "zeros": (-0.0, 0.0),
}

EVERY_SPECIAL_PAIR = (1, 83)
"""A shape in which each special value of one input meets each of the other's."""


@dataclass(frozen=True, kw_only=True)
class _SpecialRecipe(BaseRecipe):
    """The float32 case of another recipe, with these values put into its inputs."""

    like: BaseRecipe
    values: Sequence[float]
    gap: int

    def value_of(self, name: str) -> Any:
        return self.like.value_of(name)

    def make(self, request: CaseRequest) -> Case | None:
        case = self.like.make(request) if request.format.is_float else None
        if case is None:
            return None
        floats = [
            (name, tensor)
            for name, tensor in case.inputs.items()
            if tensor.dtype == "float32" and case.ports[name].kind is PortKind.INPUT
        ]
        inputs = {name: self._mixed(tensor, n) for n, (name, tensor) in enumerate(floats)}
        return case.operator.rebuilt(case, inputs)

    def _mixed(self, tensor: Tensor, number: int) -> Tensor:
        """A period of the values and then the gap. Two inputs meet in every pair of its places."""
        period, index = len(self.values) + self.gap, np.arange(tensor.data.size)
        place = ((index + number * (index // period)) % period).reshape(tensor.shape)
        values = np.array(self.values, np.float32).take(place, mode="clip")
        return Tensor(np.where(place < len(self.values), values, tensor.data), special=True)


def add_special_families(
    families: Families, like: BaseRecipe, gap: int, own: Mapping[str, Sequence[float]]
) -> None:
    def special_values() -> Iterator[BaseRecipe]:
        for kind, values in {**USUAL_VALUES, **own}.items():
            name = "_".join(filter(None, ("special", kind, like.name)))
            if values:
                yield _SpecialRecipe(
                    name, like.operator, level=like.level, like=like, values=values, gap=gap
                )

    families.all.append(Family(special_values, (FaultClass.SPECIAL_VALUES,), is_special=True))
