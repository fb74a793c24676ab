"""One failure: where and how far it is wrong, and which known faults give the same output."""

from functools import cached_property, partial

import numpy as np

from testgen.analysis.beyond_tflite import beyond_tflite
from testgen.analysis.error_size import failed_tensor, is_slight, largest_error
from testgen.analysis.where import axes_of, describe_places
from testgen.faults.catalogue import faulty_output
from testgen.faults.fault import Fault, Output
from testgen.faults.kernel import FIRST_FILL, FaultyKernel
from testgen.model.case import Case
from testgen.model.ports import PortKind
from testgen.ops import spec_named
from testgen.quant.arrays import Array
from testgen.run.results import CaseResult

MOST_OPERATIONS_TO_MODEL = 1 << 24
_FILLS = {"refilled": 0x5A}  # As in check.cpp.
_FEWEST_BESIDE_STRAY_READS = 4


class FailedCase:
    def __init__(self, case: Case, result: CaseResult, users_tolerance: float | None) -> None:
        self.case, self.result, self.name = case, result, case.name
        self.catalogue = spec_named(case.operator.name).catalogue
        self.operations = case.operator.operations(case)
        self.written = failed_tensor(case, result)
        self.expected = case.tensors[self.written].data
        self._differs = partial(
            case.wrong_outputs, users_tolerance=users_tolerance, name=self.written
        )
        self._is_exact = not (case.tolerance or users_tolerance)
        self.wrong = self._differs(self.expected if result.observed is None else result.observed)
        self.error = largest_error(case, result)
        self.is_slight = is_slight(case, result, users_tolerance)
        self._fill = _FILLS.get(result.layout, FIRST_FILL)
        # A fault and its forms on narrower paths have one function, and so share an entry.
        self._comparisons: dict[Output, tuple[bool, bool]] = {}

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
    def kernel(self) -> FaultyKernel:
        return self.catalogue.kernel_for(self.case, self.written, self._fill)

    def matches(self, fault: Fault) -> bool:
        """Whether the observed values are those that the fault gives, one for one."""
        return self._compared(fault)[0]

    def resembles(self, fault: Fault) -> bool:
        """Whether the fault spoils nearly all the places where the values are wrong."""
        return self._compared(fault)[1]

    def _compared(self, fault: Fault) -> tuple[bool, bool]:
        observed, is_small = self.result.observed, self.operations <= MOST_OPERATIONS_TO_MODEL
        if observed is None or not is_small or not fault.applies(self.case):
            return False, False
        if fault.output not in self._comparisons:
            output = faulty_output(fault, self.kernel, self.expected)
            overlap = self._differs(output)[self.wrong].mean()
            apart = self._differs(observed, output)
            if self.result.step is not None:  # The series ended there.
                apart[self.result.step + 1 :] = False
            if self.result.values_seen is not None:
                apart.reshape(-1)[self.result.values_seen :] = False
            if apart.any() and (self.wrong & ~apart).sum() >= _FEWEST_BESIDE_STRAY_READS:
                apart &= ~self._reads_stray_memory(fault)
            # Within a tolerance, values can be near those of a fault that does no harm here.
            same = not apart.any() and (self._is_exact or overlap >= 0.5)
            alike = overlap >= 0.8
            if (same or alike) and self._spoils_what_was_right(fault):
                same = alike = False
            self._comparisons[fault.output] = same, alike
        return self._comparisons[fault.output]

    def _spoils_what_was_right(self, fault: Fault) -> bool:
        """After each call the harness checks states and then outputs, and sends the first wrong."""
        case = self.case
        names = sorted(case.outputs, key=lambda name: case.ports[name].kind is PortKind.OUTPUT)
        for turn, name in enumerate(names):
            right_steps = (self.result.step or 0) + (turn < names.index(self.written))
            if right_steps and name != self.written:
                kernel = self.catalogue.kernel_for(case, name, self._fill)
                output = faulty_output(fault, kernel, case.tensors[name].data)
                wrong = self._differs(output, name=name)
                if (wrong[:right_steps] if case.steps else wrong).any():
                    return True
        return False

    def _reads_stray_memory(self, fault: Fault) -> Array:
        """The outputs that depend on memory outside the input, which no model can know."""
        if not self._in_other_memory:
            return np.zeros_like(self.wrong)
        first, second = (faulty_output(fault, k, self.expected) for k in self._in_other_memory)
        return self._differs(first, second)

    @cached_property
    def _in_other_memory(self) -> list[FaultyKernel]:
        return self.kernel.in_other_memory()

    def details(self) -> list[str]:
        case, observed = self.case, self.result.observed
        if observed is None or not self.wrong.any():
            return []
        lines = [self._first_place()]
        if axes := axes_of(case, self.written):
            regions = self.catalogue.regions(case) if self.written == case.output_name else {}
            call = ... if self.result.step is None else self.result.step
            regions = {n: np.broadcast_to(r, self.wrong.shape)[call] for n, r in regions.items()}
            lines.append(f"Where: {describe_places(self.wrong[call], regions, axes)}.")
        fill = np.full(observed.itemsize, self._fill, np.uint8).view(observed.dtype)
        is_filled = case.ports[self.written].kind is PortKind.OUTPUT
        if is_filled and self.wrong.sum() > 1 and (observed[self.wrong] == fill).all():
            lines.append("Every wrong value still holds the fill pattern: it was never written.")
        return lines

    def _first_place(self) -> str:
        case = self.case
        index = tuple(np.argwhere(self.wrong)[0].tolist())
        if self.written == case.output_name:
            why = self.catalogue.explain(case, index)
        else:
            why = f"the right value is {self.expected[index]:.9g}"
        place = index[1:] if case.steps else index
        words = [f"At {list(place)}" if place else "In the one value"]
        words += [f"of the {self.written}"] * (len(case.outputs) > 1)
        words += [f"in step {self.result.step}"] if case.steps else []
        return f"{' '.join(words)}: {why}."
