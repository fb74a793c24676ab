"""The first input where a condition holds, and the second elsewhere. All three broadcast."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from testgen.cases.base_recipe import CaseRequest, shape_option
from testgen.cases.covering import LENGTHS
from testgen.cases.families import add_length_families
from testgen.cases.formats import Format
from testgen.cases.recipe import Recipe
from testgen.cases.special import EVERY_SPECIAL_PAIR
from testgen.faults import loops
from testgen.faults.fault import has_zero_points
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.output_scale import AS_INPUT
from testgen.model.parameters import SHAPE_OR_SCALAR
from testgen.model.ports import Port, Shape
from testgen.model.tensor import Tensor
from testgen.ops.elementwise._broadcasting import add_misreads, borrow_briefly, broadcast_shape
from testgen.ops.elementwise._pairs import OPERANDS, RESULT, Pairs
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_NAMES = ("input", "input2", "condition")


@dataclass(frozen=True)
class SelectV2(Operator):
    """The condition comes last here, and first in a model."""

    name = "select-v2"
    ports = (
        *OPERANDS,
        Port("condition", dtypes=("bool",), scalar=True, holds_indices=True),
        RESULT,
    )
    builtins = (Builtin("SELECT_V2", inputs=("condition", "input", "input2")),)
    output_scale = AS_INPUT
    signed_zeros = True

    def output_shape(self, first: Shape, second: Shape, condition: Shape) -> Shape:
        return broadcast_shape(broadcast_shape(first, second), condition)

    def real(self, first: Array, second: Array, condition: Array) -> Array:
        return np.where(condition, first, second)


@dataclass(frozen=True)
class Choices(Pairs):
    condition: Shape | None = shape_option(
        SHAPE_OR_SCALAR, None, "The condition's shape.  [default: the first input's]"
    )

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        condition = self.drawn(request._replace(format=Format("bool")), "condition")
        if "condition" not in self.given and condition.data.size > 1:
            # A short one could be the same throughout, and then only one input would be read.
            values = condition.data.copy()
            values.flat[-1] = not values.flat[0]
            condition = Tensor(values)
        return {**super().inputs(request), "condition": condition}


SPEC = OperatorSpec(SelectV2, "--input 1x8x8x16 --input2 16 --condition 8x8x1 --run", Choices)
_LIKE = Choices("", SelectV2())
borrow_briefly(SPEC, partial(add_length_families, like=_LIKE))
# Which of the three have an axis.
_HAVING = [each for each in product((True, False), repeat=3) if any(each)]


def _shapes(length: int, **axes: tuple[bool, ...]) -> dict[str, Any]:
    sizes = list(zip(axes.values(), (2, 3, 4, length)[-len(axes) :], strict=True))
    return {name: tuple(n if has[i] else 1 for has, n in sizes) for i, name in enumerate(_NAMES)}


@SPEC.family(FaultClass.BROADCASTING)
def broadcasts() -> Iterator[Recipe]:
    """Each axis belongs to each set of the three in turn. The thorough suite has every pairing."""
    for turn, stride in product(range(7), repeat=2):
        axes = {f"axis_{n}": _HAVING[(turn + n * stride) % 7] for n in range(4)}
        level = "default" if stride in (1, 3) else "thorough"
        yield _LIKE.but(name=f"broadcast_{turn}_{stride}", level=level, **_shapes(5, **axes))
    whole = dict.fromkeys(_NAMES, (2, 5, 5))
    for name, (what, small) in product(_NAMES, (("scalar", ()), ("channels", (5,)))):
        level = "smoke" if what == "channels" else "default"
        yield _LIKE.but(name=f"{name}_is_{what}", level=level, **{**whole, name: small})
    yield Choices("condition_of_rows", SelectV2(), (5, 19), condition=(5, 1))
    yield Choices("square_by_channels", SelectV2(), (7, 7), condition=(7,))
    yield Choices("two_scalars", SelectV2(), (), (), (3, 19))
    yield Choices("three_scalars", SelectV2(), (), (1,), (1, 1))
    yield Choices("rank_5", SelectV2(), (2, 1, 3, 1, 5), (3, 1, 2, 5), (2, 3, 1, 2, 1))
    yield Choices("rank_6", SelectV2(), (3, 1, 2, 2, 1), (2, 1, 2, 2, 1, 3), (2, 3, 2, 1, 1, 3))


@SPEC.family(FaultClass.DISPATCH)
def uniform_conditions() -> Iterator[Recipe]:
    """A kernel may copy a whole input, or a whole block of one."""
    for value in (False, True):
        one = Choices(f"one_{str(value).lower()}", SelectV2(), (2, 19), condition=(1,))
        yield one.but(given={"condition": np.array([value])})
    runs = np.repeat([True, False, True, False], (17, 32, 18, 4))
    yield Choices("long_runs", SelectV2(), runs.shape, given={"condition": runs})


SPEC.add_special_values(_LIKE.but(input=EVERY_SPECIAL_PAIR))
SPEC.families.vary(
    {"length": LENGTHS, **dict.fromkeys(("batch", "height", "width", "channels"), _HAVING)}, _shapes
)


def _with_condition(change: Any, k: FaultyKernel) -> Array:
    condition = np.broadcast_to(k.case.tensors["condition"].data, k.right.shape)
    return k.with_data(condition=np.asarray(change(condition, k)))


def _along_the_first_axis(condition: Array, k: FaultyKernel) -> Array:
    own = k.case.tensors["condition"].data
    fits = own.ndim == 1 and own.shape == k.right.shape[:1]
    return np.broadcast_to(own[k.batch], k.right.shape) if fits else condition


def _masked_by_one(k: FaultyKernel) -> Any:
    """A mask must have all its bits set, and a bool has only its lowest."""
    first, second, mask = (each.data for each in k.case.inputs.values())
    first, second = (values.view(f"i{values.itemsize}") for values in (first, second))
    mask = mask.astype(first.dtype)
    return np.asarray(first & mask | second & ~mask).view(k.right.dtype)


def _blended(k: FaultyKernel) -> Any:
    first, second, condition = (each.data for each in k.case.inputs.values())
    return first * condition + second * ~condition


SPEC.catalogue.traits.append(
    lambda case: {
        f"a broadcast {name}": tensor.shape != case.output.shape
        for name, tensor in case.inputs.items()
    }
)
for port, what in zip(
    _NAMES, ("the first input", "the second input", "the condition"), strict=True
):
    add_misreads(SPEC, port, what)
SPEC.include(loops.ELEMENTS, loops.ELEMENTS_FOR_BYTES)
add = SPEC.faults_of(FaultClass.DISPATCH)
add("the condition is inverted", partial(_with_condition, lambda condition, k: ~condition))
add(
    "a block of 4 follows its first condition",
    partial(_with_condition, lambda condition, k: condition.ravel()[k.flat_index // 4 * 4]),
)
add("the condition's byte is used as a mask", _masked_by_one)
SPEC.faults_of(FaultClass.AXES)(
    "a condition of one axis runs along the first, as in SELECT",
    partial(_with_condition, _along_the_first_axis),
)
SPEC.faults_of(FaultClass.ZERO_POINT, has_zero_points)(
    "the zero point is taken off and not put back",
    lambda k: k.finish(k.right.astype(int) - k.zero_point),
)
SPEC.faults_of(FaultClass.SPECIAL_VALUES, lambda case: case.special)(
    "the inputs are multiplied by 1 and 0, and added", _blended
)
