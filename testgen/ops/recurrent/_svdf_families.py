"""SVDF's recipe, and its default suite."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from testgen.cases.base_recipe import CaseRequest, Level, option, shape_option
from testgen.cases.covering import Sizes
from testgen.cases.families import Families
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.model import checks
from testgen.model.activation import ACTIVATIONS
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import COUNT, FLAG, Kind, choice, whole_numbers
from testgen.model.ports import Shape
from testgen.model.tensor import Tensor
from testgen.ops.recurrent._svdf import Svdf, fitted_state
from testgen.quant.arrays import INT32_MAX, keep_bits
from testgen.quant.scheme import Quantization

_SERIES = Kind(
    "SxBxD",
    "calls, batch and depth, such as 12x1x16",
    lambda value: whole_numbers(value, (3,), 1),
)


@dataclass(frozen=True)
class Series(Recipe):
    """`zero_point` is the input's. With `saturate`, the state saturates as well as the output."""

    operator: Svdf
    input: Shape = shape_option(
        _SERIES, (12, 1, 16), "The number of calls, and each input's shape."
    )
    units: int = shape_option(COUNT, 8, "Outputs for each batch.")
    memory: int = shape_option(COUNT, 8, "How many calls a filter remembers.")
    _: KW_ONLY
    no_bias: bool = option(FLAG, False, "Leave the bias out.")
    state_dtype: str = option(
        choice("int16", "int8"),
        "int16",
        "The type of the state and the time weights in int8 cases.",
    )

    def shapes(self) -> dict[str, Shape]:
        filters = self.units * self.operator.rank
        shapes = {"input": self.input, "feature_weights": (filters, self.input[2])}
        shapes |= {"time_weights": (filters, self.memory)}
        shapes |= {} if self.no_bias else {"bias": (self.units,)}
        return shapes | {name: values.shape for name, values in self.given.items()}

    def make(self, request: CaseRequest) -> Case:
        shapes, draw = self.shapes(), request.draw
        checks.output_shapes(self.operator, shapes)
        tensors = {"input": self.drawn(request, "input", span=draw.number(3, 5))}
        # Weights shrink with the length of their sums, and none is so small that it cannot count.
        remembered = shapes["time_weights"][1] * self.operator.rank
        terms = {"feature_weights": self.input[2], "time_weights": remembered}
        for name, shape in list(shapes.items())[1:]:
            spread = 2.5 / terms[name] ** 0.5 if name in terms else 1
            drawn = draw.uniform(0.25, 1, shape) * draw.signs(shape) * spread
            tensors[name] = Tensor(self.given.get(name, drawn).astype(np.float32))
        if request.format.is_float:
            return self.operator.assemble(request.name, tensors, aims=request.aims)
        return self._quantized(request, tensors)

    def _quantized(self, request: CaseRequest, tensors: dict[str, Tensor]) -> Case:
        bits = np.iinfo(self.state_dtype).bits
        terms = tensors["time_weights"].shape[1] * self.operator.rank
        # A 16-bit state leaves its time weights only so many bits of the 32-bit sum.
        top = min(2 ** (bits - 1) - 1, max(INT32_MAX // 2**bits // terms, 1))
        tensors["feature_weights"] = self._weights(tensors["feature_weights"], "int8", 127)
        tensors["time_weights"] = self._weights(tensors["time_weights"], self.state_dtype, top)
        # With a zero point, a state that saturates would wrap.
        has_zero_point = bits == 8 and self.zero_point != "zero" and not self.saturate
        zero_point = int(request.draw.signs(1)[0]) * request.draw.integer(5, 50) * has_zero_point
        state = fitted_state(tensors, zero_point, 0.5 if self.saturate else 1)
        if self.dyadic:
            state = replace(state, scale=keep_bits(state.scale, 1) * 2)
        if "bias" in tensors and "bias" not in self.given:
            # The products may fill half of the 32-bit sum.
            most = 0.99 * 2**30 * float(state.scale[0] * tensors["time_weights"].scale[0])
            tensors["bias"] = Tensor(np.clip(tensors["bias"].data, -most, most))
        case = self.operator.assemble(request.name, tensors, state=state, aims=request.aims)
        if not (self.saturate or self.dyadic):
            return case
        scale = keep_bits(case.output.scale, 1) * 2 if self.dyadic else case.output.scale * 0.4
        output = Quantization(scale, case.output.zero_point)
        return self.operator.assemble(
            request.name, tensors, state=state, output=output, aims=request.aims
        )

    def _weights(self, reals: Tensor, dtype: str, top: int) -> Tensor:
        scale = max(float(np.abs(reals.data).max()), 1e-30) / top
        scale = float(keep_bits(scale, 1)) * 2 if self.dyadic else scale
        return Tensor(np.rint(reals.data / scale).astype(dtype), Quantization(np.array([scale])))


FAMILIES = Families(Svdf, Series)


def _in_both_states(recipe: Series) -> Iterator[Series]:
    yield recipe.but(name=f"{recipe.name}_state16")
    yield recipe.but(name=f"{recipe.name}_state8", state_dtype="int8")


@FAMILIES.add(FaultClass.STATE, FaultClass.BATCH, FaultClass.AXES)
def memories() -> Iterator[Series]:
    """More calls than a filter remembers, so that every time weight counts and old features go."""
    for rank in (1, 2, 3):
        level: Level = "smoke" if rank == 2 else "default"
        yield from _in_both_states(Series(f"rank_{rank}", Svdf(rank), (7, 3, 5), 3, 4, level=level))
    yield from _in_both_states(Series("no_memory", Svdf(2), (3, 2, 5), 3, 1))
    yield from _in_both_states(Series("one_call", Svdf(), (1, 2, 5), 3, 4))
    yield from _in_both_states(Series("no_bias", Svdf(2), (5, 2, 5), 3, 3, no_bias=True))
    symmetric = Series("no_bias_symmetric", Svdf(2), (5, 2, 5), 3, 3, zero_point="zero")
    yield symmetric.but(no_bias=True, state_dtype="int8")


@FAMILIES.add(FaultClass.ROUNDING, FaultClass.CLAMP, FaultClass.ZERO_POINT, quantized_only=True)
def scales() -> Iterator[Series]:
    """Exact ties, a state and an output that saturate, and the input's zero point at each end."""
    usual = Series("", Svdf(), (16, 2, 3), 9, 2)
    yield from _in_both_states(usual.but(name="ties", dyadic=True, level="smoke"))
    yield from _in_both_states(usual.but(name="ties_near_zero", dyadic=True, data="tiny"))
    yield from _in_both_states(usual.but(name="saturate", saturate=True, level="smoke"))
    for end in ZERO_POINTS[1:]:
        yield from _in_both_states(usual.but(name=f"ends_{end}", data="ends", zero_point=end))


@FAMILIES.add(FaultClass.CLAMP)
def activations() -> Iterator[Series]:
    for name in ACTIVATIONS[1:]:
        yield Series(name, Svdf(2, name), (8, 2, 5), 7, 3, span=12)


@FAMILIES.add(FaultClass.NARROW_INTEGERS, FaultClass.ACCUMULATOR)
def long_dimensions() -> Iterator[Series]:
    """One thin dimension crosses the limit of an 8-bit index."""
    yield from _in_both_states(Series("depth_past_255", Svdf(), (3, 1, 259), 2, 2, data="high"))
    yield from _in_both_states(Series("units_past_255", Svdf(), (3, 1, 2), 259, 2))
    yield from _in_both_states(Series("long_memory", Svdf(), (37, 1, 2), 1, 35))


FAMILIES.cross(
    {
        "depth": Sizes((1, 3, 4, 16, 19)),
        "units": Sizes((1, 2, 4, 5, 9)),
        "memory": Sizes((1, 2, 3, 4, 9)),
        "rank": (1, 2, 4),
        "batch": (1, 3),
        "state_dtype": ("int16", "int8"),
        "zero_point": ("inside", "zero"),
        "saturate": (False, False, True),
    },
    lambda batch, depth, **row: {**row, "input": (row["memory"] + 2, batch, depth)},
)
