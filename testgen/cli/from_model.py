"""`testgen from-model`."""

from pathlib import Path
from typing import Any

import click

from testgen.api.from_model import from_model
from testgen.cli.generate import suite_options, write_and_run
from testgen.cli.headings import HeadedCommand
from testgen.cli.options import model_input_options, run_options
from testgen.cli.output import warnings_said
from testgen.cli.values import PATH
from testgen.sources.provenance import ModelWarning

_OPTIONS = suite_options("The suite's folder.  [default: generated/<model>-<runtime>]")


@click.command(
    "from-model", cls=HeadedCommand, params=[*_OPTIONS, *model_input_options(), *run_options()]
)
@click.argument("model", type=PATH)
@click.option("--whole", is_flag=True, help="Also run the model end to end, on several inputs.")
@click.option(
    "--layers",
    metavar="N,N-M,OPERATOR",
    help="Keep only the layers with these indices or operators.",
)
@click.option("--fit", metavar="TARGET", help="Crop each layer until it fits this target's RAM.")
@click.option(
    "--dtype",
    metavar="int8|int16|float32",
    help="The dtype to which a Keras model is converted.  [default: int8]",
)
def from_model_command(model: Path, **values: Any) -> None:
    """Write one case for each layer of a model.

    MODEL is a .tflite file or, with TensorFlow installed, a Keras file or a SavedModel.

    \b
    Example:
      testgen from-model person_detect.tflite --fit microbit --run --target microbit
    """
    with warnings_said(ModelWarning):
        write_and_run(lambda **options: from_model(model, **options), **values)
