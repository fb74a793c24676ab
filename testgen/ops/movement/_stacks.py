"""The cases of pack, which makes a stack of like tensors, and of unpack, which undoes it."""

from collections.abc import Callable, Iterator
from typing import Any

from testgen.cases.base_recipe import BaseRecipe, Level
from testgen.cases.covering import LENGTHS, Sizes
from testgen.model.fault_class import FaultClass
from testgen.model.ports import Shape
from testgen.ops.spec import OperatorSpec

MOST_TENSORS = 100
"""The harness guards a little more than this on the host."""

Arrange = Callable[[Shape, int, int], dict[str, Any]]
"""A recipe's options, from one tensor's shape, their number and the stack's axis."""


def add_stack_families(spec: OperatorSpec, arrange: Arrange) -> None:
    def recipe(name: str, shape: Shape, count: int, axis: int, level: Level = "default") -> Any:
        options = {**arrange(shape, count, axis), "level": level}
        return spec.recipe.from_options(name, spec.operator, options)

    @spec.family(FaultClass.AXES, FaultClass.BATCH)
    def every_axis() -> Iterator[BaseRecipe]:
        """From scalars up. All sizes differ, so that no axis can stand in for another."""
        for rank in range(1, 7):
            shape = (2, 2, 2, 4, 5)[6 - rank :]
            for axis in range(rank) if rank < 5 else (1, rank - 1):
                level: Level = "smoke" if rank == 3 else "default"
                yield recipe(f"rank_{rank}_axis_{axis}", shape, 3, axis, level)
        for back in range(1, 5):
            yield recipe(f"axis_minus_{back}", (2, 4, 5), 3, -back)

    @spec.family(FaultClass.TAILS, FaultClass.NARROW_INTEGERS)
    def every_count() -> Iterator[BaseRecipe]:
        """One tensor to sixteen, and runs that cross the limit of an 8-bit or a 16-bit count."""
        for count in (1, 2, 4, 5, 9, 16):
            yield recipe(f"tensors_{count}", (3, 7), count, 1, "smoke" if count == 5 else "default")
        for count in (2, 4):  # Vector units have instructions that interleave so many.
            yield recipe(f"interleaved_{count}", (35,), count, 1)
        yield recipe("run_of_16", (2, 16), 3, 1)
        yield recipe("run_past_255", (2, 259), 2, 1)
        yield recipe("rows_past_255", (259,), 2, 1)
        yield recipe("run_past_65535", (301, 221), 2, 0, "thorough")

    def drawn(rank: int, count: int, place: int, **sizes: int) -> dict[str, Any]:
        axis = place % (2 * rank + 2) - rank - 1
        return arrange(tuple(sizes.values())[3 - rank :], count, axis)

    spec.families.vary(
        {
            "rank": (0, 1, 1, 2, 2, 3, 3, 3),
            "count": Sizes((1, 2, 3, 4, 10)),
            "place": range(24),
            "batch": (1, 3),
            "rows": Sizes((1, 2, 5)),
            "columns": LENGTHS,
        },
        drawn,
    )
