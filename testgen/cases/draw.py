"""Random values that depend only on a seed and a name, on any machine and NumPy version."""

import hashlib
import math

import numpy as np

from testgen.quant.arrays import Array, Int64Array

Shape = int | tuple[int, ...]

_SPARE_WORDS = 256  # Most draws are tiny, and one hash serves many.
_SIGNS: Int64Array = np.array([-1, 1], np.int64)


class Draw:
    """A stream of SHAKE-128 output. NumPy's own distributions may change between versions."""

    def __init__(self, seed: int, name: str) -> None:
        self._key = f"{seed}/{name}/".encode()
        self._blocks = 0
        self._unused: Int64Array = np.empty(0, np.int64)

    def integers(self, lowest: Array | int, highest: Array | int, shape: Shape) -> Int64Array:
        """Uniform from `lowest` to `highest` inclusive, which lie less than 2**31 apart."""
        values: Int64Array = lowest + ((self._words(shape) * (highest - lowest + 1)) >> 32)
        return values

    def integer(self, lowest: int, highest: int) -> int:
        return lowest + ((int(self._words(1)[0]) * (highest - lowest + 1)) >> 32)

    def uniform(self, low: Array | float, high: Array | float, shape: Shape) -> Array:
        values: Array = low + self._words(shape) * ((high - low) / 2.0**32)
        return values

    def number(self, low: float, high: float) -> float:
        return low + int(self._words(1)[0]) * ((high - low) / 2.0**32)

    def signs(self, shape: Shape) -> Int64Array:
        signs: Int64Array = _SIGNS[self._words(shape) >> 31]
        return signs

    def _words(self, shape: Shape) -> Int64Array:
        count = shape if isinstance(shape, int) else math.prod(shape)
        if count > len(self._unused):
            self._blocks += 1
            block = hashlib.shake_128(self._key + b"%d" % self._blocks)
            raw = block.digest(4 * (count + _SPARE_WORDS))
            self._unused = np.frombuffer(raw, "<u4").astype(np.int64)
        words, self._unused = self._unused[:count], self._unused[count:]
        return words.reshape(shape)
