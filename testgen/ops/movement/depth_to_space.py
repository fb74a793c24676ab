"""Spreads each pixel's channels over a square block of pixels, row by row."""

from dataclasses import dataclass

from testgen.errors import InputError
from testgen.model.builtin import Builtin
from testgen.model.ports import Shape
from testgen.ops.movement._depth_blocks import DepthMove, OfImage, add_depth_blocks
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


@dataclass(frozen=True)
class DepthToSpace(DepthMove):
    name = "depth-to-space"
    builtins = (Builtin("DEPTH_TO_SPACE"),)
    from_space = False

    def output_shape(self, shape: Shape) -> Shape:
        (batch, height, width, channels), size = shape, self.block_size
        if channels % size**2:
            raise InputError(
                f"A block of {size}x{size} needs a multiple of {size**2} channels, not {channels}. "
                "Choose another --block-size or --input."
            )
        return batch, height * size, width * size, channels // size**2

    def real(self, x: Array) -> Array:
        blocks = x.reshape(*x.shape[:3], self.block_size, self.block_size, -1)
        return blocks.swapaxes(2, 3).reshape(self.output_shape(x.shape))


SPEC = OperatorSpec(DepthToSpace, "--input 1x4x3x27 --block-size 3 --run", OfImage)
add_depth_blocks(SPEC)
SPEC.add_special_values(OfImage("", DepthToSpace(), (1, 1, 2, 12)))
