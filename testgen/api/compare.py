"""Comparing conventions."""

from typing import Any

from testgen.analysis.compare import Comparison, compare
from testgen.errors import InputError
from testgen.model.calibration import CONVENTION, QUANT
from testgen.model.parameters import DATA, Parameter
from testgen.model.tensor import QuantizationType
from testgen.sources.npy import user_array


def compare_conventions(
    data: Any,
    quant: QuantizationType | str | None = None,
    *,
    against: str = "tflite",
    bits: int = 8,
    **scheme: Any,
) -> list[Comparison]:
    """`data` is an array or a .npy file, and `scheme` holds more of `Tensor.quantize`'s arguments.

    The first row that has a tensor is the one that the others' codes are compared with.
    """
    asked = Parameter("quant", QUANT, "").parse(quant)
    kind = None if asked is None else QuantizationType(asked)
    if kind is QuantizationType.NONE:
        raise InputError("There is nothing to compare without a scale. Choose another --quant.")
    values = user_array(DATA.parse(data), "The tensor")
    return compare(values, kind, CONVENTION.parse(against), bits, **scheme)
