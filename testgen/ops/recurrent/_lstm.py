"""The unidirectional LSTM, without peepholes, projection or layer normalization.

A case is a series of calls, and each call takes a sequence of time steps.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np

from testgen.errors import InputError, UnsupportedError
from testgen.limits import LimitError
from testgen.model import checks
from testgen.model.builtin import ABSENT, Builtin, schema
from testgen.model.calibration import bias_quantization, quantization_for_range, quantized_bias
from testgen.model.case import Case
from testgen.model.frameworks import has_another_algorithm
from testgen.model.model_layer import ModelLayer
from testgen.model.operator import Operator
from testgen.model.output_scale import OutputScale, ValueRange
from testgen.model.parameters import FLAG, NUMBER
from testgen.model.ports import STEPS, Port, PortKind, Shape, Shapes, shape_from
from testgen.model.settings import setting
from testgen.model.tensor import QuantizationType, Tensor, Tensors, shapes_of
from testgen.ops.recurrent._lstm_bounds import largest_errors
from testgen.ops.recurrent._lstm_cell import (
    GATE_SCALE_POWER,
    GATES,
    SUM_SCALE_POWER,
    Cell,
    IntegerCell,
    RealCell,
    Scaling,
    Step,
    Weights,
)
from testgen.quant import exact
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import Rounding, requantize
from testgen.quant.scheme import Quantization
from testgen.words import counted

INPUT_WEIGHTS = tuple(f"input_to_{gate}_weights" for gate in GATES)
RECURRENT_WEIGHTS = tuple(f"recurrent_to_{gate}_weights" for gate in GATES)
BIASES = tuple(f"{gate}_gate_bias" for gate in GATES)
USUAL_CELL_SCALE_POWER = -11
# Above these, three times the cell overflows 32 bits on its way to the tanh table.
CELL_SCALE_POWERS = range(-30, 3)

_WEIGHT_TYPES = {"int8": ("int8",), "int16": ("int8",), "float32": ("float32",)}
_BIAS_TYPES = {"int8": ("int32",), "int16": ("int64",), "float32": ("float32",)}
_CELL_TYPES = {"int8": ("int16",), "int16": ("int16",), "float32": ("float32",)}
# Time steps run one by one, and every stage of each is kept.
_MOST_TIME_STEPS, _MOST_OUTPUTS = 1 << 16, 1 << 21


def _sequence_ports(order: str) -> tuple[Port, Port]:
    return (
        Port("input", axes=f"steps, {order}, depth"),
        Port("output", PortKind.OUTPUT, f"steps, {order}, units"),
    )


def _ports() -> tuple[Port, ...]:
    first, last = _sequence_ports("batch, time")
    constant = partial(Port, kind=PortKind.CONSTANT, dtypes=_WEIGHT_TYPES)
    return (
        first,
        *(constant(name, axes="units, depth") for name in INPUT_WEIGHTS),
        *(constant(name, axes="units, units") for name in RECURRENT_WEIGHTS),
        *(
            constant(name, axes="units", dtypes=_BIAS_TYPES, scale_of=("input", weights))
            for name, weights in zip(BIASES, INPUT_WEIGHTS, strict=True)
        ),
        Port("hidden_state", PortKind.STATE, "steps, batch, units"),
        Port("cell_state", PortKind.STATE, "steps, batch, units", _CELL_TYPES),
        last,
    )


class _AsHiddenState(OutputScale):
    """The output is a copy of the hidden state's codes, which stand for -1 to 1 by default."""

    def chosen(
        self,
        operator: Operator,
        inputs: Tensors,
        asked: QuantizationType | None,
        value_range: ValueRange | None,
    ) -> Quantization:
        return quantization_for_range(inputs["input"], value_range or (-1, 1), asked)

    def check(self, operator: Operator, tensors: Tensors) -> None:
        hidden, y = tensors["hidden_state"], tensors["output"]
        if (hidden.scale[0], hidden.zero_point[0]) != (y.scale[0], y.zero_point[0]):
            raise InputError("An LSTM's output has its hidden state's scale and zero point.")


def _output_as_hidden_state(tensors: Tensors) -> dict[str, Tensor]:
    return {**tensors, "output": tensors["hidden_state"].with_data(tensors["output"].data)}


def _imported(layer: ModelLayer) -> Case:
    """Kernels do not read the output's own scale."""
    if layer.options["fused_activation_function"] != schema()["activations"]["TANH"]:
        raise UnsupportedError("testgen has no lstm with another activation than tanh")
    return layer._replace(outputs=_output_as_hidden_state(layer.outputs)).case()


