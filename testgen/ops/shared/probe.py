"""A model of a kernel that suits any operator, and the faults and traits that most can have."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from testgen.case import Case, Fault
from testgen.errors import InputError
from testgen.ops.shared import output_mutants
from testgen.ops.shared.layer import Layer, bounds_of, clamped
from testgen.ops.shared.mutants import (
    Faults,
    Mutant,
    always,
    chosen,
    in_tail,
    mutants_of,
    unwritten,
)
from testgen.ops.shared.output_stage import OutputStage
from testgen.ops.shared.window import window_of
from testgen.quant.arrays import Array
from testgen.quant.rounding import real_factor
from testgen.tensor import Tensor


@dataclass(frozen=True)
class Probe:
    case: Case
    fill: int

    @property
    def right(self) -> Array:
        return self.case.output.data

    @property
    def input(self) -> Array:
        return self.case.input.data

    @property
    def zero_point(self) -> int:
        """The input's."""
        return 0 if self.case.input.quantization is None else int(self.case.input.zero_point[0])

    @property
    def unwritten(self) -> Array:
        return unwritten(self.case, self.fill)

    @property
    def flat_index(self) -> Array:
        return np.arange(self.right.size).reshape(self.right.shape)

    @cached_property
    def stage(self) -> OutputStage:
        case, operator = self.case, self.case.operator
        assert isinstance(operator, Layer)
        if case.input.quantization is None:
            sums: Array = operator.float_output(case.tensors)[0].astype(np.float64)
        else:
            sums = operator.accumulators(case)
        if "bias" in case.tensors:
            sums = sums - case.tensors["bias"].data
        return OutputStage.of(case, sums)

    def but(self, **params: Any) -> Array:
        return self._computed(replace(self.case, params={**self.case.params, **params}))

    def with_data(self, **arrays: Array) -> Array:
        """Values wrap into each tensor's type."""
        tensors = dict(self.case.tensors)
        for role, values in arrays.items():
            tensors[role] = Tensor(
                values.astype(tensors[role].data.dtype), tensors[role].quantization
            )
        return self._computed(replace(self.case, tensors=tensors))

    def with_quantization(self, role: str, **changes: Any) -> Array:
        tensor = self.case.tensors[role]
        if tensor.quantization is None:
            return self.right
        changed = Tensor(tensor.data, replace(tensor.quantization, **changes))
        return self._computed(replace(self.case, tensors={**self.case.tensors, role: changed}))

    def finish(self, values: Array) -> Array:
        return clamped(self.case, values).reshape(self.right.shape)

    def where(self, region: Array, faulty: Array) -> Array:
        return np.where(region, faulty, self.right)

    def _computed(self, case: Case) -> Array:
        try:
            return case.operator.compute(case)
        except InputError:  # The faulty kernel overflows, and may give anything.
            return np.full_like(self.right, self.unwritten[0])


def _leaving_tail(block: int, k: Probe) -> Array:
    return k.where(in_tail(k.flat_index, k.right.size, block), k.unwritten)


def _leaving_channels(block: int, k: Probe) -> Array:
    channels = k.right.shape[-1]
    return k.where(in_tail(np.arange(channels), channels, block), k.unwritten)


def first_axis(k: Probe) -> Array:
    """Each output's index along its first axis, to broadcast."""
    return np.arange(len(k.right)).reshape(-1, *[1] * (k.right.ndim - 1))


