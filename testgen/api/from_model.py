"""Making a suite of a model's layers."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from testgen.api.generate import write_suite
from testgen.errors import InputError
from testgen.model.case import Case, Skipped
from testgen.model.whole_model import is_whole
from testgen.runtimes import runtime_named
from testgen.sources.crop import fitted
from testgen.sources.model import Walk
from testgen.sources.names import folder_name
from testgen.sources.opened_model import open_model
from testgen.sources.provenance import ModelWarning
from testgen.sources.whole import with_whole_case
from testgen.suite import Suite
from testgen.targets.load import load_target
from testgen.user_path import given_path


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
    framework: str = "gtest",
    whole: bool = False,
    input_range: Any = None,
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
    if whole and standalone:
        raise InputError("A whole model needs testgen's harness. Drop --standalone or --whole.")
    opened, rules = (
        open_model(path, input_data, input_range, dtype, seed),
        chosen.rules_named(rounding),
    )
    walk, count = Walk(opened, seed, rules, takes_series=whole), len(opened.graph.nodes)
    entries: Iterable[Case | Skipped] = _selected(walk.layers, layers, count)
    last = []
    if whole:
        bind = partial(chosen.bind, asked=rules, allow_aborts=allow_aborts)
        every, whole_entry = with_whole_case(list(walk.layers(count)), walk, opened.data, bind)
        entries, last = _selected(lambda first: every[:first], layers, count), [whole_entry]
    cases = (
        fitted(entry, chosen, target) if target and isinstance(entry, Case) else entry
        for entry in entries
    )
    suite = write_suite(
        chain(cases, last),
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
        framework=framework,
    )
    remarks = list(walk.provenance.warnings([c.name for c in suite.cases if not is_whole(c)]))
    if fits_host:
        remarks.append("--fit host has no effect: the host takes every layer whole.")
    for remark in remarks:
        warnings.warn(f"{path.name}: {remark}", ModelWarning, stacklevel=2)
    return suite


def _selected(
    first_layers: Callable[[int], Iterable[Case | Skipped]], layers: Any, count: int
) -> Iterator[Case | Skipped]:
    """`layers` holds numbers, ranges such as 3-7, and names of operators."""
    if layers is None:
        yield from first_layers(count)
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
    for number, entry in enumerate(first_layers(count if names else max(numbers) + 1)):
        matched = names & {entry.name, entry.name.split("_", 2)[2]}
        unseen -= matched
        if number in numbers or matched:
            yield entry
    if unseen:
        raise InputError(
            f"The model has no layer {min(unseen)!r}. Give numbers, or such as conv2d."
        )
