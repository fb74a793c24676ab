"""An operator's faults, and what else a diagnosis needs to know of it."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from testgen.faults.fault import Fault, Faults
from testgen.faults.kernel import FIRST_FILL, FaultyKernel
from testgen.model.case import Case
from testgen.model.window import Sliding, window_of
from testgen.quant.arrays import Array
from testgen.quant.rounding import real_factor

Traits = Mapping[str, object]
"""Whether a case has each trait. Each reads after "they have"."""


def usual_traits(case: Case) -> Traits:
    shape, size, source = (
        case.call_shape(case.output_name) or (1,),
        case.output.data.size,
        case.input,
    )
    holds = {
        f"rank {len(source.shape)}": not case.operator.ports[0].axes,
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
    return holds


def explain_by_input(case: Case, index: tuple[int, ...]) -> str:
    alone = len(case.inputs) == 1 and not isinstance(case.operator, Sliding)
    if not alone or case.input.shape != case.output.shape:
        return f"the right value is {case.output.data[index]:.9g}"
    real = case.input.dequantize().data[index]
    meaning = "" if case.input.quantization is None else f", which stands for {real:.9g}"
    return f"the input is {case.input.data[index]:.9g}{meaning}"


def explain_by_accumulator(case: Case, index: tuple[int, ...]) -> str:
    if case.tolerance and (depth := case.operator.depth(case.shapes)) > 1 and not case.rounding:
        return f"a sum of {depth} terms, to {case.tolerance:.3g}"
    if case.rounding is None or "multiplier" not in case.params:
        return explain_by_input(case, index)
    accumulator = int(case.operator.accumulators(case)[index])
    multiplier, shift = (
        np.full(case.output.shape[-1:], case.params[name])[index[-1:]]
        for name in ("multiplier", "shift")
    )
    factor = real_factor(np.array([multiplier]), np.array([shift]), case.rounding)[0]
    low, high = case.limits()
    return (
        f"accumulator {accumulator}, multiplier {multiplier}, shift {shift}: unrounded "
        f"{accumulator * factor:.9g}, zero point {case.output.zero_point[0]}, clamp {low}..{high}"
    )


class Catalogue:
    def __init__(self) -> None:
        self.faults = Faults()
        self.traits: list[Callable[[Case], Traits]] = [usual_traits]
        self.explain: Callable[[Case, tuple[int, ...]], str] = explain_by_accumulator
        """How the right value at a place in the output comes about."""
        self.lowered: Callable[[Case], Case] = lambda case: case
        """The case as that of a more general operator, if its faults are that one's."""
        self.kernel_type = FaultyKernel

    def traits_of(self, case: Case) -> Collection[str]:
        return {trait for some in self.traits for trait, held in some(case).items() if held}

    def kernel_for(self, case: Case, written: str, fill: int = FIRST_FILL) -> FaultyKernel:
        return self.kernel_type(self.lowered(case), written, fill)

    def regions(self, case: Case) -> dict[str, Array]:
        """Parts of the output that kernels compute apart, as masks that broadcast over it."""
        regions: dict[str, Any] = {}
        if isinstance(case.operator, Sliding):
            window = window_of(case)
            padding = window.pad(np.zeros((1, *window.image, 1), bool), True)
            border = window.patches(padding).any(axis=(3, 4))
            regions = {"windows that touch padding": border, "windows clear of padding": ~border}
        if case.output.dtype != "bool":
            for bound, end in zip(case.limits(), ("lower", "upper"), strict=True):
                regions[f"values at the clamp's {end} bound"] = case.output.data == bound
        return regions


def faulty_output(fault: Fault, kernel: FaultyKernel, like: Array) -> Array:
    """What the kernel gives with this fault, in the shape of the tensor that it stands for."""
    with np.errstate(all="ignore"):
        return np.reshape(fault.output(kernel), like.shape)
