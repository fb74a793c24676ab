"""Reads tensors that a device has dumped, and tells which of a model's they are."""

import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from testgen.errors import InputError
from testgen.limits import MAX_ELEMENTS, check_bytes, shape_text
from testgen.quant.arrays import Array
from testgen.sources.npy import read_npy
from testgen.sources.tflite_file import Graph
from testgen.sources.tflite_tensors import USABLE_DTYPES, ModelTensor
from testgen.textfile import read_text

_TEXT, _RAW = (".txt", ".csv", ".tsv", ".log", ".h"), (".bin", ".raw", ".dat")
_BY_LAYER = re.compile(r"(?:layer|op|node)_?([0-9]{1,9})(?:_(.*))?")
_SIDE = re.compile(r"(?:^|_)(in|out)(?:put)?_?([0-9]{0,9})$")
_BY_TENSOR = re.compile(r"t(?:ensor)?_?([0-9]{1,9})")
_NAMING = "Name each after its tensor, or as tensor_12 or layer_07"
# A comment, or what comes before the numbers in `output: 1 2` and `int8_t x[2] = {1, 2};`.
_NOT_VALUES = re.compile(r"/\*.*?\*/|(#(?![A-Z])|//).*|^.*[:=]|\.\.\.|\N{HORIZONTAL ELLIPSIS}")
_SEPARATORS = re.compile(r"[\s,;()\[\]{}\"']+")
# Skipping an empty cell would move every later value, and a spreadsheet's (5) may mean -5.
_AMBIGUOUS = re.compile(r"(^|[,;])\s*([,;]|\([\d.]+\))")


class Dumps(NamedTuple):
    values: dict[int, Array]
    """By the tensor's index: its first values, in its own type, or all of them."""
    unknown: list[str]
    """Those that are named after nothing in the model."""


def read_dumps(path: Path, graph: Graph) -> Dumps:
    dumps, sources = Dumps({}, []), dict[int, str]()
    for name, where, load in _entries(path):
        try:
            index = _index_named(name, graph)
            if index is None or graph.tensors[index].dtype not in USABLE_DTYPES:
                dumps.unknown.append(name)
                continue
            values = _as_tensor(load(graph.tensors[index]), graph.tensors[index])
        except InputError as error:
            raise type(error)(f"{where}: {error}") from None
        except OSError as error:
            raise InputError(f"{where}: {error.strerror}. Check the path.") from None
        earlier = dumps.values.setdefault(index, values)
        if earlier[: len(values)].tobytes() != values[: len(earlier)].tobytes():
            raise InputError(f"{sources[index]} and {where} are both tensor {index}, and differ.")
        dumps.values[index], sources[index] = max(earlier, values, key=len), where
    if not dumps.values:
        raise InputError(
            f"{path} holds no dump that is named after the model's tensors. {_NAMING}."
        )
    return dumps


def _entries(path: Path) -> Iterator[tuple[str, str, Callable[[ModelTensor], Array]]]:
    """Each dump's name, its place for a message, and what reads it."""
    if not path.exists():
        raise InputError(f"--observed {path} does not exist. Check the path.")
    if path.suffix.lower() == ".npz" and path.is_file():
        try:
            with zipfile.ZipFile(path) as archive:
                for member in archive.infolist():
                    name = member.filename.removesuffix(".npy")
                    yield name, f"{path}, {name}", partial(_from_archive, archive, member)
        except zipfile.BadZipFile as error:
            raise InputError(f"{path} is not a whole .npz file: {error}.") from None
        return
    # A tensor's name may hold slashes, which make folders.
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        relative = file.relative_to(path if path.is_dir() else path.parent)
        is_hidden = any(part.startswith((".", "__MACOSX")) for part in relative.parts)
        if file.is_file() and not is_hidden:
            is_known = file.suffix.lower() in (".npy", *_TEXT, *_RAW)
            name = str(relative.with_suffix("") if is_known else relative)
            yield name, str(file), partial(_from_file, file)


def _plain(name: str) -> str:
    """As any file system would let it be."""
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def _index_named(name: str, graph: Graph) -> int | None:
    for spelling in (str, _plain):
        named = [
            n
            for n, each in enumerate(graph.tensors)
            if each.name and spelling(each.name) == spelling(name)
        ]
        if len(named) > 1:
            raise InputError(f"Several tensors have this name. Call it such as tensor_{named[0]}.")
        if named:
            return named[0]
    if (plain := _plain(name)).isdecimal():
        raise InputError(
            f"{plain} could be a layer or a tensor. Call it layer_{plain} or tensor_{plain}."
        )
    if found := _BY_TENSOR.fullmatch(plain):
        return _one_of(range(len(graph.tensors)), int(found[1]), "The model has no such tensor.")
    if found := _BY_LAYER.fullmatch(plain):
        node = graph.nodes[
            _one_of(range(len(graph.nodes)), int(found[1]), "The model has no such layer.")
        ]
        side = _SIDE.search(found[2] or "")
        indices = node.inputs if side and side[1] == "in" else node.outputs
        return _one_of(indices, int((side and side[2]) or 0), "That layer has no such tensor.")
    return None


