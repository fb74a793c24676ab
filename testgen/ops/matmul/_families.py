"""The default suite of batch-matmul."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from itertools import product
from typing import Any

from testgen.cases.base_recipe import CaseRequest, hint, shape_option
from testgen.cases.covering import Sizes
from testgen.cases.families import Families
from testgen.cases.recipe import ZERO_POINTS, Recipe, ZeroPoint
from testgen.model import checks
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import SHAPE
from testgen.model.ports import Shape
from testgen.model.tensor import Tensor
from testgen.ops.matmul._batch_matmul import BatchMatmul

_COLUMNS = 8


@dataclass(frozen=True)
class Matrices(Recipe):
    operator: BatchMatmul
    input: Shape = shape_option(SHAPE, (2, 8, 16))
    input2: Shape | None = shape_option(
        SHAPE,
        None,
        f"The second input's shape.  [default: the first's batches, {_COLUMNS} columns]",
    )
    _: KW_ONLY
    zero_point2: ZeroPoint = hint(ZeroPoint, "inside")

    def shapes(self) -> dict[str, Shape]:
        depth = self.input[-2:][0 if self.operator.adj_x else -1]
        matrix = (_COLUMNS, depth) if self.operator.adj_y else (depth, _COLUMNS)
        return {"input": self.input, "input2": self.input2 or (*self.input[:-2], *matrix)}

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        checks.output_shapes(self.operator, self.shapes())
        second = self.but(zero_point=self.zero_point2)
        return {
            "input": self.drawn(request, "input", request.draw.number(3, 5)),
            "input2": second.drawn(request, "input2", request.draw.number(1, 3)),
        }


def _shapes(
    rows: int, depth: int, columns: int, batches: tuple[Shape, Shape] = ((), ()), **row: Any
) -> dict[str, Any]:
    left = (depth, rows) if row.get("adj_x") else (rows, depth)
    right = (columns, depth) if row.get("adj_y") else (depth, columns)
    return {**row, "input": (*batches[0], *left), "input2": (*batches[1], *right)}


def _recipe(name: str, rows: int, depth: int, columns: int, **options: Any) -> Matrices:
    return Matrices.from_options(name, BatchMatmul, _shapes(rows, depth, columns, **options))


FAMILIES = Families(BatchMatmul, Matrices)


@FAMILIES.add(FaultClass.AXES, FaultClass.DISPATCH)
def transposes() -> Iterator[Matrices]:
    """Each way of laying out the operands. A constant one may be transposed beforehand."""
    for adj_x, adj_y, constant in product((False, True), repeat=3):
        name = f"{'adj_x' if adj_x else 'x'}_{'adj_y' if adj_y else 'y'}{'_constant' * constant}"
        settings = {"adj_x": adj_x, "adj_y": adj_y, "constant_input2": constant}
        level = "smoke" if constant == (adj_x and not adj_y) else "default"
        yield _recipe(name, 3, 5, 7, batches=((2,), (2,)), level=level, **settings)
    yield _recipe("square_adj_x", 4, 4, 4, adj_x=True)
    yield _recipe("square_adj_y", 4, 4, 4, adj_y=True)
    yield _recipe("weights", 3, 9, 5, batches=((2,), ()), constant_input2=True, zero_point2="zero")


@FAMILIES.add(FaultClass.BROADCASTING, FaultClass.BATCH)
def broadcasts() -> Iterator[Matrices]:
    """For each batch axis: (b)oth have it, only the (f)irst, only the (s)econd, or (n)either."""
    three = ("bbb", "fsb", "sfb", "bsf", "bfs", "sbf", "fbs", "snf")
    every_three = ("".join(each) for each in product("bfsn", repeat=3))
    patterns = dict.fromkeys((*"fs", *map("".join, product("bfsn", repeat=2)), *three), "default")
    patterns |= dict.fromkeys(("fs", "sf"), "smoke")
    patterns |= {each: "thorough" for each in every_three if each not in three}
    for index, (pattern, level) in enumerate(patterns.items()):
        sizes = list(zip(pattern, (2, 3, 4)[: len(pattern)], strict=True))
        batches = tuple(tuple(n if c in has else 1 for c, n in sizes) for has in ("bf", "bs"))
        settings = {"adj_x": index % 3 == 1, "adj_y": index % 2 == 1}
        yield _recipe(f"broadcast_{pattern}", 2, 4, 3, batches=batches, level=level, **settings)
    for few, many in (((), (3,)), ((3,), (2, 3)), ((1,), (2, 3)), ((3,), (2, 2, 1))):
        name = "_".join("x".join(map(str, each)) or "none" for each in (few, many))
        yield _recipe(f"first_has_fewer_axes_{name}", 2, 4, 3, batches=(few, many))
        yield _recipe(f"second_has_fewer_axes_{name}", 2, 4, 3, batches=(many, few))


@FAMILIES.add(FaultClass.ROUNDING, FaultClass.REQUANTIZATION_RANGE, quantized_only=True)
def factors() -> Iterator[Matrices]:
    """Small sums, with exact ties at both steps, and factors at and above one."""
    small = _recipe("", 13, 2, 11, data="tiny", dyadic=True)
    for factor in (1 / 8, 1 / 4, 3 / 8, 1 / 2, 0.37, 1, 1.5, 2.7):
        level = "smoke" if factor in (1 / 4, 1.5) else "default"
        yield small.but(name=f"factor_{round(factor * 1000)}", factor=factor, level=level)
    # A multiplier of 16 bits cannot tell these from 1/2 and 3/4.
    yield small.but(name="factor_just_below_half", factor=(1 - 2**-18) / 2)
    yield small.but(name="factor_just_below_three_quarters", factor=0.75 - 2**-19)


@FAMILIES.add(FaultClass.ZERO_POINT, FaultClass.CLAMP, quantized_only=True)
def zero_points() -> Iterator[Matrices]:
    """Both operands have one. At each end, a code less its zero point needs nine bits."""
    ends = _recipe("", 5, 6, 7, data="ends")
    for first, second in product(ZERO_POINTS[1:], repeat=2):
        yield ends.but(name=f"zero_points_{first}_{second}", zero_point=first, zero_point2=second)
    yield _recipe("saturate", 13, 5, 15, saturate=True, level="smoke")


@FAMILIES.add(FaultClass.ACCUMULATOR, FaultClass.REQUANTIZATION_RANGE, quantized_only=True)
def long_sums() -> Iterator[Matrices]:
    """Large products of one sign, which pass 24 bits in int8 and 40 in int16."""
    for name, data, end in (("high", "high", "lowest"), ("low", "low", "highest")):
        long = _recipe(f"long_sum_{name}", 2, 1901, 3, adj_y=name == "low", data=data)
        yield long.but(zero_point=end, zero_point2=end)
    yield long.but(name="long_right_shift", zero_point=end, zero_point2=end, factor=2**-25.5)


@FAMILIES.add(FaultClass.NARROW_INTEGERS)
def long_dimensions() -> Iterator[Matrices]:
    """One thin dimension crosses the limit of an 8-bit or a 16-bit index."""
    yield _recipe("rows_past_255", 259, 2, 1)
    yield _recipe("depth_past_255", 2, 259, 2, adj_x=True)
    yield _recipe("columns_past_255", 1, 2, 259)
    yield _recipe("batch_past_255", 1, 2, 1, batches=((259,), (259,)))
    yield _recipe("matrix_past_65535", 259, 2, 263, level="thorough")
    yield _recipe("operand_past_65535", 2, 259, 263, level="thorough")


FAMILIES.cross(
    {
        "depth": Sizes((1, 2, 3, 4, 8, 16, 19)),
        "columns": Sizes((1, 2, 3, 4, 5, 19)),
        "rows": Sizes((1, 2, 3, 5)),
        "batches": (((), ()), ((2,), (2,)), ((3,), (1,)), ((2, 1), (3,))),
        "adj_x": (False, True),
        "adj_y": (False, True),
        "constant_input2": (False, True),
        "zero_point": ("inside", "zero"),
        "zero_point2": ("inside", "zero"),
    },
    _shapes,
)
