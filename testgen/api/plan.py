"""Carrying out a plan file."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from testgen.api.from_model import from_model
from testgen.api.generate import cases_for, write_suite
from testgen.cases.requests import Requested
from testgen.errors import InputError, UnsupportedError
from testgen.limits import MAX_NAME_LENGTH, LimitError, check_suite_size
from testgen.model.case import Case, Skipped
from testgen.model.parameters import given_path
from testgen.runtimes import runtime_named
from testgen.sources.plan import Job, read_plan
from testgen.suite import Suite
from testgen.suite.folder import out_of_date

_OF_THE_FOLDER = ("seed", "rounding", "emit_tflite", "standalone", "allow_aborts")


class Planned(NamedTuple):
    folder: Path
    cases: int
    skipped: list[Skipped]
    stale: list[str]
    """With `check`, the files that are missing, changed or left over."""
    leaves_root_to_others: bool = False
    """Whether it is for `reference`, in a plan whose other suites can use a runtime's root."""


def run_plan(
    plan: str | PathLike[str], check: bool = False, shard: str | tuple[int, int] | None = None
) -> list[Planned]:
    """Writes the plan's suites or, with `check`, compares them with what is there."""
    return list(planned_suites(given_path("The plan's path", plan), check, shard))


def planned_folders(plan: Path, shard: Any) -> list[Path]:
    return [job.out for job in _share(read_plan(plan), *_parse_shard(shard))]


def planned_suites(plan: Path, check: bool, shard: Any) -> Iterator[Planned]:
    whole = read_plan(plan)
    jobs = _share(whole, *_parse_shard(shard))
    has_real_runtime = any(
        runtime_named(job.options["runtime"]).built_in != "reference" for job in whole
    )
    for job in jobs:
        with _errors_placed(job):
            _check_limits(job)
    for job in jobs:
        with _errors_placed(job), tempfile.TemporaryDirectory(prefix="testgen-") as fresh:
            suite = _write(job, Path(fresh) if check else job.out)
            stale = out_of_date(job.out, suite.folder) if check else []
        needs_no_root = has_real_runtime and runtime_named(suite.runtime).built_in == "reference"
        yield Planned(job.out, len(suite.cases), suite.skipped, stale, needs_no_root)


@contextmanager
def _errors_placed(job: Job) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{job.where}: {error}") from None


def _check_limits(job: Job) -> None:
    """By shapes alone. Any other fault is left to the making of the cases."""
    if "model" in job.options:
        return
    options = {key: value for key, value in job.options.items() if key not in _OF_THE_FOLDER}
    dtypes, elements = _dtypes(job)[0], 0
    for combination in job.combinations() if dtypes != [] else ():
        try:
            cases = cases_for(**{**options, **combination, "dtype": dtypes, "seed": 0})[0]
        except LimitError:
            raise
        except InputError:
            continue
        elements += cases.elements if isinstance(cases, Requested) else 0
        check_suite_size(0, elements, "Sweep over less, or split the suite.")


def _parse_shard(shard: Any) -> tuple[int, int]:
    text = (
        "/".join(map(str, shard))
        if isinstance(shard, tuple)
        else str("1/1" if shard is None else shard)
    )
    match = re.fullmatch(r"\s*([0-9]{1,4})\s*/\s*([0-9]{1,4})\s*", text)
    if match is None or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError(
            f"--shard must be I/N, with I from 1 to N and N up to 9,999, such as 2/4, not '{text}'."
        )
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
    refusals, made = [], False
    dtypes, lacking = _dtypes(job)
    yield from lacking
    for combination in job.combinations() if dtypes != [] else ():
        label = _label(combination)
        try:
            cases = list(cases_for(**{**options, **combination, "dtype": dtypes})[0])
        except InputError as reason:
            refusals.append(reason)
            yield Skipped(label or "all", str(reason).partition(". ")[0])
            continue
        made = True
        for case in cases:
            yield case.renamed(f"{label}_{case.name}") if label else case
    if refusals and not made:
        raise refusals[0]


def _dtypes(job: Job) -> tuple[list[str] | None, list[Skipped]]:
    """Of the dtypes that the job names, if any: those that its runtime has, and the others."""
    if "dtype" not in job.options:
        return None, []
    runtime, dtypes, lacking = runtime_named(job.options["runtime"]), [], []
    for dtype in job.options["dtype"]:
        try:
            runtime.check_dtype(job.options["operator"], dtype)
            dtypes.append(dtype)
        except UnsupportedError as reason:
            what = str(reason).partition(";")[0]
            lacking.append(Skipped(f"all_{dtype}", f"{runtime.name} has {what}"))
    return dtypes, lacking


def _label(combination: Mapping[str, Any]) -> str:
    def word(value: Any) -> str:
        if isinstance(value, tuple):
            return "x".join(map(word, value))
        text = value.stem if isinstance(value, Path) else str(value).lower()
        return re.sub(r"\W+", "_", re.sub(r"^-", "m", text), flags=re.ASCII)

    label = "_".join(f"{name}_{word(value)}" for name, value in combination.items())
    return label if len(label) < MAX_NAME_LENGTH - 50 else "_".join(map(word, combination.values()))
