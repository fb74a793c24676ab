"""Prints a run's results."""

from textwrap import indent

from testgen.analysis.coverage import coverage_text
from testgen.analysis.measures import (
    measures_text,
    memory_summary,
    models_summary,
    tolerance_summary,
)
from testgen.analysis.operator_table import counts_by_operator, operator_table, table_text
from testgen.cli.output import say, say_by_reason, some
from testgen.run.results import CaseResult, RunResult, Status
from testgen.words import counted

_COSTS_IN_FULL = 12
_MULTIPLICATIONS_WORTH_TIMING = 50_000


def report(run: RunResult, verbose: bool, with_table: bool = False) -> None:
    if verbose or len(run.measured) <= _COSTS_IN_FULL:
        for result in run.results:
            if result.status is Status.PASSED and (verbose or result.cost is not None):
                cost = _time([result]) if result.cost is None else _cost([result])
                figures = ", ".join(filter(None, [cost, measures_text(result) if verbose else ""]))
                say(f"passed {result.name}{figures and ': '}{figures}")
    if run.coverage:
        say("\n".join(coverage_text(run.coverage, verbose)))
    _report_failures(run, verbose)
    _report_skips(run, verbose)
    for note in run.notes:
        say(note, "yellow")
    for reason in run.broken_gates:
        say(reason, "red")
    if run.error:
        say(f"Error: {run.error}", "red", err=True)
    elif run.none_ran:
        say("No case ran, so the run fails.", "red")

    if run.built_only:
        return
    for line in models_summary(run):
        say(line)
    if run.measured:
        _report_costs(run)
    elif (timed := [each for each in run.results if each.nanoseconds]) and (
        verbose or _is_large(timed)
    ):
        say(f"Time of {counted(len(timed), 'passing case')}: {_time(timed)}")
    if verbose and (memory := memory_summary(run)):
        say(memory)
    if tolerance := tolerance_summary(run):
        say(tolerance, "yellow")
    if with_table:
        say(table_text(operator_table({"Cases": counts_by_operator(run)})))
    if run.skip_warning:
        say(run.skip_warning, "yellow")
    say(run.summary, "red" if run.exit_status else "green")


def _report_failures(run: RunResult, verbose: bool) -> None:
    """Each finding once, with a typical case."""
    failures = {result.name: result for result in run.failures}
    for number, finding in enumerate(run.findings, 1):
        say(
            f"Finding {number} of {len(run.findings)}: "
            f"{counted(len(finding.cases), 'failing case')}",
            "red",
        )
        say(indent("\n".join(finding.lines()), "  "))
        in_full = len(finding.cases) if verbose else 1
        for name in finding.cases[:in_full]:
            result = failures[name]
            say(f"  FAILED {name} ({result.kind})", "red")
            say(indent(result.explanation, "    "))
            if verbose and (figures := measures_text(result)):
                say(f"    Measured: {figures}.")
        if rest := finding.cases[in_full:]:
            say(f"  FAILED too: {some(rest)}. --verbose shows each.", "red")
    for result in run.failures:
        if result.finding is None:
            say(f"FAILED {result.name}: {result.message}", "red")


def _report_skips(run: RunResult, verbose: bool) -> None:
    """Cases that do not fit each have their own figures, so one stands as an example."""
    skipped = [result for result in run.results if result.status is Status.SKIPPED]
    too_large = [result for result in skipped if result.kind == "no-memory"]
    if not verbose and len({result.message for result in too_large}) > 1:
        names, first = some([result.name for result in too_large]), too_large[0]
        say(f"Skipped {names}: too large. Of {some([first.name])}: {first.message}", "yellow")
        skipped = [result for result in skipped if result.kind != "no-memory"]
    say_by_reason("Skipped", ((result.name, result.message) for result in skipped))


def _report_costs(run: RunResult) -> None:
    compared = [result for result in run.measured if result.baseline_cost is not None]
    if not compared:
        say(f"Cost of {counted(len(run.measured), 'passing case')}: {_cost(run.measured)}")
        return
    opening = "Still right" if run.exit_status == 0 else "Where it is still right"
    say(
        f"{opening}, and {_change(compared)} ({counted(len(compared), 'case')}, "
        f"{_total(compared):,} now)"
    )
    worst = max(compared, key=lambda result: _total([result]) / (result.baseline_cost or 1))
    if len(compared) > _COSTS_IN_FULL and _total([worst]) > (worst.baseline_cost or 0):
        say(f"  The largest rise is {worst.name}: {_cost([worst])}")


def _total(results: list[CaseResult]) -> int:
    return sum(result.cost or 0 for result in results)


def _cost(results: list[CaseResult]) -> str:
    change = "" if results[0].baseline_cost is None else f", {_change(results)}"
    each = ""
    if all(result.multiplications for result in results):
        each = f" ({_total(results) / _multiplications(results):.1f} for each multiplication)"
    return f"{_total(results):,} {results[0].cost_unit}{change}{each}"


def _multiplications(results: list[CaseResult]) -> int:
    return sum(result.multiplications or 0 for result in results)


def _is_large(results: list[CaseResult]) -> bool:
    return _multiplications(results) >= _MULTIPLICATIONS_WORTH_TIMING * len(results)


def _time(results: list[CaseResult]) -> str:
    nanoseconds = sum(result.nanoseconds or 0 for result in results)
    return f"{nanoseconds / 1e6:.3f} ms (on the host, so noisy)" if nanoseconds else ""


def _change(results: list[CaseResult]) -> str:
    now, before = _total(results), sum(result.baseline_cost or 0 for result in results)
    unit = results[0].cost_unit
    if now == before:
        return f"as many {unit} as the baseline"
    percent = 100 * abs(now - before) / max(before, 1)
    amount = f"{percent:.2g}" if percent < 10 else f"{percent:.0f}"
    return f"{amount}% {'fewer' if now < before else 'more'} {unit} than the baseline"
