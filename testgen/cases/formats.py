"""The number formats that `--dtype` and `--bias-bits` choose."""

from collections.abc import Iterable
from typing import NamedTuple

from testgen.errors import UnsupportedError
from testgen.model.operator import Operator
from testgen.quant.arrays import code_range
from testgen.quant.rounding import Rounding

DTYPES = (
    *("int8", "int4", "int16", "uint8", "float32", "float16"),
    *("int32", "uint32", "int64", "bool"),
)


class Format(NamedTuple):
    dtype: str
    bias_bits: int = 32

    @property
    def suffix(self) -> str:
        """The end of a case's name."""
        return "int16_bias32" if self == ("int16", 32) else self.dtype

    @property
    def is_float(self) -> bool:
        return self.dtype == "float32"

    @property
    def is_quantized(self) -> bool:
        return self.dtype in ("int8", "int4", "int16", "uint8")

    @property
    def signed(self) -> bool:
        return self.dtype != "uint8"

    @property
    def activation_bits(self) -> int:
        return 16 if self.dtype == "int16" else 8

    @property
    def weight_bits(self) -> int:
        return 4 if self.dtype == "int4" else 8

    @property
    def activation_range(self) -> tuple[int, int]:
        return code_range(self.activation_bits, self.signed)


def check_has_cases(operator: type[Operator], dtype: str) -> None:
    if dtype == "float16" and operator.in_float16 is None:
        raise UnsupportedError(f"testgen has no float16 cases for {operator.name}. Use float32.")


def formats_of(operator: type[Operator], dtypes: Iterable[str]) -> list[Format]:
    widths = operator.bias_widths or (64,)
    return [Format(name, bits) for name in dtypes for bits in (widths if name == "int16" else [32])]


def usual_rounding(input_dtype: str, bias_dtype: str | None) -> Rounding:
    """TensorFlow Lite's rule: reduced wherever the accumulator has 64 bits."""
    wide = input_dtype == "int16" and bias_dtype != "int32"
    return Rounding.REDUCED if wide else Rounding.DOUBLE
