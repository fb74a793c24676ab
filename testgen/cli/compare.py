"""`testgen compare`."""

from pathlib import Path
from typing import Any

import click

from testgen.analysis.compare import Comparison
from testgen.api.compare import compare_conventions
from testgen.cli.output import say
from testgen.cli.values import PATH, given
from testgen.quant.arrays import Array


@click.command("compare")
@click.argument("data", metavar="FILE.npy", type=PATH)
@click.option(
    "--quant",
    metavar="TYPE",
    help="The type of quantization.  [default: per-tensor, and asymmetric where a "
    "convention has that]",
)
@click.option("--axis", type=int, help="The axis of per-channel scales.  [default: 0]")
@click.option("--bits", type=int, help="The width of the codes.  [default: 8]")
@click.option("--narrow-range", is_flag=True, help="Leave the lowest code out.")
@click.option("--reduce-range", is_flag=True, help="Use one bit less, as PyTorch can.")
@click.option("--group-size", type=int, help="How many of a channel's values share a scale.")
@click.option(
    "--against",
    metavar="NAME",
    help="Count the codes that differ from this convention's.  [default: tflite]",
)
def compare_command(data: Path, **options: Any) -> None:
    """Show how each convention quantizes your tensor.

    \b
    Example:
      testgen compare weights.npy --quant per-channel-symmetric --narrow-range
    """
    rows = compare_conventions(data, **given(options))
    table = [("convention", "type", "scale", "zero point", "SNR dB", "codes that differ")]
    table += [_cells(row) for row in rows if row.quantized is not None]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in table:
        say("  ".join(map(str.ljust, cells, widths)).rstrip())
    say(f"Codes are compared with {table[1][0]}'s, each counted from its type's lowest.")
    for row in rows:
        if row.refusal:
            say(f"No {row.convention}: {row.refusal}", "yellow")


def _cells(row: Comparison) -> tuple[str, str, str, str, str, str]:
    assert row.quantized is not None
    tensor, differing = row.quantized, f"{row.differing:,} of {row.quantized.data.size:,}"
    parameters = _span(tensor.scale, ".9g"), _span(tensor.zero_point, "d")
    return row.convention, tensor.dtype, *parameters, f"{row.snr_db:.2f}", differing


def _span(values: Array, form: str) -> str:
    return " to ".join(format(end, form) for end in dict.fromkeys((values.min(), values.max())))
