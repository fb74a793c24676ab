"""What arg max and arg min share."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, cast

import numpy as np

from testgen.cases.base_recipe import Level
from testgen.cases.recipe import Recipe
from testgen.faults import loops
from testgen.faults.catalogue import Traits
from testgen.faults.fault import wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.model.axis import axis_as_typed, axis_setting, from_zero
from testgen.model.builtin import Builtin, schema
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.ports import INPUT, Port, PortKind, Shape, Shapes
from testgen.ops.reduce._reduction import THREE_SIZES, each_single_axis, in_three_axes, lines_of
from testgen.ops.reduce._search import WINNERS, Planted, add_search, scores_of
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array


def arg_builtin(name: str) -> Builtin:
    output_type = {"output_type": lambda case: schema()["types"]["int32"]}
    return Builtin(name, constants={"axis": axis_as_typed}, more_fields=output_type)


@dataclass(frozen=True)
class ArgExtreme(Operator):
    dtypes = ("int8", "float32")
    ports = (
        INPUT,
        Port("output", PortKind.OUTPUT, dtypes=("int32",), scalar=True, holds_indices=True),
    )
    sign: ClassVar[int]
    """1 if the largest value wins, and -1 if the smallest does."""

    axis: int = axis_setting("The axis to search along.")

    def reduced(self, shape: Shape) -> tuple[int]:
        return (from_zero(self.axis, shape),)

    def output_shape(self, shape: Shape) -> Shape:
        axis = from_zero(self.axis, shape)
        return shape[:axis] + shape[axis + 1 :]

    def depth(self, shapes: Shapes) -> int:
        return shapes["input"][self.axis]

    def real(self, x: Array) -> Array:
        return np.asarray(np.argmax(self.sign * x, self.axis))

    def results_of(self, lines: Array, winners: Array) -> Array:
        """From the position that a faulty search finds in each line."""
        return winners

    def has_tied_winners(self, x: Array) -> bool:
        scores = self.sign * lines_of(x, self.reduced(x.shape)).astype(np.float64)
        return bool((scores == scores.max(axis=1, keepdims=True)).sum() > len(scores))


def arg_spec(operator: type[ArgExtreme]) -> OperatorSpec:
    spec = OperatorSpec(operator, "--input 4x10 --axis 1 --run", Planted)

    @spec.family(FaultClass.AXES, FaultClass.BATCH)
    def every_axis() -> Iterator[Recipe]:
        for name, axis, shape in each_single_axis():
            level: Level = "smoke" if len(shape) == 3 else "default"
            yield Planted(name, operator(axis), shape, level=level)
        yield Planted("outputs_past_255", operator(0), (3, 259))

    add_search(spec, operator)
    space = {**THREE_SIZES, "axis": (0, 1, 2)}
    spec.families.cross(space, in_three_axes)
    spec.families.vary({**space, "winner": WINNERS}, in_three_axes)

    spec.catalogue.traits.append(_traits)
    spec.include(loops.ONE_BATCH, loops.ELEMENTS_FOR_BYTES)
    add = spec.faults_of(FaultClass.ROUNDING)
    add("the last of equal values wins", _last_winner)
    add("among equal values, the lowest of 4 lanes wins", _winner_in_the_lowest_lane)
    spec.faults_of(FaultClass.ACCUMULATOR)(
        "the search starts at 0", lambda k: k.right.ravel() * (scores_of(k).max(axis=1) > 0)
    )
    spec.faults_of(FaultClass.AXES)(
        "the position counts elements, not steps along the axis",
        lambda k: k.right * math.prod(k.input.shape[k.case.params["axis"] + 1 :]),
    )
    add = spec.faults_of(FaultClass.NARROW_INTEGERS)
    add("the position is held in int8", lambda k: wrapped(k.right, 8))
    add("the position is held in uint8", lambda k: wrapped(k.right, 8, signed=False))
    return spec


def _traits(case: Case) -> Traits:
    return {
        "the last axis": case.params["axis"] == len(case.input.shape) - 1,
        "tied winners": cast(ArgExtreme, case.operator).has_tied_winners(case.input.data),
    }


def _last_winner(k: FaultyKernel) -> Array:
    scores = scores_of(k)
    return np.asarray(scores.shape[1] - 1 - scores[:, ::-1].argmax(axis=1))


def _winner_in_the_lowest_lane(k: FaultyKernel) -> Array:
    scores = scores_of(k)
    by_lane = np.argsort(np.arange(scores.shape[1]) % 4, kind="stable")
    return np.asarray(by_lane[scores[:, by_lane].argmax(axis=1)])
