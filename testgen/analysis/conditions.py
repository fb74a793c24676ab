"""Finds what sets failing cases apart from passing ones, beyond what chance would.

Each claim must pass Fisher's exact test, with Bonferroni's correction for all that were tried.
"""

from collections.abc import Collection, Iterable, Mapping
from itertools import combinations
from math import comb
from typing import NamedTuple

from testgen.run.finding import Aim

_LONGEST_CONDITION = 3
_SIGNIFICANCE = 0.01
# With fewer passing cases, a condition is too weak a reason to join or split findings.
_MANY_PASSING = 10


class Term(NamedTuple):
    """A case has this trait, or lacks it."""

    trait: str
    held: bool


Condition = tuple[Term, ...]


class Conditions:
    """Sets of cases are bit masks, so that every conjunction can be tried."""

    def __init__(self, traits: Mapping[str, Collection[str]], passing: Iterable[str]) -> None:
        self._bits = {name: 1 << index for index, name in enumerate(traits)}
        self._passing = self._mask(passing)
        self.has_many_passing = self._passing.bit_count() >= _MANY_PASSING
        everyone, having = self._mask(traits), sorted(self._masks_of(traits).items())
        # What cases have reads better than what they lack, so it is tried first.
        self._terms = {Term(trait, True): mask for trait, mask in having}
        self._terms |= {Term(trait, False): everyone & ~mask for trait, mask in having}
        self._distinct_terms = len(set(self._terms.values()) - {0, everyone})

    def shared(self, failing: Collection[str]) -> tuple[Condition, int]:
        """What all of these share that fewest passing cases have, and how many do have it."""
        wanted = self._mask(failing)
        common = [term for term, mask in self._terms.items() if mask & wanted == wanted]
        condition: Condition = ()
        left = self._passing.bit_count()
        for length in range(1, _LONGEST_CONDITION + 1):
            for candidate in combinations(common, length):
                passing = (self._having(candidate) & self._passing).bit_count()
                better = passing < left and (len(condition) == length or passing <= left // 2)
                if better and self._is_significant(candidate, wanted):
                    condition, left = candidate, passing
        return condition, left

    def largest_part(self, failing: Collection[str]) -> list[str]:
        """The most of these that one condition, which no passing case meets, takes in."""
        wanted, best = self._mask(failing), 0
        by_mask = {mask: term for term, mask in self._terms.items()}
        masks = sorted(by_mask, key=lambda mask: (-(mask & wanted).bit_count(), mask))

        def extend(condition: Condition, having: int, start: int) -> None:
            nonlocal best
            for index in range(start, len(masks)):
                narrowed = having & masks[index]
                if (narrowed & wanted).bit_count() <= best.bit_count():
                    continue
                longer = (*condition, by_mask[masks[index]])
                if not narrowed & self._passing:
                    best = narrowed if self._is_significant(longer, wanted) else best
                elif len(longer) < _LONGEST_CONDITION:
                    extend(longer, narrowed, index + 1)

        extend((), wanted | self._passing, 0)
        return [name for name in failing if best & self._bits[name]]

    def aim_of(
        self, failing: Collection[str], aims: Mapping[str, Collection[str]], condition: Condition
    ) -> Aim | None:
        """The aim whose cases most surely fail more often than the others.

        If passing cases meet the condition too, the aim must also stand out among those that do.
        """
        wanted = self._mask(failing)
        cases = wanted | self._passing
        aimed = {aim: mask & cases for aim, mask in sorted(self._masks_of(aims).items())}
        # An aim that most of its own cases pass is no pointer, however sure the difference.
        among = cases & self._having(condition)
        chances = {
            aim: _chance(mask, wanted, among if among & self._passing else cases)
            for aim, mask in aimed.items()
            if 2 * (mask & wanted).bit_count() >= mask.bit_count()
        }
        best = min(chances, key=chances.__getitem__, default=None)
        if best is None or chances[best] * len(aimed) > _SIGNIFICANCE:
            return None
        inside, outside = aimed[best], cases & ~aimed[best]
        counted = inside & wanted, inside, outside & wanted, outside
        aim = Aim(best, *(mask.bit_count() for mask in counted))
        # Nor is it one where most cases fail whatever their aim.
        return aim if 2 * aim.others_failing < aim.others else None

    def meeting(self, condition: Condition, names: Iterable[str]) -> list[str]:
        having = self._having(condition)
        return [name for name in names if having & self._bits[name]]

    def _is_significant(self, condition: Condition, failing: int) -> bool:
        """As a whole, and each term among the cases that meet the other terms."""
        cases, terms = failing | self._passing, self._distinct_terms
        tried = sum(comb(terms, length) for length in range(1, len(condition) + 1))
        if _chance(self._having(condition), failing, cases) * max(tried, 1) > _SIGNIFICANCE:
            return False
        for term in condition:
            among = cases & self._having(other for other in condition if other != term)
            if _chance(self._terms[term], failing, among) * terms > _SIGNIFICANCE:
                return False
        return True

    def _having(self, condition: Iterable[Term]) -> int:
        mask = -1
        for term in condition:
            mask &= self._terms[term]
        return mask

    def _mask(self, names: Iterable[str]) -> int:
        return sum(self._bits[name] for name in names)

    def _masks_of(self, labels: Mapping[str, Collection[str]]) -> dict[str, int]:
        masks: dict[str, int] = {}
        for name, held in labels.items():
            for label in held:
                masks[label] = masks.get(label, 0) | self._bits[name]
        return masks


def _chance(chosen: int, failing: int, cases: int) -> float:
    """That a random choice of as many of the cases would hold at least as many failures."""
    total, failures = cases.bit_count(), (failing & cases).bit_count()
    size, hits = (chosen & cases).bit_count(), (chosen & failing & cases).bit_count()
    ways = sum(
        comb(failures, count) * comb(total - failures, size - count)
        for count in range(hits, min(size, failures) + 1)
    )
    return ways / comb(total, size)
