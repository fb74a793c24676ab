"""Every operator's default suite, and one run of them all."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from testgen.api.generate import cases_for, write_suite
from testgen.cases.formats import check_has_cases
from testgen.cases.requests import SUITE_OPTIONS
from testgen.errors import InputError, UnsupportedError
from testgen.limits import check_suite_size
from testgen.model.case import Case, Skipped
from testgen.model.parameters import given_path
from testgen.ops import OPERATORS, spec_named
from testgen.ops.rounding_rules import RoundingRules
from testgen.run.settings import PathName, Settings
from testgen.runtimes import Runtime, runtime_named
from testgen.suite import Suite
from testgen.suite.write import write

if TYPE_CHECKING:
    from testgen.run.results import RunResult

Names = str | Sequence[str] | None

_OF_THE_SUITES = (
    *("runtime", "seed", "level", "dtype", "rounding"),
    *("emit_tflite", "standalone", "allow_aborts", "extended", "operators"),
)


def generate_all(out: PathName = "generated", **options: Any) -> list[Suite]:
    """Writes what `testgen all` writes. The arguments are that command's options."""
    return [each for each in all_suites(out, **options) if isinstance(each, Suite)]


def run_all(out: PathName = "generated", target: PathName = "host", **options: Any) -> "RunResult":
    """Does what `testgen all --run` does. A case's name is <operator>.<case>."""
    from testgen.api.run import run_suite

    of_the_suites = {name: options.pop(name) for name in _OF_THE_SUITES if name in options}
    check_run_options(of_the_suites.get("runtime", "reference"), [target], options)
    joined = joined_suite(list(all_suites(out, **of_the_suites)))
    return run_suite(write_joined(joined), target, **options)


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


def all_suites(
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
) -> Iterator[Suite | Skipped]:
    """Each suite once it is written, or the operator's name if the runtime takes none of it."""
    parent, chosen = given_path("--out", out), runtime_named(runtime)
    rules = chosen.rules_named(rounding)
    refusals = []
    wanted = _dtypes_by_operator(chosen, operators, dtype, extended)
    for operator, dtypes in wanted.items():
        cases = list(cases_for(operator, runtime, seed, dtypes, level=level, extended=extended)[0])
        if reason := _why_none_is_taken(chosen, cases, rules):
            refusals.append(reason)
            yield Skipped(operator, reason)
            continue
        yield write_suite(
            cases,
            parent / f"{operator}-{chosen.name}",
            runtime,
            seed=seed,
            rounding=rounding,
            emit_tflite=emit_tflite,
            standalone=standalone,
            allow_aborts=allow_aborts,
            skip_unsupported=True,
        )
    if len(refusals) == len(wanted):
        raise InputError(
            f"There is no case that {chosen.name} can take, so nothing was written: {refusals[0]}."
        )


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


def joined_suite(outcomes: Sequence[Suite | Skipped]) -> Suite:
    """One suite of all their cases, so that the harness is configured and built only once.

    It lies among the builds, where neither git nor a CMake project that globs for suites finds it.
    """
    suites = [each for each in outcomes if isinstance(each, Suite)]
    cases, skipped = [], [each for each in outcomes if isinstance(each, Skipped)]
    for suite in suites:
        operator = suite.cases[0].operator.name
        cases += [case.renamed(f"{operator}.{case.name}") for case in suite.cases]
        skipped += [Skipped(f"{operator}.{name}", reason) for name, reason in suite.skipped]
    folder = suites[0].folder.parent / ".testgen-build" / f"all-{suites[0].runtime_name}"
    return suites[0]._replace(folder=folder, cases=cases, skipped=skipped)


def write_joined(suite: Suite) -> Path:
    elements = sum(tensor.data.size for case in suite.cases for tensor in case.tensors.values())
    check_suite_size(len(suite.cases), elements, "Run a part, with --operators or --dtype.")
    write(suite, [])
    if not (ignore := suite.folder.with_name(".gitignore")).exists():
        ignore.write_text("*\n")
    return suite.folder
