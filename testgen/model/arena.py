"""Where a network's tensors lie in one arena, with those that never meet sharing their bytes."""

from collections.abc import Mapping
from typing import NamedTuple

_ALIGNMENT = 16


class Lifetime(NamedTuple):
    """In layers, with both ends included. A model's inputs and its states start at -1."""

    first: int
    last: int
    bytes: int

    def meets(self, other: "Lifetime") -> bool:
        return self.first <= other.last and other.first <= self.last


def planned(lifetimes: Mapping[int, Lifetime]) -> tuple[dict[int, int], int]:
    """Each offset, and the arena's size. The largest goes first, into the lowest gap that fits."""
    spans: dict[int, tuple[int, int]] = {}
    for index, own in sorted(lifetimes.items(), key=lambda entry: -entry[1].bytes):
        size, start = -(-own.bytes // _ALIGNMENT) * _ALIGNMENT, 0
        for low, high in sorted(
            span for other, span in spans.items() if own.meets(lifetimes[other])
        ):
            if start + size <= low:
                break
            start = max(start, high)
        spans[index] = start, start + size
    return {index: span[0] for index, span in spans.items()}, max(end for _, end in spans.values())
