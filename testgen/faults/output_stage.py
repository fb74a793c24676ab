"""A model of what follows a kernel's sums: bias, scaling, zero point and clamp."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from testgen.faults.sameness import is_same
from testgen.model import assembly
from testgen.model.case import Case
from testgen.quant.arrays import Array
from testgen.quant.rounding import RULES, Rounding, quantize_multiplier, scaled_in_float64

Rule = Callable[[Array, Array, Array], Array]
"""Scales sums by a multiplier and a shift."""


def _in_float64(
    own_multiplier: Array,
    own_shift: Array,
    factor: Array,
    sums: Array,
    multiplier: Array,
    shift: Array,
) -> Array:
    """The exact factor, where a fault has left the multiplier and the shift alone."""
    is_own = (multiplier == own_multiplier) & (shift == own_shift)
    return np.where(
        is_own, scaled_in_float64(sums, factor), RULES[Rounding.FLOAT64](sums, multiplier, shift)
    )


@dataclass(frozen=True)
class OutputStage:
    """Sums have their output channels last. Without a rounding rule, nothing is scaled."""

    case: Case
    sums: Array
    bias: Array
    multiplier: Array
    shift: Array
    rule: Rule
    zero_point: int
    low: float
    high: float

    @classmethod
    def of(cls, case: Case) -> Self:
        is_float = case.output.quantization is None
        zero_point = 0 if is_float else int(case.output.zero_point[0])
        if case.rounding is not None:
            total = case.operator.accumulators(case)
        elif is_float:
            total = assembly.real_values(case)
        else:
            total = assembly.evaluated(case, case.prepared) - zero_point
        total = np.atleast_1d(total).astype(np.float64 if is_float else np.int64)
        bias = (np.zeros(total.shape[-1]) if case.bias is None else case.bias.data).astype(
            total.dtype
        )
        multiplier, shift = (
            np.full(len(bias), case.params.get(name, 0), np.int64)
            for name in ("multiplier", "shift")
        )
        rule = RULES[case.rounding] if case.rounding else lambda sums, multiplier, shift: sums
        if case.rounding is Rounding.FLOAT64:
            rule = partial(_in_float64, multiplier, shift, case.operator.factor(case.tensors))
        return cls(case, total - bias, bias, multiplier, shift, rule, zero_point, *case.limits())

    @property
    def accumulators(self) -> Array:
        total: Array = self.sums + self.bias
        return total

    @cached_property
    def scaled(self) -> Array:
        return self.rule(self.accumulators, self.multiplier, self.shift)

    def output(self, scaled: Array | None = None) -> Array:
        values = (self.scaled if scaled is None else scaled) + self.zero_point
        return self.stored(np.minimum(np.maximum(values, self.low), self.high))

    def stored(self, values: Array) -> Array:
        dtype = self.case.output.data.dtype
        return (values if dtype.kind == "f" else values.astype(np.int64)).astype(dtype)

    def but(self, **changes: Any) -> Array:
        if all(is_same(value, getattr(self, name)) for name, value in changes.items()):
            return self._unchanged.copy()
        return replace(self, **changes).output()

    @cached_property
    def _unchanged(self) -> Array:
        return self.output()

    def with_accumulators(self, accumulators: Array) -> Array:
        return self.but(sums=accumulators - self.bias)

    def with_factor(self, factor: Array) -> Array:
        multiplier, shift = quantize_multiplier(factor)
        return self.but(multiplier=multiplier, shift=shift)

    def with_channels(self, index: Array, *names: str) -> Array:
        """Channel c takes these parameters from channel index[c]."""
        return self.but(**{name: getattr(self, name)[index] for name in names})

    @property
    def channels(self) -> Array:
        return np.arange(len(self.bias))

    @property
    def factor(self) -> Array:
        return self.case.operator.factor(self.case.tensors)
