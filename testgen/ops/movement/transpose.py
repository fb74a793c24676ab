"""The input with its axes in another order."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from testgen.cases.base_recipe import Level
from testgen.cases.covering import LENGTHS, Sizes
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults.fault import in_tail
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.axis import from_zero
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import INTEGERS, Parameter
from testgen.model.ports import Shape
from testgen.model.settings import Setting
from testgen.ops.movement._frameworks import up_to_rank
from testgen.ops.movement._move import Move
from testgen.ops.movement._settled import as_constants, settled_setting
from testgen.ops.movement._sources import add_source_faults
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


class _Permutation(Setting):
    def alternatives(self, setting: Parameter, case: Case) -> tuple[Any, ...]:
        """The first few in order, which are those that move only the last three axes."""
        every = permutations(range(len(case.input.shape)))
        return tuple(perm for perm, _ in zip(every, range(6), strict=False))


@dataclass(frozen=True)
class Transpose(Move):
    name = "transpose"
    in_float16 = "sums"
    builtins = (Builtin("TRANSPOSE", constants=as_constants("perm"), micro_check=up_to_rank(5)),)

    perm: tuple[int, ...] | None = settled_setting(
        "perm",
        INTEGERS,
        "For each axis of the output, the input's axis.  [default: all in reverse order]",
        "For each axis of the output, the input's axis, from 0.",
        way=_Permutation,
    )

    def settled(self, shape: Shape) -> dict[str, Shape]:
        axes = tuple(range(len(shape)))
        if self.perm is None:
            return {"perm": axes[::-1]}
        perm = tuple(from_zero(axis, shape, "--perm") for axis in self.perm)
        if tuple(sorted(perm)) != axes:
            raise InputError(
                f"For an input of {shape_text(shape)}, --perm must name each of the axes 0 to "
                f"{len(shape) - 1} once."
            )
        return {"perm": perm}

    def output_shape(self, shape: Shape) -> Shape:
        return tuple(shape[axis] for axis in self.settled(shape)["perm"])

    def real(self, x: Array) -> Array:
        return x.transpose(self.perm)


SPEC = OperatorSpec(Transpose, "--input 1x8x6x16 --perm 0,3,1,2 --run")


def _recipe(kind: str, shape: Shape, perm: Shape, level: Level = "default") -> Recipe:
    name = f"{'shape_' * kind[0].isdigit()}{kind}_perm_{''.join(map(str, perm))}"
    return Recipe(name, Transpose(perm), shape, level=level)


@SPEC.family(FaultClass.AXES, FaultClass.BATCH, FaultClass.DISPATCH)
def every_order() -> Iterator[Recipe]:
    """Kernels choose a path by the order. All sizes differ, so no axis can stand in for another."""
    for rank in range(1, 5):
        for perm in permutations(range(rank)):
            level: Level = "smoke" if perm in ((1, 2, 0), (0, 3, 1, 2)) else "default"
            yield _recipe(f"rank_{rank}", (2, 3, 4, 5)[-rank:], perm, level)
    for perm in ((0, 1, 3, 2, 4), (4, 2, 0, 1, 3), (0, 1, 3, 2, 4, 5), (5, 3, 0, 4, 1, 2)):
        yield _recipe(f"rank_{len(perm)}", (2, 3, 2, 4, 3, 2)[: len(perm)], perm)


@SPEC.family(FaultClass.AXES, FaultClass.DISPATCH)
def special_sizes() -> Iterator[Recipe]:
    """Kernels drop axes of size 1, and may take equal sizes to mean that nothing moves."""
    yield _recipe("cube", (3, 3, 3), (2, 0, 1))
    yield _recipe("one_row", (1, 3), (1, 0))
    for axis, perm in enumerate(((2, 0, 3, 1), (3, 1, 2, 0), (1, 2, 3, 0), (2, 3, 0, 1))):
        shape = tuple(1 if at == axis else size for at, size in enumerate((2, 3, 4, 5)))
        yield _recipe(f"single_axis_{axis}", shape, perm)


@SPEC.family(FaultClass.TAILS, FaultClass.NARROW_INTEGERS)
def tiles() -> Iterator[Recipe]:
    """Whole tiles, remainders on either side, and sides past an 8-bit or a 16-bit count."""
    for shape in ((4, 4), (16, 8), (9, 16), (8, 19), (19, 21), (259, 2), (3, 258)):
        yield _recipe(shape_text(shape), shape, (1, 0), "smoke" if shape == (19, 21) else "default")
    yield _recipe("batches_of_9x17", (2, 2, 9, 17), (0, 1, 3, 2))
    yield _recipe("channels_first", (1, 3, 6, 17), (0, 3, 1, 2))
    yield _recipe("channels_last", (1, 17, 3, 6), (0, 2, 3, 1))
    yield _recipe("runs_of_19", (3, 2, 19), (1, 0, 2))
    yield _recipe("offsets_past_65535", (9, 9401), (1, 0), "thorough")


def _arranged(rank: int, order: int, **sizes: int) -> dict[str, Any]:
    orders = list(permutations(range(rank)))
    return {"input": (2, *sizes.values())[-rank:], "perm": orders[order % len(orders)]}


SPEC.families.vary(
    {
        "rank": (1, 2, 2, 3, 3, 4, 4, 4, 5),
        "order": range(120),
        "batch": (1, 2, 3),
        "height": Sizes((1, 2, 5)),
        "width": LENGTHS,
        "channels": LENGTHS,
    },
    _arranged,
)


def _perm(k: FaultyKernel) -> Shape:
    return tuple(k.case.params["perm"])


def _moves_nothing(case: Case) -> bool:
    return bool(case.params["perm"] == tuple(range(len(case.input.shape))))


def _last_two_swapped(k: FaultyKernel) -> Array:
    return np.atleast_2d(k.input).swapaxes(-1, -2).reshape(k.right.shape)


def _leaving_rows(tile: int, k: FaultyKernel) -> Array:
    rows = np.atleast_2d(k.right).shape[-2]
    return k.where(in_tail(np.arange(rows), rows, tile)[:, None], k.unwritten)


SPEC.catalogue.traits.append(
    lambda case: {
        "no axis that moves": _moves_nothing(case),
        "a last axis that stays last": case.params["perm"][-1] == len(case.input.shape) - 1,
        "a first axis that stays first": case.params["perm"][0] == 0,
        "an axis of size 1": 1 in case.input.shape,
    }
)
add = SPEC.faults_of(FaultClass.AXES)
add("the inverse permutation is applied", lambda k: k.input.transpose(np.argsort(_perm(k))))
add("the axes are always reversed", lambda k: k.input.T)
add("the last two axes are always swapped", _last_two_swapped)
add(
    "the input is indexed with the output's sizes",
    lambda k: k.input.reshape(k.right.shape).transpose(_perm(k)),
)
add = SPEC.faults_of(FaultClass.DISPATCH)
add(
    "the last two axes are swapped when none should move",
    lambda k: k.where(_moves_nothing(k.case), _last_two_swapped(k)),
)
add(
    "an input with an axis of size 1 is only copied",
    lambda k: k.input if 1 in k.input.shape else k.right,
)
add(
    "an input of the output's shape is only copied",
    lambda k: k.input if k.input.shape == k.right.shape else k.right,
)
add = SPEC.faults_of(FaultClass.TAILS)
for tile in (4, 8, 16):
    add(f"rows after tiles of {tile} are never written", partial(_leaving_rows, tile))
add_source_faults(SPEC)
SPEC.add_special_values(Recipe("", Transpose(), (5, 7)))
