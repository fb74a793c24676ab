"""The settings, cases and faults of space-to-batch-nd, and of batch-to-space-nd, which undoes it.

Space is the one or two axes between the batch and the channels. Its margins are the first
operator's paddings, and the second one's crops.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from testgen.cases.base_recipe import BaseRecipe, Level
from testgen.cases.covering import LENGTHS, Sizes
from testgen.cases.recipe import ZERO_POINTS
from testgen.errors import InputError
from testgen.faults.fault import Faults
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import Kind, whole_numbers
from testgen.model.ports import Shape
from testgen.ops.movement._blocks import BlockMove, in_blocks, in_tiles, misplacing
from testgen.ops.movement._padding import PADDINGS
from testgen.ops.movement._settled import settled_setting
from testgen.ops.movement._sources import add_source_faults
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array
from testgen.words import counted

INTO_BATCH = (2, 4, 0, 1, 3, 5)
"""The order of the axes of `in_blocks`: the batch becomes block row, block column, batch."""

_BLOCK = Kind(
    "HxW",
    "one or two whole numbers from 1, such as 2 or 3x1",
    lambda value: whole_numbers(value, (1, 2), 1),
    "array",
)
_SIDES = ("top", "bottom", "left", "right")


def margins_setting(name: str, usual: str) -> Any:
    told = "Before and after each axis between the batch and the channels."
    help = f"{told} That is T,B,L,R for an image.  [default: {usual}]"
    return settled_setting(name, PADDINGS, help, told, lambda side: f"{_SIDES[side]} {name}")


@dataclass(frozen=True)
class BatchMove(BlockMove):
    margins_name: ClassVar[str]

    block_shape: tuple[int, ...] = settled_setting(
        "block_shape",
        _BLOCK,
        "A block's size on each axis between the batch and the channels, or one size for all.",
        "A block's size on each axis between the batch and the channels.",
        lambda axis: f"block {('height', 'width')[axis]}",
        default=(2,),
    )

    def usual_margins(self, space: Shape, block: Shape) -> Shape:
        return (0, 0) * len(space)

    def settled(self, shape: Shape) -> dict[str, Shape]:
        space = shape[1:-1]
        if len(space) not in (1, 2):
            raise InputError(
                f"The input must have the axes [batch, height, width, channels] or "
                f"[batch, length, channels], and is {shape_text(shape)}."
            )
        block = self.block_shape * (len(space) if len(self.block_shape) == 1 else 1)
        margins = getattr(self, self.margins_name)
        if len(block) != len(space) or (margins is not None and len(margins) != 2 * len(space)):
            raise InputError(
                f"An input of {shape_text(shape)} needs a --block-shape "
                f"of {counted(len(space), 'size')}, "
                f"and {2 * len(space)} --{self.margins_name}."
            )
        return {
            "block_shape": block,
            self.margins_name: margins or self.usual_margins(space, block),
        }

    def as_for_image(self, shape: Shape) -> tuple[Shape, Shape]:
        """The block's height and width, and the four margins. A single axis is the height."""
        block, margins = self.settled(shape).values()
        return (*block, 1)[:2], (*margins, 0, 0)[:4]


def constants_with(margins: str) -> dict[str, Callable[[Case], Any]]:
    return {
        "block_shape": lambda case: case.params["block_shape"],
        margins: lambda case: np.reshape(case.params[margins], (-1, 2)),
    }


def with_margins(x: Array, margins: Shape, fill: int = 0) -> Array:
    """As an image of four axes."""
    image = x.reshape(*x.shape[:2], -1, x.shape[-1])
    return np.pad(image, ((0, 0), margins[:2], margins[2:], (0, 0)), constant_values=fill)


