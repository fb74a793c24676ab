"""What softmax and its logarithm share: the int8 exponentials of a row, and their cases."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from testgen.cases.base_recipe import CaseRequest, Level, shape_option
from testgen.cases.covering import Sizes
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.faults import loops
from testgen.faults.catalogue import explain_by_input
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.parameters import SHAPE
from testgen.model.ports import Shape
from testgen.model.tensor import Tensor
from testgen.ops.spec import OperatorSpec
from testgen.quant import fixed_point
from testgen.quant.arrays import INT32_MAX, Array, Int64Array
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import double_rounding, rounding_shift


class Params(NamedTuple):
    output: Multiplier
    diff_min: Annotated[int, "int8: inputs further below their row's largest give the lowest code."]


def int8_params(unit: float) -> Params:
    """Differences of codes, each worth `unit`, go to Q5.26."""
    to_q5 = Multiplier.of(min(unit * 2**26, INT32_MAX))
    return Params(to_q5, -fixed_point.input_radius(5, to_q5.shift))


def below_largest(codes: Array) -> Int64Array:
    differences: Int64Array = codes.astype(np.int64) - codes.max(axis=-1, keepdims=True)
    return differences


def in_q5(params: Params, differences: Array) -> Int64Array:
    """Those below `diff_min` would overflow, and come out as 0."""
    multiplier, shift = np.array(params.output, np.int64)
    return double_rounding(differences * (differences >= params.diff_min), multiplier, shift)


def int8_powers(params: Params, differences: Array) -> tuple[Int64Array, Int64Array]:
    """The exponentials in Q0.31, and each row's total in Q12.19."""
    steps = -np.arange(256)
    table = fixed_point.exp_of_negative(in_q5(params, steps), 5) * (steps >= params.diff_min)
    powers = table[-differences]
    return powers, rounding_shift(powers, 12).sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class Rows(Recipe):
    input: Shape = shape_option(SHAPE, (1, 10))

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        return {"input": self.drawn(request, "input", span=request.draw.number(5, 9))}


def rows_spec(operator: type[Operator], example: str) -> OperatorSpec:
    spec, plain = OperatorSpec(operator, example, Rows), operator()

    @spec.family(FaultClass.APPROXIMATION, FaultClass.ROUNDING)
    def scales() -> Iterator[Recipe]:
        """Short rows give large shares, whose last bits show. Spans run from flat to one-hot."""
        for span in (0.05, 1, 4.3, 11, 25.5, 64, 300):
            level: Level = "smoke" if span in (4.3, 25.5) else "default"
            yield Rows(f"span_{span}".replace(".", "_"), plain, (61, 3), span=span, level=level)
        yield Rows("every_difference", plain, (1, 256), data="every", span=16)

    @spec.family(FaultClass.NARROW_INTEGERS, FaultClass.CLAMP)
    def ends() -> Iterator[Recipe]:
        """Rows with both extremes, and rows wholly at one end, where a wrong maximum overflows."""
        yield Rows("both_ends", plain, (9, 3), data="ends", span=3, level="smoke")
        yield Rows("one_hot", plain, (9, 2), data="ends", span=64)
        for data in ("low", "high"):
            yield Rows(f"all_{data}", plain, (7, 4), data=data, span=24, zero_point="zero")
            yield Rows(f"all_{data}_steep", plain, (7, 4), data=data, span=240, zero_point="zero")

    @spec.family(FaultClass.ACCUMULATOR, FaultClass.BATCH)
    def shapes() -> Iterator[Recipe]:
        """Long rows, and every rank."""
        yield Rows("row_past_255", plain, (2, 259), span=60)
        yield Rows("flat_long_row", plain, (1, 200), span=0.5)
        yield Rows("rows_past_255", plain, (259, 2))
        for shape in ("5", "2x3x4", "2x3x2x5"):
            yield Rows(f"shape_{shape}", plain, SHAPE.parse(shape), level="smoke")
        yield Rows("input_past_65535", plain, (6600, 10), level="thorough")

    spec.families.cross(
        {
            "length": Sizes((2, 3, 4, 7, 8, 10, 16, 19, 35)),
            "span": (2, 7.7, 19, 41),
            "rows": (1, 2, 3),
            "zero_point": ZERO_POINTS,
        },
        lambda rows, length, **row: {**row, "input": (rows, length)},
    )
    # Minus infinity masks a position. The other infinity has no result.
    spec.add_special_values(Rows("", plain, (3, 7)), infinities=(-np.inf,), nan=())
    spec.catalogue.explain = explain_by_input
    spec.include(loops.CHANNELS, loops.BATCHES)
    return spec
