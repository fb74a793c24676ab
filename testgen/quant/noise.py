"""How much of a tensor survives quantization."""

import math
from typing import Any, NamedTuple

import numpy as np

from testgen.errors import InputError


class SignalToNoise(NamedTuple):
    signal: float
    noise: float
    """Both are L2 norms."""
    db: float


def signal_to_noise(values: Any, approximation: Any) -> SignalToNoise:
    """Takes arrays or Tensors. With no noise the ratio is infinite."""
    exact, near = (
        np.asarray(each.dequantize().data if hasattr(each, "dequantize") else each, np.float64)
        for each in (values, approximation)
    )
    if exact.shape != near.shape:
        raise InputError(f"Shapes {exact.shape} and {near.shape} cannot be compared.")
    signal, noise = (math.sqrt(np.square(each).sum()) for each in (exact, exact - near))
    if noise == 0 or signal == 0:
        return SignalToNoise(signal, noise, -math.inf if noise else math.inf)
    return SignalToNoise(signal, noise, 20 * math.log10(signal / noise))
