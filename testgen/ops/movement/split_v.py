"""Cuts the input along an axis into outputs of given sizes, each with the input's scale."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np

from testgen.cases.base_recipe import Level
from testgen.cases.covering import Sizes
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.limits import check_size
from testgen.model.axis import from_zero
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.ports import INPUT, Port, PortKind, Shape
from testgen.model.tensor import Tensors
from testgen.ops.movement._axis import in_model, model_axis_setting, with_size
from testgen.ops.movement._cutting import add_cutting_faults, starting_at
from testgen.ops.movement._move import Move
from testgen.ops.movement._settled import as_constants, numbers_from, settled_setting
from testgen.ops.movement._stacks import MOST_TENSORS
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_THE_REST = -1


@dataclass(frozen=True)
class SplitV(Move):
    name = "split-v"
    dtypes = ("int8", "int16", "float32", "int32")
    ports = (INPUT, Port("output", PortKind.OUTPUT, most=MOST_TENSORS))
    builtins = (
        Builtin(
            "SPLIT_V",
            constants={**as_constants("size_splits"), "axis": lambda case: in_model(case, "axis")},
            more_fields={"num_splits": lambda case: len(case.outputs)},
        ),
    )

    size_splits: tuple[int, ...] | None = settled_setting(
        "size_splits",
        numbers_from(_THE_REST),
        "Each output's size along the axis. One may be -1, for what is left.  "
        "[default: a third, and the rest]",
        "Each output's size along the axis. One may be -1, for what is left.",
        lambda number: f"size of output {number}",
    )
    axis: int = model_axis_setting(
        -1, "The axis to cut.", lambda split, shape: from_zero(split.axis, shape)
    )

    def settled(self, shape: Shape) -> dict[str, Shape]:
        if self.size_splits is not None:
            return {"size_splits": self.size_splits}
        length = shape[from_zero(self.axis, shape)]
        third = (length + 1) // 3
        return {"size_splits": (third, length - third) if third else (length,)}

    def lengths(self, shape: Shape) -> list[int]:
        """Of the outputs along the axis."""
        axis, sizes = from_zero(self.axis, shape), self.settled(shape)["size_splits"]
        if len(sizes) > MOST_TENSORS:
            raise InputError(f"There can be {MOST_TENSORS} outputs at most, not {len(sizes)}.")
        rest = shape[axis] - sum(size for size in sizes if size != _THE_REST)
        lengths = [rest if size == _THE_REST else size for size in sizes]
        if sum(lengths) != shape[axis] or min(lengths) < 1:
            raise InputError(
                f"The {shape[axis]} positions along axis {axis} do not make parts of "
                f"{','.join(map(str, sizes))}, with none empty. Choose other --size-splits."
            )
        return lengths

    def output_shape(self, shape: Shape) -> list[Shape]:
        return [with_size(shape, from_zero(self.axis, shape), n) for n in self.lengths(shape)]

    def real(self, x: Array) -> list[Array]:
        return np.split(x, list(accumulate(self.lengths(x.shape)))[:-1], self.axis)

    def rebuilt(self, case: Case, tensors: Tensors) -> Case:
        """The sizes and the input's length follow each other, so that a shrinker can change one."""
        source, sizes = tensors.get("input", case.input), self.size_splits
        axis = from_zero(self.axis, source.shape)
        length = source.shape[axis]
        if sizes is None or min(sizes) < 1 or sum(sizes) == length:
            return Move.rebuilt(self, case, tensors)
        if sizes != case.params["size_splits"]:
            check_size("The input", with_size(source.shape, axis, sum(sizes)))
            resized = source.data.take(np.arange(sum(sizes)) % length, axis)
            return Move.rebuilt(self, case, {"input": source.with_data(resized)})
        ends = [end for end in accumulate(sizes[:-1]) if end < length]
        fitted = tuple(np.diff([0, *ends, length]).tolist())
        return Move.rebuilt(replace(self, size_splits=fitted), case, tensors)


