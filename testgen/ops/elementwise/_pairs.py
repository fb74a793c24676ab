"""Recipes for two inputs that may be scalars, share one scale, or lie close to each other."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np

from testgen.cases.base_recipe import CaseRequest, hint, shape_option
from testgen.cases.draw import Draw
from testgen.cases.recipe import Recipe
from testgen.model.calibration import quantize_as_usual
from testgen.model.fault_class import FaultClass
from testgen.model.output_scale import AS_INPUT
from testgen.model.parameters import FLAG, SHAPE_OR_SCALAR
from testgen.model.ports import Port, PortKind, Shape
from testgen.model.tensor import Tensor
from testgen.ops.elementwise._broadcasting import SECOND_SHAPE_HELP, BinaryRecipe
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

OPERANDS = (Port("input", scalar=True), Port("input2", scalar=True))
RESULT = Port("output", PortKind.OUTPUT, scalar=True)


@dataclass(frozen=True)
class Pairs(BinaryRecipe):
    input: Shape = shape_option(SHAPE_OR_SCALAR, (1, 14, 14, 8))
    input2: Shape | None = shape_option(SHAPE_OR_SCALAR, None, SECOND_SHAPE_HELP)
    _: KW_ONLY
    close: bool = hint(FLAG, False)
    """Whether each second value is the first, or the next below or above it."""
    one_bit_apart: bool = hint(FLAG, False)
    """Whether each second integer is the first with one bit flipped, each bit in turn."""

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        if self.operator.output_scale is AS_INPUT:
            first, second = at_one_scale(self, request, "input", "input2").values()
        else:
            first, second = super().inputs(request).values()
        if self.close and first.shape == second.shape:
            second = beside(first, second, request.draw.integers(-1, 1, first.shape))
        if self.one_bit_apart and first.shape == second.shape and first.dtype != "float32":
            second = first.with_data(_with_a_bit_flipped(first, request.draw))
        return {"input": first, "input2": second}


def at_one_scale(recipe: Recipe, request: CaseRequest, *names: str) -> dict[str, Tensor]:
    """With one scale and zero point, which cover all the floats that the user gave for them."""
    tensors = {name: recipe.drawn(request, name) for name in names}
    leader = next((tensors[name] for name in names if name in recipe.given), tensors[names[0]])
    reals = {name: each.reals for name, each in tensors.items() if each.reals is not None}
    if reals:
        together = np.concatenate(list(reals.values()), axis=None)
        leader = quantize_as_usual(together, leader.bits, request.format.signed)
        assert leader.quantization is not None
        tensors |= {n: Tensor(each).quantize_with(leader.quantization) for n, each in reals.items()}
    return {name: leader.with_data(each.data) for name, each in tensors.items()}


def beside(first: Tensor, second: Tensor, steps: Array) -> Tensor:
    """Values like the second's, so many steps from those that are nearest to the first's."""
    if first.dtype == "float32":
        return Tensor(np.nextafter(first.data, first.data + steps.astype(np.float32) * 1e30))
    if first.dtype == "bool":
        return Tensor(first.data ^ (steps != 0))
    nearest = first.data.astype(np.int64)
    if second.quantization is not None:
        nearest = (
            np.rint(first.centred * (first.scale / second.scale)).astype(int) + second.zero_point
        )
    lowest, highest = second.code_range
    codes = np.clip(nearest, lowest + 1, highest - 1) + steps
    return second.with_data(codes.astype(second.data.dtype).reshape(first.shape))


def _with_a_bit_flipped(tensor: Tensor, draw: Draw) -> Array:
    bits = (np.arange(tensor.data.size).reshape(tensor.shape) + draw.integer(0, 63)) % tensor.bits
    flipped: Array = tensor.data ^ (1 << bits).astype(tensor.data.dtype)
    return flipped


def add_neighbours(spec: OperatorSpec, like: Pairs) -> None:
    """For operators that must tell which of two values is the larger."""

    @spec.family(FaultClass.NARROW_INTEGERS, FaultClass.ROUNDING)
    def neighbours() -> Iterator[Pairs]:
        """Values that only their last bit or their first tells apart, and the type's two ends."""
        yield like.but(name="neighbours", input=(1, 67), close=True, level="smoke")
        yield like.but(name="neighbours_of_zero", input=(1, 35), close=True, data="tiny")
        yield like.but(name="one_bit_apart", input=(1, 131), one_bit_apart=True)
        yield like.but(name="ends", input=(1, 35), data="ends")
