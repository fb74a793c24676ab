"""Reads a suite folder back into cases."""

import json
import math
import zipfile
import zlib
from os import PathLike
from pathlib import Path
from typing import Any

from testgen.case import ROLES, Case, Skipped
from testgen.errors import InputError
from testgen.ops import kit_named
from testgen.quant.rounding import rounding_named
from testgen.quant.scheme import Quantization
from testgen.runtimes import runtime_named
from testgen.sources.npy import read_npy
from testgen.suite import FORMAT, MANIFEST, VECTORS, Suite
from testgen.suite.folder import opened
from testgen.tensor import Tensor

_REMEDY = "Generate the suite again."
_WRONG_STRUCTURE = (KeyError, TypeError, ValueError, IndexError, AttributeError, OverflowError)
_BAD_ARCHIVE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


def read_suite(folder: str | PathLike[str]) -> Suite:
    folder = Path(folder)
    with opened(folder):
        manifest = _manifest(folder / MANIFEST)
        where = str(folder / MANIFEST)
        try:
            with zipfile.ZipFile(folder / VECTORS) as vectors:
                cases = []
                for entry in manifest["cases"]:
                    where = f"{folder / MANIFEST}, case {entry['name']!r},"
                    cases.append(_case(entry, vectors))
            where = str(folder / MANIFEST)
            skipped = [Skipped(str(s["name"]), str(s["reason"])) for s in manifest["skipped"]]
            if len({case.name for case in cases}) < len(cases):
                raise InputError("Two cases have one name.")
            runtime = runtime_named(manifest["runtime"]).name
            standalone = bool(manifest.get("standalone"))
            return Suite(folder, runtime, int(manifest["seed"]), cases, skipped, standalone)
        except InputError as error:
            raise InputError(f"{where} is damaged. {error} {_REMEDY}") from None
        except _BAD_ARCHIVE as error:
            raise InputError(f"{folder / VECTORS} cannot be read: {error}. {_REMEDY}") from None
        except _WRONG_STRUCTURE as error:
            what = f"{error} is missing" if isinstance(error, KeyError) else "a value is malformed"
            raise InputError(f"{where} is damaged: {what}. {_REMEDY}") from None


def _manifest(path: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise InputError(
            f"{path.parent} is not a suite: it has no {MANIFEST}. Write one with `testgen conv2d`."
        ) from None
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


def _case(entry: dict[str, Any], vectors: zipfile.ZipFile) -> Case:
    name, operator = entry["name"], kit_named(entry["operator"]).operator
    tensors = {
        role: _tensor(entry["tensors"][role], vectors, f"{name}/{role}")
        for role in ROLES
        if role in entry["tensors"]
    }
    params = {
        parameter.name: parameter.parse(entry["params"][parameter.name])
        for parameter in operator.params
        if parameter.name in entry["params"]
    }
    if tensors["output"].quantization is None and "clamp" in params:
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


def _tensor(entry: dict[str, Any], vectors: zipfile.ZipFile, key: str) -> Tensor:
    try:
        member = vectors.getinfo(f"{key}.npy")
    except KeyError:
        raise InputError(f"{VECTORS} has no array {key!r}.") from None
    with vectors.open(member) as file:
        values = read_npy(file, member.file_size)
    quantization = None
    if "scale" in entry:
        bits = 4 if entry["dtype"] == "int4" else None
        more = {key: entry[key] for key in ("axis", "group_size", "convention") if key in entry}
        quantization = Quantization(entry["scale"], entry["zero_point"], bits=bits, **more)
    tensor = Tensor(values, quantization)
    if tensor.dtype != entry["dtype"] or list(tensor.shape) != entry["shape"]:
        raise InputError(f"{VECTORS} holds another type or shape under {key!r}.")
    return tensor
