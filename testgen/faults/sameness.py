"""Whether a fault has changed a value. If it has not, the work that follows need not be redone."""

from typing import Any

import numpy as np

# Most arrays are small, and copying them takes less time than NumPy's comparison needs to start.
_MOST_BYTES_TO_COPY = 8192


def is_same(first: Any, second: Any) -> bool:
    """Of the same type, shape and bits, so that even 0 and -0 differ."""
    if first is second:
        return True
    first, second = np.asarray(first), np.asarray(second)
    if (first.dtype, first.shape) != (second.dtype, second.shape) or first.dtype.hasobject:
        return False
    if first.nbytes <= _MOST_BYTES_TO_COPY:
        return bool(first.tobytes() == second.tobytes())
    bits = f"u{first.itemsize}"
    return bool((first.view(bits) == second.view(bits)).all())
