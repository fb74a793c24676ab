"""Cases from the covering arrays, which cross fast-path shapes with second and third conditions.

scripts/cover_conv2d searches for the arrays, and stores them beside this file.
"""

import csv
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from testgen.case import Fault
from testgen.ops.conv2d.recipe import Recipe, recipe
from testgen.ops.conv2d.traits import Trait, shape_traits

_AIMS = {
    Fault.PADDING: {Trait.PADDING},
    Fault.AXES: {Trait.UNEQUAL_STRIDES, Trait.UNEQUAL_DILATIONS},
    Fault.TAILS: {Trait.CHANNEL_TAIL, Trait.FILTER_TAIL, Trait.PIXEL_TAIL},
    Fault.BATCH: {Trait.BATCH},
    Fault.DILATION_GROUPS: {Trait.DILATION, Trait.GROUPS},
    Fault.OPTIONAL_BIAS: {Trait.NO_BIAS},
}


def crossed(level: str) -> Iterator[Recipe]:
    with Path(__file__).with_name(f"crossed_{level}.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        # The name follows from the row alone, so that it outlives changes to the others.
        name = (
            f"crossed_{row['kernel']}_{zlib.crc32(','.join([level, *row.values()]).encode()):08x}"
        )
        settings: dict[str, Any] = {**row, "groups": int(row["groups"])}
        settings |= {key: row[key] == "1" for key in ("bias", "per_channel", "dyadic")}
        shape = settings.pop("input"), int(settings.pop("filters")), settings.pop("kernel")
        entry = recipe(name, *shape, level, **settings)
        window = entry.operator.window(entry.input_shape, entry.filter_shape)
        traits = shape_traits(window, entry.input_shape, entry.filter_shape, entry.values.bias)
        aims = [fault for fault, needed in _AIMS.items() if needed & traits]
        yield entry._replace(aims=(*aims, *[Fault.CLAMP] * (entry.values.limit != "none")))
