"""Rows that aim at a kernel's fast paths: on each path, and just beside it.

A kernel takes a fast path only when all of its conditions hold. Crossing every factor with every
other breaks several at once in most rows, and so mostly tests the generic code.
"""

import zlib
from collections.abc import Iterator, Sequence
from itertools import combinations
from types import MappingProxyType
from typing import Any, NamedTuple

from testgen.cases.covering import Row, Space, covering


class FastPath(NamedTuple):
    """A shape that kernels commonly have code of their own for."""

    name: str
    conditions: Space
    """The values that keep a case on it, for the factors where that differs from the operator's."""
    departures: Space = MappingProxyType({})
    """For some factors, values that each break that one condition, on one axis or on both."""


def rows_around(path: FastPath, space: Space, thorough: bool) -> Iterator[tuple[str, Row]]:
    """Each row, after a label that says which conditions it breaks.

    The first factor of `space` leads. On the path, each of its values meets every value of every
    other factor. Beside the path its first three do, unless `thorough`, and they meet fewer.
    """
    lead, space = next(iter(space)), {**space, **path.conditions}

    def rows(broken: tuple[str, ...], offered: Space, wanted: Space) -> Iterator[tuple[str, Row]]:
        label = "_".join((path.name, *broken))
        leaders = space[lead][: 3 if broken and not thorough else None]
        # Otherwise all labels would pair the same values.
        turned = {
            name: _turned(values, label, name, thorough)
            for name, values in {**offered, lead: leaders}.items()
        }
        required = [{lead: leaders, name: each} for name, each in wanted.items() if name != lead]
        return ((label, row) for row in covering(turned, 2, required))

    yield from rows((), space, space)
    # A factor's first value shows most, and both values of a switch matter.
    telling = {name: values[: 2 if len(values) == 2 else 1] for name, values in space.items()}
    for name, values in path.departures.items():
        yield from rows((name,), {**space, name: values}, {**telling, name: values})
    first_two = {name: values[:2] for name, values in space.items()}
    for pair in combinations(path.departures, 2):
        both = {name: path.departures[name][: 2 if thorough else 1] for name in pair}
        yield from rows(pair, {**(space if thorough else first_two), **both}, both)


def _turned(values: Sequence[Any], *key: object) -> tuple[Any, ...]:
    """The same values, starting from one that the key picks."""
    start = zlib.crc32(repr(key).encode()) % len(values)
    return (*values[start:], *values[:start])
