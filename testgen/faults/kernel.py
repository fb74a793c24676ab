"""A model of any operator's kernel, with every step open to a fault."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from testgen.errors import InputError
from testgen.faults.output_stage import OutputStage, Rule
from testgen.model import assembly
from testgen.model.case import Case
from testgen.model.prepared import flattened
from testgen.model.window import Sliding
from testgen.quant.arrays import Array
from testgen.quant.multiplier import Multiplier

if TYPE_CHECKING:
    from testgen.faults.window_walk import WindowWalk

FIRST_FILL = 0xA5


@dataclass(frozen=True)
class FaultyKernel:
    """Its methods give one tensor that the kernel writes, as it would be after some change."""

    case: Case
    written: str
    """The name of that tensor."""
    fill: int = FIRST_FILL
    """The byte that an output holds before the kernel runs."""
    beyond: float | None = None
    """What memory outside the input holds, if it does not wrap round."""

    @property
    def right(self) -> Array:
        return self.case.tensors[self.written].data

    @property
    def input(self) -> Array:
        return self.case.input.data

    @cached_property
    def reals(self) -> Array:
        """What the input stands for."""
        return self.case.input.dequantize().data.astype(np.float64)

    @property
    def zero_point(self) -> int:
        """The input's."""
        return 0 if self.case.input.quantization is None else int(self.case.input.zero_point[0])

    @property
    def operator(self) -> Any:
        return self.case.operator

    @property
    def params(self) -> Any:
        """The operator's Params."""
        return self.case.prepared

    @property
    def unwritten(self) -> Array:
        fill = np.full(self.right.itemsize, self.fill, np.uint8)
        return fill if self.right.dtype == bool else fill.view(self.right.dtype)

    @property
    def flat_index(self) -> Array:
        return np.arange(self.right.size).reshape(self.right.shape)

    @property
    def batch(self) -> Array:
        """Each output's index along its first axis, to broadcast."""
        shape = self.right.shape or (1,)
        return np.arange(shape[0]).reshape(-1, *[1] * (len(shape) - 1))

    @cached_property
    def stage(self) -> OutputStage:
        """For an operator that scales accumulators by its `output` multiplier, and clamps them."""
        return OutputStage.of(self.case)

    @cached_property
    def walk(self) -> "WindowWalk":
        """For a Sliding operator."""
        from testgen.faults.window_walk import WindowWalk

        return WindowWalk.of(self.case, self.beyond)

    def in_other_memory(self) -> "list[FaultyKernel]":
        """Two kernels that differ wherever a fault reads outside the input."""
        slides = isinstance(self.operator, Sliding)
        return [replace(self, beyond=value) for value in (-255, 255) if slides]

    def where(self, region: Array | np.bool_ | bool, faulty: Array | float) -> Array:
        return np.where(region, faulty, self.right)

    def finish(self, values: Array) -> Array:
        """Clamps and stores codes or floats."""
        return self.case.clamped(values, self.written)

    def from_reals(self, reals: Array, to_code: Callable[[Array], Array] = np.rint) -> Array:
        """Stores results that were computed in floating point."""
        tensor = self.case.tensors[self.written]
        if tensor.quantization is None:
            return self.finish(reals)
        return self.finish(to_code(reals / float(tensor.scale[0]) + tensor.zero_point[0]))

    def but(self, **params: Any) -> Array:
        """With these fields of its Params, or of the C struct, changed."""
        nested = {name: params.pop(name) for name in params.keys() & self.params._fields}
        params = {**(flattened(self.params._replace(**nested)) if nested else {}), **params}
        if unknown := params.keys() - {each.name for each in self.operator.params}:
            raise TypeError(f"{self.operator.name} has no param '{min(unknown)}'.")
        return self.computed(replace(self.case, params={**self.case.params, **params}))

    def with_settings(self, **settings: Any) -> Array:
        """As the operator with these settings would give it, in this shape."""
        operator = replace(self.operator, **settings)
        other = self._or_anything(
            lambda: operator.rebuilt(self.case, {}).tensors[self.written].data
        )
        return np.resize(other, self.right.shape)

    def with_data(self, **arrays: Array) -> Array:
        """Values wrap into each tensor's type."""
        tensors = dict(self.case.tensors)
        for name, values in arrays.items():
            tensors[name] = tensors[name].with_data(values.astype(tensors[name].data.dtype))
        return self.computed(replace(self.case, tensors=tensors))

    def with_quantization(self, name: str, **changes: Any) -> Array:
        tensor = self.case.tensors[name]
        if tensor.quantization is None:
            return self.right
        tensors = {**self.case.tensors, name: tensor.with_quantization(**changes)}
        return self.computed(replace(self.case, tensors=tensors))

    def without_zero_point(self, name: str = "input") -> Array:
        return self.with_quantization(name, zero_point=np.zeros(1, int))

    def with_rule(self, rule: Rule) -> Array:
        """With another way to apply its `output` multiplier or, if it has none, all its others."""
        if "output" in self.params._fields:
            return self.stage.but(rule=rule)
        fields = self.params._asdict().items()
        faulty = {n: partial(_applied, rule, m) for n, m in fields if isinstance(m, Multiplier)}
        values = assembly.evaluated(self.case, self.params._replace(**faulty))
        return assembly.stored(self.case, values)[self.written]

    def walked(self, **changes: Any) -> Array:
        """With these fields of its WindowWalk changed."""
        walk = replace(self.walk, **changes)
        return self.stage.but(sums=self.operator.over_windows(self.case, walk.patches, walk.inside))

    def computed(self, case: Case) -> Array:
        return self._or_anything(lambda: case.operator.results(case)[self.written])

    def _or_anything(self, compute: Callable[[], Array]) -> Array:
        try:
            return compute()
        except InputError:  # The faulty kernel overflows, and may give anything.
            return np.full_like(self.right, self.unwritten[0])


def _applied(rule: Rule, factor: Multiplier, values: Array, _: Any, zero_point: Any = 0) -> Any:
    return rule(values, np.array(factor.multiplier), np.array(factor.shift)) + zero_point
