"""Prints a run's results."""

from textwrap import indent

from testgen.cli.output import say, say_by_reason, some
from testgen.run.results import RunResult, Status

_FAILURES_IN_FULL = 5


def report(run: RunResult) -> None:
    failures = run.failures
    for result in failures[:_FAILURES_IN_FULL]:
        say(f"FAILED {result.name} ({result.kind})", "red")
        say(indent(result.message, "  "))
    if rest := [result.name for result in failures[_FAILURES_IN_FULL:]]:
        say(f"FAILED {some(rest, 10)}. See one with --only NAME, or all with --junit FILE.", "red")
    skipped = (result for result in run.results if result.status is Status.SKIPPED)
    say_by_reason("Skipped", ((result.name, result.message) for result in skipped))
    for note in run.notes:
        say(note, "yellow")
    if run.error:
        say(f"Error: {run.error}", "red", err=True)
    elif run.none_ran:
        say("No case ran, so the run fails.", "red")

    counts = run.counts
    usual = (Status.PASSED, Status.FAILED)
    summary = ", ".join(f"{counts[s]} {s}" for s in Status if counts[s] or s in usual)
    say(summary, "red" if run.exit_status else "green")
