"""Every operator's default suite, and one run of them all."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from testgen.api.generate import cases_for, write_suite
from testgen.api.written import Written, remembered, request_digest, still_written
from testgen.cases.formats import check_has_cases
from testgen.cases.realistic import REALISTIC, realistic_layers
from testgen.cases.requests import SUITE_OPTIONS
from testgen.errors import InputError, UnsupportedError
from testgen.model.case import Case, Skipped
from testgen.ops import OPERATORS, spec_named
from testgen.ops.rounding_rules import RoundingRules
from testgen.run.settings import PathName, Settings
from testgen.runtimes import Runtime, runtime_named
from testgen.suite import Suite
from testgen.user_path import given_path
from testgen.workers import in_parallel

if TYPE_CHECKING:
    from testgen.api.chosen import Suites
    from testgen.run.results import RunResult

Names = str | Sequence[str] | None

_OF_THE_SUITES = (
    *("runtime", "seed", "level", "dtype", "rounding"),
    *("emit_tflite", "standalone", "allow_aborts", "extended", "operators", "framework"),
)


def generate_all(out: PathName = "generated", **options: Any) -> list[Suite]:
    """Writes what `testgen all` writes. The arguments are that command's options."""
    outcomes = [job.write() for job in _jobs(out, **options)]
    _check_some_were_written(outcomes)
    return [each for each in outcomes if isinstance(each, Suite)]


def run_all(out: PathName = "generated", target: PathName = "host", **options: Any) -> "RunResult":
    """Does what `testgen all --run` does. A case's name is <operator>.<case>."""
    from testgen.api.run import run_suite

    of_the_suites = {name: options.pop(name) for name in _OF_THE_SUITES if name in options}
    check_run_options(of_the_suites.get("runtime", "reference"), [target], options)
    return run_suite(as_suites(list(write_all(out, True, **of_the_suites))), target, **options)


class Outcome(NamedTuple):
    operator: str
    folder: Path
    written: Written | Skipped


def write_all(
    out: PathName = "generated", for_a_run: bool = False, **options: Any
) -> Iterator[Outcome]:
    """On every core. For a run, a suite that is up to date is left as it is."""
    jobs, outcomes = _jobs(out, **options), []
    request = request_digest(options.get("runtime", "reference"), options) if for_a_run else None

    def write(job: _Job) -> Written | Skipped:
        if isinstance(suite := job.write(), Skipped):
            return suite
        return remembered(job.folder, request, Written.of(suite, bool(options.get("emit_tflite"))))

    current = [still_written(job.folder, request) for job in jobs]
    fresh = in_parallel(
        [partial(write, j) for j, kept in zip(jobs, current, strict=True) if not kept]
    )
    with closing(fresh):
        for job, kept in zip(jobs, current, strict=True):
            outcomes.append(kept or next(fresh))
            yield Outcome(job.operator, job.folder, outcomes[-1])
    _check_some_were_written(outcomes)


def as_suites(outcomes: Sequence[Outcome]) -> "Suites":
    from testgen.api.chosen import Member, Suites

    members = [Member(o.folder, o.operator) for o in outcomes if isinstance(o.written, Written)]
    runtime = members[0].folder.name.removeprefix(f"{members[0].label}-")
    skipped = [each.written for each in outcomes if isinstance(each.written, Skipped)]
    return Suites(f"all-{runtime}", members, skipped)


def _check_some_were_written(outcomes: Sequence[object]) -> None:
    refusals = [each for each in outcomes if isinstance(each, Skipped)]
    if len(refusals) == len(outcomes):
        raise InputError(
            f"There is no case to write, so nothing was written: {refusals[0].reason}."
        )


