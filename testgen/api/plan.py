"""Carrying out a plan file."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from testgen.api.from_model import from_model
from testgen.api.generate import cases_for, write_suite
from testgen.api.written import Written, remembered, request_digest, still_written
from testgen.cases.requests import Requested
from testgen.errors import InputError, UnsupportedError
from testgen.limits import MAX_NAME_LENGTH, LimitError, check_suite_size
from testgen.model.case import Case, Skipped
from testgen.runtimes import is_runtime_file, runtime_named
from testgen.sources.plan import Job, Plan, read_plan
from testgen.suite import Suite
from testgen.suite.folder import out_of_date
from testgen.user_path import given_path
from testgen.workers import in_parallel

_OF_THE_FOLDER = ("seed", "rounding", "emit_tflite", "standalone", "allow_aborts", "framework")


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
    jobs = planned_jobs(read_plan(given_path("The plan's path", plan)), shard)
    return list(planned_suites(jobs, check))


def planned_jobs(plan: Plan, shard: Any) -> list[Job]:
    return _share(plan.jobs, *_parse_shard(shard))


def planned_suites(jobs: list[Job], check: bool, for_a_run: bool = False) -> Iterator[Planned]:
    """On every core. For a run, a suite that is up to date is left as it is."""
    requests = [_request(job) if for_a_run and not check else None for job in jobs]
    current = [still_written(job.out, each) for job, each in zip(jobs, requests, strict=True)]
    tasks = []
    for job, request, kept in zip(jobs, requests, current, strict=True):
        with _errors_placed(job):
            if not kept:
                _check_shapes(job)
        tasks.append(partial(_carry_out, job, check, request))
    # A model may need TensorFlow, which does not survive a fork.
    is_apart = ["model" in job.options for job in jobs]
    shared = [
        t for t, kept, apart in zip(tasks, current, is_apart, strict=True) if not (kept or apart)
    ]
    with closing(in_parallel(shared)) as fresh:
        for job, task, kept, apart in zip(jobs, tasks, current, is_apart, strict=True):
            if kept:
                yield Planned(job.out, kept.cases, kept.skipped, [])
            else:
                yield task() if apart else next(fresh)


def _request(job: Job) -> str | None:
    """A model's suite is always written, so that its warnings are given."""
    with _errors_placed(job):
        is_model = "model" in job.options
        return None if is_model else request_digest(job.options["runtime"], job.options, job.sweeps)


def _place_for(job: Job, check: bool) -> AbstractContextManager[str | Path]:
    if not check:
        return nullcontext(job.out)
    # A suite gives the paths of the user's own runtime from its folder, so the copy lies beside it.
    is_beside = is_runtime_file(job.options["runtime"]) and job.out.is_dir()
    parent = job.out.resolve().parent if is_beside else None
    return tempfile.TemporaryDirectory(prefix=".testgen-check-", dir=parent)


def _carry_out(job: Job, check: bool, request: str | None) -> Planned:
    with _errors_placed(job), _place_for(job, check) as out:
        suite = _write(job, Path(out))
        stale = out_of_date(job.out, suite.folder) if check else []
    remembered(job.out, request, Written.of(suite))
    return Planned(job.out, len(suite.cases), suite.skipped, stale)


@contextmanager
def _errors_placed(job: Job) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{job.where}: {error}") from None


def _check_shapes(job: Job) -> None:
    """Finds what shapes alone can show, before a worker writes another suite of the plan."""
    if "model" in job.options:
        return
    options = {key: value for key, value in job.options.items() if key not in _OF_THE_FOLDER}
    dtypes, elements = _dtypes(job)[0], 0
    refusals, fits = [], False
    for combination in job.combinations() if dtypes != [] else ():
        try:
            cases = cases_for(**{**options, **combination, "dtype": dtypes, "seed": 0})[0]
        except LimitError:
            raise
        except InputError as reason:
            refusals.append(reason)
            continue
        fits = True
        elements += cases.elements if isinstance(cases, Requested) else 0
        check_suite_size(0, elements, "Sweep over less, or split the suite.")
    if refusals and not fits:
        raise refusals[0]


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