ELEMENT_LOOP = [
    *mutants_of(
        Fault.TAILS,
        always,
        {
            f"elements after blocks of {n} are never written": partial(_leaving_tail, n)
            for n in (2, 4, 8, 16)
        }
        | {
            "fewer than 4 elements are never written": lambda k: k.where(
                np.array(k.right.size < 4), k.unwritten
            ),
            "the input does not advance to the next block of 16": lambda k: k.right.ravel()[
                k.flat_index % 16
            ],
        },
    ),
    Mutant(
        Fault.NARROW_INTEGERS,
        "the count is held in uint8",
        lambda k: k.where(k.flat_index >= k.right.size % 256, k.unwritten),
        always,
    ),
]
CHANNEL_LOOP = mutants_of(
    Fault.TAILS,
    always,
    {
        f"channels after blocks of {n} are never written": partial(_leaving_channels, n)
        for n in (2, 4, 8, 16)
    },
)
BATCH_LOOP = mutants_of(
    Fault.BATCH,
    always,
    {
        "only the first batch is written": lambda k: k.where(first_axis(k) > 0, k.unwritten),
        "only two batches are written": lambda k: k.where(first_axis(k) > 1, k.unwritten),
        "every batch reads the first input": lambda k: k.right[first_axis(k).ravel() * 0],
    },
)
CLAMPING = chosen(
    output_mutants.MUTANTS,
    "the clamp's lower bound is lost",
    "the clamp's upper bound is lost",
    "the lower bound is one too high",
    "the upper bound is one too low",
)
SCALING = chosen(
    output_mutants.MUTANTS,
    "the shift rounds ties up",
    "the shift rounds ties to even",
    "the shift rounds down",
    "the shift truncates",
    "the output zero point is ignored",
    "the output zero point is subtracted",
    "the result saturates before the zero point is added",
    "results wrap instead of saturating",
)
# These show only where the factor is not far below one.
FINE_SCALING = chosen(
    output_mutants.MUTANTS,
    "single rounding",
    "double rounding",
    "the high multiply rounds down",
    "the high multiply truncates",
    "the high multiply rounds ties away",
    "a left shift is dropped",
    "a left shift is applied twice",
    "a left shift comes after the multiply",
)


def traits_of(case: Case) -> set[str]:
    """Each reads after 'they have'."""
    shape, size, source = case.output.shape, case.output.data.size, case.input
    holds = {
        f"rank {len(source.shape)}": True,
        "a batch above 1": len(shape) > 1 and shape[0] > 1,
        "fewer than 4 elements": size < 4,
        "more than 255 elements": size > 255,
        **{f"elements left after blocks of {n}": size > n and size % n for n in (2, 4, 16)},
        **{f"channels left after blocks of {n}": shape[-1] > n and shape[-1] % n for n in (4, 16)},
        "a fused activation": case.params.get("activation", "none") != "none",
        "a left shift": np.max(case.params.get("shift", 0)) > 0,
    }
    if source.quantization is not None:
        holds["input zero point 0"] = not source.zero_point.any()
        holds["a negative input zero point"] = source.zero_point.min() < 0
    return {trait for trait, held in holds.items() if held}


def explain(case: Case, index: tuple[int, ...]) -> str:
    operator = case.operator
    if case.output.quantization is None and "filter" in case.tensors:
        assert isinstance(operator, Layer)
        depth = operator.depth({"filter": case.tensors["filter"].shape})
        return f"a sum of {depth} products, to {case.tolerance:.3g}"
    if case.rounding is None or not isinstance(operator, Layer):
        return explain_by_input(case, index)
    accumulator = int(operator.accumulators(case)[index])
    multiplier, shift = (
        np.full(case.output.shape[-1], case.params[name])[index[-1:]]
        for name in ("multiplier", "shift")
    )
    factor = real_factor(np.array([multiplier]), np.array([shift]), case.rounding)[0]
    low, high = bounds_of(case)
    return (
        f"accumulator {accumulator}, multiplier {multiplier}, shift {shift}: unrounded "
        f"{accumulator * factor:.9g}, zero point {case.output.zero_point[0]}, clamp {low}..{high}"
    )


def explain_by_input(case: Case, index: tuple[int, ...]) -> str:
    if case.input.shape != case.output.shape or "kernel" in case.params:
        return f"the right value is {case.output.data[index]:.9g}"
    real = case.input.dequantize().data[index]
    meaning = "" if case.input.quantization is None else f", which stands for {real:.9g}"
    return f"the input is {case.input.data[index]:.9g}{meaning}"


def regions(case: Case) -> dict[str, Array]:
    expected, (low, high) = case.output.data, bounds_of(case)
    return {
        "values at the clamp's lower bound": expected == low,
        "values at the clamp's upper bound": expected == high,
    }


def window_regions(case: Case) -> dict[str, Array]:
    window = window_of(case)
    padding = window.pad(np.zeros((1, *window.image, 1), bool), True)
    border = window.patches(padding).any(axis=(3, 4))
    parts: dict[str, Any] = {
        "windows that touch padding": border,
        "windows clear of padding": ~border,
    }
    return parts | regions(case)


def catalogue(
    *mutants: Sequence[Mutant], traits: Callable[[Case], dict[str, Any]] = lambda case: {}
) -> Faults:
    """`traits` says which of the operator's own traits a case has."""
    return Faults(
        [mutant for some in mutants for mutant in some],
        Probe,
        lambda case: traits_of(case) | {trait for trait, held in traits(case).items() if held},
        explain,
        regions,
    )
