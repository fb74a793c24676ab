"""Which of the known kernel faults a suite would catch."""

from collections.abc import Sequence
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

from testgen.faults.catalogue import faulty_output
from testgen.faults.fault import Fault
from testgen.faults.kernel import FaultyKernel
from testgen.faults.sameness import is_same
from testgen.model.case import Case
from testgen.model.whole_model import is_whole
from testgen.ops import spec_named
from testgen.workers import shared_out

# The search for the smallest subset is exact unless it takes more steps than this.
_MOST_STEPS = 200_000


class Entry(NamedTuple):
    """One faulty kernel for one operator and dtype."""

    operator: str
    dtype: str
    fault: Fault
    caught_by: list[str]
    """The cases that catch it: all of them, or just the first found."""

    @property
    def mutant(self) -> Fault:
        """The earlier name of `fault`, which programs that read a score use."""
        return self.fault


class Score(NamedTuple):
    entries: list[Entry]
    kept: list[str] | None = None
    """With `minimize`, the cases that were kept."""

    @property
    def survivors(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.caught_by]


def score(cases: Sequence[Case], every_catch: bool = False) -> Score:
    groups: dict[tuple[str, str], list[Case]] = {}
    # Small cases first: they are quick, and leave few faults for the large ones.
    for case in sorted(filterfalse(is_whole, cases), key=lambda c: c.operator.operations(c)):
        groups.setdefault((case.operator.name, case.dtype), []).append(case)
    found = shared_out(partial(_catches, every_catch), list(groups.values()), are_slow=True)
    return Score(
        [
            Entry(operator, dtype, spec_named(operator).catalogue.faults[position], caught_by)
            for (operator, dtype), catches in zip(groups, found, strict=True)
            for position, caught_by in catches.items()
        ]
    )


def _catches(every_catch: bool, cases: Sequence[Case]) -> dict[int, list[str]]:
    """For each fault that applies, by its position in the catalogue, the cases that catch it."""
    catalogue = spec_named(cases[0].operator.name).catalogue
    positions = {fault: position for position, fault in enumerate(catalogue.faults)}
    catches: dict[int, list[str]] = {}
    for case in cases:
        kernels = [catalogue.kernel_for(case, written) for written in case.outputs]
        traits = catalogue.traits_of(case)
        for fault, position in positions.items():
            if (every_catch or not catches.get(position)) and fault.applies(case):
                caught_by = catches.setdefault(position, [])
                if fault.is_reached_by(traits) and any(_shows(fault, k, case) for k in kernels):
                    caught_by.append(case.name)
    return catches


def _shows(fault: Fault, kernel: FaultyKernel, case: Case) -> bool:
    expected = case.tensors[kernel.written].data
    values = faulty_output(fault, kernel, expected)
    if is_same(values, expected):  # Far quicker than measuring each error.
        return False
    return bool(case.wrong_outputs(values, name=kernel.written).any())


def smallest_subset(cases: Sequence[Case], entries: Sequence[Entry]) -> list[Case]:
    """The fewest cases that catch all that is caught, with smaller cases preferred."""
    catches = dict.fromkeys((case.name for case in sorted(cases, key=lambda c: c.nbytes)), 0)
    caught = sorted((entry.caught_by for entry in entries if entry.caught_by), key=len)
    for bit, names in enumerate(caught):
        for name in names:
            catches[name] |= 1 << bit
    useful: dict[int, str] = {}
    for name, mask in sorted(catches.items(), key=lambda item: -item[1].bit_count()):
        if mask and not any(mask & other == mask for other in useful):
            useful[mask] = name

    best, steps = list(useful), 0

    def search(left: int, chosen: list[int]) -> None:
        """Branches on the fault that the fewest cases catch."""
        nonlocal best, steps
        steps += 1
        if not left:
            best = chosen
            return
        options = [mask for mask in useful if mask & left & -left]
        for mask in sorted(options, key=lambda mask: -(mask & left).bit_count()):
            if len(chosen) + 1 < len(best) and steps < _MOST_STEPS:
                search(left & ~mask, [*chosen, mask])

    search((1 << len(caught)) - 1, [])
    kept = {useful[mask] for mask in best}
    return [case for case in cases if case.name in kept]
