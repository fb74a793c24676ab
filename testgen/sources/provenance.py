"""Where the data of a model's cases came from, and the warnings that follow from it."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from testgen.model.tensor import Tensor
from testgen.quant.arrays import Array
from testgen.words import counted


class ModelWarning(UserWarning):
    """A model's suite was written, but is not quite what its caller may expect."""


class Provenance:
    """Tensors are known by their index. A root is one whose values were given or drawn."""

    def __init__(self) -> None:
        self.given: dict[int, str] = {}
        """What each root that the user gave is called."""
        self.gaps: dict[int, str] = {}
        """Why a tensor has no real values, should it be needed."""
        self.remarks: list[str] = []
        self._roots: dict[int, frozenset[int]] = {}
        self._case_roots: dict[str, frozenset[int]] = {}

    def add_root(self, index: int) -> None:
        self._roots[index] = frozenset([index])

    def add_case(self, name: str, inputs: Iterable[int], outputs: Iterable[int]) -> frozenset[int]:
        """Returns its roots."""
        roots = self._case_roots[name] = frozenset[int]().union(*map(self.roots_of, inputs))
        self._roots |= dict.fromkeys(outputs, roots)
        return roots

    def roots_of(self, index: int) -> frozenset[int]:
        return self._roots.get(index, frozenset())

    def is_real(self, index: int) -> bool:
        """Whether nothing that was drawn went into it."""
        return self.roots_of(index) <= self.given.keys()

    def check_saturation(self, what: str, reals: Array, coded: Tensor) -> None:
        """Zeros do not count, or an image on a black ground would never be noticed."""
        step, zero_point = float(coded.scale[0]), int(coded.zero_point[0])
        low, high = ((code - zero_point) * step for code in coded.code_range)
        beyond = np.count_nonzero((reals < low - step) | (reals > high + step))
        if 2 * beyond > np.count_nonzero(reals):
            self.remarks.append(
                f"Most of {what} saturates: its values run from {reals.min():.4g} to "
                f"{reals.max():.4g}, and the model takes {low:.4g} to {high:.4g}. Scale it as the "
                "model's training data was."
            )

    def warnings(self, kept: Sequence[str]) -> Iterator[str]:
        """For a suite of the cases with these names."""
        yield from self.remarks
        used = frozenset[int]().union(*(self._case_roots[name] for name in kept))
        if random := [name for name in kept if self._case_roots[name] & self.gaps.keys()]:
            reasons = [*dict.fromkeys(why for root, why in self.gaps.items() if root in used)]
            more = f", and for {counted(len(reasons) - 3, 'more such reason')}" * (len(reasons) > 3)
            yield (
                f"In {len(random)} of {counted(len(kept), 'case')}, from "
                f"{random[0]} on, real activations "
                f"give way to random ones, since {' and '.join(reasons[:3])}{more}."
            )
        for root, what in self.given.items():
            if root not in used:
                yield f"--input-data has no effect: the values of {what} reach no case."
