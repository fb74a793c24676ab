"""Interleaves the images of a batch as the pixels of blocks, and crops the result."""

import math
from dataclasses import dataclass

from testgen.cases.base_recipe import shape_option
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.model.builtin import Builtin
from testgen.model.parameters import SHAPE
from testgen.model.ports import Shape
from testgen.ops.movement._batch_blocks import (
    BatchMove,
    add_batch_blocks,
    constants_with,
    margins_setting,
)
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


@dataclass(frozen=True)
class BatchToSpaceNd(BatchMove):
    name = "batch-to-space-nd"
    builtins = (Builtin("BATCH_TO_SPACE_ND", constants=constants_with("crops")),)
    from_space = False
    margins_name = "crops"

    crops: tuple[int, ...] | None = margins_setting("crops", "none")

    def output_shape(self, shape: Shape) -> Shape:
        block, crops = self.settled(shape).values()
        if shape[0] % math.prod(block):
            raise InputError(
                f"A block of {shape_text(block)} needs a batch that is a multiple of "
                f"{math.prod(block)}, not {shape[0]}. Choose another --block-shape or --input."
            )
        space = []
        for axis, size in enumerate(block):
            length = shape[axis + 1] * size
            space.append(length - crops[2 * axis] - crops[2 * axis + 1])
            if space[-1] < 1:
                raise InputError(
                    f"The crops leave none of the {length} positions on axis {axis + 1}. "
                    "Choose smaller --crops."
                )
        return (shape[0] // math.prod(block), *space, shape[-1])

    def real(self, x: Array) -> Array:
        shape = self.output_shape(x.shape)
        (rows, columns), (top, bottom, left, right) = self.as_for_image(x.shape)
        blocks = x.reshape(rows, columns, shape[0], x.shape[1], -1, shape[-1])
        image = blocks.transpose(2, 3, 0, 4, 1, 5).reshape(
            shape[0], x.shape[1] * rows, -1, shape[-1]
        )
        return image[:, top : -bottom or None, left : -right or None].reshape(shape)


@dataclass(frozen=True)
class OfBatch(Recipe):
    input: Shape = shape_option(SHAPE, (4, 7, 7, 8))


SPEC = OperatorSpec(
    BatchToSpaceNd, "--input 6x4x3x3 --block-shape 2x3 --crops 0,0,1,1 --run", OfBatch
)
add_batch_blocks(SPEC)
SPEC.add_special_values(OfBatch("", BatchToSpaceNd(), (4, 1, 2, 3)))
