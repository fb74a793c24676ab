"""A box cut out of the input."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from testgen.cases.base_recipe import Level
from testgen.cases.covering import LENGTHS, Sizes
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.ports import Shape
from testgen.ops.movement._frameworks import beyond, up_to_rank
from testgen.ops.movement._move import Move
from testgen.ops.movement._settled import (
    along_axis,
    as_constants,
    for_each_axis,
    numbers_from,
    settled_setting,
)
from testgen.ops.movement._sources import add_source_faults, read_at, sources
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_TO_THE_END = -1


@dataclass(frozen=True)
class Slice(Move):
    """With neither setting, it takes the middle half of each axis."""

    name = "slice"
    dtypes = ("int8", "int16", "float32", "int32", "bool")
    builtins = (
        Builtin(
            "SLICE",
            constants=as_constants("begin", "size"),
            micro_check=up_to_rank(5),
            in_tensorflow=beyond(up_to_rank(5), lambda tf, x, params: tf.slice(x, **params)),
        ),
    )

    begin: tuple[int, ...] | None = settled_setting(
        "begin",
        numbers_from(0),
        "The first position on each axis.  [default: 0, or with no --size, the middle half]",
        "The first position on each axis.",
        along_axis("begin"),
    )
    size: tuple[int, ...] | None = settled_setting(
        "size",
        numbers_from(_TO_THE_END),
        "How many to take on each axis, or -1 for all that are left.  [default: -1]",
        "How many to take on each axis, or -1 for all that are left.",
        along_axis("count"),
    )

    def settled(self, shape: Shape) -> dict[str, Shape]:
        if self.begin is None and self.size is None:
            quarters = tuple((length + 1) // 4 for length in shape)
            return {"begin": quarters, "size": tuple((length + 1) // 2 for length in shape)}
        return {
            "begin": for_each_axis("--begin", self.begin, shape, 0),
            "size": for_each_axis("--size", self.size, shape, _TO_THE_END),
        }

    def box(self, shape: Shape) -> tuple[slice, ...]:
        box = []
        for axis, (begin, size) in enumerate(zip(*self.settled(shape).values(), strict=True)):
            end = shape[axis] if size == _TO_THE_END else begin + size
            if not begin < end <= shape[axis]:
                raise InputError(
                    f"Begin {begin} and size {size} do not pick one or more of the {shape[axis]} "
                    f"positions on axis {axis}. Choose another --begin or --size."
                )
            box.append(slice(begin, end))
        return tuple(box)

    def output_shape(self, shape: Shape) -> Shape:
        return tuple(side.stop - side.start for side in self.box(shape))

    def real(self, x: Array) -> Array:
        return x[self.box(x.shape)]


SPEC = OperatorSpec(Slice, "--input 1x8x8x16 --begin 0,2,1,4 --size 1,4,-1,8 --run")


@SPEC.family(FaultClass.AXES, FaultClass.BATCH, FaultClass.DISPATCH)
def every_choice_of_axes() -> Iterator[Recipe]:
    """Kernels join the axes that are whole into longer runs."""
    shape, begin, size = (4, 5, 4, 6), (1, 2, 1, 3), (2, 2, 3, 2)
    for cut in product((0, 1), repeat=4):
        part = Slice(np.where(cut, begin, 0).tolist(), np.where(cut, size, shape).tolist())
        level: Level = "smoke" if cut in ((1, 1, 1, 1), (0, 1, 1, 0)) else "default"
        yield Recipe(f"axes_{''.join(map(str, cut))}", part, shape, level=level)
    for rank in (1, 2, 3, 5, 6):
        part = Slice((1, 1, 0, 1, 2, 1)[-rank:], (1, 2, 2, 2, 2, 3)[-rank:])
        yield Recipe(f"rank_{rank}", part, (2, 3, 3, 3, 4, 5)[-rank:])


@SPEC.family(FaultClass.AXES)
def to_the_end() -> Iterator[Recipe]:
    """A size of -1 on each axis, and boxes in the first corner and the last."""
    shape = (4, 5, 6)
    for axis in range(3):
        size = tuple(_TO_THE_END if at == axis else 2 for at in range(3))
        yield Recipe(f"rest_of_axis_{axis}", Slice((1, 2, 3), size), shape)
    yield Recipe("rest_of_all", Slice((2, 0, 1), (-1, -1, -1)), shape, level="smoke")
    yield Recipe("first_corner", Slice((0, 0, 0), (2, 3, 4)), shape)
    yield Recipe("last_value", Slice((3, 4, 5), (1, 1, 1)), shape)


@SPEC.family(FaultClass.TAILS, FaultClass.ALIGNMENT, FaultClass.NARROW_INTEGERS)
def runs() -> Iterator[Recipe]:
    """They start at every offset within a word, and cross an 8-bit or a 16-bit count."""
    for begin, size in ((1, 1), (2, 4), (3, 7), (4, 16), (1, 19), (0, 35)):
        yield Recipe(f"run_of_{size}", Slice((0, begin), (3, size)), (3, begin + size + 2))
    yield Recipe("begin_past_255", Slice((0, 259), (2, 9)), (2, 270))
    yield Recipe("run_past_255", Slice((0, 1), (2, 259)), (2, 261))
    yield Recipe("rows_past_255", Slice((1, 1), (259, 1)), (260, 2))
    yield Recipe("offsets_past_65535", Slice((1, 2), (301, 219)), (303, 222), level="thorough")


def _arranged(rank: int, rest: int, **factors: Any) -> dict[str, Any]:
    sizes = (2, *(factors[name] for name in _SIDES))[-rank:]
    before, after = zip(*((1, 0), *(factors[f"around_{n}"] for n in _SIDES))[-rank:], strict=True)
    return {
        "input": tuple(map(sum, zip(before, sizes, after, strict=True))),
        "begin": before,
        "size": [-1 if rest >> n & 1 and not after[n] else size for n, size in enumerate(sizes)],
    }


_SIDES = {"batch": (1, 2), "height": Sizes((1, 3)), "width": Sizes((1, 2, 5)), "channels": LENGTHS}
_AROUND = ((0, 0), (0, 0), (1, 0), (0, 1), (2, 1), (3, 0), (1, 4))
SPEC.families.vary(
    {"rank": (1, 2, 3, 4, 4, 5), "rest": range(32), **_SIDES}
    | {f"around_{name}": _AROUND for name in _SIDES},
    _arranged,
)


def _with_sides(k: FaultyKernel, side: Callable[[int, int, int], range]) -> Array:
    """`side` takes an axis's length, begin and count."""
    sides = zip(k.input.shape, k.case.params["begin"], k.right.shape, strict=True)
    return read_at(k, [side(*each) for each in sides])


