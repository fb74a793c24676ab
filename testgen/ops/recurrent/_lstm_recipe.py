"""What an LSTM's case is like: weights that keep its gates in their bend, unless it asks."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np

from testgen.cases.base_recipe import CaseRequest, hint, option, shape_option
from testgen.cases.recipe import Recipe, ZeroPoint
from testgen.model import checks
from testgen.model.calibration import codes_as_given
from testgen.model.case import Case
from testgen.model.parameters import COUNT, FLAG, INTEGER, NUMBERS, POSITIVE, Kind, whole_numbers
from testgen.model.ports import Shape
from testgen.model.tensor import Tensor
from testgen.ops.recurrent._lstm import (
    BIASES,
    CELL_SCALE_POWERS,
    INPUT_WEIGHTS,
    RECURRENT_WEIGHTS,
    USUAL_CELL_SCALE_POWER,
    Lstm,
)
from testgen.ops.recurrent._lstm_cell import GATES
from testgen.quant.arrays import Array, keep_bits
from testgen.quant.scheme import Quantization

Gate = Literal["input", "forget", "cell", "output"]

_SEQUENCES = Kind(
    "SxBxTxD",
    "calls, batch, time and depth, such as 3x1x8x16",
    lambda value: whole_numbers(value, (4,), 1),
)


def _cell_scale_power(value: object) -> int:
    if (power := INTEGER.parse(value)) not in CELL_SCALE_POWERS:
        raise ValueError
    return int(power)


_POWER = Kind(
    "N", f"a whole number from {CELL_SCALE_POWERS[0]} to {CELL_SCALE_POWERS[-1]}", _cell_scale_power
)


@dataclass(frozen=True)
class Sequences(Recipe):
    """`zero_point` is the input's. With `saturate`, the hidden state passes both of its ends."""

    operator: Lstm
    input: Shape = shape_option(
        _SEQUENCES,
        (3, 1, 4, 16),
        "The number of calls, and each input's shape. With --time-major, time comes before batch.",
    )
    units: int = shape_option(COUNT, 8, "The size of both states, and of each output.")
    _: KW_ONLY
    cell_scale_power: int = option(
        _POWER, USUAL_CELL_SCALE_POWER, "An integer cell state's scale is 2 to this power."
    )
    hidden_zero_point: ZeroPoint = hint(ZeroPoint, "inside")
    hidden_span: float = hint(POSITIVE, 1.7)
    """The real width of the hidden state's range."""
    input_gain: float = hint(POSITIVE, 1)
    recurrent_gain: float = hint(POSITIVE, 1)
    """At 1, each part of a gate's sum is about 1. It saturates at 8."""
    offsets: tuple[float, ...] = hint(NUMBERS, (0.3, 0.8, 0, 0.8))
    """The middle of each gate's biases."""
    bias_spread: float = hint(POSITIVE, 0.7)
    half_open: Gate | None = hint(Gate)
    """A gate with no weights and no bias. It is exactly 1/2, so that its products make ties."""
    aligned: bool = hint(FLAG, False)
    """Whether each unit's input weights have one sign, so that their products add up."""
    largest_weight: int = hint(COUNT, 127)
    """As a code. The smaller it is, the larger are the multipliers."""

    def shapes(self) -> dict[str, Shape]:
        shapes = {"input": self.input}
        shapes |= dict.fromkeys(INPUT_WEIGHTS, (self.units, self.input[3]))
        shapes |= dict.fromkeys(RECURRENT_WEIGHTS, (self.units, self.units))
        shapes |= dict.fromkeys(BIASES, (self.units,))
        return shapes | {name: values.shape for name, values in self.given.items()}

    def make(self, request: CaseRequest) -> Case:
        checks.output_shapes(self.operator, self.shapes())
        x = self.drawn(request, "input", span=request.draw.number(3, 5))
        reals = {**self._constants(request, x), **self.given}
        is_float, tensors = request.format.is_float, {"input": x}
        for name in (*INPUT_WEIGHTS, *RECURRENT_WEIGHTS, *BIASES):
            if is_float:
                tensors[name] = Tensor(reals[name].astype(np.float32))
            else:
                tensors[name] = Tensor(reals[name]) if name in BIASES else self._coded(reals[name])
        states = {} if is_float else self._states(request)
        return self.operator.assemble(request.name, tensors, aims=request.aims, **states)

    def _constants(self, request: CaseRequest, x: Tensor) -> dict[str, Array]:
        """No weight is so small that it cannot count, and each gate has a scale of its own."""
        draw, depth, units = request.draw, self.input[3], self.units
        largest_input = float(np.abs(x.dequantize().data).max()) or 1
        of_input = 3 / (depth if self.aligned else depth**0.5) / largest_input
        # The bound on a float kernel's error grows with the sum of the recurrent magnitudes.
        of_hidden = min(2 / units**0.5, 4 / units if request.format.is_float else 2)
        constants = {}
        for index, gate in enumerate(GATES):
            used = gate != self.half_open
            for name, columns, spread in (
                (INPUT_WEIGHTS[index], depth, self.input_gain * of_input),
                (RECURRENT_WEIGHTS[index], units, self.recurrent_gain * of_hidden),
            ):
                one_sign = self.aligned and name in INPUT_WEIGHTS
                signs = draw.signs((units, 1 if one_sign else columns))
                sizes = draw.uniform(0.9 if one_sign else 0.25, 1, (units, columns))
                constants[name] = signs * sizes * (spread * draw.number(0.6, 1.4) * used)
            bias = draw.uniform(0.25, 1, units) * draw.signs(units) * self.bias_spread
            constants[BIASES[index]] = (bias + self.offsets[index]) * used
        return constants

    def _coded(self, weights: Array) -> Tensor:
        if given := codes_as_given(weights, 8, True):
            return given
        scale = (float(np.abs(weights).max()) or 0.1) / self.largest_weight
        scale = float(keep_bits(scale, 1)) * 2 if self.dyadic else scale
        return Tensor(np.rint(weights / scale).astype(np.int8), Quantization(np.array([scale])))

    def _states(self, request: CaseRequest) -> dict[str, Quantization]:
        draw, bits = request.draw, request.format.activation_bits
        span = self.hidden_span * draw.number(0.9, 1.1) / (4 if self.saturate else 1)
        scale = keep_bits(span / 2**bits, 1 if self.dyadic else 24)
        inside = int(draw.signs(1)[0]) * draw.integer(5, 30)
        zero_points = {"inside": inside, "lowest": -128, "highest": 127, "zero": 0}
        zero_point = zero_points[self.hidden_zero_point] if bits == 8 else 0
        return {
            "hidden_state": Quantization(scale, np.array([zero_point])),
            "cell_state": Quantization(np.array([2.0**self.cell_scale_power])),
        }
