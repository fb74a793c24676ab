"""`testgen known-failures`."""

from pathlib import Path

import click

from testgen.analysis.known_failures import KnownFailures
from testgen.cli.output import say
from testgen.cli.values import PATH
from testgen.suite.read import read_suite


@click.command("known-failures")
@click.argument("file", type=PATH)
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--target",
    metavar="NAME",
    default="host",
    help="The target whose entries count.  [default: host]",
)
def known_failures_command(file: Path, folder: Path, target: str) -> None:
    """Show which of a suite's cases a file of known failures covers.

    A case that is listed by its name must fail, and one that a condition or a glob takes in may.

    \b
    Example:
      testgen known-failures known.txt generated/conv2d-cmsis-nn --target mps2-an386
    """
    suite, label = read_suite(folder), folder.resolve().name.replace(".", "_")
    # Under its label, so that the lines for a run of several suites hold too.
    labelled = [case.in_joined_suite(label, "") for case in suite.cases]
    identifiers = {case.name: case.identifier for case in labelled}
    covered = KnownFailures(file).covered(suite._replace(cases=labelled, labels=(label,)), target)
    must = {name for entry, names in covered.items() for name in names if entry.is_one_name(name)}
    for name in dict.fromkeys(name for names in covered.values() for name in names):
        say(f"{'must' if name in must else 'may'} fail: {identifiers[name]}")