def _from(k: FaultyKernel, begin: Shape) -> Array:
    return read_at(k, map(range, begin, np.add(begin, k.right.shape)))


def _with_rest(k: FaultyKernel, count: Callable[[int], int]) -> Array:
    """`count` takes the length of an axis whose size is -1."""
    sides = zip(k.input.shape, k.case.params["begin"], k.case.params["size"], strict=True)
    return read_at(k, [range(at, at + (count(n) if size < 0 else size)) for n, at, size in sides])


SPEC.catalogue.traits.append(
    lambda case: {
        "a size of -1": _TO_THE_END in case.params["size"],
        "a whole last axis": case.input.shape[-1] == case.output.shape[-1],
    }
)
add = SPEC.faults_of(FaultClass.AXES)
add("begin is ignored", lambda k: _with_sides(k, lambda _, begin, count: range(count)))
add("the first axis starts at 0", lambda k: _from(k, (0, *k.case.params["begin"][1:])))
add("the last axis starts at 0", lambda k: _from(k, (*k.case.params["begin"][:-1], 0)))
add("begin is read in reverse order", lambda k: _from(k, k.case.params["begin"][::-1]))
add("size is taken for the end", lambda k: _with_sides(k, lambda _, begin, n: range(begin, n)))
add("the box ends where the input does", lambda k: _with_sides(k, lambda n, _, m: range(n - m, n)))
add("a size of -1 takes nothing", lambda k: _with_rest(k, lambda length: 0))
add("a size of -1 takes the axis's whole length", lambda k: _with_rest(k, lambda length: length))
add(
    "the box is copied as one run",
    lambda k: k.input.take(sources(k.case).flat[0] + k.flat_index, mode="wrap"),
)
SPEC.faults_of(FaultClass.NARROW_INTEGERS)(
    "begin is held in uint8", lambda k: _from(k, tuple(n & 255 for n in k.case.params["begin"]))
)
add_source_faults(SPEC)
SPEC.add_special_values(Recipe("", Slice((1, 1)), (5, 8)))
