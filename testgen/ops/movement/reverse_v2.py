"""Reverses the order of the positions along some axes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from testgen.cases.base_recipe import Level
from testgen.cases.covering import LENGTHS, Sizes
from testgen.cases.recipe import Recipe
from testgen.errors import InputError, UnsupportedError
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import check_symmetric
from testgen.model.ports import Shape
from testgen.ops.movement._axis import in_model, model_axes_setting, rising
from testgen.ops.movement._copies import EVERY_DTYPE, add_few_lengths
from testgen.ops.movement._frameworks import beyond
from testgen.ops.movement._move import Move
from testgen.ops.movement._sources import add_source_faults
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


def _span(case: Case) -> range:
    """From its first axis to its last."""
    return range(case.params["axes"][0], case.params["axes"][-1] + 1)


def _check_neighbours(case: Case) -> None:
    check_symmetric(case)
    if len(_span(case)) != case.params["axis_count"]:
        raise UnsupportedError("no reversal of axes that are not neighbours; reverse each in turn")


@dataclass(frozen=True)
class ReverseV2(Move):
    name = "reverse-v2"
    dtypes = EVERY_DTYPE
    builtins = (
        Builtin(
            "REVERSE_V2",
            constants={"axes": lambda case: in_model(case, "axes")},
            micro_check=_check_neighbours,
            in_tensorflow=beyond(
                _check_neighbours, lambda tf, x, told: tf.reverse(x, told["axes"])
            ),
        ),
    )

    axes: tuple[int, ...] = model_axes_setting(
        "axes", (-1,), "The axes to reverse. A negative one counts from the last."
    )

    def axes_of(self, shape: Shape) -> Shape:
        axes = rising(self.axes, shape, "--axes")
        if not 0 < len(axes) == len(self.axes):
            raise InputError("--axes must name one axis or more, and each only once.")
        return axes

    def output_shape(self, shape: Shape) -> Shape:
        self.axes_of(shape)
        return shape

    def real(self, x: Array) -> Array:
        return np.flip(x, self.axes)


SPEC = OperatorSpec(ReverseV2, "--input 1x8x6x3 --axes 1,2 --run")
add_few_lengths(SPEC, Recipe("", ReverseV2()))


@SPEC.family(FaultClass.AXES, FaultClass.BATCH, FaultClass.DISPATCH)
def every_choice_of_axes() -> Iterator[Recipe]:
    """Odd sizes have a middle that stays. The axes may come in any order, and from the end."""
    for count in (1, 2, 3):
        for axes in combinations(range(3), count):
            level: Level = "smoke" if count == 1 else "default"
            yield Recipe(f"axes_{''.join(map(str, axes))}", ReverseV2(axes), (3, 4, 5), level=level)
    yield Recipe("unordered", ReverseV2((-2, 1)), (2, 3, 4, 3))
    yield Recipe("rank_1", ReverseV2((0,)), (6,))
    yield Recipe("rank_6", ReverseV2((3, 4)), (2, 2, 2, 3, 2, 3))
    yield Recipe("runs_of_19", ReverseV2((1,)), (2, 3, 19))
    yield Recipe("run_past_255", ReverseV2((0,)), (2, 259))


def _arranged(rank: int, chosen: int, from_the_end: bool, **sizes: int) -> dict[str, Any]:
    axes = [axis for axis in range(rank) if chosen >> axis & 1] or [chosen % rank]
    return {"input": (*sizes.values(),)[-rank:], "axes": [n - rank * from_the_end for n in axes]}


SPEC.families.vary(
    {"rank": (1, 2, 3, 4), "chosen": range(16), "from_the_end": (False, True)}
    | {"batch": (1, 2), "height": Sizes((1, 4)), "width": Sizes((2, 5)), "channels": LENGTHS},
    _arranged,
)


def _axes(k: FaultyKernel) -> Shape:
    return tuple(k.case.params["axes"])


def _middle_unwritten(k: FaultyKernel) -> Array:
    axis = _axes(k)[-1]
    return k.where(2 * np.indices(k.right.shape)[axis] + 1 == k.right.shape[axis], k.unwritten)


SPEC.catalogue.traits.append(
    lambda case: {
        "the last axis": _span(case).stop == len(case.input.shape),
        "several axes": case.params["axis_count"] > 1,
    }
)
add = SPEC.faults_of(FaultClass.AXES)
add("only the first of the axes is reversed", lambda k: np.flip(k.input, _axes(k)[0]))
add("only the last of the axes is reversed", lambda k: np.flip(k.input, _axes(k)[-1]))
add("the axes in between are reversed too", lambda k: np.flip(k.input, tuple(_span(k.case))))
add(
    "all later axes are reversed too",
    lambda k: np.flip(k.input, tuple(range(_axes(k)[0], k.input.ndim))),
)
add("position n is read from size - n", lambda k: np.roll(k.right, 1, _axes(k)))
SPEC.faults_of(FaultClass.TAILS)("the middle of an odd size is never written", _middle_unwritten)
add_source_faults(SPEC)
SPEC.add_special_values(Recipe("", ReverseV2(), (19,)))
