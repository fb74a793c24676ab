"""What the harness said of a whole model's layers while they ran."""

from dataclasses import dataclass, field
from typing import NamedTuple


class LayerFault(NamedTuple):
    kind: str
    """A tensor was written `wrong`, or `overwritten`, or a state was `lost` between invokes."""
    invoke: int
    layer: int
    place: int
    """Of that tensor, in the lists of the case's params."""


@dataclass
class WholeRun:
    invokes: int
    arena_bytes: int | None = None
    costs: dict[str, int] = field(default_factory=dict)
    """Of each layer in the first invoke, where the target counts."""
    layers_done: int = 0
    """In all the invokes of the first run."""
    fault: LayerFault | None = None

    def running(self, layer_count: int) -> int | None:
        """The layer in which the first run ended, unless all of them had run."""
        is_midway = self.layers_done < self.invokes * layer_count
        return self.layers_done % layer_count if is_midway else None
