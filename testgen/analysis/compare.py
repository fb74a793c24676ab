"""The conventions side by side on one tensor."""

from typing import Any, NamedTuple

import numpy as np

from testgen.errors import InputError
from testgen.model.tensor import QuantizationType, Tensor
from testgen.quant.arrays import Array
from testgen.quant.conventions import CONVENTIONS, convention_named
from testgen.quant.noise import signal_to_noise
from testgen.quant.scheme import Scheme


class Comparison(NamedTuple):
    convention: str
    quantized: Tensor | None
    refusal: str = ""
    """Why there is no quantized tensor."""
    snr_db: float = 0
    differing: int | None = None
    """Codes unlike the first convention's, when both count from their type's lowest."""


def compare(
    values: Array, kind: QuantizationType | None, against: str, bits: int, **scheme: Any
) -> list[Comparison]:
    """Without `kind`, each convention uses its usual per-tensor type."""
    rows = [_row(values, name, kind, bits, scheme) for name in CONVENTIONS]
    rows.sort(key=lambda row: row.convention != convention_named(against).name)
    usable = [row.quantized for row in rows if row.quantized is not None]
    if not usable:
        raise InputError(f"No convention takes this. {rows[0].refusal}")
    return [
        row._replace(differing=int((_from_lowest(row.quantized) != _from_lowest(usable[0])).sum()))
        if row.quantized is not None
        else row
        for row in rows
    ]


def _row(
    values: Array, name: str, kind: QuantizationType | None, bits: int, scheme: dict[str, Any]
) -> Comparison:
    if kind is None:
        asymmetric = Scheme(False, None, bits, None, False, False, None, None)
        has_it = convention_named(name).signedness(asymmetric) and bits < 16
        kind = QuantizationType[f"PER_TENSOR_{'A' if has_it else ''}SYMMETRIC"]
    try:
        quantized = Tensor(values).quantize(kind, convention=name, bits=bits, **scheme)
        return Comparison(name, quantized, snr_db=signal_to_noise(values, quantized).db)
    except InputError as refusal:
        return Comparison(name, None, str(refusal))


def _from_lowest(tensor: Tensor) -> Array:
    return tensor.data.astype(np.int64) - tensor.code_range[0]
