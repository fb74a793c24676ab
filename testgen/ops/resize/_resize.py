"""What the two resizes share: their settings, their families, and the faults of their geometry."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from testgen.cases.base_recipe import Level, shape_option
from testgen.cases.covering import Sizes
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.faults import loops
from testgen.faults.catalogue import Traits
from testgen.faults.fault import Faults, Output
from testgen.faults.kernel import FaultyKernel
from testgen.limits import LimitError
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.output_scale import AS_INPUT
from testgen.model.parameters import FLAG, IMAGE, PAIR
from testgen.model.ports import OUTPUT, Port, Shape
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensors
from testgen.model.window import IMAGE_AXES, Pair
from testgen.model.window_settings import both_axes
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array
from testgen.quant.rounding import Rounding

# Beyond it, a position no longer fits 32 bits with 10 bits of fraction.
_LONGEST_SIDE = 1 << 20
MODES: dict[str, dict[str, Any]] = {
    "plain": {},
    "corners": {"align_corners": True},
    "centers": {"half_pixel_centers": True},
}


def resizer(name: str, **more: Any) -> Builtin:
    return Builtin(name, constants={"size": lambda case: case.params["size"]}, **more)


@dataclass(frozen=True)
class Resize(Operator):
    """Its methods take the case's rounding rule, which is None unless codes are interpolated."""

    ports = (Port("input", axes=IMAGE_AXES), OUTPUT)
    output_scale = AS_INPUT

    size: Pair = setting(
        PAIR, (28, 28), "The output's height and width.", Setting(parts=both_axes("output"))
    )
    align_corners: bool = setting(FLAG, False, "Line up the corner pixels of the two images.")
    half_pixel_centers: bool = setting(FLAG, False, "Take each pixel to lie at its centre.")

    def output_shape(self, image: Shape) -> Shape:
        if max(*image[1:3], *self.size) > _LONGEST_SIDE:
            raise LimitError(
                f"A height or width is beyond the limit of {_LONGEST_SIDE:,}. Use a smaller one."
            )
        return (image[0], *self.size, image[3])

    def step(self, source: int, size: int) -> tuple[int, int]:
        """Input pixels for each output pixel, as a fraction."""
        return (source - 1, size - 1) if self.align_corners and size > 1 else (source, size)

    def positions(self, at: Array, step: tuple[int, int], rule: Rounding | None) -> Array:
        """Where these output pixels lie in the input. They may be outside it."""
        raise NotImplementedError

    def sampled(self, image: Array, rows: Array, columns: Array, rule: Rounding | None) -> Array:
        """The output, from the position of each of its rows and columns."""
        raise NotImplementedError

    def grid(self, image: Shape, rule: Rounding | None) -> list[Array]:
        """Those positions."""
        sides = zip(image[1:3], self.size, strict=True)
        return [self.positions(np.arange(size), self.step(n, size), rule) for n, size in sides]

    def resized(self, image: Array, rule: Rounding | None = None) -> Array:
        rows, columns = self.grid(image.shape, rule)
        return self.sampled(image, rows, columns, rule)

    def rebuilt(self, case: Case, tensors: Tensors) -> Case:
        """The output keeps its proportion to an input that is cropped or stretched."""
        sides = self.size, tensors.get("input", case.input).shape[1:3], case.input.shape[1:3]
        height, width = (-(-size * new // old) for size, new, old in zip(*sides, strict=True))
        return Operator.rebuilt(replace(self, size=(height, width)), case, tensors)


@dataclass(frozen=True)
class Image(Recipe):
    input: Shape = shape_option(IMAGE, (1, 14, 14, 8))


_PROPORTIONS = {
    "doubled": ((3, 4), (6, 8)),
    "four_times": ((2, 3), (8, 12)),
    "halved": ((6, 8), (3, 4)),
    "same_size": ((3, 4), (3, 4)),
    "larger": ((3, 5), (7, 11)),
    "smaller": ((11, 7), (4, 5)),
    "higher_and_narrower": ((4, 9), (9, 4)),
    "from_one_pixel": ((1, 1), (3, 2)),
    "to_one_pixel": ((4, 5), (1, 1)),
}


def resize_spec(operator: type[Resize], modes: dict[str, dict[str, Any]]) -> OperatorSpec:
    example = "--input 1x7x7x8 --size 14x14 --half-pixel-centers --run"
    spec = OperatorSpec(operator, example, Image)

    @spec.family(FaultClass.AXES, FaultClass.PADDING, FaultClass.DISPATCH)
    def proportions() -> Iterator[Recipe]:
        """Those that have fast paths, and those that are no whole number, in every mode."""
        for mode, flags in MODES.items():
            for name, (source, size) in _PROPORTIONS.items():
                level: Level = "smoke" if name in ("doubled", "higher_and_narrower") else "default"
                each = operator(size, **flags)
                yield Image(f"{name}_{mode}", each, (1, *source, 2), level=level)

    @spec.family(FaultClass.NARROW_INTEGERS)
    def long_dimensions() -> Iterator[Recipe]:
        """One thin dimension crosses the limit of an 8-bit or a 16-bit index."""
        yield Image("width_past_255", operator((1, 263)), (1, 1, 271, 1))
        yield Image("height_past_255", operator((271, 1), align_corners=True), (1, 263, 1, 1))
        yield Image("channels_past_255", operator((1, 3)), (1, 1, 2, 259))
        yield Image("output_past_65535", operator((131, 127)), (1, 67, 63, 4), level="thorough")

    def arranged(batch: int, height: int, width: int, channels: int, mode: str, **row: Any) -> Any:
        size = row.pop("size", None) or (row.pop("rows"), row.pop("columns"))
        return {**row, **modes[mode], "size": size, "input": (batch, height, width, channels)}

    common = {"channels": Sizes((1, 3, 4, 19)), "mode": tuple(modes), "batch": (1, 3)}
    spec.families.cross(
        {**common, "size": ((4, 6), (3, 2)), "height": (2,), "width": (3,)}, arranged
    )
    sides = dict.fromkeys(("height", "width", "rows", "columns"), Sizes((1, 2, 3, 4, 8, 12)))
    spec.families.vary({**common, **sides, "zero_point": ZERO_POINTS}, arranged)

    spec.catalogue.traits.append(_traits)
    spec.include(loops.CHANNELS, loops.BATCHES, _FAULTS)
    return spec


def _traits(case: Case) -> Traits:
    sides = list(zip(case.input.shape[1:3], case.params["size"], strict=True))
    return {
        "aligned corners": case.params["align_corners"],
        "half-pixel centers": case.params["half_pixel_centers"],
        "twice the input's size": all(size == 2 * source for source, size in sides),
        "a side that shrinks": any(size < source for source, size in sides),
    }


def moving(faulty: Callable[[FaultyKernel, int, Array], Array]) -> Output:
    """`faulty` takes 0 for rows or 1 for columns, and their right positions."""

    def output(k: FaultyKernel) -> Array:
        grid = k.operator.grid(k.input.shape, k.case.rounding)
        rows, columns = (faulty(k, axis, positions) for axis, positions in enumerate(grid))
        return k.finish(k.operator.sampled(k.input, rows, columns, k.case.rounding))

    return output


def _stepping(step: Callable[[FaultyKernel, int], tuple[int, int]]) -> Output:
    """`step` takes the axis."""
    return moving(
        lambda k, axis, at: k.operator.positions(np.arange(len(at)), step(k, axis), k.case.rounding)
    )


def _step(k: FaultyKernel, axis: int) -> Any:
    return k.operator.step(k.input.shape[1 + axis], k.operator.size[axis])


def _with_flags(k: FaultyKernel, corners: bool, centers: bool) -> Array:
    return k.with_settings(align_corners=corners, half_pixel_centers=centers)


_FAULTS = Faults()
add = _FAULTS.adder(FaultClass.DISPATCH)
add("align_corners is ignored", lambda k: k.with_settings(align_corners=False))
add("half_pixel_centers is ignored", lambda k: k.with_settings(half_pixel_centers=False))
add("pixels always lie at their centres", lambda k: _with_flags(k, corners=False, centers=True))
add(
    "the two flags are swapped",
    lambda k: _with_flags(k, k.operator.half_pixel_centers, k.operator.align_corners),
)
add = _FAULTS.adder(FaultClass.AXES)
add("the scales of the height and the width are swapped", _stepping(lambda k, n: _step(k, 1 - n)))
add("the height's scale serves both axes", _stepping(lambda k, n: _step(k, 0)))
add("the scale is inverted", _stepping(lambda k, n: (_step(k, n)[1], max(_step(k, n)[0], 1))))
_FAULTS.adder(FaultClass.PADDING)(
    "positions stop one pixel short of the edge",
    moving(lambda k, axis, at: np.minimum(at, k.input.shape[1 + axis] - 2)),
)
add = _FAULTS.adder(FaultClass.NARROW_INTEGERS)
add("an input position is held in uint8", moving(lambda k, axis, at: np.fmod(at, 256)))
add("an output position is held in uint8", moving(lambda k, axis, at: at[np.arange(len(at)) % 256]))
