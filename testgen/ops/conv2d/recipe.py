"""A recipe says what a Conv2D case is like; a seed and a number format make the case."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from testgen.case import Case
from testgen.ops.conv2d.operator import Conv2D
from testgen.ops.conv2d.reference import product_sums
from testgen.ops.draw import Draw
from testgen.ops.float_data import float_operands
from testgen.ops.formats import Format
from testgen.ops.solver import Solver, Values
from testgen.parameters import IMAGE, PAIR
from testgen.quant.arrays import FLOAT32_MAX
from testgen.tensor import Tensor

# A thin shape may never reach both bounds, so later attempts need only escape the clamp.
_BOUNDED_ATTEMPTS, _FLOAT_ATTEMPTS = 12, 400


class Recipe(NamedTuple):
    name: str
    input_shape: tuple[int, ...]
    filter_shape: tuple[int, ...]
    operator: Conv2D
    values: Values
    level: str
    aims: tuple[str, ...] = ()
    """Beyond those of its family."""

    def case(self, number_format: Format, seed: int, aims: Iterable[str]) -> Case:
        name = f"{self.name}_{number_format.suffix}"
        draw = Draw(seed, name)
        if number_format.is_float:
            return self._float_case(name, draw, tuple(aims))
        window = self.operator.window(self.input_shape, self.filter_shape)
        solver = Solver(self.values, number_format, draw, partial(product_sums, window))
        solved = solver.solve(self.input_shape, self.filter_shape)
        operator = self._clamped(solved.clamp)
        return operator.case(
            name, solved.input, solved.filter, solved.bias, output=solved.output, aims=aims
        )

    def _float_case(self, name: str, draw: Draw, aims: tuple[str, ...]) -> Case:
        operator = self._clamped((-2.5, 3.25))
        shapes = self.input_shape, self.filter_shape
        for attempt in range(_FLOAT_ATTEMPTS):
            image, weights, bias = float_operands(draw, *shapes, operator.activation)
            tensors = Tensor(image), Tensor(weights), Tensor(bias) if self.values.bias else None
            case = operator.case(name, *tensors, aims=aims)
            results, (low, high) = case.output.data, case.params["clamp"]
            bounds = [bound for bound in (low, high) if abs(bound) < FLOAT32_MAX]
            reached = attempt >= _BOUNDED_ATTEMPTS or all(bound in results for bound in bounds)
            if reached and 2 * ((results > low) & (results < high)).sum() >= results.size:
                return case
        raise AssertionError(f"only mostly clamped data for {name}")

    def _clamped(self, clamp: tuple[float, float]) -> Conv2D:
        explicit = self.values.limit == "explicit"
        return replace(self.operator, clamp=clamp) if explicit else self.operator


def recipe(
    name: str, image: str, filters: int, kernel: str, level: str = "default", **settings: Any
) -> Recipe:
    """`settings` are Conv2D's and those of Values."""
    values = Values(**{key: settings.pop(key) for key in Values._fields if key in settings})
    operator = Conv2D(activation=values.activation, **settings)
    input_shape = IMAGE.parse(image)
    filter_shape = (filters, *PAIR.parse(kernel), input_shape[3] // operator.groups)
    return Recipe(name, input_shape, filter_shape, operator, values, level)
