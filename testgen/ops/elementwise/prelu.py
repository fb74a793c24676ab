"""Parametric ReLU: x from zero up, and alpha * x below, where alpha is a tensor that broadcasts."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from testgen.cases.base_recipe import CaseRequest, hint, shape_option
from testgen.cases.covering import LENGTHS
from testgen.cases.families import add_length_families
from testgen.cases.formats import Format
from testgen.cases.recipe import ZERO_POINTS, Data, Recipe, ZeroPoint
from testgen.errors import InputError, UnsupportedError
from testgen.faults import loops, outputs, rounding
from testgen.faults.fault import dtypes, has_zero_points, scaled, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import Answer, TensorFlow
from testgen.model.operator import Operator
from testgen.model.parameters import POSITIVE, SHAPE_OR_SCALAR
from testgen.model.ports import INPUT, OUTPUT, Port, PortKind, Shape
from testgen.model.prepared import flattened
from testgen.model.tensor import Tensor
from testgen.ops.elementwise import _broadcasting as broadcasting
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import Rounding

_ALPHA_DTYPES = {"int8": ("int8",), "int16": ("int8",), "float32": ("float32",)}


def _check_in_micro(case: Case) -> None:
    """In place of the usual check, since alpha may have a zero point."""
    if case.dtype == "float32" and len(case.input.shape) > 4:
        raise UnsupportedError("no float32 prelu of more than 4 dimensions; use fewer")


def _in_tensorflow(case: Case, tensorflow: TensorFlow) -> Answer:
    if case.rounding is not None:
        x, alpha, y = (tensor.scale for tensor in case.tensors.values())
        theirs = flattened(Prelu.Params(Multiplier.of(x / y), Multiplier.of(x * alpha / y)))
        compute = case.operator.compute
        if not np.array_equal(compute(case), compute(replace(case, params=theirs))):
            raise UnsupportedError("multipliers for prelu from float32, which change this case")
    return tensorflow.reference_kernel(case)


@dataclass(frozen=True)
class Prelu(Operator):
    name = "prelu"
    ports = (INPUT, Port("alpha", PortKind.CONSTANT, dtypes=_ALPHA_DTYPES, scalar=True), OUTPUT)
    builtins = (Builtin("PRELU", micro_check=_check_in_micro, in_tensorflow=_in_tensorflow),)

    class Params(NamedTuple):
        above: Multiplier
        below: Multiplier

    def output_shape(self, x: Shape, alpha: Shape) -> Shape:
        if broadcasting.broadcast_shape(x, alpha) != x:
            raise InputError(
                f"An alpha of {shape_text(alpha)} is larger than the input of {shape_text(x)}. "
                "Each of its sizes must be the input's, or 1."
            )
        return x

    def real(self, x: Array, alpha: Array) -> Array:
        return np.where(x >= 0, x, alpha * x)

    def prepare(self, x: Tensor, alpha: Tensor, y: Tensor) -> Params:
        scale = x.scale.astype(np.float64)
        above, below = scale / y.scale, scale * alpha.scale / y.scale
        return self.Params(Multiplier.of(above), Multiplier.of(below))

    def evaluate(self, params: Params, x: Tensor, alpha: Tensor, y: Tensor, rule: Rounding) -> Any:
        above = params.above(np.maximum(x.centred, 0), rule, y.zero_point)
        return above + params.below(np.minimum(x.centred, 0) * alpha.centred, rule)


@dataclass(frozen=True)
class Slopes(Recipe):
    alpha: Shape | None = shape_option(
        SHAPE_OR_SCALAR, None, "The shape of the slopes.  [default: one for each channel]"
    )
    _: KW_ONLY
    alpha_data: Data = hint(Data, "full")
    alpha_zero_point: ZeroPoint = hint(ZeroPoint, "inside")
    alpha_span: float = hint(POSITIVE, 2.7)
    """Wide enough for slopes of both signs, and steeper than 1."""

    def shapes(self) -> dict[str, Shape]:
        return {"input": self.input, "alpha": self.input[-1:] if self.alpha is None else self.alpha}

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        x = self.drawn(request, "input")
        if request.format.is_quantized:
            request = request._replace(format=Format("int8"))
        like = self.but(
            data=self.alpha_data, zero_point=self.alpha_zero_point, span=self.alpha_span
        )
        return {"input": x, "alpha": like.drawn(request, "alpha")}


SPEC = OperatorSpec(Prelu, "--input 1x8x8x16 --alpha 1x1x16 --run", Slopes)
broadcasting.borrow_briefly(SPEC, partial(add_length_families, like=Slopes("", Prelu())))
_PATTERNS = ["".join(each) for each in product("bf", repeat=4)]


@SPEC.family(FaultClass.BROADCASTING, FaultClass.PER_CHANNEL)
def shared_axes() -> Iterator[Slopes]:
    """Each axis has slopes of its own or shares them, and alpha may lack the leading axes."""
    for pattern in _PATTERNS:
        x, alpha = broadcasting.pattern_shapes(pattern).values()
        yield Slopes(f"broadcast_{pattern}", Prelu(), x, alpha)
    yield Slopes("channels", Prelu(), (2, 3, 3, 19), (1, 1, 19), level="smoke")
    yield Slopes("channels_first", Prelu(), (2, 5, 5, 5), (5, 1, 1))
    yield Slopes("channels_past_255", Prelu(), (2, 259))
    yield Slopes("alpha_has_no_axis", Prelu(), (3, 19), ())


@SPEC.family(FaultClass.ROUNDING, FaultClass.REQUANTIZATION_RANGE, quantized_only=True)
def factors() -> Iterator[Slopes]:
    """Exact ties on both sides of zero, and factors on both sides of one."""
    ties = Slopes("", Prelu(), (8, 29), dyadic=True, alpha_span=32, alpha_data="tiny", data="tiny")
    for factor in (1 / 8, 3 / 8, 0.37, 1, 1.5, 2.7, 11.3):
        yield ties.but(name=f"factor_{round(factor * 1000)}", factor=factor)
    yield Slopes("ties", Prelu(), (8, 32), data="every", dyadic=True, factor=1 / 4, level="smoke")


@SPEC.family(FaultClass.CLAMP, FaultClass.ZERO_POINT, FaultClass.ACCUMULATOR)
def ends() -> Iterator[Slopes]:
    """Results beyond both bounds, the largest products, and a converter's symmetric alpha."""
    yield Slopes("saturate", Prelu(), (7, 29), saturate=True, alpha_span=5, level="smoke")
    yield Slopes("symmetric_alpha", Prelu(), (3, 19), alpha_zero_point="zero")
    for end in ("lowest", "highest"):
        far = Slopes(f"alpha_from_{end}", Prelu(), (3, 19), data="ends", alpha_data="ends")
        yield far.but(zero_point="highest", alpha_zero_point=end)