def check_run_options(
    runtime: str, targets: Iterable[PathName], options: Mapping[str, Any]
) -> None:
    """So that a mistyped path or target does not wait until every suite is written."""
    Settings(**{each.name: options[each.name] for each in fields(Settings) if each.name in options})
    if runtime == "reference" and options.get("runtime_root") is not None:
        raise InputError("reference, the default, would ignore --runtime-root. Give --runtime.")
    for target in targets:
        if target != "host":
            from testgen.targets.load import load_target

            load_target(given_path("--target", target))


class _Job(NamedTuple):
    operator: str
    folder: Path
    write: Callable[[], Suite | Skipped]
    """Gives the operator as skipped, if the runtime takes none of its cases."""


def _jobs(
    out: PathName = "generated",
    *,
    runtime: str = "reference",
    seed: int = 0,
    level: str | None = None,
    dtype: Names = None,
    rounding: str | None = None,
    emit_tflite: bool = False,
    standalone: bool = False,
    allow_aborts: bool = False,
    extended: bool = False,
    operators: Names = None,
    framework: str = "gtest",
) -> list[_Job]:
    parent, chosen = given_path("--out", out), runtime_named(runtime)
    rules, level = chosen.rules_named(rounding), SUITE_OPTIONS["level"].parse(level)

    def write(operator: str, dtypes: list[str], folder: Path) -> Suite | Skipped:
        cases = list(cases_for(operator, runtime, seed, dtypes, level=level, extended=extended)[0])
        if reason := _why_none_is_taken(chosen, cases, rules):
            return Skipped(operator, reason)
        return write_suite(
            cases,
            folder,
            runtime,
            seed=seed,
            rounding=rounding,
            emit_tflite=emit_tflite,
            standalone=standalone,
            allow_aborts=allow_aborts,
            skip_unsupported=True,
            framework=framework,
        )

    wanted = _dtypes_by_operator(chosen, operators, dtype, extended)
    if level == REALISTIC and operators is None:
        wanted = {name: each for name, each in wanted.items() if name in realistic_layers()}
    if not wanted:
        raise InputError(f"{chosen.name} has no operator with such cases, so nothing was written.")
    folders = {name: parent / f"{name}-{chosen.name}" for name in wanted}
    return [
        _Job(name, folders[name], partial(write, name, wanted[name], folders[name]))
        for name in wanted
    ]


def _dtypes_by_operator(
    runtime: Runtime, operators: Names, dtype: Names, extended: bool
) -> dict[str, list[str]]:
    """An operator that was asked for by name may not be left out silently."""
    asked = [SUITE_OPTIONS["dtype"].parse(each) for each in listed(dtype)]
    named = [spec_named(each.strip()).operator.name for each in listed(operators)]
    if (dtype is not None and not asked) or (operators is not None and not named):
        raise InputError("A list of dtypes or operators is empty. Name some, or leave it out.")
    found = {}
    for operator in named or OPERATORS:
        offered = runtime.dtypes.get(operator, ())
        usual = runtime.usual_dtypes(spec_named(operator).operator, extended) if offered else ()
        if dtypes := [each for each in dict.fromkeys(asked or usual) if each in offered]:
            found[operator] = dtypes
        elif named:
            for each in asked:
                check_has_cases(spec_named(operator).operator, each)
            what = f"{' or '.join(asked)} {operator}".lstrip()
            raise UnsupportedError(f"{runtime.name} has no {what}. Drop it from --operators.")
    for each in asked:
        if not any(each in dtypes for dtypes in found.values()):
            among = " among these" * bool(named)
            raise UnsupportedError(f"{runtime.name} has no {each} operator{among}. Drop {each}.")
    return found


def listed(names: Names) -> Sequence[str]:
    return names.split(",") if isinstance(names, str) else names or ()


def _why_none_is_taken(runtime: Runtime, cases: Sequence[Case], rules: RoundingRules) -> str:
    """Empty if the runtime takes some."""
    reason = "its suite has no such case"
    for case in cases:
        try:
            runtime.bind(case, rules)
            return ""
        except UnsupportedError as refusal:
            reason = str(refusal).partition(";")[0]
    return reason