def _one_of(indices: "range | tuple[int, ...]", position: int, refusal: str) -> int:
    if position >= len(indices) or indices[position] < 0:
        raise InputError(f"{refusal} Check that the dump is of this model, and counts from 0.")
    return indices[position]


def _from_archive(archive: zipfile.ZipFile, member: zipfile.ZipInfo, _: ModelTensor) -> Array:
    with archive.open(member) as file:
        return read_npy(file, member.file_size)


def _from_file(path: Path, tensor: ModelTensor) -> Array:
    suffix, size = path.suffix.lower(), path.stat().st_size
    if suffix in _TEXT:
        return _numbers(read_text(path))
    if suffix == ".npy":
        with path.open("rb") as file:
            return read_npy(file, size)
    if suffix not in (*_RAW, ""):
        raise InputError(
            "Its form is not known. End its name with .npy, .txt for text, or .bin for raw bytes."
        )
    dtype = np.dtype("uint8" if tensor.dtype == "bool" else _storage(tensor)).newbyteorder("<")
    check_bytes("It", size, MAX_ELEMENTS * dtype.itemsize)
    if size % dtype.itemsize:
        raise InputError(f"Its {size:,} bytes are no whole number of {tensor.dtype} values.")
    return np.frombuffer(path.read_bytes(), dtype)


def _numbers(text: str) -> Array:
    values: list[float] = []
    for number, line in enumerate(text.split("\n"), 1):
        cells = _NOT_VALUES.sub(" ", line)
        words = list(filter(None, _SEPARATORS.split(cells)))
        if words and _AMBIGUOUS.search(cells):
            raise InputError(f"Line {number} has an empty cell, or a number alone in brackets.")
        for word in words:
            try:
                values.append(_number(word.lower().replace("\N{MINUS SIGN}", "-")))
            except ValueError:
                raise InputError(f"Line {number} has {word[:40]!r}, which is no number.") from None
    return np.array(values, np.float64)


def _number(word: str) -> float:
    if "0x" in word:
        return float.fromhex(word)
    return float(word if word.endswith("inf") else word.removesuffix("f"))


def _storage(tensor: ModelTensor) -> str:
    return tensor.dtype.replace("int4", "int8")


def _as_tensor(values: Array, tensor: ModelTensor) -> Array:
    size, dtype = int(np.prod(tensor.shape)), np.dtype(_storage(tensor))
    axes, wanted = ([n for n in shape if n != 1] for shape in (values.shape, tensor.shape))
    if not 0 < values.size <= size:
        raise InputError(
            f"It has {values.size:,} values, and the tensor is {shape_text(tensor.shape)}."
        )
    if len(axes) == len(wanted) > 1 and axes[1:] != wanted[1:]:
        raise InputError(
            f"It is {shape_text(values.shape)}, and the tensor is {shape_text(tensor.shape)}. "
            "Dump it in the model's own order of axes."
        )
    values = values.ravel()
    if dtype.kind in "fb" or values.dtype == dtype:
        with np.errstate(over="ignore"):
            return values.astype(dtype)
    return _codes(values, tensor, np.iinfo(dtype)).astype(dtype)


def _codes(values: Array, tensor: ModelTensor, limits: "np.iinfo[np.integer]") -> Array:
    """Numbers with fractions are the real values that the codes stand for."""
    if not np.isfinite(values).all():
        raise InputError(f"It holds NaN or an infinity, and the tensor is {tensor.dtype}.")
    if (values != np.rint(values)).any():
        if tensor.scale.size != 1:
            raise InputError(f"It holds fractions, and the tensor is {tensor.dtype} with no scale.")
        values = np.rint(values / tensor.scale[0]) + tensor.zero_point[0]
    elif values.min() >= 0 and limits.bits < 64:  # They may have been printed without their sign.
        values = values.astype(np.int64)
        values = np.where(
            (values > limits.max) & (values < 2**limits.bits), values - 2**limits.bits, values
        )
    if values.min() < limits.min or values.max() > limits.max:
        raise InputError(
            f"It holds values that do not fit {tensor.dtype}. Check that it is of this tensor."
        )
    return values
