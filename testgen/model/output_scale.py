"""The rules by which an operator's output gets its scale and zero point."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from testgen.errors import InputError
from testgen.model.activation import range_to_show
from testgen.model.calibration import quantization_for_range
from testgen.model.tensor import QuantizationType, Tensors
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact
from testgen.quant.scheme import Quantization

if TYPE_CHECKING:
    from testgen.model.operator import Operator

ValueRange = tuple[float, float]

_LARGEST_CALIBRATED_FACTOR = 64


class OutputScale(ABC):
    @abstractmethod
    def chosen(
        self,
        operator: "Operator",
        inputs: Tensors,
        asked: QuantizationType | None,
        value_range: ValueRange | None,
    ) -> Quantization:
        """For a case that was given no Quantization, and perhaps its type or its range."""

    def check(self, operator: "Operator", tensors: Tensors) -> None:  # noqa: B027
        """Refuses quantized tensors that break the rule."""


def _dequantized_results(operator: "Operator", inputs: Tensors) -> tuple[Array, float]:
    reals = {name: tensor.dequantize().data for name, tensor in inputs.items()}
    results = operator.real(*(port.argument(reals) for port in operator.read_ports))
    step = max(float(tensor.scale[0]) for tensor in inputs.values())
    values = results.values if isinstance(results, Inexact) else results
    return values[-1] if operator.has_state else values, step


@dataclass(frozen=True)
class Calibrated(OutputScale):
    """Over the range of the results."""

    results: Callable[[Any, Tensors], tuple[Array, float]] = _dequantized_results
    """The results as real numbers, and the largest step between two of them."""

    def chosen(
        self,
        operator: "Operator",
        inputs: Tensors,
        asked: QuantizationType | None,
        value_range: ValueRange | None,
    ) -> Quantization:
        source = next(iter(inputs.values()))
        if value_range is None:
            reals, step = self.results(operator, inputs)
            activation = getattr(operator, "activation", "none")
            low, high = range_to_show(float(reals.min()), float(reals.max()), activation)
            # Results near zero would call for a left shift that kernels do not take.
            least = step * 2**source.bits / _LARGEST_CALIBRATED_FACTOR
            wide = max(-low, high) >= least
            value_range = (min(low, 0), max(high, 0)) if wide else (-least, least)
        return quantization_for_range(source, value_range, asked)


class _AsInput(OutputScale):
    """All its tensors have one scale and zero point, so nothing is rescaled."""

    def chosen(self, operator: "Operator", inputs: Tensors, *asked: Any, **_: Any) -> Quantization:
        if any(asked):
            raise self._refusal(operator)
        quantization = next(iter(inputs.values())).quantization
        assert quantization is not None
        return quantization

    def check(self, operator: "Operator", tensors: Tensors) -> None:
        first, *others = (each for each in tensors.values() if each.quantization is not None)
        for tensor in others:
            apart = abs(tensor.scale - first.scale[0]) > 1e-6  # TFLite Micro allows as much.
            if apart.any() or (tensor.zero_point != first.zero_point[0]).any():
                raise self._refusal(operator)

    def _refusal(self, operator: "Operator") -> InputError:
        return InputError(f"{operator.name} keeps its input's scale and zero point.")


@dataclass(frozen=True)
class Fixed(OutputScale):
    """For a function whose results have a known range."""

    by_dtype: Mapping[str, tuple[float, int]]
    """The scale and the zero point."""

    def chosen(self, operator: "Operator", inputs: Tensors, *asked: Any, **_: Any) -> Quantization:
        if any(asked):
            raise InputError(f"The output of {operator.name} has a fixed scale. Give none.")
        scale, zero_point = self.by_dtype[inputs["input"].dtype]
        return Quantization(np.array([scale]), np.array([zero_point]))

    def check(self, operator: "Operator", tensors: Tensors) -> None:
        output = tensors["output"]
        scale, zero_point = self.by_dtype[output.dtype]
        if abs(output.scale[0] / scale - 1) > 1e-3 or output.zero_point[0] != zero_point:
            raise InputError(
                f"The {output.dtype} output of {operator.name} has scale 1/{1 / scale:.0f} and "
                f"zero point {zero_point}."
            )


class _Given(OutputScale):
    def chosen(self, operator: "Operator", *_: Any, **__: Any) -> Quantization:
        raise InputError(f"{operator.name} needs the output's Quantization. Give it as `output`.")


CALIBRATED, AS_INPUT, GIVEN = Calibrated(), _AsInput(), _Given()
