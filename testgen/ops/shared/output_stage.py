"""A model of what follows the sums of products, with every step open to a fault."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from testgen.case import Case
from testgen.ops.shared.layer import Layer, bounds_of
from testgen.quant import rounding as rules
from testgen.quant.arrays import Array
from testgen.quant.rounding import RULES

Scale = Callable[[Array, Array, Array], Array]


@dataclass(frozen=True)
class OutputStage:
    """Sums have their output channels last. For float32, nothing is scaled."""

    case: Case
    sums: Array
    bias: Array
    multiplier: Array
    shift: Array
    scale: Scale
    zero_point: int
    low: float
    high: float

    @classmethod
    def of(cls, case: Case, sums: Array) -> Self:
        bias = case.tensors["bias"].data if "bias" in case.tensors else np.zeros(sums.shape[-1])
        multiplier, shift = (
            np.full(len(bias), case.params.get(name, 0), np.int64)
            for name in ("multiplier", "shift")
        )
        scale = RULES[case.rounding] if case.rounding else lambda sums, multiplier, shift: sums
        zero_point = int(case.output.zero_point[0]) if case.rounding else 0
        bias = bias.astype(sums.dtype)
        return cls(case, sums, bias, multiplier, shift, scale, zero_point, *bounds_of(case))

    @property
    def accumulators(self) -> Array:
        total: Array = self.sums + self.bias
        return total

    @cached_property
    def scaled(self) -> Array:
        return self.scale(self.accumulators, self.multiplier, self.shift)

    def output(self, scaled: Array | None = None) -> Array:
        values = (self.scaled if scaled is None else scaled) + self.zero_point
        return self.stored(np.minimum(np.maximum(values, self.low), self.high))

    def stored(self, values: Array) -> Array:
        dtype = self.case.output.data.dtype
        return (values if dtype.kind == "f" else values.astype(np.int64)).astype(dtype)

    def but(self, **changes: Any) -> Array:
        return replace(self, **changes).output()

    def with_accumulators(self, accumulators: Array) -> Array:
        return self.but(sums=accumulators - self.bias)

    def with_factor(self, factor: Array) -> Array:
        multiplier, shift = rules.quantize_multiplier(factor)
        return self.but(multiplier=multiplier, shift=shift)

    def with_channels(self, index: Array, *names: str) -> Array:
        """Channel c takes these parameters from channel index[c]."""
        return self.but(**{name: getattr(self, name)[index] for name in names})

    @property
    def channels(self) -> Array:
        return np.arange(len(self.bias))

    @property
    def factor(self) -> Array:
        assert isinstance(self.case.operator, Layer)
        return self.case.operator.factor(self.case.tensors)

    def float32_factor(self, divide_as: str) -> Array:
        image, weights, output = (self.case.tensors[r].scale for r in ("input", "filter", "output"))
        return np.full(len(self.bias), (image * weights).astype(divide_as) / output)
