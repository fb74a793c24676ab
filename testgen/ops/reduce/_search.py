"""The cases and faults of a search for the largest or smallest value, which is called its winner.

On random data a long search nearly always gives the type's end, whatever it skips. So recipes plant
each winner. They work on scores: the values times the operator's `sign`, so that the largest wins.
"""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from functools import partial
from math import inf
from typing import Any, Literal, get_args

import numpy as np

from testgen.cases.base_recipe import CaseRequest, Level, hint, shape_option
from testgen.cases.draw import Draw
from testgen.cases.recipe import Recipe
from testgen.faults import loops
from testgen.faults.fault import Faults, Output, dtypes, in_tail
from testgen.faults.kernel import FaultyKernel
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.parameters import SHAPE
from testgen.model.ports import Shape
from testgen.model.tensor import Tensor
from testgen.ops.reduce._reduction import LAST_AXES, from_lines, lines_of
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

Winner = Literal["spread", "first", "last", "tied", "close", "none", "unplanted"]
WINNERS: tuple[Winner, ...] = get_args(Winner)
_WIDEST_SPAN = 3e38


@dataclass(frozen=True)
class Planted(Recipe):
    input: Shape = shape_option(SHAPE, (1, 7, 7, 64))
    _: KW_ONLY
    winner: Winner = hint(Winner, "spread")
    """`spread` gives every position a turn. `tied` then repeats each winner, and `close` adds the
    next value that loses to it. With `none`, all values are the one that loses to any other."""

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        operator: Any = self.operator
        drawn = self.drawn(request, "input")
        if self.given or self.winner == "unplanted":
            return {"input": drawn}
        axes = operator.reduced(drawn.shape)
        scores = operator.sign * lines_of(drawn.data, axes).astype(np.float64)
        values = operator.sign * self._planted(scores, drawn.dtype, request.draw) + 0.0  # Not -0.
        return {"input": drawn.with_data(from_lines(values, axes, drawn.shape).astype(drawn.dtype))}

    def _planted(self, scores: Array, dtype: str, draw: Draw) -> Array:
        (lines, count), lowest = scores.shape, -1 if dtype == "bool" else scores.min()
        if self.winner == "none":
            return np.full_like(scores, lowest)
        rows, places = _shuffled(lines, draw), self._places(lines, count, draw)
        winners = scores[rows, places]
        if dtype == "bool":  # A false at each position, and some lines with none.
            winners = np.where(np.arange(lines) < max(min(count, lines - 1), lines // 2, 1), 0, -1)
        shares = (scores - lowest) / (1.01 * (scores.max() - lowest) or 1)
        scores[rows] = lowest + shares[rows] * (winners - lowest)[:, None]
        scores = scores if dtype == "float32" else np.floor(scores)
        if self.winner in ("tied", "close"):
            rivals = (
                winners if self.winner == "tied" else np.maximum(_below(winners, dtype), lowest)
            )
            scores[rows, draw.integers(0, count - 1, (2, lines))] = rivals
        scores[rows, places] = winners
        return scores

    def _places(self, lines: int, count: int, draw: Draw) -> Array:
        if self.winner in ("first", "last"):
            return np.full(lines, 0 if self.winner == "first" else count - 1)
        turns = np.array([count - 1, 0, *(1 + _shuffled(max(count - 2, 0), draw))])
        places = draw.integers(0, count - 1, lines)
        if lines > 1:
            places[: len(turns)] = turns[:lines]
        return places


def _shuffled(count: int, draw: Draw) -> Array:
    return np.argsort(draw.uniform(0, 1, count), kind="stable")


def _below(scores: Array, dtype: str) -> Array:
    if dtype != "float32":
        return scores - 1
    return np.nextafter(scores.astype(np.float32), np.float32(-np.inf))


def add_search(spec: OperatorSpec, along: Callable[[int], Operator]) -> None:
    """`along` gives the operator that searches one axis."""
    rows = Planted("", along(1))

    @spec.family(FaultClass.TAILS)
    def every_position_wins() -> Iterator[Recipe]:
        """Along rows, and down columns: less than a block, exactly one, and with a remainder."""
        for count in (1, 2, 3, 4, 7, 16, 35):
            level: Level = "smoke" if count == 7 else "default"
            yield rows.but(name=f"rows_of_{count}", input=(count + 1, count), level=level)
        yield Planted("columns_of_19", along(0), (19, 21))

    @spec.family(FaultClass.TAILS, FaultClass.ACCUMULATOR)
    def one_output() -> Iterator[Recipe]:
        """A whole tensor, whose winner is at either end, or which has none."""
        for winner in ("first", "last", "none"):
            whole = Planted(f"whole_winner_{winner}", along(0), (35,), winner=winner)
            yield whole.but(level="smoke") if winner == "last" else whole

    @spec.family(FaultClass.NARROW_INTEGERS)
    def long_searches() -> Iterator[Recipe]:
        """A winner lies past the limit of an 8-bit or a 16-bit index."""
        yield rows.but(name="rows_past_255", input=(3, 259))
        yield rows.but(name="rows_past_65535", input=(2, 65539), level="thorough")

    @spec.family(FaultClass.ROUNDING)
    def rivals() -> Iterator[Recipe]:
        """Several winners, and losers that only the last bit tells from them."""
        yield rows.but(name="tied_in_rows", input=(12, 19), winner="tied", level="smoke")
        yield Planted("tied_in_columns", along(0), (5, 19), winner="tied")
        yield rows.but(name="close", input=(12, 19), winner="close")

    spec.include(loops.ELEMENTS, LAST_AXES, _FAULTS)
    if "bool" in spec.operator.dtypes:
        return

    @spec.family(FaultClass.ACCUMULATOR, FaultClass.ZERO_POINT)
    def one_sign() -> Iterator[Recipe]:
        """No value beats a search that starts at zero, or at a merely large number."""
        for data in ("low", "high"):
            yield rows.but(name=f"all_{data}", input=(5, 6), data=data)
            yield rows.but(name=f"huge_{data}", input=(5, 6), data=data, span=_WIDEST_SPAN)

    # Kernels differ in whether NaN wins. Three infinities of one sign fill a line of two.
    pairs = rows.but(input=(18, 2), winner="unplanted")
    spec.add_special_values(pairs, nan=(), infinities=(*[inf] * 3, *[-inf] * 3))


def scores_of(k: FaultyKernel) -> Array:
    """A row for each output."""
    lines = lines_of(k.input, k.operator.reduced(k.input.shape))
    scores: Array = k.operator.sign * lines.astype(np.float64)
    return scores


def _ranking(faulty: Callable[[FaultyKernel, Array], Array]) -> Output:
    """`faulty` takes the lines of values, and gives what the kernel compares in their place."""

    def output(k: FaultyKernel) -> Array:
        lines = lines_of(k.input, k.operator.reduced(k.input.shape))
        scores = k.operator.sign * faulty(k, lines).astype(np.float64)
        results: Array = k.operator.results_of(lines, scores.argmax(axis=1))
        return results

    return output


def _skipping(skipped: Callable[[Array, int], Array]) -> Output:
    """`skipped` takes the positions and their count."""

    def faulty(k: FaultyKernel, lines: Array) -> Array:
        count = lines.shape[1]
        return np.where(skipped(np.arange(count), count), -k.operator.sign * np.inf, lines)

    return _ranking(faulty)


_FAULTS = Faults()
add = _FAULTS.adder(FaultClass.TAILS)
add("the first value is skipped", _skipping(lambda at, count: at == 0))
add("the last value is skipped", _skipping(lambda at, count: at == count - 1))
for n in (4, 16):
    add(f"values after blocks of {n} are skipped", _skipping(partial(in_tail, block=n)))
_FAULTS.adder(FaultClass.NARROW_INTEGERS)(
    "the length of a search is held in uint8", _skipping(lambda at, count: at >= count % 256)
)
_FAULTS.adder(FaultClass.DISPATCH)("the comparison is reversed", _ranking(lambda _, x: -1.0 * x))
_FAULTS.adder(FaultClass.NARROW_INTEGERS, dtypes("int8"))(
    "codes are compared as unsigned", _ranking(lambda _, x: x.astype(np.uint8))
)
add = _FAULTS.adder(FaultClass.ROUNDING, dtypes("float32"))
add("floats are compared by their bits", _ranking(lambda _, x: x.view(np.int32)))
add("floats are compared in half precision", _ranking(lambda _, x: x.astype(np.float16)))