@dataclass(frozen=True)
class Lstm(Operator):
    name = "lstm"
    ports = _ports()
    output_scale = _AsHiddenState()
    builtins = (
        Builtin(
            "UNIDIRECTIONAL_SEQUENCE_LSTM",
            inputs=(
                *("input", *INPUT_WEIGHTS, *RECURRENT_WEIGHTS),
                *[ABSENT] * 3,  # Peepholes.
                *BIASES,
                *[ABSENT] * 2,  # The projection.
                *("hidden_state", "cell_state"),
                *[ABSENT] * 4,  # Layer normalization.
            ),
            more_fields={"fused_activation_function": lambda _: schema()["activations"]["TANH"]},
            resolver_name="UnidirectionalSequenceLSTM",
            ignored=("proj_clip", "asymmetric_quantize_inputs"),
            imported=_imported,
            micro_arena=lambda case: 4 * case.tensors["cell_state"].data[0].nbytes,
            in_tensorflow=has_another_algorithm("int8", "int16"),
        ),
    )

    time_major: bool = setting(FLAG, False, "The input and output have time before batch.")
    cell_clip: float = setting(NUMBER, 0.0, "The largest magnitude of the cell. 0 is no limit.")

    class Params(NamedTuple):
        input_to_input: Multiplier
        input_to_forget: Multiplier
        input_to_cell: Multiplier
        input_to_output: Multiplier
        recurrent_to_input: Multiplier
        recurrent_to_forget: Multiplier
        recurrent_to_cell: Multiplier
        recurrent_to_output: Multiplier
        kept: Multiplier
        """Of the forget gate times the cell."""
        added: Multiplier
        """Of the input gate times the cell gate."""
        hidden: Multiplier
        """Of the output gate times the cell's tanh."""
        cell_scale_power: Annotated[int, "The cell state's scale is 2 to this power."]
        quantized_cell_clip: Annotated[int, "In the cell's codes. It holds if cell_clip > 0."]

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.cell_clip < 0:
            raise InputError("cell-clip must not be negative. Use 0 for no limit.")
        if self.time_major:
            self.use_ports(*_sequence_ports("time, batch"))

    def assemble(self, name: str, tensors: Tensors, **options: Any) -> Case:
        """`hidden_state` and `cell_state` give those Quantizations. The output shares the first.

        A bias of floats is quantized at input scale x its gate's input weight scale.
        """
        tensors = dict(tensors)
        checks.output_shapes(self, shapes_of(tensors))
        tensors = {port.name: tensors[port.name] for port in self.read_ports}
        checks.check_types(self, tensors, self.read_ports[: -len(BIASES)])
        if (x := tensors["input"]).quantization is not None:
            for bias, weights in zip(BIASES, INPUT_WEIGHTS, strict=True):
                product = bias_quantization(x, tensors[weights])
                tensors[bias] = quantized_bias(tensors[bias], x, product, None)
            output = options.get("output") or options.get("hidden_state")
            if not isinstance(output, Quantization):
                value_range = options.pop("output_range", None)
                output = self.output_scale.chosen(self, tensors, output, value_range)
            usual_cell = Quantization(np.array([2.0**USUAL_CELL_SCALE_POWER]))
            options["output"] = output
            options["hidden_state"] = options.get("hidden_state") or output
            options["cell_state"] = options.get("cell_state") or usual_cell
        return super().assemble(name, tensors, **options)

    def rebuilt(self, case: Case, tensors: Tensors) -> Case:
        """A change to the hidden state's quantization is one to the output's too."""
        return super().rebuilt(
            replace(case, tensors=_output_as_hidden_state(case.tensors)), tensors
        )

    def output_shape(self, *shapes: Shape) -> tuple[Shape, ...]:
        sizes = self.sizes({p.name: each for p, each in zip(self.read_ports, shapes, strict=True)})
        written = tuple(shape_from(port, sizes) for port in self.written_ports)
        if (
            sizes[STEPS] * sizes["time"] > _MOST_TIME_STEPS
            or math.prod(written[-1]) > _MOST_OUTPUTS
        ):
            raise LimitError(
                f"An LSTM's calls may have {_MOST_TIME_STEPS:,} time steps and {_MOST_OUTPUTS:,} "
                "outputs in all. Use a smaller shape."
            )
        return written

    def depth(self, shapes: Shapes) -> int:
        """Its tables and scalings cost about as much as 40 multiplications."""
        return len(GATES) * sum(shapes[INPUT_WEIGHTS[0]]) + 40

    def real(self, x: Array, *constants: Array) -> Inexact:
        cell, x = self._real_cell(constants), self.time_first(x)
        trace = cell.trace(x)
        errors = largest_errors(cell, x, trace)
        tolerance = exact.rounded_up(max(errors.hidden.max(), errors.cell[:, -1].max()))
        return Inexact(self.written(trace), tolerance, self.time_first(errors.hidden))

    def prepare(self, x: Tensor, *others: Tensor) -> Params:
        """In float64, as TFLite Micro does."""
        *constants, hidden, cell, _ = others
        cell_scale, gate_scale = float(cell.scale[0]), 2.0**GATE_SCALE_POWER
        power = round(math.log2(cell_scale))
        if abs(cell_scale / 2.0**power - 1) > 5e-4 or power not in CELL_SCALE_POWERS:
            raise InputError(
                f"The cell state's scale must be a power of two from 2^{CELL_SCALE_POWERS[0]} to "
                f"2^{CELL_SCALE_POWERS[-1]}, not {cell_scale:g}."
            )
        if cell.zero_point.any():
            raise InputError("The cell state's zero point must be 0.")
        factors = [
            float(source.scale[0]) * float(weights.scale[0]) / 2.0**SUM_SCALE_POWER
            for source, weights in zip([x] * 4 + [hidden] * 4, constants, strict=False)
        ]
        factors += [gate_scale, gate_scale**2 / cell_scale, gate_scale**2 / float(hidden.scale[0])]
        clip = int(min(self.cell_clip / cell_scale, 32767))
        return self.Params._make([*map(Multiplier.of, factors), power, clip])

    def evaluate(self, params: Params, x: Tensor, *others: Any) -> tuple[Array, Array, Array]:
        *constants, hidden, _, _, rule = others
        cell = self._integer_cell(params, constants, hidden, rule)
        return self.written(cell.trace(self.time_first(x.centred)), int(hidden.zero_point[0]))

    def cell_of(self, case: Case) -> Cell:
        _, *constants = case.inputs.values()
        if case.rounding is None:
            return self._real_cell([each.data for each in constants])
        hidden = case.tensors["hidden_state"]
        return self._integer_cell(case.prepared, constants, hidden, case.rounding)

    def trace_of(self, case: Case) -> Step:
        return self.cell_of(case).trace(self.time_first(case.input.levels))

    def time_first(self, sequences: Array) -> Array:
        """From its own layout to [call, time, batch, ...], or back."""
        return sequences if self.time_major else sequences.swapaxes(1, 2)

    def written(self, trace: Step, zero_point: int = 0) -> tuple[Array, Array, Array]:
        hidden = trace.hidden + zero_point
        return hidden[:, -1], trace.cell[:, -1], self.time_first(hidden)

    def describe(self, case: Case) -> str:
        sizes = self.sizes(case.shapes)
        words = [f"{case.dtype} {counted(sizes[STEPS], 'call')}"]
        words += [f"{name} {sizes[name]}" for name in ("batch", "time", "depth", "units")]
        words += filter(None, (self.ways[each.name].words(each, case) for each in self.settings))
        if case.rounding is not None:
            words.append(f"cell scale 2^{case.params['cell_scale_power']}")
        return ", ".join(words)

    def _real_cell(self, constants: Sequence[Array]) -> RealCell:
        return RealCell(_stacked(constants), self.cell_clip or math.inf)

    def _integer_cell(
        self, params: Params, constants: Sequence[Tensor], hidden: Tensor, rule: Rounding
    ) -> IntegerCell:
        """`rule` is that of the products of gates. 16x8 sums have 64 bits, and so their own."""
        of_sums = Rounding.REDUCED if hidden.dtype == "int16" else rule
        (low, high), zero_point = hidden.code_range, int(hidden.zero_point[0])
        return IntegerCell(
            _stacked([each.centred for each in constants]),
            params.quantized_cell_clip if self.cell_clip else math.inf,
            input_scaling=_scaling(of_sums, *params[:4]),
            recurrent_scaling=_scaling(of_sums, *params[4:8]),
            kept_scaling=_scaling(rule, params.kept),
            added_scaling=_scaling(rule, params.added),
            hidden_scaling=_scaling(rule, params.hidden),
            cell_scale_power=params.cell_scale_power,
            hidden_range=(low - zero_point, high - zero_point),
        )


def _stacked(constants: Sequence[Array]) -> Weights:
    return Weights(*(np.stack(constants[start : start + 4]) for start in (0, 4, 8)))


def _scaling(rule: Rounding, *factors: Multiplier) -> Scaling:
    multiplier, shift = np.array(factors, np.int64).T[..., None]
    return Scaling(partial(requantize, rounding=rule), multiplier, shift)
