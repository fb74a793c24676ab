"""Making a suite of a model's layers."""

import re
import warnings
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from testgen.api.generate import write_suite
from testgen.errors import InputError
from testgen.model.case import Case, Skipped
from testgen.model.parameters import DATA, Parameter, choice, given_path
from testgen.runtimes import runtime_named
from testgen.sources import keras_model
from testgen.sources.crop import fitted
from testgen.sources.layer import builtins
from testgen.sources.model import Walk
from testgen.sources.names import folder_name
from testgen.sources.npy import user_array
from testgen.sources.provenance import ModelWarning
from testgen.sources.tflite_file import read_file, read_graph
from testgen.suite import Suite
from testgen.targets.load import load_target

_DTYPE = Parameter("dtype", choice("int8", "int16", "float32"), "", "int8")


def from_model(
    model: str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    runtime: str = "reference",
    seed: int = 0,
    input_data: Any = (),
    layers: str | int | Sequence[str | int] | None = None,
    fit: str | PathLike[str] | None = None,
    dtype: str | None = None,
    rounding: str | None = None,
    emit_tflite: bool = False,
    standalone: bool = False,
    allow_aborts: bool = False,
) -> Suite:
    """Writes what `testgen from-model` writes. The arguments are that command's options.

    What that command warns of, such as random data in place of real, is issued as a ModelWarning.
    """
    path, chosen = given_path("The model's path", model), runtime_named(runtime)
    if fit is not None:
        given_path("--fit", fit)
    fits_host = str(fit).lower() == "host"
    target = (
        None
        if fit is None or fits_host
        else load_target(fit if isinstance(fit, str) else Path(fit))
    )
    sources = map(DATA.parse, input_data if isinstance(input_data, list | tuple) else [input_data])
    inputs = [
        (
            each.name if isinstance(each, Path) else "an array",
            user_array(each, "--input-data", may_be_bool=True),
        )
        for each in sources
    ]
    if keras_model.needs_converting(path):
        data = keras_model.converted(path, _DTYPE.parse(dtype), [x for _, x in inputs], seed)
    elif dtype is not None:
        raise InputError("--dtype is for a model that must be converted. Drop it.")
    else:
        data = read_file(path)
    graph = read_graph(data, str(path), builtins())
    walk = Walk(graph, inputs, seed, chosen.rules_named(rounding))
    cases = (
        fitted(entry, chosen, target) if target and isinstance(entry, Case) else entry
        for entry in _selected(walk, layers, len(graph.nodes))
    )
    suite = write_suite(
        cases,
        Path("generated", f"{folder_name(path.resolve().stem)}-{chosen.name}")
        if out is None
        else out,
        runtime,
        seed=seed,
        rounding=rounding,
        emit_tflite=emit_tflite,
        standalone=standalone,
        allow_aborts=allow_aborts,
        skip_unsupported=True,
    )
    remarks = list(walk.provenance.warnings([case.name for case in suite.cases]))
    if fits_host:
        remarks.append("--fit host has no effect: the host takes every layer whole.")
    for remark in remarks:
        warnings.warn(f"{path.name}: {remark}", ModelWarning, stacklevel=2)
    return suite


def _selected(walk: Walk, layers: Any, count: int) -> Iterator[Case | Skipped]:
    """`layers` holds numbers, ranges such as 3-7, and names of operators."""
    if layers is None:
        yield from walk.layers(count)
        return
    text = ",".join(map(str, layers)) if isinstance(layers, list | tuple) else str(layers)
    numbers: set[int] = set()
    names = set()
    for word in re.sub(r"\s*-\s*", "-", text.lower()).replace(",", " ").split() or [text]:
        if span := re.fullmatch(r"([0-9]{1,9})(?:(?:-|\.\.)([0-9]{1,9}))?", word):
            first, last = int(span[1]), int(span[2] or span[1])
            if not first <= last < count:
                raise InputError(f"The model has layers 0 to {count - 1}, not {word}.")
            numbers.update(range(first, last + 1))
        else:
            names.add(word.replace("-", "_"))
    unseen = set(names)
    for number, entry in enumerate(walk.layers(count if names else max(numbers) + 1)):
        matched = names & {entry.name, entry.name.split("_", 2)[2]}
        unseen -= matched
        if number in numbers or matched:
            yield entry
    if unseen:
        raise InputError(
            f"The model has no layer {min(unseen)!r}. Give numbers, or such as conv2d."
        )
