"""One failure: where and how far it is wrong, and which known faults give the same output."""

from functools import cached_property, partial

import numpy as np

from testgen.analysis.beyond_tflite import beyond_tflite
from testgen.analysis.error_size import is_slight, largest_error
from testgen.analysis.where import describe_places
from testgen.model.case import Case
from testgen.ops import spec_named
from testgen.ops.shared.mutants import FIRST_FILL, Mutant
from testgen.quant.arrays import Array
from testgen.run.results import CaseResult

MOST_OPERATIONS_TO_MUTATE = 1 << 24
_FILLS = {"refilled": 0x5A}  # As in check.cpp.
_FEWEST_BESIDE_STRAY_READS = 4


class FailedCase:
    def __init__(self, case: Case, result: CaseResult, users_tolerance: float | None) -> None:
        self.case, self.result, self.name = case, result, case.name
        self.faults = spec_named(case.operator.name).faults()
        self.operations = case.operator.operations(case)
        observed = case.output.data if result.observed is None else result.observed
        self._differs = partial(case.wrong_outputs, users_tolerance=users_tolerance)
        self._is_exact = not (case.tolerance or users_tolerance)
        self.wrong = self._differs(observed)
        self.error = largest_error(case, result)
        self.is_slight = is_slight(case, result, users_tolerance)
        self._fill = _FILLS.get(result.layout, FIRST_FILL)
        self._comparisons: dict[str, tuple[bool, bool]] = {}

    @property
    def evidence(self) -> int:
        """How many wrong values could tell faults apart. Most gross faults saturate alike."""
        observed = self.result.observed
        assert observed is not None
        return int((~np.isin(observed[self.wrong], self.case.params.get("clamp", ()))).sum())

    @cached_property
    def beyond_tflite(self) -> list[str]:
        return beyond_tflite(self.case)

    @cached_property
    def kernel(self) -> object:
        return self.faults.kernel_for(self.case, self._fill)

    def matches(self, mutant: Mutant) -> bool:
        """Whether the observed output is the mutant's, value for value."""
        return self._compared(mutant)[0]

    def resembles(self, mutant: Mutant) -> bool:
        """Whether the mutant is wrong in nearly all the places where the output is."""
        return self._compared(mutant)[1]

    def _compared(self, mutant: Mutant) -> tuple[bool, bool]:
        case, observed = self.case, self.result.observed
        if observed is None or self.operations > MOST_OPERATIONS_TO_MUTATE:
            return False, False
        if mutant.name not in self._comparisons and mutant.applies(case):
            with np.errstate(all="ignore"):
                output = mutant.output(self.kernel)
            overlap = self._differs(output)[self.wrong].mean()
            apart = self._differs(observed, output)
            if apart.any() and (self.wrong & ~apart).sum() >= _FEWEST_BESIDE_STRAY_READS:
                apart &= ~self._reads_stray_memory(mutant)
            # Within a tolerance, an output can be near a mutant that is itself right.
            same = not apart.any() and (self._is_exact or overlap >= 0.5)
            self._comparisons[mutant.name] = same, overlap >= 0.8
        return self._comparisons.get(mutant.name, (False, False))

    def _reads_stray_memory(self, mutant: Mutant) -> Array:
        """The outputs that depend on memory outside the input, which no model can know."""
        if not self._in_other_memory:
            return np.zeros_like(self.wrong)
        with np.errstate(all="ignore"):
            return self._differs(*map(mutant.output, self._in_other_memory))

    @cached_property
    def _in_other_memory(self) -> list[object]:
        kernels: list[object] = getattr(self.kernel, "in_other_memory", list)()
        return kernels

    def details(self) -> list[str]:
        case, observed = self.case, self.result.observed
        if observed is None or not self.wrong.any():
            return []
        first = tuple(np.argwhere(self.wrong)[0].tolist())
        places = describe_places(self.wrong, self.faults.regions(case))
        lines = [f"At {list(first)}: {self.faults.explain(case, first)}.", f"Where: {places}."]
        fill = np.full(observed.itemsize, self._fill, np.uint8).view(observed.dtype)
        if self.wrong.sum() > 1 and (observed[self.wrong] == fill).all():
            lines.append("Every wrong value still holds the fill pattern: it was never written.")
        return lines
