"""The setting, cases and faults of space-to-depth, and of depth-to-space, which undoes it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from testgen.cases.base_recipe import BaseRecipe, Level, shape_option
from testgen.cases.covering import LENGTHS, Sizes
from testgen.cases.recipe import Recipe
from testgen.faults import loops
from testgen.faults.fault import Faults
from testgen.faults.kernel import FaultyKernel
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import COUNT, IMAGE, Parameter
from testgen.model.ports import INPUT, OUTPUT, Shape
from testgen.model.settings import Setting, setting
from testgen.model.window import IMAGE_AXES
from testgen.ops.movement._blocks import BlockMove, in_blocks, in_tiles, misplacing
from testgen.ops.movement._sources import add_source_faults
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

INTO_DEPTH = (0, 1, 3, 2, 4, 5)
"""The order of the axes of `in_blocks`: the channels become block row, block column, channel."""


class _BlockSize(Setting):
    def alternatives(self, setting: Parameter, case: Case) -> tuple[Any, ...]:
        return 1, 2, 3, 4


@dataclass(frozen=True)
class DepthMove(BlockMove):
    ports = (INPUT._replace(axes=IMAGE_AXES), OUTPUT)

    block_size: int = setting(COUNT, 2, "The height and width of a block.", _BlockSize())


@dataclass(frozen=True)
class OfImage(Recipe):
    input: Shape = shape_option(IMAGE, (1, 14, 14, 8))


def add_depth_blocks(spec: OperatorSpec) -> None:
    operator: Any = spec.operator

    def arranged(block_size: int, batch: int, rows: int, columns: int, channels: int) -> Any:
        """`rows` and `columns` count blocks, and `channels` are the image's."""
        image = (batch, rows * block_size, columns * block_size, channels)
        deep = (batch, rows, columns, channels * block_size**2)
        return {"input": image if operator.from_space else deep, "block_size": block_size}

    def recipe(name: str, block_size: int, shape: Shape, level: Level = "default") -> BaseRecipe:
        options = {**arranged(block_size, *shape), "level": level}
        return spec.recipe.from_options(name, operator, options)

    @spec.family(FaultClass.AXES, FaultClass.BATCH, FaultClass.DISPATCH)
    def every_block_size() -> Iterator[BaseRecipe]:
        """With one block, one row or column of them, one channel, and several of each."""
        for size in (1, 2, 3, 4):
            level: Level = "smoke" if size in (2, 3) else "default"
            yield recipe(f"block_{size}", size, (3, 2, 3, 5), level)
            yield recipe(f"block_{size}_alone", size, (1, 1, 1, 3))
            yield recipe(f"block_{size}_one_channel", size, (1, 3, 5, 1))
        yield recipe("one_row", 2, (2, 1, 5, 3))
        yield recipe("one_column", 2, (2, 5, 1, 3))
        yield recipe("block_8", 8, (1, 2, 2, 2))

    @spec.family(FaultClass.TAILS, FaultClass.NARROW_INTEGERS)
    def runs() -> Iterator[BaseRecipe]:
        """Kernels copy a block's row at once. Runs and counts cross an 8-bit or a 16-bit limit."""
        for channels in (2, 4, 7, 8, 16, 19):
            yield recipe(f"channels_{channels}", 2, (1, 2, 3, channels))
        yield recipe("one_channel_wide", 2, (1, 2, 19, 1))
        yield recipe("run_past_255", 2, (1, 1, 2, 131))
        yield recipe("columns_past_255", 2, (1, 1, 259, 1))
        yield recipe("rows_past_255", 2, (1, 259, 2, 1))
        yield recipe("offsets_past_65535", 2, (1, 67, 65, 4), "thorough")

    space = {"block_size": (1, 2, 2, 2, 3, 4), "batch": (1, 2), "channels": LENGTHS}
    spec.families.vary({**space, "rows": Sizes((1, 2, 4)), "columns": Sizes((1, 3, 6))}, arranged)
    spec.catalogue.traits.append(lambda case: {f"block size {case.params['block_size']}": True})
    spec.include(_FAULTS, loops.FIRST_INPUT)
    add_source_faults(spec)


def _in_order(*order: int, cut: Any = in_blocks) -> Callable[[FaultyKernel], Array]:
    return misplacing(lambda x, case: cut(x, *[case.params["block_size"]] * 2).transpose(order))


_FAULTS = Faults()
add = _FAULTS.adder(FaultClass.AXES)
add(
    "the depth is ordered by channel first, as in PyTorch's pixel shuffle",
    _in_order(0, 1, 3, 5, 2, 4),
)
add("a block's rows and columns are swapped", _in_order(0, 1, 3, 4, 2, 5))
add("the blocks are taken column by column", _in_order(0, 3, 1, 2, 4, 5))
add("a block's pixels come from whole tiles of the image", _in_order(*INTO_DEPTH, cut=in_tiles))
add(
    "the image's height and width are swapped",
    misplacing(
        lambda x, case: in_blocks(
            x.reshape(x.swapaxes(1, 2).shape), *[case.params["block_size"]] * 2
        ).transpose(INTO_DEPTH)
    ),
)