SPEC = OperatorSpec(SplitV, "--input 1x8x8x12 --size-splits 3,-1,4 --run")


def _cut(name: str, shape: Shape, axis: int, sizes: Shape, level: Level = "default") -> Recipe:
    whole = with_size(shape, axis % len(shape), sum(sizes))
    return Recipe(name, SplitV(sizes, axis), whole, level=level)


@SPEC.family(FaultClass.AXES, FaultClass.BATCH)
def every_axis() -> Iterator[Recipe]:
    """All sizes differ, so that no axis and no output can stand in for another."""
    for rank in range(1, 7):
        for axis in range(rank) if rank < 5 else (1, rank - 1):
            level: Level = "smoke" if rank == 3 else "default"
            shape = (2, 2, 3, 2, 4, 5)[-rank:]
            yield _cut(f"rank_{rank}_axis_{axis}", shape, axis, (3, 1, 2), level)
    for back in range(1, 4):
        yield _cut(f"axis_minus_{back}", (2, 4, 5), -back, (1, 3, 2))


@SPEC.family(FaultClass.AXES, FaultClass.DISPATCH)
def the_rest() -> Iterator[Recipe]:
    """A size of -1 in each place."""
    for place, sizes in enumerate(((-1, 3, 2), (3, -1, 2), (3, 2, -1))):
        yield Recipe(f"rest_in_output_{place}", SplitV(sizes, 1), (2, 9, 3))


@SPEC.family(FaultClass.TAILS, FaultClass.NARROW_INTEGERS)
def every_count() -> Iterator[Recipe]:
    """One output to sixteen, and runs that cross the limit of an 8-bit or a 16-bit count."""
    for count in (1, 2, 4, 5, 9, 16):
        sizes = (5, 2, 7, 1, 16, 3, 4, 19) * 2
        level: Level = "smoke" if count == 5 else "default"
        yield _cut(f"outputs_{count}", (3, 1), 1, sizes[:count], level)
    yield _cut("equal_parts", (3, 1), 1, (4, 4, 4))
    yield _cut("run_past_255", (2, 1), 1, (259, 3, 261))
    yield _cut("rows_past_255", (259, 1), 1, (1, 2))
    yield _cut("run_past_65535", (1, 221), 0, (301, 2), "thorough")


def _arranged(size: int, count: int, axis: int, rest: int, rows: int, inner: int) -> dict[str, Any]:
    sizes = [1 + (size - 1 + 7 * n * n) % 19 for n in range(count)]
    return {
        "input": with_size((rows, 2, inner), axis % 3, sum(sizes)),
        "size_splits": [_THE_REST if n == rest else size for n, size in enumerate(sizes)],
        "axis": axis,
    }


SPEC.families.vary(
    {
        "size": Sizes((1, 2, 3, 4, 8, 16, 19)),
        "count": Sizes((1, 2, 3, 4, 10)),
        "axis": range(-3, 3),
        "rest": range(-6, 3),
        "rows": (1, 3),
        "inner": Sizes((1, 3, 4)),
    },
    _arranged,
)

add_cutting_faults(SPEC)
SPEC.catalogue.traits.append(
    lambda case: {
        "outputs of unequal sizes": len({tensor.shape for tensor in case.outputs.values()}) > 1,
        "a size of -1": _THE_REST in case.params["size_splits"],
    }
)
add = SPEC.faults_of(FaultClass.AXES)
add("each output starts as if all had its size", starting_at(lambda n, lengths: n * lengths[n]))
add("each output starts as if all had the first's size", starting_at(lambda n, each: n * each[0]))
add(
    "each output starts at the last one's size, not at the sum so far",
    starting_at(lambda n, lengths: lengths[n - 1] if n else 0),
)
SPEC.faults_of(FaultClass.NARROW_INTEGERS)(
    "an output's start is held in uint8", starting_at(lambda n, lengths: sum(lengths[:n]) & 255)
)
SPEC.add_special_values(_cut("", (2, 1), 1, (9, 10)))
