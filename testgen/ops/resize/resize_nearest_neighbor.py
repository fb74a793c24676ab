"""Resizes NHWC images by copying one input pixel to each output pixel."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from testgen.cases.recipe import Recipe
from testgen.faults.kernel import FaultyKernel
from testgen.model.fault_class import FaultClass
from testgen.ops.resize._resize import MODES, Image, Resize, moving, resize_spec, resizer
from testgen.quant.arrays import Array, round_away
from testgen.quant.rounding import Rounding


@dataclass(frozen=True)
class ResizeNearestNeighbor(Resize):
    name = "resize-nearest-neighbor"
    builtins = (resizer("RESIZE_NEAREST_NEIGHBOR"),)
    signed_zeros = True

    def positions(self, at: Array, step: tuple[int, int], rule: Rounding | None) -> Array:
        """In float32, as TensorFlow has them. Some then fall just short of the exact pixel."""
        scale = np.float32(step[0]) / np.float32(step[1])
        positions: Array = (at + self.half_pixel_centers / 2).astype(np.float32) * scale
        return positions

    def sampled(self, image: Array, rows: Array, columns: Array, rule: Rounding | None) -> Array:
        whole = round_away if self.align_corners else np.floor
        for axis, positions in ((1, rows), (2, columns)):
            image = image.take(whole(positions).astype(np.int64), axis, mode="clip")
        return image

    def real(self, x: Array) -> Array:
        return self.resized(x)


_BOTH_FLAGS = {"align_corners": True, "half_pixel_centers": True}
SPEC = resize_spec(ResizeNearestNeighbor, {**MODES, "both": _BOTH_FLAGS})
SPEC.add_special_values(Image("", ResizeNearestNeighbor((3, 4)), (1, 2, 3, 2)))


@SPEC.family(FaultClass.ROUNDING)
def between_two_pixels() -> Iterator[Recipe]:
    """Exact ties, and the smallest sizes at which float32 picks another pixel than fractions do."""
    yield Image("ties", ResizeNearestNeighbor((7, 9), align_corners=True), (1, 4, 5, 1))
    for mode, source, size in (("plain", 26, 22), ("corners", 14, 23), ("centers", 2, 41)):
        operator = ResizeNearestNeighbor((2, size), **MODES[mode])
        yield Image(f"position_in_float32_{mode}", operator, (1, 2, source, 1))
    yield Image("both_flags", ResizeNearestNeighbor((5, 3), **_BOTH_FLAGS), (1, 4, 7, 2))


def _exactly(k: FaultyKernel, axis: int, positions: Array) -> Array:
    source, size = k.operator.step(k.input.shape[1 + axis], len(positions))
    exact: Array = (np.arange(len(positions)) + k.operator.half_pixel_centers / 2) * source / size
    return exact


add = SPEC.faults_of(FaultClass.ROUNDING)
add("positions are always rounded down", moving(lambda k, axis, at: np.floor(at)))
add("positions are always rounded to the nearest", moving(lambda k, axis, at: round_away(at)))
add(
    "ties go to the even pixel",
    moving(lambda k, axis, at: np.rint(at) if k.operator.align_corners else at),
)
add("positions are exact, and not rounded to float32", moving(_exactly))
add(
    "half a pixel is taken off again, as for bilinear",
    moving(lambda k, axis, at: at - k.operator.half_pixel_centers / 2),
)
SPEC.faults_of(FaultClass.NARROW_INTEGERS, lambda case: case.output.data.itemsize > 1)(
    "the count of channels is taken for that of bytes",
    lambda k: k.where(
        np.arange(k.right.shape[3]) >= k.right.shape[3] // k.right.itemsize, k.unwritten
    ),
)
