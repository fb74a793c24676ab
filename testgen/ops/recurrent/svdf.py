"""SVDF: each filter keeps a memory of its last features, and weighs them by their age.

A case is a series of calls. `rank` neighbouring filters add up to one unit of the output.
"""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from testgen.cases.base_recipe import CaseRequest, Level, option, shape_option
from testgen.cases.covering import Sizes
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.errors import UnsupportedError
from testgen.faults import loops, outputs, rounding
from testgen.faults.fault import Output, dtypes, in_tail, scaled, wrapped
from testgen.faults.kernel import FaultyKernel
from testgen.model import checks
from testgen.model.activation import ACTIVATION, ACTIVATIONS, activation_alone
from testgen.model.builtin import Answer, Builtin, TensorFlow, check_symmetric, in_either_precision
from testgen.model.calibration import bias_quantization, quantized_bias
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.parameters import COUNT, FLAG, Kind, choice, whole_numbers
from testgen.model.ports import Port, PortKind, Shape, Shapes, shape_from
from testgen.model.settings import setting
from testgen.model.tensor import Tensor, Tensors, shapes_of
from testgen.ops.spec import OperatorSpec
from testgen.quant import exact
from testgen.quant.arrays import INT32_MAX, Array, keep_bits
from testgen.quant.bounds import Inexact
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import Rounding, check_accumulator
from testgen.quant.scheme import Quantization

_CONSTANT = PortKind.CONSTANT
_STATE_TYPES = {"int8": ("int16", "int8"), "float32": ("float32",)}
_BIAS_TYPES = {"int8": ("int32",), "float32": ("float32",)}


def _check_in_micro(case: Case) -> None:
    in_either_precision(case)
    if case.bias is None:
        raise UnsupportedError("no svdf without a bias, on which it crashes; give one")


def _in_tensorflow(case: Case, tensorflow: TensorFlow) -> Answer:
    if case.dtype == "float32":
        return tensorflow.reference_kernel(case)
    check_symmetric(case)
    if case.tensors["state"].dtype != "int16":
        raise UnsupportedError("no int8 state, which it would read as int16")
    with_relu = replace(case, params={**case.params, "activation": "relu"})
    return tensorflow.reference_kernel(with_relu, "with ReLU, which it demands and then ignores")


