"""Reads a user's array."""

import io
import math
import os
import warnings
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np

from testgen.errors import InputError
from testgen.limits import MAX_RANK, check_size
from testgen.model.tensor import Tensor
from testgen.quant.arrays import Array

_REMEDY = "Save one array with numpy.save."
_LONGEST_HEADER = 10_000


def user_array(source: Any, flag: str, may_be_bool: bool = False) -> Array:
    """The finite numbers in a .npy file or an array. Errors name the option and the file."""
    where = f"{flag} {source}" if isinstance(source, Path) else flag
    try:
        if isinstance(source, Path):
            with source.open("rb") as file:
                source = read_npy(file, os.fstat(file.fileno()).st_size)
        values = source.data if isinstance(source, Tensor) else source
        check_size("The array", getattr(values, "shape", ()))
        array = Tensor(values).data
        if array.dtype == bool and not may_be_bool:
            raise InputError("It holds bool, not real numbers. Convert it to float32.")
        return array
    except OSError as error:
        raise InputError(f"{where}: {error.strerror}. Check the path.") from None
    except InputError as error:
        raise type(error)(f"{where}: {error}") from None


def read_npy(file: IO[bytes], size: int) -> Array:
    """Checks the header's claims before allocating, and never unpickles."""
    start = file.read(8)
    if start.startswith(b"PK"):
        raise InputError(f"This is a .npz or other zip archive, not a .npy file. {_REMEDY}")
    if len(start) < 8 or not start.startswith(b"\x93NUMPY"):
        raise InputError(f"This is not a .npy file. {_REMEDY}")
    formats: Any = np.lib.format
    read_header = formats.read_array_header_1_0 if start[6] == 1 else formats.read_array_header_2_0
    # NumPy would make room for whatever length of header the file claims.
    length_field = file.read(2 if start[6] == 1 else 4)
    header = length_field + file.read(min(int.from_bytes(length_field, "little"), _LONGEST_HEADER))
    try:
        with warnings.catch_warnings(action="ignore"):
            shape, fortran_order, dtype = read_header(io.BytesIO(header))
    except (ValueError, SyntaxError, TypeError, TokenError, IndexError, RecursionError):
        raise InputError(f"The .npy header is damaged. {_REMEDY}") from None
    if dtype.kind not in "fiub":
        raise InputError(f"It holds {dtype}, not real numbers. Convert it to float32.")
    if min(shape, default=1) < 1:
        raise InputError(f"The array is empty: its shape is {shape}.")
    if len(shape) > MAX_RANK:
        raise InputError(f"The array has {len(shape)} dimensions, beyond the limit of {MAX_RANK}.")
    check_size("The array", shape)
    length = math.prod(shape) * dtype.itemsize
    if size - file.tell() < length:
        raise InputError(f"The file is cut short: its header promises {length:,} bytes. {_REMEDY}")
    values = np.frombuffer(file.read(length), dtype)
    if dtype.kind == "b":  # A kernel is promised 0 or 1, and a file may hold any byte.
        values = values.view(np.uint8) != 0
    return values.reshape(shape, order="F" if fortran_order else "C")
