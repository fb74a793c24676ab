"""Quantization conventions. Each module here is one, named as its file with '-' for '_'."""

from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from testgen.errors import InputError
from testgen.quant.arrays import Array
from testgen.quant.scheme import Quantization, Scheme


class Convention(Protocol):
    def quantize(self, values: Array, scheme: Scheme) -> tuple[Array, Quantization]: ...

    def dequantize(self, codes: Array, quantization: Quantization) -> Array: ...


CONVENTIONS = tuple(
    sorted(path.stem.replace("_", "-") for path in Path(__file__).parent.glob("[!_]*.py"))
)


def convention_named(name: str) -> Convention:
    if name not in CONVENTIONS:
        raise InputError(f"'{name}' is not a convention. Use {', '.join(CONVENTIONS)}.")
    return cast(Convention, import_module(f"{__name__}.{name.replace('-', '_')}"))
