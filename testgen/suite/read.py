"""Reads a suite folder back into cases."""

import json
import math
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from testgen.errors import InputError
from testgen.limits import MAX_MANIFEST_BYTES, check_bytes, check_size, check_suite_size
from testgen.model.case import Case, Skipped
from testgen.model.operator import Operator
from testgen.model.tensor import Tensor
from testgen.ops import spec_named
from testgen.quant.rounding import rounding_named
from testgen.quant.scheme import Quantization
from testgen.runtimes import runtime_named
from testgen.suite import FORMAT, MANIFEST, VECTORS, Suite
from testgen.suite.folder import opened
from testgen.suite.vectors import Vectors

_REMEDY = "Generate the suite again."
_WRONG_STRUCTURE = (KeyError, TypeError, ValueError, IndexError, AttributeError, OverflowError)
_BAD_ARCHIVE = (
    OSError,
    EOFError,
    RuntimeError,
    UnicodeError,
    struct.error,
    zipfile.BadZipFile,
    zlib.error,
)
_DTYPE = re.compile(r"u?int(4|8|16|32|64)|float32")


def read_suite(folder: str | PathLike[str]) -> Suite:
    folder = Path(folder)
    path = folder / MANIFEST
    with opened(folder):
        manifest = _manifest(path)
        with _damage_reported(path):
            _check_limits(manifest["cases"])
            runtime, seed = runtime_named(manifest["runtime"]).name, int(manifest["seed"])
            skipped = [Skipped(str(s["name"]), str(s["reason"])) for s in manifest["skipped"]]
            if len({entry["name"] for entry in manifest["cases"]}) < len(manifest["cases"]):
                raise InputError("Two cases have one name.")
        try:
            with (folder / VECTORS).open("rb") as file:
                cases = list(_cases(manifest, Vectors(file), path))
        except _BAD_ARCHIVE as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"{folder / VECTORS} cannot be read: {reason}. {_REMEDY}") from None
    return Suite(folder, runtime, seed, cases, skipped, bool(manifest.get("standalone")))


@contextmanager
def _damage_reported(where: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        one_line = str(error).replace("\n", "\\n")
        raise type(error)(f"{where} is damaged. {one_line} {_REMEDY}") from None
    except UnicodeError:
        raise  # A name in the archive.
    except _WRONG_STRUCTURE as error:
        what = f"{error} is missing" if isinstance(error, KeyError) else "a value is malformed"
        raise InputError(f"{where} is damaged: {what}. {_REMEDY}") from None


def _manifest(path: Path) -> dict[str, Any]:
    try:
        check_bytes(path, path.stat().st_size, MAX_MANIFEST_BYTES)
        manifest = json.loads(path.read_bytes())
    except FileNotFoundError:
        inside = sorted(each.parent for each in path.parent.glob(f"[!.]*/{MANIFEST}"))
        remedy = f"Give one, such as {inside[0]}" if inside else "Write one with `testgen conv2d`"
        raise InputError(f"{path.parent} is not a suite: it has no {MANIFEST}. {remedy}.") from None
    except InputError:
        raise
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read: {error}. {_REMEDY}") from None
    version = manifest.get("format") if isinstance(manifest, dict) else None
    if not isinstance(version, int) or version < 1:
        raise InputError(f"{path} is not a testgen manifest: it has no format. {_REMEDY}")
    if version > FORMAT:
        raise InputError(
            f"{path} has format {version}, and this testgen reads up to {FORMAT}. Upgrade testgen."
        )
    return dict(manifest)


def _check_limits(entries: list[Any]) -> None:
    """By the shapes that the manifest claims, before any array is read."""
    if not isinstance(entries, list):
        raise TypeError
    check_suite_size(len(entries), 0, "Split it.")
    elements = 0
    for entry in entries:
        for tensor in entry["tensors"].values():
            if not all(type(size) is int and size > 0 for size in tensor["shape"]):
                raise ValueError
            check_size("A tensor", tensor["shape"])
            elements += math.prod(tensor["shape"])
    check_suite_size(len(entries), elements, "Split it.")


def _cases(manifest: dict[str, Any], vectors: Vectors, path: Path) -> Iterator[Case]:
    if "vectors_stamp" in manifest and vectors.has_another_stamp(manifest["vectors_stamp"]):
        raise InputError(
            f"{path} does not match its {VECTORS}: they were not written together. {_REMEDY}"
        )
    parsed: dict[tuple[str, str, str], Any] = {}
    for entry in manifest["cases"]:
        with _damage_reported(f"{path}, case {entry['name']!r},"):
            operator = spec_named(entry["operator"]).operator
            case = _case(entry, operator, _params(entry["params"], operator, parsed), vectors)
        yield case


def _params(
    stored: dict[str, Any], operator: type[Operator], parsed: dict[tuple[str, str, str], Any]
) -> dict[str, Any]:
    """`parsed` remembers each value by its spelling, since most recur from case to case."""
    params = {}
    for parameter in operator.params:
        if (value := stored.get(parameter.name)) is not None:
            key = operator.name, parameter.name, repr(value)
            if key not in parsed:
                parsed[key] = parameter.parse(value)
            params[parameter.name] = parsed[key]
        elif parameter.kind.c_type == "range":
            raise KeyError(parameter.name)
    return params


def _case(
    entry: dict[str, Any], operator: type[Operator], params: dict[str, Any], vectors: Vectors
) -> Case:
    name = entry["name"]
    tensors = {
        role: _tensor(entry["tensors"][role], vectors, f"{name}/{role}")
        for role in entry["tensors"]
    }
    if "clamp" in params and tensors["output"].quantization is None:
        params["clamp"] = tuple(map(float, params["clamp"]))
    if not 0 <= entry["tolerance"] < math.inf:
        raise InputError("Its tolerance is not a finite number from 0.")
    configured = operator.from_params(params, tensors)
    return Case(
        name,
        configured,
        params,
        tensors,
        configured.usual_rounding(tensors) and rounding_named(entry["rounding"]),
        entry["tolerance"],
        tuple(map(str, entry["aims"])),
        {str(role): str(text) for role, text in entry.get("origin", {}).items()},
    )


def _tensor(entry: dict[str, Any], vectors: Vectors, key: str) -> Tensor:
    if not _DTYPE.fullmatch(entry["dtype"]):
        raise InputError(f"{entry['dtype']!r} is not a tensor's type.")
    bits = 4 if entry["dtype"] == "int4" else None
    values = vectors.array(key, "int8" if bits else entry["dtype"], tuple(entry["shape"]))
    quantization = None
    if "scale" in entry:
        more = {key: entry[key] for key in ("axis", "group_size", "convention") if key in entry}
        quantization = Quantization(entry["scale"], entry["zero_point"], bits=bits, **more)
    tensor = Tensor(values, quantization)
    if tensor.dtype != entry["dtype"]:
        raise InputError(f"{VECTORS} holds another type or shape under {key!r}.")
    return tensor
