"""Makes the default cases of a weighted operator, with the solver or from float data."""

from dataclasses import replace
from typing import Any

from testgen.case import Case
from testgen.ops.shared.families import Order
from testgen.ops.shared.float_data import float_operands
from testgen.ops.shared.layer import Shape
from testgen.ops.shared.solver import Solver, Values
from testgen.ops.shared.weighted import Weighted
from testgen.ops.shared.weighted_requests import Form
from testgen.quant.arrays import FLOAT32_MAX, Int64Array
from testgen.tensor import Tensor

# A thin shape may never reach both bounds, so later attempts need only escape the clamp.
_BOUNDED_ATTEMPTS = 12

VALUE_SPACE = {
    "limit": ("none", "saturate", "relu", "relu6", "relu_n1_to_1"),
    "data": ("full", "small", "same_sign"),
    "input_zero_point": ("inside", "lowest", "highest", "zero"),
    "bias": (True, False),
    "per_channel": (True, False),
    "dyadic": (False, True),
}


def planned(form: Form, options: Any) -> tuple[Weighted, Shape, Shape, Values]:
    """The operator, its input's and filter's shapes, and what the numbers should be like."""
    values = Values(**{key: options[key] for key in Values._fields if key in options})
    activation = options.get("activation", values.activation)
    values = values if activation == values.activation else values._replace(limit=activation)
    operator = form.operator.configured({**options, "activation": activation})
    sizes = form.sizes(options)
    return operator, sizes["input"], form.filter_shape(operator, sizes["input"], sizes), values


def make(form: Form, order: Order) -> Case | None:
    operator, input_shape, filter_shape, values = planned(form, order.options)
    if order.format == ("int16", 32) and not values.bias:
        return None  # Without a bias, the two 16x8 formats are one.
    operator.checked_output_shape({"input": input_shape, "filter": form.own_order(filter_shape)})
    if order.format.is_float:
        return _float_case(form, order, operator, (input_shape, filter_shape), values)

    def product_sums(image: Int64Array, weights: Int64Array) -> Int64Array:
        return operator.product_sums(image, weights.swapaxes(0, operator.channel_axis))

    single = not values.per_channel or filter_shape[0] == 1
    solver = Solver(values, order.format, order.draw, product_sums, form.exact_product and single)
    solved = solver.solve(input_shape, filter_shape)
    weights = form.in_own_order(solved.filter)
    return _clamped(operator, values, solved.clamp).case(
        order.name, solved.input, weights, solved.bias, output=solved.output, aims=order.aims
    )


def _float_case(
    form: Form, order: Order, operator: Weighted, shapes: tuple[Shape, Shape], values: Values
) -> Case:
    operator = _clamped(operator, values, (-2.5, 3.25))
    for attempt in range(2 * values.retries + 1):
        image, weights, bias = map(Tensor, float_operands(order.draw, *shapes, operator.fused))
        tensors = image, form.in_own_order(weights), bias if values.bias else None
        case = operator.case(order.name, *tensors, aims=order.aims)
        results, (low, high) = case.output.data, case.params["clamp"]
        bounds = [bound for bound in (low, high) if abs(bound) < FLOAT32_MAX]
        reached = attempt >= _BOUNDED_ATTEMPTS or all(bound in results for bound in bounds)
        if reached and 2 * ((results > low) & (results < high)).sum() >= results.size:
            break
    return case


def _clamped(operator: Any, values: Values, clamp: tuple[float, float]) -> Weighted:
    chosen: Weighted = replace(operator, clamp=clamp) if values.limit == "explicit" else operator
    return chosen
