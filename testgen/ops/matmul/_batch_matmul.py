"""Products of matrices, which are the last two axes of each operand. The other axes broadcast."""

from dataclasses import dataclass, replace

import numpy as np

from testgen.errors import InputError, UnsupportedError
from testgen.limits import LimitError, shape_text
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.model_layer import ModelLayer
from testgen.model.operator import Operator
from testgen.model.output_scale import Calibrated
from testgen.model.parameters import FLAG
from testgen.model.ports import OUTPUT, Port, PortKind, Shape, Shapes
from testgen.model.settings import setting
from testgen.model.tensor import Tensor, Tensors
from testgen.quant import exact
from testgen.quant.arrays import Array
from testgen.quant.bounds import Inexact
from testgen.quant.multiplier import OneMultiplier
from testgen.quant.rounding import Rounding

RANKS = range(2, 6)
# Sums of this many 17-bit products are still exact in float64.
_DEEPEST = 1 << 21
_LEFT = Port("input", last_axes=("rows", "depth"))
_RIGHT = Port("input2", last_axes=("depth", "columns"))


def check_symmetric_int16(case: Case) -> None:
    """In int8, even a constant operand may have a zero point."""
    if case.dtype == "int16" and any(each.zero_point.any() for each in case.tensors.values()):
        raise UnsupportedError("no zero point in int16; use symmetric quantization")


def _imported(layer: ModelLayer) -> Case:
    if len({tensor.dtype for tensor in layer.inputs.values()}) > 1:
        raise UnsupportedError("testgen has no batch-matmul of two different types")
    operator = replace(layer.operator, constant_input2="input2" in layer.stored)
    return layer._replace(operator=operator).case()


def _real_sums(operator: "BatchMatmul", inputs: Tensors) -> tuple[Array, float]:
    left, right = inputs.values()
    step = float(left.scale[0]) * float(right.scale[0])
    return operator.integer_sums(left, right) * step, step


@dataclass(frozen=True)
class BatchMatmul(Operator):
    name = "batch-matmul"
    in_float16 = "products"
    ports = (_LEFT, _RIGHT, OUTPUT)
    output_scale = Calibrated(_real_sums)
    builtins = (
        Builtin(
            "BATCH_MATMUL",
            resolver_name="BatchMatMul",
            ignored=("asymmetric_quantize_inputs",),
            imported=_imported,
            micro_check=check_symmetric_int16,
            # It keeps a transposed copy of each operand.
            micro_arena=lambda case: sum(each.data.nbytes for each in case.inputs.values()),
        ),
    )

    adj_x: bool = setting(FLAG, False, "The first input is transposed: depth x rows.")
    adj_y: bool = setting(FLAG, False, "The second input is transposed: columns x depth.")
    constant_input2: bool = setting(
        FLAG, False, "The second input is part of the model, so a kernel may prepare it once."
    )

    Params = OneMultiplier

    def __post_init__(self) -> None:
        super().__post_init__()
        left, right = (
            port._replace(last_axes=port.last_axes[::-1]) if transposed else port
            for port, transposed in ((_LEFT, self.adj_x), (_RIGHT, self.adj_y))
        )
        kind = PortKind.CONSTANT if self.constant_input2 else PortKind.INPUT
        self.use_ports(left, right._replace(kind=kind))

    def output_shape(self, left: Shape, right: Shape) -> Shape:
        both = f"{shape_text(left)} and {shape_text(right)}"
        if len(left) not in RANKS or len(right) not in RANKS:
            raise InputError(
                f"Each input needs {RANKS[0]} to {RANKS[-1]} axes, and they are {both}."
            )
        rows, depth = left[:-3:-1] if self.adj_x else left[-2:]
        other_depth, columns = right[:-3:-1] if self.adj_y else right[-2:]
        if depth != other_depth:
            raise InputError(
                f"The inputs {both} have depths of {depth} and {other_depth}, which must be equal. "
                "Check the last two axes, and --adj-x and --adj-y."
            )
        if depth > _DEEPEST:
            raise LimitError(f"A depth of {depth:,} is beyond the limit of {_DEEPEST:,}.")
        try:
            return *np.broadcast_shapes(left[:-2], right[:-2]), rows, columns
        except ValueError:
            raise InputError(
                f"The batches of {both} do not broadcast. Before the last two axes, each pair of "
                "sizes must be equal or hold a 1."
            ) from None

    def depth(self, shapes: Shapes) -> int:
        return shapes["input"][-2 if self.adj_x else -1]

    def products(self, left: Array, right: Array) -> Array:
        sums: Array = swapped(left, self.adj_x) @ swapped(right, self.adj_y)
        return sums

    def integer_sums(self, left: Tensor, right: Tensor) -> Array:
        depth = self.depth({"input": left.shape})
        return exact.integer_sums(self.products, left.centred, right.centred, depth)

    def real(self, left: Array, right: Array) -> Inexact:
        depth = self.depth({"input": left.shape})
        return exact.biased_float_sums(self.products, left, right, np.zeros(1, "f4"), depth)

    def factor(self, tensors: Tensors) -> Array:
        """The first two scales are multiplied in float32, as TensorFlow does."""
        left, right, y = (tensors[port.name].scale for port in self.ports)
        with np.errstate(over="ignore"):
            if not np.isfinite(product := left * right).all():
                raise InputError("The product of the inputs' scales overflows float32.")
        factor: Array = product.astype(np.float64) / y
        return factor

    def usual_rounding(self, tensors: Tensors) -> Rounding | None:
        """int16 has 64-bit sums."""
        is_wide = tensors["input"].dtype == "int16"
        return Rounding.REDUCED if is_wide else super().usual_rounding(tensors)

    def evaluate(
        self, params: OneMultiplier, a: Tensor, b: Tensor, y: Tensor, rule: Rounding
    ) -> Array:
        return params.output(self.integer_sums(a, b), rule, y.zero_point)

    def accumulators(self, case: Case) -> Array:
        return self.integer_sums(*case.inputs.values())


def swapped(matrices: Array, transposed: bool = True) -> Array:
    return matrices.swapaxes(-1, -2) if transposed else matrices
