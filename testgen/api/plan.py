"""Carrying out a plan file."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from testgen.api.from_model import from_model
from testgen.api.generate import cases_for, write_suite
from testgen.case import Case, Skipped
from testgen.errors import InputError, UnsupportedError
from testgen.limits import MAX_NAME_LENGTH
from testgen.runtimes import runtime_named
from testgen.sources.plan import Job, read_plan
from testgen.suite import Suite
from testgen.suite.folder import out_of_date

_OF_THE_FOLDER = ("seed", "rounding", "emit_tflite", "standalone")


class Planned(NamedTuple):
    folder: Path
    cases: int
    skipped: list[Skipped]
    stale: list[str]
    """With `check`, the files that are missing, changed or left over."""


def run_plan(
    plan: str | PathLike[str], check: bool = False, shard: str | tuple[int, int] | None = None
) -> list[Planned]:
    """Writes the plan's suites or, with `check`, compares them with what is there."""
    return list(planned_suites(Path(plan), check, shard))


def planned_suites(plan: Path, check: bool, shard: Any) -> Iterator[Planned]:
    for job in _share(read_plan(plan), *_parse_shard(shard)):
        try:
            with tempfile.TemporaryDirectory(prefix="testgen-") as fresh:
                suite = _write(job, Path(fresh) if check else job.out)
                stale = out_of_date(job.out, suite.folder) if check else []
        except InputError as error:
            raise type(error)(f"{job.where}: {error}") from None
        yield Planned(job.out, len(suite.cases), suite.skipped, stale)


def _parse_shard(shard: Any) -> tuple[int, int]:
    text = "/".join(map(str, shard)) if isinstance(shard, tuple) else str(shard or "1/1")
    match = re.fullmatch(r"\s*([0-9]{1,4})\s*/\s*([0-9]{1,4})\s*", text)
    if match is None or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError(f"--shard must be I/N, with I from 1 to N, such as 2/4, not '{text}'.")
    return int(match[1]), int(match[2])


def _share(jobs: list[Job], index: int, count: int) -> list[Job]:
    """The largest suite goes to the shard that has least so far, and so on."""
    loads, mine = [0] * count, set()
    for number, job in sorted(enumerate(jobs), key=lambda entry: -entry[1].size):
        lightest = loads.index(min(loads))
        loads[lightest] += job.size
        mine |= {number} if lightest == index - 1 else set()
    return [job for number, job in enumerate(jobs) if number in mine]


def _write(job: Job, out: Path) -> Suite:
    options = dict(job.options)
    if "model" in options:
        return from_model(out=out, **options)
    of_the_folder = {key: options.pop(key) for key in _OF_THE_FOLDER if key in options}
    cases = _cases(job, {**options, "seed": of_the_folder.get("seed", 0)})
    return write_suite(cases, out, options["runtime"], skip_unsupported=True, **of_the_folder)


def _cases(job: Job, options: Mapping[str, Any]) -> Iterator[Case | Skipped]:
    """In a sweep, a combination that makes no case is skipped, unless they all are like that."""
    runtime, refusals, made = runtime_named(options["runtime"]), [], False
    dtypes = []
    for dtype in options.get("dtype", [None]):
        try:
            if dtype is not None:
                runtime.check_dtype(options["operator"], dtype)
            dtypes.append(dtype)
        except UnsupportedError as reason:
            yield Skipped(f"all_{dtype}", f"{runtime.name} has {str(reason).partition(';')[0]}")
    for combination in job.combinations() if dtypes else ():
        label = _label(combination)
        try:
            chosen = {**options, **combination, "dtype": dtypes if dtypes[0] else None}
            cases = list(cases_for(**chosen)[0])
        except InputError as reason:
            refusals.append(reason)
            yield Skipped(label or "all", str(reason).partition(". ")[0])
            continue
        made = True
        for case in cases:
            yield case.renamed(f"{label}_{case.name}") if label else case
    if refusals and not made:
        raise refusals[0]


def _label(combination: Mapping[str, Any]) -> str:
    def word(value: Any) -> str:
        if isinstance(value, tuple):
            return "x".join(map(word, value))
        text = value.stem if isinstance(value, Path) else str(value).lower()
        return re.sub(r"\W+", "_", re.sub(r"^-", "m", text), flags=re.ASCII)

    label = "_".join(f"{name}_{word(value)}" for name, value in combination.items())
    return label if len(label) < MAX_NAME_LENGTH - 50 else "_".join(map(word, combination.values()))
