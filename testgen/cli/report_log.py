"""`testgen report`."""

import sys
from pathlib import Path
from typing import Any

import click

from testgen.api.report_log import report_log
from testgen.cli.headings import HeadedCommand
from testgen.cli.options import option, run_options
from testgen.cli.report import report
from testgen.cli.values import PATH, given

_AS_IN_RUN = (
    *("only", "exclude", "junit", "html", "json", "verbose"),
    *("known_failures", "baseline", "save_baseline", "fail_on_skip"),
)
_OPTIONS = [
    option("--baud", type=int, metavar="N", help="The speed of a serial port.  [default: 115200]"),
    option(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="How long a serial port may be silent.  [default: 60]",
    ),
    *(each for each in run_options() if each.name in _AS_IN_RUN),
]


@click.command("report", cls=HeadedCommand, params=[*_OPTIONS])
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("log", type=PATH)
def report_command(folder: Path, log: Path, verbose: bool, **values: Any) -> None:
    """Give a suite's results from a device's log or serial port.

    The suite in DIR must be linked into your firmware, which calls testgen_run_on().

    \b
    Example:
      testgen report suites/conv console.log --junit report.xml
    """
    run = report_log(folder, log, **given(values))
    report(run, verbose)
    sys.exit(run.exit_status)
