"""Floats of at most 8 bits, as PyTorch's test helpers have them: no infinity and no NaN."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from testgen.errors import InputError
from testgen.quant.arrays import Array, all_within

_NAMES = {"fp4": "e2m1", "fp6": "e3m2", "fp8": "e4m3"}


@dataclass(frozen=True)
class SmallFloat:
    """A sign, an exponent with bias 2**(exponent_bits - 1) - 1, and a mantissa."""

    exponent_bits: int
    mantissa_bits: int

    def __post_init__(self) -> None:
        if self.exponent_bits < 1 or self.mantissa_bits < 0 or self.bits > 8:
            raise InputError(f"{self} needs an exponent, and at most 8 bits with its sign.")

    @classmethod
    def named(cls, name: str) -> Self:
        """From such as 'e2m1'. 'fp4', 'fp6' and 'fp8' are e2m1, e3m2 and e4m3."""
        spelling = name.strip().lower()
        match = re.fullmatch(r"(?:fp\d[-_ ]?)?e(\d)m(\d)", _NAMES.get(spelling, spelling))
        if match is None:
            raise InputError(f"'{name}' is not a small float. Write it as e2m1 or e4m3.")
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"e{self.exponent_bits}m{self.mantissa_bits}"

    @property
    def bits(self) -> int:
        return 1 + self.exponent_bits + self.mantissa_bits

    @cached_property
    def magnitudes(self) -> Array:
        """The value of each code that has no sign, rising."""
        exponent, mantissa = np.divmod(np.arange(1 << (self.bits - 1)), 1 << self.mantissa_bits)
        significand = mantissa + ((exponent > 0) << self.mantissa_bits)
        power = np.maximum(exponent, 1) - (2 ** (self.exponent_bits - 1) - 1) - self.mantissa_bits
        values: Array = np.ldexp(significand.astype(np.float32), power.astype(np.int32))
        return values

    @property
    def ties(self) -> Array:
        """The values halfway between neighbouring magnitudes."""
        halfway: Array = (self.magnitudes[:-1] + self.magnitudes[1:]) / np.float32(2)
        return halfway

    def encode(self, values: Any) -> Array:
        """One uint8 for each value: the nearest, with ties to the even code, saturating."""
        with np.errstate(over="ignore"):
            reals = np.asarray(values, np.float32)
        if np.isnan(reals).any():
            raise InputError(f"{self} has no code for NaN. Replace it.")
        below = np.searchsorted(self.ties, np.abs(reals), "left")
        above = np.searchsorted(self.ties, np.abs(reals), "right")
        nearest = np.where(below % 2 == 0, below, above)
        codes: Array = (nearest | np.signbit(reals) << (self.bits - 1)).astype(np.uint8)
        return codes

    def decode(self, codes: Any) -> Array:
        whole = _codes(codes, self.bits)
        values: Array = np.concatenate([self.magnitudes, -self.magnitudes])[whole]
        return values


def pack_nibbles(codes: Any) -> Array:
    """Two codes in each byte along the last axis, the low nibble first."""
    nibbles = _codes(codes, 4)
    if nibbles.ndim == 0 or nibbles.shape[-1] % 2:
        raise InputError("Packing needs an even number of codes along the last axis.")
    pairs: Array = nibbles[..., ::2] | nibbles[..., 1::2] << 4
    return pairs


def unpack_nibbles(packed: Any) -> Array:
    pairs = np.atleast_1d(_codes(packed, 8))
    return np.stack([pairs & 15, pairs >> 4], axis=-1).reshape(*pairs.shape[:-1], -1)


def _codes(values: Any, bits: int) -> Array:
    codes = np.asarray(values)
    if codes.dtype.kind not in "iu" or (codes.size and not all_within(codes, 0, 2**bits - 1)):
        raise InputError(f"Codes of {bits} bits are whole numbers from 0 to {2**bits - 1}.")
    return codes.astype(np.uint8)
