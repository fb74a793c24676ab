"""Makes each square block of pixels one pixel, whose channels are those of the block in turn."""

from dataclasses import dataclass

from testgen.errors import InputError
from testgen.model.builtin import Builtin
from testgen.model.ports import Shape
from testgen.ops.movement._blocks import in_blocks
from testgen.ops.movement._depth_blocks import INTO_DEPTH, DepthMove, OfImage, add_depth_blocks
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


@dataclass(frozen=True)
class SpaceToDepth(DepthMove):
    name = "space-to-depth"
    builtins = (Builtin("SPACE_TO_DEPTH"),)
    from_space = True

    def output_shape(self, shape: Shape) -> Shape:
        (batch, height, width, channels), size = shape, self.block_size
        if height % size or width % size:
            raise InputError(
                f"An image of {height}x{width} does not make whole blocks of {size}x{size}. "
                "Choose another --block-size or --input."
            )
        return batch, height // size, width // size, channels * size**2

    def real(self, x: Array) -> Array:
        blocks = in_blocks(x, self.block_size, self.block_size)
        return blocks.transpose(INTO_DEPTH).reshape(self.output_shape(x.shape))


SPEC = OperatorSpec(SpaceToDepth, "--input 1x12x9x3 --block-size 3 --run", OfImage)
add_depth_blocks(SPEC)
SPEC.add_special_values(OfImage("", SpaceToDepth(), (1, 2, 4, 3)))
