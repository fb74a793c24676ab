"""Finds what failing cases have in common that no passing case has."""

from collections.abc import Collection, Iterable, Mapping
from itertools import combinations

_LONGEST_CONDITION = 3
# With fewer passing cases, some conjunction or absence would exclude them all by chance.
_MANY_PASSING = 10


class Conditions:
    """Sets of cases are bit masks, so that every conjunction can be tried."""

    def __init__(self, traits: Mapping[str, Collection[str]], passing: Iterable[str]) -> None:
        self._bits = {name: 1 << index for index, name in enumerate(traits)}
        self._passing = self._mask(passing)
        self.has_many_passing = self._passing.bit_count() >= _MANY_PASSING
        everyone = self._mask(traits)
        having: dict[str, int] = {}
        for name, held in traits.items():
            for trait in held:
                having[trait] = having.get(trait, 0) | self._bits[name]
        # What cases have reads better than what they lack, so it is tried first.
        self._literals = dict(sorted(having.items()))
        if self.has_many_passing:
            self._literals |= {f"not {t}": everyone & ~mask for t, mask in sorted(having.items())}

    def shared(self, failing: Collection[str]) -> tuple[tuple[str, ...], int]:
        """What all of these share that fewest passing cases have, and how many do have it."""
        wanted = self._mask(failing)
        common = [name for name, mask in self._literals.items() if mask & wanted == wanted]
        condition: tuple[str, ...] = ()
        left = self._passing.bit_count()
        for length in range(1, (_LONGEST_CONDITION if self.has_many_passing else 1) + 1):
            for candidate in combinations(common, length):
                passing = (self._having(candidate) & self._passing).bit_count()
                # One more trait must earn its place.
                if passing < left and (len(condition) == length or passing <= left // 2):
                    condition, left = candidate, passing
        return condition, left

    def largest_part(self, failing: Collection[str]) -> list[str]:
        """The most of these that one condition, which no passing case meets, takes in."""
        wanted, best = self._mask(failing), 0
        masks = sorted(set(self._literals.values()), key=lambda m: (-(m & wanted).bit_count(), m))

        def extend(having: int, start: int, room: int) -> None:
            nonlocal best
            for index in range(start, len(masks)):
                narrowed = having & masks[index]
                if (narrowed & wanted).bit_count() <= best.bit_count():
                    continue
                if not narrowed & self._passing:
                    best = narrowed & wanted
                elif room > 1:
                    extend(narrowed, index + 1, room - 1)

        extend(wanted | self._passing, 0, _LONGEST_CONDITION)
        return [name for name in failing if best & self._bits[name]]

    def meeting(self, condition: Iterable[str], names: Iterable[str]) -> list[str]:
        having = self._having(condition)
        return [name for name in names if having & self._bits[name]]

    def _having(self, condition: Iterable[str]) -> int:
        mask = -1
        for literal in condition:
            mask &= self._literals[literal]
        return mask

    def _mask(self, names: Iterable[str]) -> int:
        return sum(self._bits[name] for name in names)
