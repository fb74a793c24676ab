"""Data, output scales and commands for the operators that have no weights."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from testgen.case import Case, Fault, Operator
from testgen.errors import InputError
from testgen.limits import check_size
from testgen.ops import Kit
from testgen.ops.shared.calibration import quantize_as_usual
from testgen.ops.shared.draw import Draw
from testgen.ops.shared.families import Families, Line, Order, Sizes, line
from testgen.ops.shared.formats import Format
from testgen.ops.shared.layer import Layer, Shape, Shapes, Tensors
from testgen.ops.shared.mutants import Faults
from testgen.ops.shared.requests import Requested, check_agrees, codes_as_given, shown
from testgen.parameters import DATA, SHAPE, Parameter
from testgen.quant.arrays import Array, keep_bits, storage_type
from testgen.quant.scheme import Quantization
from testgen.tensor import Tensor

ACTIVATIONS = ("none", "relu", "relu6", "relu_n1_to_1")
ZERO_POINTS = ("inside", "lowest", "highest", "zero")
LENGTHS = Sizes((1, 2, 3, 4, 7, 8, 15, 16, 17, 35))


def shape_option(default: str, name: str = "input") -> Parameter:
    return Parameter(name, SHAPE, "Input shape.", SHAPE.parse(default))


def operand(order: Order, role: str = "input", **hints: Any) -> Tensor:
    """The user's data, or data drawn in the integer domain. Hints yield to the order's options.

    data: `full` spans the type. `banded` gives each channel a part of it, so that averages and
        maxima vary. `low`, `high` and `ends` keep to the ends, and `small` near the zero point,
        as `tiny` does to within six codes. `every` steps evenly from one end to the other.
    zero_point: inside, lowest, highest or zero.
    span: the real width of the type's range. `dyadic` makes the scale a power of two, and
        `scale_bits` keeps so many of its bits.
    """
    options, number_format, draw = {**hints, **order.options}, order.format, order.draw
    bits, signed = number_format.activation_bits, number_format.signed
    if (given := options.get(f"{role}_data")) is not None:
        if number_format.is_float:
            return Tensor(given.astype(np.float32))
        return codes_as_given(given, bits, signed) or quantize_as_usual(given, bits, signed)

    shape = SHAPE.parse(options.get(role) or options["input"])
    check_size(f"The {role}", shape)
    levels, lowest = 2**bits, number_format.activation_range[0]
    zero_point = _zero_point(options.get("zero_point", "inside"), number_format, draw)
    middle = (zero_point - lowest + 0.5) / levels
    shares = _shares(options.get("data", "full"), draw, shape, middle, levels)
    span = options.get("span") or usual_span(order)
    if number_format.is_float:
        return Tensor((shares - middle) * span)
    scale = keep_bits(span / levels, 1 if options.get("dyadic") else options.get("scale_bits", 24))
    codes = np.clip(np.floor(shares * levels), 0, levels - 1) + lowest
    quantization = Quantization(scale, np.array([zero_point]))
    return Tensor(codes.astype(storage_type(bits, signed)), quantization)


def usual_span(order: Order) -> float:
    """Wide enough for values beyond both bounds of the order's activation."""
    narrow = order.options.get("activation") == "relu_n1_to_1"
    return (4 if narrow else 24) * order.draw.number(0.85, 1.2)


def _zero_point(wanted: str, number_format: Format, draw: Draw) -> int:
    lowest, highest = number_format.activation_range
    if number_format.dtype == "int16":
        return 0
    inside = lowest + 128 + int(draw.signs(1)[0]) * draw.integer(5, 30)
    return {"lowest": lowest, "highest": highest, "zero": 0}.get(wanted, inside)


def _shares(data: str, draw: Draw, shape: Shape, middle: float, levels: int) -> Array:
    """From 0 at the type's lowest value to 1 at its highest."""
    count, uniform = math.prod(shape), draw.uniform(0, 1, shape)
    if data == "every":
        return ((np.arange(count) + 0.5) / count).reshape(shape)
    if data == "ends":
        return np.rint(uniform)
    if data in ("small", "tiny"):
        width = 1 / 24 if data == "small" else 13 / levels
        return np.clip(middle + (uniform - 0.5) * width, 0, 1)
    if data in ("low", "high"):
        return uniform * 0.2 + 0.8 * (data == "high")
    if data == "banded" and shape[-1] > 1:
        bands = (np.arange(shape[-1]) * 3 + draw.integer(0, 4)) % 5
        return np.asarray((bands + uniform * 2) / 6)
    if count >= 8:
        first = draw.integer(0, count - 2)
        uniform.flat[first : first + 2] = 0, 1
    return uniform


