"""Covering arrays: few rows in which every few factors meet in all their values."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Any

Space = Mapping[str, Sequence[Any]]
"""The values of each factor."""


class Sizes(tuple[int, ...]):
    """Values of a factor that matter. A random case may have any up to the largest."""


LENGTHS = Sizes((1, 2, 3, 4, 7, 8, 15, 16, 17, 35))


def covering(space: Space, strength: int) -> Iterator[dict[str, Any]]:
    """Rows among which any `strength` factors take every combination of their values."""
    names, counts = list(space), [len(values) for values in space.values()]
    groups = list(combinations(range(len(names)), min(strength, len(names))))
    missing = dict.fromkeys(
        tuple(zip(group, values, strict=True))
        for group in sorted(groups, key=lambda group: [-counts[factor] for factor in group])
        for values in product(*(range(counts[factor]) for factor in group))
    )
    turn = 0
    while missing:
        turn += 1
        row = dict(next(iter(missing)))
        for factor in (factor for factor in range(len(names)) if factor not in row):
            others = list(combinations(row.items(), len(groups[0]) - 1))
            # Equally good values take turns.
            values = [(value + turn) % counts[factor] for value in range(counts[factor])]
            gains = [
                sum(tuple(sorted((*other, (factor, value)))) in missing for other in others)
                for value in values
            ]
            row[factor] = values[gains.index(max(gains))]
        for group in groups:
            missing.pop(tuple((factor, row[factor]) for factor in group), None)
        yield {name: space[name][row[factor]] for factor, name in enumerate(names)}
