"""What the random and crossed cases of operators with a window share."""

from typing import Any

from testgen.model.window import Pads

EXPLICIT_PADS: tuple[Pads, ...] = (
    (2, 0, 0, 0),
    (0, 2, 0, 0),
    (0, 0, 3, 0),
    (0, 0, 0, 3),
    (2, 1, 0, 3),
    (1, 1, 2, 2),
)


def around_the_kernel(batch: int, height: int, width: int, channels: int, **row: Any) -> Any:
    """Options whose input has room for the kernel."""
    if row["padding"] == "valid":
        dilation = row.get("dilation", (1, 1))
        reach = [(size - 1) * step + 1 for size, step in zip(row["kernel"], dilation, strict=True)]
        height, width = max(height, reach[0]), max(width, reach[1])
    return {**row, "input": (batch, height, width, channels)}
