"""vectors.npz: one array for each tensor of each case."""

import hashlib
import io
import math
import struct
import zipfile
import zlib
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from typing import IO

import numpy as np

from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.whole_model import WholeModel
from testgen.quant.arrays import Array
from testgen.render import MARKER
from testgen.sources.npy import read_npy
from testgen.suite import VECTORS

# Of a member's local header: its signature, and the lengths of its name and its extra field.
_LOCAL_HEADER = struct.Struct("<4s22x2H")
_LEAST_BYTES_TO_SHARE = 4096


def repeated_arrays(cases: Iterable[Case]) -> dict[str, str]:
    """For each large tensor of a model's layers that an earlier one equals, that one's key."""
    first: dict[tuple[object, ...], str] = {}
    repeated = {}
    for case in cases:
        for name, tensor in case.tensors.items():
            if case.origin and (array := tensor.data).nbytes >= _LEAST_BYTES_TO_SHARE:
                content = array.dtype, array.shape, hashlib.sha256(array.tobytes()).digest()
                if first.setdefault(content, key := f"{case.name}/{name}") != key:
                    repeated[key] = first[content]
    return repeated


def vectors_file(cases: Iterable[Case], left_out: Collection[str]) -> tuple[bytes, str]:
    """As numpy.savez, but the same bytes on every platform and NumPy version.

    The stamp, which is in the archive's comment too, pairs it with its manifest.
    """
    buffer, checksum = io.BytesIO(), 0
    with zipfile.ZipFile(buffer, "w") as archive:
        for case in cases:
            for name, array in _arrays(case).items():
                if f"{case.name}/{name}" in left_out:
                    continue
                entry = zipfile.ZipInfo(f"{case.name}/{name}.npy")
                entry.create_system, entry.external_attr = 3, 0o644 << 16
                values = array.astype(array.dtype.newbyteorder("<"), copy=False)
                archive.writestr(
                    entry, _npy_header(values.dtype.str, values.shape) + values.tobytes()
                )
                checksum = zlib.crc32(entry.CRC.to_bytes(4, "little"), checksum)
        stamp = f"{checksum:08x}"
        archive.comment = f"{MARKER} {stamp}".encode()
    return buffer.getvalue(), stamp


def _arrays(case: Case) -> dict[str, Array]:
    arrays = {name: case.stored(name)[1] for name in case.tensors}
    if isinstance(case.operator, WholeModel):
        arrays["model"] = np.frombuffer(case.operator.data, np.uint8)
    return arrays


class Vectors:
    """Raises InputError for an array that is missing or unlike its entry in the manifest."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    @cached_property
    def _archive(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(self._file)

    def has_another_stamp(self, stamp: str) -> bool:
        """An archive that the user edited and saved again has no stamp at all."""
        comment = self._archive.comment.decode(errors="replace")
        return comment.startswith(MARKER) and comment != f"{MARKER} {stamp}"

    def array(self, key: str, dtype: str, shape: tuple[int, ...]) -> Array:
        try:
            member = self._archive.getinfo(f"{key}.npy")
        except KeyError:
            raise InputError(f"{VECTORS} has no array {key!r}.") from None
        if not 0 <= member.header_offset < self._archive.start_dir:
            raise zipfile.BadZipFile(f"{key!r} lies outside it")
        if (values := self._as_written(member, np.dtype(dtype), shape)) is not None:
            return values
        with self._archive.open(member) as file:
            values = read_npy(file, member.file_size)
        if (values.dtype.name, values.shape) != (dtype, shape):
            raise InputError(f"{VECTORS} holds another type or shape under {key!r}.")
        return values

    def _as_written(
        self, member: zipfile.ZipInfo, dtype: "np.dtype[np.generic]", shape: tuple[int, ...]
    ) -> Array | None:
        """The member, if it is intact and as `vectors_file` stores it.

        zipfile's streams and NumPy's header parser take ten times as long over a small array.
        """
        dtype = dtype.newbyteorder("<")
        header = _npy_header(dtype.str, shape)
        length = len(header) + math.prod(shape) * dtype.itemsize
        if member.compress_type != zipfile.ZIP_STORED or member.file_size != length:
            return None
        self._file.seek(member.header_offset)
        signature, *lengths = _LOCAL_HEADER.unpack(self._file.read(_LOCAL_HEADER.size))
        self._file.seek(sum(lengths), io.SEEK_CUR)
        data = self._file.read(length)
        if signature != b"PK\3\4" or zlib.crc32(data) != member.CRC or not data.startswith(header):
            return None
        return np.ndarray(shape, dtype, data, len(header))


@lru_cache(maxsize=4096)
def _npy_header(descr: str, shape: tuple[int, ...]) -> bytes:
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}"
    header += " " * (-(len(header) + 11) % 64) + "\n"
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode()
