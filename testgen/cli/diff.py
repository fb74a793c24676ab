"""`testgen diff`."""

import sys
from pathlib import Path
from typing import Any

import click

from testgen.api.diff import diff_model
from testgen.cli.headings import HeadedCommand
from testgen.cli.options import (
    model_input_options,
    option,
    rounding_option,
    run_options,
    runtime_option,
)
from testgen.cli.output import warnings_said
from testgen.cli.report import report
from testgen.cli.values import PATH, given
from testgen.sources.provenance import ModelWarning

_OPTIONS = [
    *model_input_options(),
    option(
        "--observed",
        type=PATH,
        required=True,
        metavar="PATH",
        help="A .npz file, or a folder of .npy, raw or text dumps, named by tensor or layer.",
    ),
    option(
        "--out",
        type=PATH,
        metavar="DIR",
        help="Write a suite here, with a case for each wrong layer.",
    ),
    runtime_option(),
    rounding_option(),
    *(
        each
        for each in run_options()
        if each.name in ("tolerance", "html", "json", "junit", "verbose")
    ),
]


@click.command("diff", cls=HeadedCommand, params=[*_OPTIONS])
@click.argument("model", type=PATH)
def diff_command(model: Path, verbose: bool, **values: Any) -> None:
    """Find the first wrong layer in tensors dumped from a device.

    Each layer is judged from the device's own input, so one bad layer is one finding.

    \b
    Example:
      testgen diff model.tflite --input-data x.npy --observed dumps --html diff.html
    """
    with warnings_said(ModelWarning):
        result = diff_model(model, **given(values))
    report(result, verbose)
    sys.exit(result.exit_status)
