"""Repeats the input along its axes of size 1, and along new leading ones, to fill a shape."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from testgen.cases.base_recipe import Level
from testgen.cases.covering import LENGTHS, Sizes
from testgen.errors import InputError
from testgen.faults.kernel import FaultyKernel
from testgen.limits import MAX_RANK, shape_text
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import Answer, TensorFlow, by_its_function
from testgen.model.parameters import SHAPE
from testgen.model.ports import INPUT, OUTPUT, Shape
from testgen.model.tensor import Tensors
from testgen.ops.movement._copies import EVERY_DTYPE, MaybeScalar
from testgen.ops.movement._frameworks import up_to_rank
from testgen.ops.movement._move import Move
from testgen.ops.movement._settled import along_axis, as_constants, settled_setting
from testgen.ops.movement._sources import add_source_faults
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_USUAL_REPEATS = 3


def _in_tensorflow(case: Case, tensorflow: TensorFlow) -> Answer:
    up_to_rank(5)(case)
    return by_its_function("broadcast_to", "shape")(case, tensorflow)


@dataclass(frozen=True)
class BroadcastTo(Move):
    name = "broadcast-to"
    dtypes = EVERY_DTYPE
    ports = (INPUT._replace(scalar=True), OUTPUT)
    builtins = (
        Builtin(
            "BROADCAST_TO",
            constants=as_constants("shape"),
            micro_check=up_to_rank(5),
            in_tensorflow=_in_tensorflow,
        ),
    )

    shape: Shape | None = settled_setting(
        "shape",
        SHAPE,
        "The output's shape.  [default: 3 for each size of 1, or else on a new first axis]",
        "The output's.",
        along_axis("output's size"),
    )

    def settled(self, given: Shape) -> dict[str, Shape]:
        source = given if 1 in given or len(given) == MAX_RANK else (1, *given)
        return {"shape": self.shape or tuple(_USUAL_REPEATS if n == 1 else n for n in source)}

    def output_shape(self, given: Shape) -> Shape:
        shape = self.settled(given)["shape"]
        pairs = zip(reversed(given), reversed(shape), strict=False)
        if len(given) > len(shape) or any(size not in (1, wanted) for size, wanted in pairs):
            raise InputError(
                f"{shape_text(given)} does not broadcast to {shape_text(shape)}. Counted from the "
                "last axis, each of the input's sizes must be 1 or the --shape's."
            )
        return shape

    def real(self, x: Array) -> Array:
        return np.broadcast_to(x, self.output_shape(x.shape))

    def rebuilt(self, case: Case, tensors: Tensors) -> Case:
        """An axis that is not repeated follows the input's, so that a shrinker can change it."""
        before, after = case.input.shape, tensors.get("input", case.input).shape
        if self.shape is None or len(before) != len(after):
            return Move.rebuilt(self, case, tensors)
        shape = list(self.shape)
        for axis in range(-len(after), 0):
            if after[axis] not in (1, before[axis]) and before[axis] == shape[axis]:
                shape[axis] = after[axis]
        return Move.rebuilt(replace(self, shape=tuple(shape)), case, tensors)


SPEC = OperatorSpec(BroadcastTo, "--input 1x1x1x16 --shape 1x8x8x16 --run", MaybeScalar)


def _recipe(name: str, given: Shape, shape: Shape, level: Level = "default") -> MaybeScalar:
    return MaybeScalar(name, BroadcastTo(shape), given, level=level)


@SPEC.family(FaultClass.BROADCASTING, FaultClass.AXES, FaultClass.BATCH)
def every_choice_of_axes() -> Iterator[MaybeScalar]:
    """Repeated axes before, between and after the others, and axes that the input lacks."""
    for repeated in product((0, 1), repeat=3):
        given, name = np.where(repeated, 1, (3, 4, 5)).tolist(), "".join(map(str, repeated))
        yield _recipe(f"axes_{name}", given, (3, 4, 5), "smoke" if repeated[1] else "default")
    yield _recipe("scalar", (), (3,))
    yield _recipe("new_axes", (3,), (3, 2, 3))
    yield _recipe("rank_4", (4, 1, 3), (2, 4, 2, 3))
    yield _recipe("rank_5", (2, 1, 3, 1, 2), (2, 3, 3, 2, 2))
    yield _recipe("rank_6", (2, 1, 2, 1, 3, 1), (2, 2, 2, 3, 3, 2))


@SPEC.family(FaultClass.TAILS, FaultClass.NARROW_INTEGERS)
def runs() -> Iterator[MaybeScalar]:
    """Runs and repeats with remainders, and past an 8-bit or a 16-bit count."""
    yield _recipe("run_of_19", (1, 19), (7, 19))
    yield _recipe("repeats_19", (3, 1), (3, 19))
    yield _recipe("run_past_255", (1, 271), (2, 271))
    yield _recipe("repeats_past_255", (2, 1), (2, 259))
    yield _recipe("output_past_65535", (1, 221), (301, 221), "thorough")


def _arranged(rank: int, lacking: int, repeated: int, **sizes: int) -> dict[str, Any]:
    shape = (2, *sizes.values())[-rank:]
    given = [1 if repeated >> axis & 1 else size for axis, size in enumerate(shape)]
    return {"input": given[lacking:], "shape": shape}


SPEC.families.vary(
    {"rank": (1, 2, 3, 4, 4, 5), "lacking": (0, 0, 0, 1, 2), "repeated": range(32)}
    | {"batch": (1, 2), "height": Sizes((1, 4)), "width": Sizes((2, 5)), "channels": LENGTHS},
    _arranged,
)


def _with_all_axes(k: FaultyKernel) -> Array:
    return k.input.reshape((1,) * (k.right.ndim - k.input.ndim) + k.input.shape)


def _repeated_axes(k: FaultyKernel) -> Array:
    return np.flatnonzero(np.not_equal(_with_all_axes(k).shape, k.right.shape))


def _only_once_along(k: FaultyKernel, axes: Array) -> Array:
    return k.where(np.indices(k.right.shape)[axes].any(axis=0), k.unwritten)


def _lined_up_from_the_first(k: FaultyKernel) -> Array:
    places = np.indices(k.right.shape)[: k.input.ndim]
    return np.broadcast_to(k.input[tuple(map(np.mod, places, k.input.shape))], k.right.shape)


add = SPEC.faults_of(FaultClass.BROADCASTING)
add(
    "each value is repeated in place, whatever the axis",
    lambda k: k.input.repeat(k.right.size // k.input.size),
)
add("the shapes are lined up from the first axis", _lined_up_from_the_first)
add("only the first such axis is repeated", lambda k: _only_once_along(k, _repeated_axes(k)[1:]))
add("only the last such axis is repeated", lambda k: _only_once_along(k, _repeated_axes(k)[:-1]))
add_source_faults(SPEC)
SPEC.add_special_values(_recipe("", (11, 1), (11, 3)))
