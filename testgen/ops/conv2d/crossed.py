"""Cases from the covering arrays, which cross fast-path shapes with second and third conditions.

scripts/cover_conv2d searches for the arrays, and stores them beside this file.
"""

import csv
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from testgen.case import Fault
from testgen.ops.conv2d import FORM
from testgen.ops.conv2d.operator import Conv2D
from testgen.ops.conv2d.traits import Trait, shape_traits
from testgen.ops.shared.families import Line
from testgen.ops.shared.weighted_orders import planned

_AIMS = {
    Fault.PADDING: {Trait.PADDING},
    Fault.AXES: {Trait.UNEQUAL_STRIDES, Trait.UNEQUAL_DILATIONS},
    Fault.TAILS: {Trait.CHANNEL_TAIL, Trait.FILTER_TAIL, Trait.PIXEL_TAIL},
    Fault.BATCH: {Trait.BATCH},
    Fault.DILATION_GROUPS: {Trait.DILATION, Trait.GROUPS},
    Fault.OPTIONAL_BIAS: {Trait.NO_BIAS},
}


def crossed(level: str) -> Iterator[Line]:
    with Path(__file__).with_name(f"crossed_{level}.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        # The name follows from the row alone, so that it outlives changes to the others.
        name = (
            f"crossed_{row['kernel']}_{zlib.crc32(','.join([level, *row.values()]).encode()):08x}"
        )
        options: dict[str, Any] = {**row, "groups": int(row["groups"])}
        options |= {key: row[key] == "1" for key in ("bias", "per_channel", "dyadic")}
        operator, image, weights, values = planned(FORM, options)
        assert isinstance(operator, Conv2D)
        traits = shape_traits(operator.window(image, weights), image, weights, values.bias)
        aims = [fault for fault, needed in _AIMS.items() if needed & traits]
        yield Line(name, options, level, (*aims, *[Fault.CLAMP] * (values.limit != "none")))
