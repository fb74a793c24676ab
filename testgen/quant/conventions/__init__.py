"""Quantization conventions. Each module here is one, named as its file with '-' for '_'."""

from abc import ABC, abstractmethod
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import ClassVar, NoReturn

import numpy as np

from testgen.errors import InputError, UnsupportedError
from testgen.quant.arrays import FLOAT32_MAX, Array, code_range, storage_type
from testgen.quant.formulas import Encoding, Formula, decode, encode
from testgen.quant.scheme import Quantization, Scheme


class Convention(ABC):
    name: ClassVar[str]
    formula: ClassVar[Formula]
    widths: ClassVar[tuple[int, ...]]
    lacks: ClassVar[tuple[str, ...]] = ("group_size", "reduce_range")
    """Fields of a Scheme that it cannot honour."""
    has_signed_codes: ClassVar[bool] = True
    keeps_range: ClassVar[bool] = False
    fills_groups_with_zeros: ClassVar[bool] = False
    zero_point_may_lie_outside: ClassVar[bool] = False

    @abstractmethod
    def signedness(self, scheme: Scheme) -> tuple[bool, ...]:
        """Whether its codes can be signed under this scheme, the usual answer first."""

    @abstractmethod
    def parameters(self, low: Array, high: Array, scheme: Scheme) -> tuple[Array, Array]:
        """The scales and zero points for these float32 extremes. `scheme.signed` is set."""

    def checked(self, scheme: Scheme) -> Scheme:
        """With its signedness settled. Refuses what the framework does not have."""
        for option in self.lacks:
            if getattr(scheme, option):
                self.refuse(f"no {option}")
        if scheme.bits not in self.widths:
            first, last = self.widths[0], self.widths[-1]
            runs = len(self.widths) > 2
            widths = f"{first} to {last}" if runs else " or ".join(map(str, self.widths))
            self.refuse(f"{widths} bits, not {scheme.bits}")
        signs = self.signedness(scheme)
        if not signs or scheme.signed not in (None, *signs):
            sign = {None: "", True: "signed ", False: "unsigned "}[scheme.signed if signs else None]
            narrow = " with narrow_range" if scheme.narrow_range else ""
            self.refuse(f"no {sign}{'' if scheme.symmetric else 'a'}symmetric codes{narrow}")
        return scheme._replace(signed=signs[0] if scheme.signed is None else scheme.signed)

    def refuse(self, what: str) -> NoReturn:
        raise UnsupportedError(f"The {self.name} convention has {what}.")

    def quantize(self, values: Array, scheme: Scheme) -> tuple[Array, Quantization]:
        scheme = self.checked(scheme)
        quantization = self.quantization(values, scheme)
        return self.encode(values, quantization, bool(scheme.signed)), quantization

    def quantization(self, values: Array, scheme: Scheme) -> Quantization:
        low, high = self.span(*scheme.extremes(values, self.fills_groups_with_zeros), scheme)
        with np.errstate(all="ignore"):
            scale, zero_point = self.parameters(low, high, scheme)
        return Quantization(
            scale,
            np.where(np.isfinite(zero_point), zero_point, 0).astype(np.int64),
            scheme.axis,
            scheme.bits,
            scheme.narrow_range,
            self.name,
            scheme.reduce_range,
            scheme.group_size,
            (low, high) if self.keeps_range else None,
        )

    def span(self, low: Array, high: Array, scheme: Scheme) -> tuple[Array, Array]:
        """The range that the framework is handed, for data with these extremes."""
        return low, high

    def encoding(self, quantization: Quantization, signed: bool) -> Encoding:
        with np.errstate(over="ignore"):
            reciprocal = np.minimum(1 / quantization.scale, np.float32(FLOAT32_MAX))
        return Encoding(self.formula, *codes_of(quantization, signed), reciprocal)

    def fake_encoding(self, quantization: Quantization, signed: bool) -> Encoding:
        """That of its fake quantization."""
        return self.encoding(quantization, signed)

    def maximum(self, quantization: Quantization) -> Array | None:
        """For each scale, the value of the highest code, if it dequantizes by way of that."""
        return None

    def room_for_bias(
        self, weights: Quantization, input_scale: Array, largest: Array
    ) -> tuple[Quantization, Array]:
        """The weights' parameters and the bias's scales, given the largest bias for each scale."""
        return weights, input_scale * weights.scale

    def encode(self, values: Array, quantization: Quantization, signed: bool) -> Array:
        dtype = storage_type(quantization.bits or 8, signed)
        return encode(values, quantization, self.encoding(quantization, signed), dtype)

    def dequantize(self, codes: Array, quantization: Quantization) -> Array:
        return decode(codes, quantization)


def codes_of(source: Scheme | Quantization, signed: bool | None) -> tuple[int, int]:
    """The lowest and highest code in use."""
    return code_range((source.bits or 8) - source.reduce_range, bool(signed), source.narrow_range)


def reach(low: Array, high: Array) -> Array:
    """The largest magnitude."""
    magnitude: Array = np.maximum(np.abs(low), np.abs(high))
    return magnitude


CONVENTIONS = tuple(
    sorted(path.stem.replace("_", "-") for path in Path(__file__).parent.glob("[!_]*.py"))
)


def convention_named(name: str) -> Convention:
    if name not in CONVENTIONS:
        raise InputError(f"'{name}' is not a convention. Use {', '.join(CONVENTIONS)}.")
    return _imported(name)


@cache
def _imported(name: str) -> Convention:
    convention: Convention = import_module(f"{__name__}.{name.replace('-', '_')}").CONVENTION
    return convention
