"""`testgen verify`."""

import sys
from pathlib import Path

import click

from testgen.api.verify import verify_suite
from testgen.cli.output import say, some
from testgen.cli.values import PATH
from testgen.oracles import ORACLES
from testgen.words import counted


@click.command("verify")
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--oracle",
    type=click.Choice(ORACLES),
    required=True,
    help="The framework that recomputes the expected outputs.",
)
def verify_command(folder: Path, oracle: str) -> None:
    """Recompute a suite's expected outputs with a framework.

    \b
    Example:
      testgen verify generated/conv2d-tflm --oracle tflite-micro
    """
    result = verify_suite(folder, oracle)
    for name, reason in result.unjudged:
        say(f"Not judged {name}: {reason.partition(';')[0]}.", "yellow")
    for how, names in result.stand_ins.items():
        say(f"Judged {counted(len(names), 'case')} {how}: {some(names)}.", "yellow")
    indirect = len(set(result.agreed) & set().union(*result.stand_ins.values()))
    for name, difference in result.disagreed.items():
        say(f"DIFFERS {name}: {difference}", "red")
    if not result.agreed and not result.disagreed:
        say(f"{oracle} could judge no case, so nothing is verified.", "red")
    say(
        f"{len(result.agreed)} agree, {len(result.disagreed)} differ, "
        f"{len(result.unjudged)} not judged"
        + f". Of those that agree, {indirect} were judged through a stand-in."
        * bool(indirect),
        "red" if result.exit_status else "green",
    )
    sys.exit(result.exit_status)
