"""What operators on two inputs that broadcast share: shapes, families and faults."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from testgen.cases.base_recipe import CaseRequest, hint, shape_option
from testgen.cases.covering import LENGTHS
from testgen.cases.families import Families, add_length_families
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.cases.special import EVERY_SPECIAL_PAIR
from testgen.errors import InputError
from testgen.faults import loops, outputs, rounding
from testgen.faults.fault import Fault, has_zero_points
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.activation import ACTIVATIONS, explicit_clamp, fused_activation
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.output_scale import AS_INPUT
from testgen.model.parameters import POSITIVE, SHAPE
from testgen.model.ports import INPUT, OUTPUT, Port, Shape
from testgen.model.tensor import Tensor
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

TWO_INPUTS = (INPUT, Port("input2"), OUTPUT)
EXAMPLE = "--input 1x8x8x16 --input2 16 --run"
SECOND_SHAPE_HELP = "The second input's shape.  [default: the first's]"

# Each axis alone, runs of trailing axes, and axes in turn: kernels have a loop for each of these.
_BRIEF_PATTERNS = "fbbb sbbb bfbb bsbb bbfb bbsb bbbf bbbs bbff bbss bfff bsss fsfs sfsf nbf"
_BRIEF = {
    *(f"length_{count}" for count in (1, 4, 7, 16, 31)),
    *(f"broadcast_{pattern}" for pattern in _BRIEF_PATTERNS.split()),
    *(f"{which}_is_{what}" for which in ("first", "second") for what in ("scalar", "channels")),
}


def broadcast_shape(first: Shape, second: Shape) -> Shape:
    try:
        return tuple(np.broadcast_shapes(first, second))
    except ValueError:
        raise InputError(
            f"{shape_text(first)} and {shape_text(second)} do not broadcast. "
            "From the last axis back, each pair of sizes must be equal or hold a 1."
        ) from None


@dataclass(frozen=True)
class Arithmetic(Operator):
    """An operator whose result is scaled, and has a fused activation."""

    ports = TWO_INPUTS
    output_shape = staticmethod(broadcast_shape)

    activation: str = fused_activation()
    clamp: tuple[float, float] | None = explicit_clamp()


@dataclass(frozen=True)
class BinaryRecipe(Recipe):
    input2: Shape | None = shape_option(SHAPE, None, SECOND_SHAPE_HELP)
    _: KW_ONLY
    ratio: float | None = hint(POSITIVE)
    """Of the second input's scale to the first's."""

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        span = self.usual_span(request.draw)
        ratio = self.ratio or request.draw.number(0.5, 1.6)
        first = self.drawn(request, "input", span / max(ratio, 1))
        return {"input": first, "input2": self.drawn(request, "input2", span * min(ratio, 1))}


def add_broadcasting(spec: OperatorSpec, like: BinaryRecipe) -> None:
    """The families, faults and traits that are about the two shapes."""
    _add_shape_families(spec.families, like)
    _add_faults_of_both(spec)


def add_brief_broadcasting(spec: OperatorSpec, like: BinaryRecipe, **varied: Sequence[Any]) -> None:
    """The same, with most shapes left to the thorough suite and to hunts.

    `varied` has the values that a hunt draws for other fields of the recipe, or for settings.
    """
    borrow_briefly(spec, partial(_add_shape_families, like=like))
    _add_faults_of_both(spec)

    @spec.family(FaultClass.BROADCASTING)
    def ranks() -> Iterator[Recipe]:
        """No axis at all, as a converter writes a threshold, and more than four."""
        yield like.but(name="second_has_no_axis", input=(3, 19), input2=())
        yield like.but(name="neither_has_an_axis", input=(), input2=())
        yield like.but(name="rank_5", input=(2, 1, 3, 1, 5), input2=(3, 1, 2, 5))
        yield like.but(name="rank_6", input=(3, 1, 2, 2, 1), input2=(2, 1, 2, 2, 1, 3))

    def arranged(length: int, pattern: str, alike: bool, **row: Any) -> dict[str, Any]:
        shapes = pattern_shapes("b" * len(pattern) if alike else pattern, length)
        return {**row, **shapes}

    patterns = ["".join(each) for rank in range(1, 5) for each in product("bfsn", repeat=rank)]
    space = {"length": LENGTHS, "pattern": patterns, "alike": (False, False, True)}
    spec.families.vary({**space, "zero_point": ZERO_POINTS, **varied}, arranged)


def borrow_briefly(spec: OperatorSpec, add_families: Callable[[Families], None]) -> None:
    """Adds families of lengths and shapes, of which the default suite takes only a few."""

    def demoted(recipe: Recipe) -> list[Recipe]:
        stays = recipe.level != "default" or recipe.name in _BRIEF
        return [recipe if stays else recipe.but(level="thorough")]

    whole = Families(spec.operator, spec.recipe)
    add_families(whole)
    spec.families.borrow(whole.all, demoted)


def _add_shape_families(families: Families, like: BinaryRecipe) -> None:
    add_length_families(families, like)

    @families.add(FaultClass.BROADCASTING)
    def broadcasts() -> Iterator[Recipe]:
        """Every pattern of axes of size one, in both orders."""
        for rank in (3, 4):
            for pattern in map("".join, product("bfsn", repeat=rank)):
                level = "thorough" if rank == 4 and "n" in pattern else "default"
                level = "smoke" if pattern in ("ffb", "ssb", "fsb") else level
                yield like.but(name=f"broadcast_{pattern}", level=level, **pattern_shapes(pattern))
        for name, small in (("scalar", (1,)), ("channels", (19,)), ("rows", (3, 1))):
            yield like.but(name=f"second_is_{name}", input=(2, 2, 3, 19), input2=small)
            yield like.but(name=f"first_is_{name}", input=small, input2=(2, 2, 3, 19))


def _add_faults_of_both(spec: OperatorSpec) -> None:
    # Where nothing is rescaled, no kernel looks at a zero point.
    rescales = spec.operator().output_scale is not AS_INPUT
    if rescales:
        spec.faults_of(FaultClass.BROADCASTING, has_zero_points)(
            "the inputs' data change places where the first is the smaller", swapped_if_smaller
        )
    for name, other, which in (("input", "input2", "first"), ("input2", "input", "second")):
        add_misreads(spec, name, f"the {which} input")
        if rescales:
            add_zero_point_faults(spec, name, other, f"the {which} input")
    spec.catalogue.traits.append(
        lambda case: {
            "a broadcast first input": case.input.shape != case.output.shape,
            "a broadcast second input": case.tensors["input2"].shape != case.output.shape,
        }
    )


def arithmetic_spec(
    operator: type[Operator], recipe: type[BinaryRecipe], *own_faults: Fault
) -> OperatorSpec:
    """For an operator whose result is scaled, and has a fused activation."""
    spec, like = OperatorSpec(operator, EXAMPLE, recipe), recipe("", operator())
    spec.include(own_faults)
    add_broadcasting(spec, like)
    spec.add_special_values(like.but(input=EVERY_SPECIAL_PAIR))
    spec.include(rounding.OF_THE_SHIFT, outputs.OF_ANY_OUTPUT, outputs.CLAMPING, loops.ELEMENTS)

    @spec.family(FaultClass.ROUNDING, FaultClass.REQUANTIZATION_RANGE, quantized_only=True)
    def scales() -> Iterator[Recipe]:
        """Powers of two make exact ties. Either input may have much the larger scale."""
        table = like.but(input=(23, 1), input2=(1, 29), dyadic=True)
        yield table.but(name="ties", span=16, level="smoke")
        yield table.but(name="ties_near_zero", data="small")
        for name, ratio in (("smaller", 1 / 37), ("larger", 37), ("equal", 1)):
            yield recipe(f"second_scale_{name}", operator(), (1, 67), ratio=ratio)

    @spec.family(FaultClass.CLAMP, FaultClass.ZERO_POINT)
    def ends() -> Iterator[Recipe]:
        """Results beyond both bounds, and data as far from the zero points as can be."""
        for name in ACTIVATIONS[1:]:
            yield recipe(name, operator.configured({"activation": name}), (1, 99), level="smoke")
        yield recipe("saturate", operator(), (1, 199), saturate=True, level="smoke")
        for end in ZERO_POINTS[1:]:
            yield recipe(f"ends_{end}", operator(), (1, 35), data="ends", zero_point=end)

    spec.families.cross(
        {
            "length": LENGTHS,
            "second": ("same", "same", "scalar", "row", "column"),
            "activation": ACTIVATIONS,
            "zero_point": ("inside", "zero"),
            "swapped": (False, True),
            "ratio": (1, 0.3, 2.9),
        },
        arranged_pair,
    )
    return spec


def arranged_pair(length: int, second: str, swapped: bool, **row: Any) -> dict[str, Any]:
    other = {"same": (3, length), "scalar": (1,), "row": (length,), "column": (3, 1)}[second]
    first, last = (other, (3, length)) if swapped else ((3, length), other)
    return {**row, "input": first, "input2": last}


def pattern_shapes(pattern: str, length: int = 5) -> dict[str, Shape]:
    """For each axis: (b)oth have it, only the (f)irst, only the (s)econd, or (n)either."""
    sizes = list(zip(pattern, (2, 3, 4, length)[-len(pattern) :], strict=True))
    return {
        name: tuple(size if letter in having else 1 for letter, size in sizes)
        for name, having in (("input", "bf"), ("input2", "bs"))
    }


def add_misreads(spec: OperatorSpec, name: str, what: str) -> None:
    """Faults in how a kernel walks this tensor, where it is broadcast."""

    def reading(read: Callable[[Array, Shape], Array], k: FaultyKernel) -> Array:
        return k.with_data(**{name: read(k.case.tensors[name].data, k.right.shape)})

    add = spec.faults_of(FaultClass.BROADCASTING)
    reads: dict[str, Callable[[Array, Shape], Array]] = {
        "is read on, as if it were not broadcast": np.resize,
        "does not advance along the first axis": partial(_stuck, 0),
        "does not advance along the last axis": partial(_stuck, -1),
        "has each value repeated in turn": _repeated,
    }
    for how, read in reads.items():
        add(f"{what} {how}", partial(reading, read))


def add_zero_point_faults(spec: OperatorSpec, name: str, other: str, what: str) -> None:
    add = spec.faults_of(FaultClass.ZERO_POINT, has_zero_points)
    add(f"{what}'s zero point is ignored", lambda k: k.without_zero_point(name))
    add(
        f"{what} takes the other's zero point",
        lambda k: k.with_quantization(name, zero_point=k.case.tensors[other].zero_point),
    )


def _stuck(axis: int, values: Array, shape: Shape) -> Array:
    whole = np.broadcast_to(values, shape)
    return whole if values.shape == shape else np.broadcast_to(whole.take([0], axis), shape)


def _repeated(values: Array, shape: Shape) -> Array:
    return np.repeat(values, np.prod(shape, dtype=int) // values.size).reshape(shape)


def swapped_if_smaller(k: FaultyKernel) -> Array:
    second = k.case.tensors["input2"].data
    return k.with_data(input=second, input2=k.input) if k.input.size < second.size else k.right
