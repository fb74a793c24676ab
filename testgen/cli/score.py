"""`testgen score`."""

from collections import defaultdict
from pathlib import Path

import click

from testgen.analysis.score import Entry
from testgen.api.score import score_suite
from testgen.cases.formats import DTYPES
from testgen.cli.output import say
from testgen.cli.values import PATH
from testgen.model.fault_class import FaultClass
from testgen.words import counted


@click.command("score")
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--minimize", is_flag=True, help="Keep only the fewest cases that still catch the same faults."
)
@click.option(
    "--out",
    type=PATH,
    metavar="DIR",
    help="The folder for the minimized suite.  [default: in place]",
)
def score_command(folder: Path, minimize: bool, out: Path | None) -> None:
    """Show which known kernel faults a suite would catch.

    \b
    Example:
      testgen score generated/conv2d-reference --minimize --out generated/small
    """
    result = score_suite(folder, minimize, out)
    for operator in dict.fromkeys(entry.operator for entry in result.entries):
        _say_table(operator, [entry for entry in result.entries if entry.operator == operator])
    survivors = defaultdict(list)
    for entry in result.survivors:
        survivors[entry.fault.fault_class, entry.fault.title].append(entry.dtype)
    if survivors:
        say("Survivors")
    for (fault_class, title), dtypes in sorted(survivors.items()):
        say(f"  {fault_class}: {title} ({', '.join(dtypes)})", "yellow")
    total = len(result.entries)
    say(f"Caught {total - len(result.survivors)} of {total}", "yellow" if survivors else "green")
    if result.kept is not None:
        say(
            f"Kept {counted(len(result.kept), 'case')}, and every fault "
            f"that the suite caught, in {out or folder}"
        )


def _say_table(operator: str, entries: list[Entry]) -> None:
    dtypes = [dtype for dtype in DTYPES if any(entry.dtype == dtype for entry in entries)]
    rows = {str(each): [e for e in entries if e.fault.fault_class is each] for each in FaultClass}
    say(f"{operator:<22}" + "".join(f"{dtype:>10}" for dtype in dtypes))
    for title, row in {**rows, "all": entries}.items():
        cells = [[entry for entry in row if entry.dtype == dtype] for dtype in dtypes]
        shares = [f"{sum(bool(e.caught_by) for e in c)}/{len(c)}" if c else "-" for c in cells]
        if row:
            say(f"  {title:<20}" + "".join(f"{share:>10}" for share in shares))