@dataclass(frozen=True)
class Svdf(Operator):
    name = "svdf"
    dtypes = ("int8", "float32")
    ports = (
        Port("input", axes="steps, batch, depth"),
        Port("feature_weights", _CONSTANT, "units * rank, depth"),
        Port("time_weights", _CONSTANT, "units * rank, memory", _STATE_TYPES),
        Port("bias", _CONSTANT, "units", _BIAS_TYPES, True, scale_of=("state", "time_weights")),
        Port("state", PortKind.STATE, "steps, batch, units * rank * memory"),
        Port("output", PortKind.OUTPUT, "steps, batch, units"),
    )
    builtins = (
        Builtin(
            "SVDF",
            ignored=("asymmetric_quantize_inputs",),
            micro_check=_check_in_micro,
            micro_arena=lambda case: (
                8 * case.input.shape[1] * len(case.tensors["time_weights"].data)
            ),
            in_tensorflow=_in_tensorflow,
        ),
    )

    rank: int = setting(COUNT, 1, "Filters for each unit of the output.")
    activation: str = activation_alone(
        ACTIVATION,
        "none",
        "Fused activation. int8 ignores it, as the frameworks do.",
        floats_only=True,
    )

    class Params(NamedTuple):
        feature: Multiplier
        time: Multiplier

    def assemble(self, name: str, tensors: Tensors, **options: Any) -> Case:
        """Unless `state` gives its Quantization, the state's scale is fitted to the features.

        A bias of floats is quantized at state scale x time weight scale.
        """
        tensors = dict(tensors)
        checks.output_shapes(self, shapes_of(tensors))
        checks.check_types(self, tensors, self.ports[:3])
        if tensors["input"].quantization is not None:
            weights = tensors["time_weights"]
            scale = options["state"] = options.get("state") or _fitted_state(tensors)
            if "bias" in tensors:
                product = bias_quantization(Tensor(np.zeros(1, weights.dtype), scale), weights)
                tensors["bias"] = quantized_bias(tensors["bias"], tensors["input"], product, 32)
        return super().assemble(name, tensors, **options)

    def output_shape(self, *shapes: Shape | None) -> tuple[Shape, Shape]:
        named = {port.name: shape for port, shape in zip(self.ports, shapes, strict=False) if shape}
        sizes = self.sizes(named)
        return shape_from(self.ports[-2], sizes), shape_from(self.ports[-1], sizes)

    def dtypes_of(self, port: Port, tensors: Tensors) -> tuple[str, ...]:
        if port.kind is PortKind.STATE:
            return (tensors["time_weights"].dtype,)
        return super().dtypes_of(port, tensors)

    def depth(self, shapes: Shapes) -> int:
        return 2 + shapes["input"][-1] // shapes["time_weights"][-1]

    def real(self, x: Array, feature: Array, time: Array, bias: Array | None) -> Inexact:
        features = exact.biased_float_sums(_products, x, feature, np.zeros(1, "f4"), x.shape[-1])
        state = _memories(features.values, time.shape[1]).astype(np.float32)
        bias, depth = np.zeros(1, "f4") if bias is None else bias, self.rank * time.shape[1]
        output = exact.biased_float_sums(self.unit_sums, state, time, bias, depth)
        # A kernel's own state may be off by the features' tolerance, under each time weight.
        ones = np.ones_like(state[:1, :1])
        gain = float(exact.magnitude_sums(self.unit_sums, ones, time, depth).max())
        tolerance = max(features.tolerance, output.tolerance + 1.001 * gain * features.tolerance)
        return Inexact((state, output.values), tolerance and exact.rounded_up(tolerance))

    def prepare(self, x: Tensor, feature: Tensor, time: Tensor, _: Any, *written: Tensor) -> Params:
        """In float32, as TensorFlow does."""
        state, y = written
        to_state = x.scale * feature.scale / state.scale
        to_output = state.scale * time.scale / y.scale
        return self.Params(Multiplier.of(to_state), Multiplier.of(to_output))

    def evaluate(self, params: Params, x: Tensor, feature: Tensor, *others: Any) -> Any:
        time, bias, state, y, rule = others
        sums = exact.integer_sums(_products, x.centred, feature.centred, x.shape[-1])
        features = params.feature(sums, rule)
        # It saturates before the zero point is added, and so can wrap after all.
        codes = wrapped(np.clip(features, *state.code_range) + state.zero_point, state.bits)
        memories = _memories(codes - state.zero_point, time.shape[1])
        return memories + state.zero_point, self.from_state(params, memories, time, bias, y, rule)

    def from_state(
        self, params: Params, memories: Array, time: Tensor, bias: Any, y: Tensor, rule: Rounding
    ) -> Array:
        offset = 0 if bias is None else bias.data.astype(np.int64)
        # Kernels add these in any order, so their magnitudes must fit too.
        check_accumulator(self.unit_sums(np.abs(memories), np.abs(time.centred)) + abs(offset), 32)
        return params.time(self.unit_sums(memories, time.centred) + offset, rule, y.zero_point)

    def unit_sums(self, memories: Array, time: Array) -> Array:
        """Over the memories of each unit's filters."""
        products = memories.reshape(*memories.shape[:2], -1) * time.ravel()
        sums: Array = products.reshape(*memories.shape[:2], len(time) // self.rank, -1).sum(axis=-1)
        return sums

    def remarks(self, case: Case) -> list[str]:
        state = [f"{case.tensors['state'].dtype} state"] * (case.dtype == "int8")
        return state + super().remarks(case)


def _products(x: Array, weights: Array) -> Array:
    sums: Array = x @ weights.T
    return sums


def _memories(features: Array, length: int) -> Array:
    """[step, batch, filter, age] from [step, batch, filter], with the newest last."""
    padded = np.pad(features, ((length - 1, 0), (0, 0), (0, 0)))
    return np.lib.stride_tricks.sliding_window_view(padded, length, axis=0)


def _fitted_state(tensors: Tensors, zero_point: int = 0, share: float = 1) -> Quantization:
    """`share` of the largest feature just fits, on either side of the zero point."""
    x, weights = tensors["input"], tensors["feature_weights"]
    top = tensors["time_weights"].code_range[1]
    largest = max(int(np.abs(_products(x.centred, weights.centred)).max()), top // 16)
    steps = share * largest / (top - 1 - abs(zero_point))
    return Quantization(x.scale.astype(np.float64) * weights.scale * steps, np.array([zero_point]))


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
    state_dtype: str = option(choice("int16", "int8"), "int16", "Of int8's state and time weights.")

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
        state = _fitted_state(tensors, zero_point, 0.5 if self.saturate else 1)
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


SPEC = OperatorSpec(Svdf, "--input 12x1x16 --units 8 --memory 8 --rank 2 --run", Series)


def _in_both_states(recipe: Series) -> Iterator[Series]:
    yield recipe.but(name=f"{recipe.name}_state16")
    yield recipe.but(name=f"{recipe.name}_state8", state_dtype="int8")


@SPEC.family(FaultClass.STATE, FaultClass.BATCH, FaultClass.AXES)
def memories() -> Iterator[Series]:
    """More calls than a filter remembers, so that every time weight counts and old features go."""
    for rank in (1, 2, 3):
        level: Level = "smoke" if rank == 2 else "default"
        yield from _in_both_states(Series(f"rank_{rank}", Svdf(rank), (7, 3, 5), 3, 4, level=level))
    yield from _in_both_states(Series("no_memory", Svdf(2), (3, 2, 5), 3, 1))
    yield from _in_both_states(Series("one_call", Svdf(), (1, 2, 5), 3, 4))
    yield from _in_both_states(Series("no_bias", Svdf(2), (5, 2, 5), 3, 3, no_bias=True))


@SPEC.family(FaultClass.ROUNDING, FaultClass.CLAMP, FaultClass.ZERO_POINT, quantized_only=True)
def scales() -> Iterator[Series]:
    """Exact ties, a state and an output that saturate, and the input's zero point at each end."""
    usual = Series("", Svdf(), (16, 2, 3), 9, 2)
    yield from _in_both_states(usual.but(name="ties", dyadic=True, level="smoke"))
    yield from _in_both_states(usual.but(name="ties_near_zero", dyadic=True, data="tiny"))
    yield from _in_both_states(usual.but(name="saturate", saturate=True, level="smoke"))
    for end in ZERO_POINTS[1:]:
        yield from _in_both_states(usual.but(name=f"ends_{end}", data="ends", zero_point=end))


@SPEC.family(FaultClass.CLAMP)
def activations() -> Iterator[Series]:
    for name in ACTIVATIONS[1:]:
        yield Series(name, Svdf(2, name), (8, 2, 5), 7, 3, span=12)


@SPEC.family(FaultClass.NARROW_INTEGERS, FaultClass.ACCUMULATOR)
def long_dimensions() -> Iterator[Series]:
    """One thin dimension crosses the limit of an 8-bit index."""
    yield from _in_both_states(Series("depth_past_255", Svdf(), (3, 1, 259), 2, 2, data="high"))
    yield from _in_both_states(Series("units_past_255", Svdf(), (3, 1, 2), 259, 2))
    yield from _in_both_states(Series("long_memory", Svdf(), (37, 1, 2), 1, 35))


SPEC.families.cross(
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


def _with_state(change: Callable[[Array], Array]) -> Output:
    """`change` takes the right memories, less their zero point, as [step, batch, filter, age]."""

    def output(k: FaultyKernel) -> Array:
        *_, time, state, y = (each for name, each in k.case.tensors.items() if name != "bias")
        memories = change(state.levels.reshape(*state.shape[:2], *time.shape))
        if k.written == "state":
            return k.finish(memories + (state.zero_point if k.case.rounding else 0))
        if k.case.rounding is None:
            bias = 0 if k.case.bias is None else k.case.bias.data
            return k.finish(k.operator.unit_sums(memories, time.data) + bias)
        return k.finish(
            k.operator.from_state(k.params, memories, time, k.case.bias, y, k.case.rounding)
        )

    return output


def _with_weights(name: str, change: Callable[[Array, int], Array]) -> Output:
    """`change` takes the weights and the rank."""
    return lambda k: k.with_data(**{name: change(k.case.tensors[name].data, k.operator.rank)})


def _without_tail(weights: Array, rank: int) -> Array:
    return np.where(in_tail(np.arange(weights.shape[1]), weights.shape[1], 4), 0, weights)


def _newest_only(memories: Array) -> Array:
    return np.where(np.arange(memories.shape[-1]) == memories.shape[-1] - 1, memories, 0)


def _unsaturated(k: FaultyKernel) -> Array:
    x, weights, state = (k.case.tensors[n] for n in ("input", "feature_weights", "state"))
    features = k.params.feature(_products(x.centred, weights.centred), k.case.rounding)
    return _with_state(lambda right: _memories(wrapped(features, state.bits), right.shape[-1]))(k)


SPEC.catalogue.traits = [
    lambda case: {
        f"an {case.tensors['state'].dtype} state": case.dtype == "int8",
        "a state zero point": case.dtype == "int8" and case.tensors["state"].zero_point.any(),
        "a batch above 1": case.input.shape[1] > 1,
        "a rank above 1": case.params["rank"] > 1,
        "a memory above 1": case.tensors["time_weights"].shape[1] > 1,
        "a depth that 4 does not divide": case.input.shape[2] % 4,
        "a memory that 4 does not divide": case.tensors["time_weights"].shape[1] % 4,
        "no bias": case.bias is None,
    }
]
add = SPEC.faults_of(FaultClass.STATE)
add("the state is not kept from one call to the next", _with_state(_newest_only))
add("the newest feature is stored first", _with_state(lambda memories: memories[..., ::-1]))
add(
    "the state lags by one call",
    _with_state(lambda right: np.concatenate([0 * right[:1], right[:-1]])),
)
SPEC.faults_of(FaultClass.BATCH)(
    "every batch has the first one's state",
    _with_state(lambda right: right[:, [0] * right.shape[1]]),
)
add = SPEC.faults_of(FaultClass.AXES)
add("the time weights are reversed", _with_weights("time_weights", lambda w, _: w[:, ::-1]))
add(
    "only a unit's first filter counts",
    _with_weights("time_weights", lambda w, rank: w * (np.arange(len(w))[:, None] % rank == 0)),
)
add = SPEC.faults_of(FaultClass.TAILS)
add("the depth after blocks of 4 is dropped", _with_weights("feature_weights", _without_tail))
add("the memory after blocks of 4 is dropped", _with_weights("time_weights", _without_tail))
SPEC.faults_of(FaultClass.OPTIONAL_BIAS)(
    "the bias is ignored",
    lambda k: k.with_data(bias=0 * k.case.bias.data) if k.case.bias else k.right,
)
add = SPEC.faults_of(FaultClass.ZERO_POINT, scaled)
add("the state's zero point is ignored", lambda k: k.without_zero_point("state"))
add("the output zero point is ignored", lambda k: k.without_zero_point("output"))
SPEC.faults_of(FaultClass.CLAMP, scaled)("the state wraps instead of saturating", _unsaturated)
SPEC.faults_of(FaultClass.CLAMP, dtypes("float32"))(
    "the activation is ignored", lambda k: k.with_settings(activation="none")
)
SPEC.include(outputs.INPUT_ZERO_POINT_IGNORED, rounding.OF_THE_SHIFT, rounding.SINGLE_ROUNDING)
SPEC.include(loops.CHANNELS)
