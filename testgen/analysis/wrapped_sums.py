"""Recognizes a partial sum that wraps, however the kernel divides its sums.

Each wrap moves the accumulator by a multiple of one power of two, which shows in the output.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from testgen.analysis.failed_case import FailedCase
from testgen.model.case import Case
from testgen.model.ports import PortKind
from testgen.model.tensor import Tensor
from testgen.quant.arrays import Array
from testgen.quant.scheme import Quantization

_WIDTHS = range(12, 33)
_SIGNIFICANCE = 1e-4
# In codes. The expected and the observed value were each rounded.
_ROUNDING = 1.5


class Sums(NamedTuple):
    bits: int
    """What a partial sum can need, in the worst order of summation."""
    factor: Array
    """Output codes for each unit of the accumulator."""
    lowest: Array
    highest: Array
    """How far each output's partial sum can go, in any order and with or without the bias."""


class Wrap(NamedTuple):
    bits: int
    shown_by: list[str]
    alike: list[str]
    """Failures that fit it, but whose values are clamped or too coarse to show it."""


def scales_weighted_sums(case: Case) -> bool:
    """Whether its output is sums of integer products with weights, scaled once."""
    has_weights = any(port.kind is PortKind.CONSTANT for port in case.operator.ports)
    return has_weights and case.rounding is not None and "output" in case.operator.Params._fields


def sums_of(case: Case) -> Sums | None:
    if not scales_weighted_sums(case):
        return None
    operator = case.operator
    factors = {name: t for name, t in case.inputs.items() if not case.ports[name].scale_of}
    magnitudes = {n: Tensor(np.abs(t.levels), Quantization(np.ones(1))) for n, t in factors.items()}
    signed, unsigned = (
        operator.accumulators(replace(case, tensors={**tensors, **case.outputs}))
        for tensors in (factors, magnitudes)
    )
    one_sided = (unsigned + np.abs(signed)) // 2
    bias = operator.accumulators(case) - signed
    lowest = (signed - unsigned) // 2 + np.minimum(bias, 0)
    highest = (signed + unsigned) // 2 + np.maximum(bias, 0)
    bits = int(one_sided.max()).bit_length() + 1
    return Sums(bits, operator.factor(case.tensors), lowest, highest)


def find_wrap(failures: Sequence[FailedCase]) -> Wrap | None:
    measured = [
        (failure.name, _widest_wrap(failure, sums), _errors_and_factors(failure, sums))
        for failure in failures
        if failure.result.observed is not None
        and failure.written == failure.case.output_name
        and (sums := sums_of(failure.case))
    ]
    best, least = None, math.log(_SIGNIFICANCE / len(_WIDTHS))
    for bits in _WIDTHS:
        chances = {name: _log_chance(*pairs, bits) for name, most, pairs in measured if most > bits}
        fitting = {name: chance for name, chance in chances.items() if chance is not None}
        shown_by = [name for name, chance in fitting.items() if chance < 0]
        # Any of the failures might have been the ones to fit.
        chance = sum(fitting.values()) + math.log(math.comb(len(measured), len(shown_by)))
        if chance < least and 3 * len(fitting) >= len(measured):
            alike = [name for name in fitting if name not in shown_by]
            best, least = Wrap(bits, shown_by, alike), chance
    return best


def _widest_wrap(failure: FailedCase, sums: Sums) -> int:
    """One more than the most bits at which every wrong value's sum can wrap its way.

    A sum that wraps at the top comes out too low, and one that wraps at the bottom too high.
    """
    too_low = failure.result.observed < failure.case.output.data
    reach = np.where(too_low, sums.highest, -sums.lowest)[failure.wrong]
    return min(sums.bits, int(reach.min(initial=2**62)).bit_length() + 1)


def _errors_and_factors(failure: FailedCase, sums: Sums) -> tuple[Array, Array]:
    """Each pair once, since an error that repeats is no more evidence."""
    observed, expected = failure.result.observed, failure.case.output.data
    assert observed is not None
    clamp = failure.case.limits()
    telling = failure.wrong & ~np.isin(observed, clamp) & ~np.isin(expected, clamp)
    errors = np.abs(observed.astype(np.float64) - expected)[telling]
    pairs = np.unique(errors + 1j * np.broadcast_to(sums.factor, expected.shape)[telling])
    return pairs.real, pairs.imag


def _log_chance(errors: Array, factors: Array, bits: int) -> float | None:
    """That unrelated errors would fit so well. None if they do not fit."""
    steps = factors * 2.0**bits
    wraps = np.maximum(np.round(errors / steps), 1)
    if (np.abs(errors - wraps * steps) > _ROUNDING).any():
        return None
    return float(np.log(np.minimum(2 * _ROUNDING / steps, 1)).sum())
