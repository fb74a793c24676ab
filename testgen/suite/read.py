"""Reads a suite folder back into cases."""

import io
import json
import math
import os
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from testgen.errors import InputError
from testgen.limits import (
    MAX_MANIFEST_BYTES,
    MAX_MODEL_BYTES,
    check_bytes,
    check_size,
    check_suite_size,
)
from testgen.model.case import Case, Skipped
from testgen.model.operator import Operator
from testgen.model.ports import check_filled, each_named
from testgen.model.tensor import Tensor
from testgen.model.whole_model import WholeModel
from testgen.ops import spec_named
from testgen.quant.arrays import FLOAT32_MAX
from testgen.quant.rounding import rounding_named
from testgen.runtimes import RUNTIMES
from testgen.suite import MANIFEST, VECTORS, Suite
from testgen.suite.folder import opened
from testgen.suite.manifest import (
    NEWEST_FORMAT,
    CaseCount,
    CaseEntry,
    Manifest,
    SuiteShapes,
    Version,
)
from testgen.suite.stored_tensors import UnreadTensor, checked_tensor
from testgen.suite.vectors import Vectors
from testgen.user_path import given_path
from testgen.workers import shared_out

_REMEDY = "Generate the suite again."
_MOST_BYTES_TO_SHARE = 16 << 20
_BAD_ARCHIVE = (
    OSError,
    EOFError,
    RuntimeError,
    UnicodeError,
    struct.error,
    zipfile.BadZipFile,
    zlib.error,
)


def read_suite(folder: str | PathLike[str]) -> Suite:
    return read_folder(given_path("The suite's folder", folder), may_be_edited=True)


def read_folder(folder: Path, may_be_edited: bool) -> Suite:
    """If it cannot have been edited, its cases are not checked, and arrays are read on demand."""
    path = folder / MANIFEST
    with opened(folder):
        manifest = _manifest(path) if may_be_edited else _unedited_manifest(path)
        with _damage_reported(path):
            runtime = manifest.runtime
            if manifest.runtime_file is not None:  # Only a run needs it to be there.
                runtime = os.path.normpath(folder.resolve() / manifest.runtime_file)
            elif runtime not in RUNTIMES:
                raise InputError(f"'{runtime}' is not a runtime.")
            if len({entry.name for entry in manifest.cases}) < len(manifest.cases):
                raise InputError("Two cases have one name.")
        try:
            with (folder / VECTORS).open("rb") as file:
                is_small = os.fstat(file.fileno()).st_size < _MOST_BYTES_TO_SHARE
                # An unread case may outlive the folder's lock, and must not read a later suite's
                # arrays. And workers cannot share a position in a file.
                in_memory = is_small or not may_be_edited
                vectors = Vectors(io.BytesIO(file.read()) if in_memory else file)
                read = _case_reader(manifest, vectors, path, may_be_edited)
                cases = list(
                    (shared_out if is_small and may_be_edited else map)(read, manifest.cases)
                )
        except _BAD_ARCHIVE as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"{folder / VECTORS} cannot be read: {reason}. {_REMEDY}") from None
    skipped = [Skipped(entry.name, entry.reason) for entry in manifest.skipped]
    return Suite(
        folder, runtime, manifest.seed, cases, skipped, manifest.standalone, manifest.framework
    )


def stamp_of(folder: Path) -> str:
    """What firmware that holds this suite writes at each boot."""
    return _manifest(folder / MANIFEST).vectors_stamp or "0" * 8


@contextmanager
def _damage_reported(where: object) -> Iterator[None]:
    try:
        yield
    except msgspec.ValidationError as error:
        raise InputError(f"{where} is damaged. {error}. {_REMEDY}") from None
    except InputError as error:
        one_line = str(error).replace("\n", "\\n")
        raise type(error)(f"{where} is damaged. {one_line} {_REMEDY}") from None


