"""Covering arrays: few rows in which every few factors meet in all their values."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, count, product
from typing import Any

Space = Mapping[str, Sequence[Any]]
"""The values of each factor."""
Row = dict[str, Any]
"""One value of each factor."""


class Sizes(tuple[int, ...]):
    """Values of a factor that matter. A random case may have any up to the largest."""


LENGTHS = Sizes((1, 2, 3, 4, 7, 8, 15, 16, 17, 35))


def covering(space: Space, strength: int, required: Sequence[Space] = ()) -> Iterator[Row]:
    """Rows among which any `strength` factors take every combination of their values.

    `required` narrows that to the combinations within each of its spaces, which have `strength`
    factors each. Other combinations are then met where they fit in.
    """
    # Each value of each factor is one bit, so a combination is their sum.
    position = count()
    bits = {name: [1 << next(position) for _ in values] for name, values in space.items()}
    strength = min(strength, len(space))
    groups = [
        {name: [bits[name][space[name].index(value)] for value in part[name]] for name in part}
        for part in required
    ] or [{name: bits[name] for name in names} for names in combinations(space, strength)]
    missing = {
        sum(chosen): (group, chosen)
        for group in sorted(groups, key=lambda group: [-len(each) for each in group.values()])
        for chosen in product(*group.values())
    }
    met: set[int] = set()
    turn = 0
    while missing:
        turn += 1
        row = dict(zip(*next(iter(missing.values())), strict=True))
        for name in (name for name in space if name not in row):
            others = list(map(sum, combinations(row.values(), strength - 1)))
            # Equally good values take turns.
            start = turn % len(bits[name])
            choices = bits[name][start:] + bits[name][:start]
            if len(choices) > 1:
                new = {bit: {bit + other for other in others} - met for bit in choices}
                choices.sort(key=lambda bit: (-len(missing.keys() & new[bit]), -len(new[bit])))
            row[name] = choices[0]
        for combination in map(sum, combinations(row.values(), strength)):
            met.add(combination)
            missing.pop(combination, None)
        yield {name: values[bits[name].index(row[name])] for name, values in space.items()}
