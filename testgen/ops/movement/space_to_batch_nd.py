"""Pads an image, and makes a smaller one of the pixels at each place in its blocks."""

import math
from dataclasses import dataclass

from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults.fault import has_zero_points
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import MicroDefect
from testgen.model.ports import Shape
from testgen.ops.movement._batch_blocks import (
    INTO_BATCH,
    BatchMove,
    add_batch_blocks,
    constants_with,
    margins_setting,
    with_margins,
)
from testgen.ops.movement._blocks import in_blocks
from testgen.ops.movement._sources import sources
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_PADS_WITH_UNSET_MEMORY = MicroDefect(
    lambda case: any(case.params["paddings"]),
    "TFLite Micro pads with a byte of its arena that it never sets",
    varies=True,
)


@dataclass(frozen=True)
class SpaceToBatchNd(BatchMove):
    name = "space-to-batch-nd"
    builtins = (
        Builtin(
            "SPACE_TO_BATCH_ND",
            constants=constants_with("paddings"),
            micro_defects=(_PADS_WITH_UNSET_MEMORY,),
        ),
    )
    from_space = True
    margins_name = "paddings"

    paddings: tuple[int, ...] | None = margins_setting("paddings", "what fills the last block")

    def usual_margins(self, space: Shape, block: Shape) -> Shape:
        return tuple(pad for n, size in zip(space, block, strict=True) for pad in (0, -n % size))

    def output_shape(self, shape: Shape) -> Shape:
        block, pads = self.settled(shape).values()
        counts = []
        for axis, size in enumerate(block):
            length = pads[2 * axis] + shape[axis + 1] + pads[2 * axis + 1]
            if length % size:
                raise InputError(
                    f"With its padding, axis {axis + 1} has {length} positions, which do not make "
                    f"whole blocks of {size}. Choose another --block-shape or --paddings."
                )
            counts.append(length // size)
        return (shape[0] * math.prod(block), *counts, shape[-1])

    def real(self, x: Array) -> Array:
        block, pads = self.as_for_image(x.shape)
        blocks = in_blocks(with_margins(x, pads), *block)
        return blocks.transpose(INTO_BATCH).reshape(self.output_shape(x.shape))


SPEC = OperatorSpec(SpaceToBatchNd, "--input 1x8x7x3 --block-shape 2x3 --paddings 0,0,1,1 --run")
add_batch_blocks(SPEC)
SPEC.faults_of(FaultClass.PADDING)(
    "the padding is never written", lambda k: k.where(sources(k.case) < 0, k.unwritten)
)
add = SPEC.faults_of(FaultClass.ZERO_POINT, has_zero_points)
add("padding holds code 0, not the zero point", lambda k: k.where(sources(k.case) < 0, 0))
add("padding holds minus the zero point", lambda k: k.where(sources(k.case) < 0, -k.zero_point))
SPEC.add_special_values(Recipe("", SpaceToBatchNd(), (1, 2, 4, 3)))