def add_batch_blocks(spec: OperatorSpec) -> None:
    operator: Any = spec.operator

    def arranged(block: Shape, margins: Shape, shape: Shape) -> dict[str, Any]:
        """`shape` has the image's batch and channels, and between them counts blocks."""
        batch, *counts, channels = shape
        space = np.multiply(counts, block) - margins[::2] - margins[1::2]
        image, batched = (batch, *space.tolist(), channels), (batch * math.prod(block), *shape[1:])
        source = image if operator.from_space else batched
        return {"input": source, "block_shape": block, operator.margins_name: margins}

    def recipe(name: str, *arrangement: Shape, level: Level = "default", **more: str) -> BaseRecipe:
        options = {**arranged(*arrangement), "level": level, **more}
        return spec.recipe.from_options(name, operator, options)

    none = (0, 0, 0, 0)

    @spec.family(FaultClass.AXES, FaultClass.BATCH, FaultClass.DISPATCH)
    def every_block() -> Iterator[BaseRecipe]:
        """Square and oblong, for one image and for several."""
        for block in ((1, 1), (2, 2), (1, 3), (3, 1), (2, 3), (4, 2)):
            level: Level = "smoke" if block == (2, 3) else "default"
            yield recipe(f"block_{shape_text(block)}", block, none, (3, 2, 3, 2), level=level)
        yield recipe("one_image", (2, 2), none, (1, 3, 2, 5))
        yield recipe("one_block", (3, 1), none, (1, 1, 1, 1))
        yield recipe("one_axis", (3,), (0, 0), (2, 4, 5))

    @spec.family(FaultClass.PADDING, FaultClass.ZERO_POINT)
    def every_margin() -> Iterator[BaseRecipe]:
        """Each side alone, less than a block and more, and as round a dilated convolution."""
        for at, side in enumerate(_SIDES):
            for width in (1, 4):
                margins = tuple(width * (n == at) for n in range(4))
                yield recipe(f"{side}_{width}", (2, 3), margins, (2, 4, 3, 2))
        yield recipe("all_sides", (3, 2), (1, 3, 2, 1), (2, 3, 4, 3), level="smoke")
        yield recipe("dilation_2", (2, 2), (2, 3, 2, 3), (1, 5, 6, 4), zero_point="lowest")
        yield recipe("one_pixel", (3, 3), (1, 1, 2, 0), (1, 1, 1, 3), zero_point="highest")
        yield recipe("block_1x1_with_margins", (1, 1), (1, 0, 2, 1), (2, 3, 5, 2))
        yield recipe("one_axis_before", (2,), (3, 0), (2, 5, 3))
        yield recipe("one_axis_after", (4,), (1, 2), (1, 3, 5))

    @spec.family(FaultClass.TAILS, FaultClass.NARROW_INTEGERS)
    def runs() -> Iterator[BaseRecipe]:
        """Kernels copy a pixel at once. Runs and counts cross an 8-bit or a 16-bit limit."""
        for channels in (1, 4, 7, 16, 19, 259):
            yield recipe(f"channels_{channels}", (2, 2), none, (1, 1, 2, channels))
        yield recipe("margins_of_19_channels", (2, 2), (1, 0, 0, 1), (1, 2, 2, 19))
        yield recipe("margin_past_255", (1, 2), (0, 0, 259, 0), (1, 1, 134, 1))
        yield recipe("batch_past_255", (2, 2), none, (67, 1, 2, 1))
        yield recipe("offsets_past_65535", (2, 2), none, (1, 67, 65, 4), level="thorough")

    def drawn(axes: int, padded: bool, zero_point: str, **factors: Any) -> dict[str, Any]:
        block = (factors["block_height"], factors["block_width"])[:axes]
        margins = tuple(factors[side] * padded for side in _SIDES)[: 2 * axes]
        lengths = np.add((factors["height"], factors["width"])[:axes], margins[::2]) + margins[1::2]
        shape = (factors["batch"], *(-(-lengths // block)).tolist(), factors["channels"])
        return {**arranged(block, margins, shape), "zero_point": zero_point}

    spec.families.vary(
        {"axes": (1, 2, 2), "padded": (False, True), "zero_point": ZERO_POINTS}
        | {"batch": (1, 1, 2, 3), "height": Sizes((1, 7)), "width": Sizes((1, 9))}
        | {"channels": LENGTHS, "block_height": (1, 2, 2, 3, 4), "block_width": (1, 2, 2, 3, 4)}
        | dict.fromkeys(_SIDES, (0, 0, 1, 2, 5)),
        drawn,
    )
    spec.catalogue.traits.append(
        lambda case: {
            operator.margins_name: any(case.params[operator.margins_name]),
            "an oblong block": len({*case.params["block_shape"]}) > 1,
        }
    )
    spec.include(_FAULTS)
    add_source_faults(spec)


def _moving(
    order: Shape = INTO_BATCH,
    cut: Callable[[Array, int, int], Array] = in_blocks,
    leading: Callable[[Shape], Shape] = lambda margins: margins[::2],
) -> Callable[[FaultyKernel], Array]:
    """`leading` takes the four margins, and gives the top and the left one that the kernel uses."""

    def move(places: Array, case: Case) -> Array:
        operator: Any = case.operator
        block, margins = operator.as_for_image(case.input.shape)
        totals = np.add(margins[::2], margins[1::2])
        before = np.minimum(leading(margins), totals)
        used = tuple(np.stack([before, totals - before], 1).ravel())
        return cut(with_margins(places, used, -1), *block).transpose(order)

    return misplacing(move)


_FAULTS = Faults()
add = _FAULTS.adder(FaultClass.BATCH)
add(
    "the batch is ordered by image first, and then by place in a block", _moving((0, 2, 4, 1, 3, 5))
)
add = _FAULTS.adder(FaultClass.AXES)
add("a block's rows and columns are swapped", _moving((4, 2, 0, 1, 3, 5)))
add("the blocks are taken column by column", _moving((2, 4, 0, 3, 1, 5)))
add("a block's pixels come from whole tiles of the image", _moving(cut=in_tiles))
add = _FAULTS.adder(FaultClass.PADDING)
add("the top margin is ignored", _moving(leading=lambda margins: (0, margins[2])))
add("the left margin is ignored", _moving(leading=lambda margins: (margins[0], 0)))
add("before and after are swapped", _moving(leading=lambda margins: margins[1::2]))
add("the bottom margin is read for the left one", _moving(leading=lambda margins: margins[:2]))
_FAULTS.adder(FaultClass.NARROW_INTEGERS)(
    "a margin is held in uint8", _moving(leading=lambda each: (each[0] & 255, each[2] & 255))
)
