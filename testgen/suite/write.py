"""Writes a suite's files."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from testgen.limits import MAX_MANIFEST_BYTES, check_bytes
from testgen.model.case import Case
from testgen.model.tensor import Tensor
from testgen.model.whole_model import WholeModel
from testgen.render import MARKER
from testgen.render.runtime import relative_path
from testgen.render.sources import suite_sources
from testgen.runtimes import is_runtime_file, runtime_named
from testgen.suite import MANIFEST, VECTORS, Suite
from testgen.suite.folder import replace_files
from testgen.suite.vectors import repeated_arrays, vectors_file

_FORMAT_1_TENSORS = {"input", "input2", "filter", "bias", "output"}


def write(suite: Suite, modelled: list[Case]) -> None:
    """`modelled` are the cases to write as .tflite files too."""
    replace_files(suite.folder, _files(suite, modelled))


def _files(suite: Suite, modelled: list[Case]) -> Iterator[tuple[str, bytes]]:
    names = []
    runtime = runtime_named(suite.runtime)
    if suite.framework == "unity":
        from testgen.render.unity import unity_sources

        sources = unity_sources(suite.cases, runtime)
    else:
        sources = suite_sources(suite.cases, runtime, suite.standalone, suite.folder)
    for name, content in chain(sources, map(_model_file, modelled)):
        names.append(name)
        yield name, content
    repeated = repeated_arrays(suite.cases)
    vectors, stamp = vectors_file(suite.cases, repeated)
    yield VECTORS, vectors
    manifest = _manifest(suite, [*names, VECTORS, MANIFEST], stamp, repeated)
    check_bytes("The suite's manifest", len(manifest), MAX_MANIFEST_BYTES)
    yield MANIFEST, manifest


def _model_file(case: Case) -> tuple[str, bytes]:
    from testgen.render.tflite import one_operator_model

    return f"models/{case.identifier}.tflite", one_operator_model(case).data


def _manifest(
    suite: Suite, files: list[str], vectors_stamp: str, repeated: dict[str, str]
) -> bytes:
    """One line for each case, so that a change to a committed suite reads well in a diff."""
    newer_keys = {}
    if is_runtime_file(suite.runtime):
        newer_keys["runtime_file"] = relative_path(Path(suite.runtime), suite.folder)
    if suite.framework != "gtest":
        newer_keys["framework"] = suite.framework
    head = {
        "format": 2 if repeated or newer_keys else _format_needed(suite.cases),
        "notice": MARKER,
        "runtime": suite.runtime_name,
        **newer_keys,
        "seed": suite.seed,
        "standalone": suite.standalone,
        "vectors_stamp": vectors_stamp,
    }
    lists: dict[str, list[Any]] = {
        "files": files,
        "cases": [_case_entry(case, repeated) for case in suite.cases],
        "skipped": [skipped._asdict() for skipped in suite.skipped],
    }
    text = json.dumps(head)[:-1]
    for key, items in lists.items():
        text += f',\n "{key}": [' + ",".join(f"\n  {json.dumps(item)}" for item in items) + "]"
    return (text + "}\n").encode()


def _format_needed(cases: list[Case]) -> int:
    """The oldest that can hold them, so that a suite opens in as many releases as it can."""
    fits_format_1 = all(
        name in _FORMAT_1_TENSORS and tensor.dtype != "bool" and tensor.shape
        for case in cases
        for name, tensor in case.tensors.items()
    )
    return 1 if fits_format_1 and not any(case.special or case.is_float16 for case in cases) else 2


def _case_entry(case: Case, repeated: dict[str, str]) -> dict[str, Any]:
    return {
        "name": case.name,
        "operator": case.operator.name,
        "rounding": case.rounding or "none",
        "tolerance": case.tolerance,
        "aims": case.aims,
        **({"origin": dict(case.origin)} if case.origin else {}),
        **({"steps": case.steps} if case.steps else {}),
        **({"special": True} if case.special else {}),
        **({"model": _model_entry(case.operator)} if isinstance(case.operator, WholeModel) else {}),
        "params": {
            p.name: case.params[p.name] for p in case.operator.params if p.name in case.params
        },
        "tensors": {
            name: _tensor_entry(tensor, case.stored(name)[0], repeated.get(f"{case.name}/{name}"))
            for name, tensor in case.tensors.items()
        },
    }


def _model_entry(model: WholeModel) -> dict[str, Any]:
    sizes = {"bytes": len(model.data), "multiplications": model.multiplications}
    return {**sizes, "layers": model.layer_names, "operators": model.operators}


def _tensor_entry(tensor: Tensor, dtype: str, same_as: str | None) -> dict[str, Any]:
    entry: dict[str, Any] = {"dtype": dtype, "shape": tensor.shape}
    if same_as is not None:
        entry["same_as"] = same_as
    if tensor.quantization is not None:
        entry.update(scale=tensor.scale.tolist(), zero_point=tensor.zero_point.tolist())
        for key, usual in (("axis", None), ("group_size", None), ("convention", "tflite")):
            if getattr(tensor.quantization, key) != usual:
                entry[key] = getattr(tensor.quantization, key)
    return entry