def finished(
    order: Order,
    operator: Layer,
    tensors: Tensors,
    adjust: Callable[[float], Any] = lambda scale: scale,
) -> Case:
    """The case, with a calibrated output whose scale the hints and then `adjust` may change.

    saturate: results reach past both ends of the type.
    factor: the scale from accumulators to codes.
    """
    case = operator.assemble(order.name, tensors, aims=order.aims)
    options = order.options
    if case.output.quantization is None or operator.keeps_quantization:
        return case
    scale = calibrated = float(case.output.scale[0])
    if "factor" in options:
        scale *= float(operator.factor(case.tensors)[0]) / options["factor"]
    elif options.get("saturate"):
        scale *= 0.7
    elif options.get("dyadic"):
        scale = float(keep_bits(scale, 1)) * 2
    scale, zero_point = float(adjust(scale)), case.output.zero_point
    if options.get("saturate") and case.dtype != "int16":
        lowest, highest = case.output.code_range
        zero_point = np.clip(zero_point, lowest + 40, highest - 40)
    if scale == calibrated:
        return case
    output = Quantization(np.array([scale]), zero_point)
    return operator.assemble(order.name, tensors, output=output, aims=order.aims)


def add_length_families(family: Families, **options: Any) -> None:
    """For operators that treat their input as one run of elements."""

    @family(Fault.TAILS)
    def lengths() -> Iterator[Line]:
        """Less than a block, exactly one, several, and several with a remainder."""
        for count in (1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 64, 71):
            level = "smoke" if count in (3, 47) else "default"
            yield line(f"length_{count}", level, input=(1, count), **options)

    @family(Fault.NARROW_INTEGERS, Fault.BATCH)
    def long_runs() -> Iterator[Line]:
        """Every dimension counts, and the count crosses the limit of an 8-bit or 16-bit index."""
        yield line("four_dimensions", "smoke", input="3x4x5x7", **options)
        yield line("length_past_65535", "thorough", input="3x151x147", **options)


def kit_for(
    operator: type[Operator],
    example: str,
    shape_options: tuple[Parameter, ...],
    families: Families,
    faults: Faults,
    more: tuple[Parameter, ...] | None = None,
    selectors: tuple[str, ...] = (),
) -> Kit:
    """`more` are the options between those for shapes and data: by default, the settings."""
    data = [
        Parameter(f"{each.name}_data", DATA, f"Your own {each.name}.") for each in shape_options
    ]
    options = (*map(shown, shape_options), *(more or operator.settings), *data)
    requested = partial(_requested_cases, operator, shape_options, families)
    return Kit(operator, example, options, requested, lambda: families, lambda: faults, selectors)


def _requested_cases(
    operator: type[Operator],
    shape_options: tuple[Parameter, ...],
    families: Families,
    options: Mapping[str, Any],
    formats: list[Format],
    seed: int,
    count: int,
) -> Requested:
    options = {name: value for name, value in options.items() if value is not None}
    given = [each for each in shape_options if f"{each.name}_data" in options]
    for each in shape_options:
        if each in given:
            data = options[f"{each.name}_data"] = np.atleast_1d(options[f"{each.name}_data"])
            if each.kind is not SHAPE and data.ndim == 3:
                data = options[f"{each.name}_data"] = data[np.newaxis]
            check_agrees(each.flag, options.get(each.name), data.shape)
            options[each.name] = data.shape
        options.setdefault(each.name, each.default)
    if count > 1 and len(given) == len(shape_options):
        raise InputError("With your own data, every case is the same. Drop --count.")
    shapes = {each.name: options[each.name] or options["input"] for each in shape_options}

    def cases() -> Iterator[Case]:
        for index in range(count):
            for number_format in formats:
                name = f"{'data' if given else 'random'}_{index}_{number_format.suffix}"
                case = families.make(Order(name, number_format, Draw(seed, name), options))
                assert case is not None
                yield case

    return Requested(cases(), count * len(formats), _elements(operator, options, shapes))


def _elements(operator: type[Operator], options: Mapping[str, Any], shapes: Shapes) -> int:
    """Of one case. Refuses shapes that are too large, or that do not fit together."""
    if issubclass(operator, Layer):
        output = operator.configured(options).checked_output_shape(shapes)
    else:
        output = shapes["input"]
        check_size("The input", output)
    return sum(map(math.prod, (*shapes.values(), output)))