def _manifest(path: Path) -> Manifest:
    try:
        check_bytes(path, path.stat().st_size, MAX_MANIFEST_BYTES)
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        inside = sorted(each.parent for each in path.parent.glob(f"[!.]*/{MANIFEST}"))
        remedy = f"Give one, such as {inside[0]}" if inside else "Write one with `testgen conv2d`"
        raise InputError(f"{path.parent} is not a suite: it has no {MANIFEST}. {remedy}.") from None
    except InputError:
        raise
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read: {error}. {_REMEDY}") from None
    try:
        version = msgspec.convert(content, Version).format
    except msgspec.ValidationError:
        raise InputError(f"{path} is not a testgen manifest: it has no format. {_REMEDY}") from None
    if version > NEWEST_FORMAT:
        raise InputError(
            f"{path} has format {version}, and this testgen reads up to {NEWEST_FORMAT}. "
            "Upgrade testgen."
        )
    with _damage_reported(path):
        _check_limits(content)
        return msgspec.convert(content, Manifest)


def _unedited_manifest(path: Path) -> Manifest:
    return msgspec.json.decode(path.read_bytes(), type=Manifest)


def _check_limits(content: Any) -> None:
    """By the shapes that the manifest claims, before any array is read."""
    check_suite_size(len(msgspec.convert(content, CaseCount).cases), 0, "Split it.")
    cases = msgspec.convert(content, SuiteShapes).cases
    shapes = [tensor.shape for case in cases for tensor in case.tensors.values()]
    for shape in shapes:
        check_size("A tensor", shape)
    check_suite_size(len(cases), sum(map(math.prod, shapes)), "Split it.")


def _case_reader(
    manifest: Manifest, vectors: Vectors, path: Path, may_be_edited: bool
) -> Callable[[CaseEntry], Case]:
    stamp = manifest.vectors_stamp
    if may_be_edited and stamp is not None and vectors.has_another_stamp(stamp):
        raise InputError(
            f"{path} does not match its {VECTORS}: they were not written together. {_REMEDY}"
        )
    parsed: dict[tuple[str, str, str], Any] = {}

    def read(entry: CaseEntry) -> Case:
        with _damage_reported(f"{path}, case {entry.name!r},"):
            operator = WholeModel if entry.model else spec_named(entry.operator).operator
            params = _params(entry.params, operator, parsed)
            return _case(entry, operator, params, vectors, may_be_edited)

    return read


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
            raise InputError(f"The param '{parameter.name}' is missing.")
    return params


def _case(
    entry: CaseEntry,
    operator: type[Operator],
    params: dict[str, Any],
    vectors: Vectors,
    may_be_edited: bool,
) -> Case:
    check_filled(operator.ports, entry.tensors)
    tensor_of = checked_tensor if may_be_edited else UnreadTensor
    tensors = {
        name: tensor_of(entry.tensors[name], vectors, f"{entry.name}/{name}", entry.special)
        for name, _ in each_named(operator.ports, entry.tensors)
    }
    if "clamp" in params and all(tensor.dtype == "float32" for tensor in tensors.values()):
        params["clamp"] = tuple(map(float, params["clamp"]))
    if not 0 <= entry.tolerance <= FLOAT32_MAX:
        raise InputError("Its tolerance is not a finite number from 0.")
    if entry.model is not None:
        return _whole_model(entry, params, tensors, vectors)
    configured = (operator.from_params if may_be_edited else operator.restored)(params, tensors)
    rounding = configured.usual_rounding(tensors) and rounding_named(entry.rounding)
    case = Case(
        entry.name, configured, params, tensors, rounding, entry.tolerance, entry.aims, entry.origin
    )
    if any(each.dtype == "float16" for each in entry.tensors.values()):
        case = replace(case, is_float16=True)
    if case.steps != entry.steps:
        raise InputError("Its steps do not fit its shapes.")
    return case


def _whole_model(
    entry: CaseEntry, params: dict[str, Any], tensors: dict[str, Tensor], vectors: Vectors
) -> Case:
    assert entry.model is not None
    size, layers, operators, multiplications = msgspec.structs.astuple(entry.model)
    check_bytes("Its model", size, MAX_MODEL_BYTES)
    data = vectors.array(f"{entry.name}/model", "uint8", (size,)).tobytes()
    operators = tuple(spec_named(name).operator.name for name in operators)
    lists = ("model_index", "writer", "last_reader", "is_state")
    lengths = {len(params.get(name, ())) for name in lists}
    if lengths != {params.get("tensor_count")} or params.get("layer_count") != len(layers):
        raise InputError("Its params do not fit its layers.")
    model = WholeModel(data, layers, operators, multiplications)
    return Case(entry.name, model, params, tensors, None, entry.tolerance, entry.aims, entry.origin)