SPEC.add_special_values(Slopes("", Prelu(), (2, 19)))


def _arranged(length: int, pattern: str, **row: Any) -> dict[str, Any]:
    x, alpha = broadcasting.pattern_shapes(pattern, length).values()
    return {**row, "input": x, "alpha": alpha}


SPEC.families.vary(
    {
        "length": LENGTHS,
        "pattern": [*_PATTERNS, *(pattern[2:] for pattern in _PATTERNS)],
        "zero_point": ZERO_POINTS,
        "alpha_zero_point": ZERO_POINTS,
        "alpha_span": (0.05, 0.6, 2.7),
    },
    _arranged,
)


def _with_products(k: FaultyKernel, products: Array, chosen: Array) -> Array:
    below = k.params.below(products, k.case.rounding, k.case.output.zero_point)
    return k.where(chosen, k.finish(below))


def _products(k: FaultyKernel) -> Any:
    return k.case.input.centred * k.case.tensors["alpha"].centred


def _with_slopes(change: Any, k: FaultyKernel) -> Array:
    alpha = k.case.tensors["alpha"]
    return k.where(k.reals < 0, k.from_reals(change(alpha.dequantize().data) * k.reals))


SPEC.catalogue.traits.append(
    lambda case: {
        "one slope": case.tensors["alpha"].data.size == 1,
        "a slope for each element": case.tensors["alpha"].data.size == case.input.data.size,
    }
)
broadcasting.add_misreads(SPEC, "alpha", "alpha")
SPEC.include(rounding.OF_THE_SHIFT, rounding.NEAR_FACTOR_ONE, outputs.INPUT_ZERO_POINT_IGNORED)
SPEC.include(loops.ELEMENTS, loops.CHANNELS)
SPEC.faults_of(FaultClass.ZERO_POINT, scaled)(
    "alpha's zero point is ignored", lambda k: k.without_zero_point("alpha")
)
add = SPEC.faults_of(FaultClass.ZERO_POINT, has_zero_points)
add("the output zero point is ignored", lambda k: k.without_zero_point("output"))
add(
    "the sign of the code decides, and not that of the value",
    lambda k: _with_products(k, _products(k), k.input < 0),
)
add = SPEC.faults_of(FaultClass.REQUANTIZATION_RANGE, scaled)
add("the multiplier for values above zero serves both", lambda k: k.but(below=k.params.above))
add("values above zero are not rescaled", lambda k: k.but(above=Multiplier.of(1)))
SPEC.faults_of(FaultClass.ACCUMULATOR, scaled)(
    "the product wraps at 16 bits",
    lambda k: _with_products(k, wrapped(_products(k), 16), k.reals < 0),
)
add = SPEC.faults_of(FaultClass.DISPATCH)
add("alpha's sign is lost", partial(_with_slopes, np.abs))
SPEC.faults_of(FaultClass.DISPATCH, dtypes("float32"))(
    "the larger of x and alpha * x is taken",
    lambda k: np.maximum(k.input, k.input * k.case.tensors["alpha"].data),
)
