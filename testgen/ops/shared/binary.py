"""What add, sub and mul share: broadcasting, its families, and its faults."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, ClassVar

import numpy as np

from testgen.case import Case, Fault
from testgen.errors import InputError, UnsupportedError
from testgen.limits import shape_text
from testgen.ops import Kit
from testgen.ops.shared import probe
from testgen.ops.shared.families import Families, Line, Make, Order, line
from testgen.ops.shared.layer import (
    CLAMP,
    CLAMP_PARAMS,
    FUSED,
    SCALING_PARAMS,
    Layer,
    Shape,
    Shapes,
    Tensors,
    centred,
)
from testgen.ops.shared.mutants import Mutant, always, integers, mutants_of
from testgen.ops.shared.orders import (
    ACTIVATIONS,
    LENGTHS,
    ZERO_POINTS,
    add_length_families,
    kit_for,
    operand,
    shape_option,
    usual_span,
)
from testgen.ops.shared.output_mutants import ZERO_POINTS as HAS_ZERO_POINTS
from testgen.ops.shared.probe import Probe
from testgen.parameters import INTEGER, SHAPE, Parameter
from testgen.quant.arrays import Array, Int64Array
from testgen.quant.rounding import quantize_multiplier, requantize
from testgen.tensor import Tensor


@dataclass(frozen=True)
class Binary(Layer):
    settings = (FUSED, CLAMP)
    params: ClassVar[tuple[Parameter, ...]] = (*CLAMP_PARAMS, *SCALING_PARAMS)
    roles = ("input", "input2")

    activation: str = "none"
    clamp: tuple[float, float] | None = None

    @abstractmethod
    def combine(self, first: Array, second: Array) -> Array: ...

    def case(self, name: str, input: Tensor, input2: Tensor, **options: Any) -> Case:
        """A case with its expected output. The options are those of `assemble`."""
        return self.assemble(name, {"input": input, "input2": input2}, **options)

    def output_shape(self, shapes: Shapes) -> Shape:
        try:
            return tuple(np.broadcast_shapes(shapes["input"], shapes["input2"]))
        except ValueError:
            raise InputError(
                f"{shape_text(shapes['input'])} and {shape_text(shapes['input2'])} do not "
                "broadcast. From the last axis back, each pair of sizes must be equal or hold a 1."
            ) from None

    def float_output(self, tensors: Tensors) -> tuple[Array, float]:
        """One operation, which every float32 kernel rounds alike."""
        with np.errstate(over="ignore"):
            return self.combine(tensors["input"].data, tensors["input2"].data), 0.0


@dataclass(frozen=True)
class Summing(Binary):
    """Both inputs are shifted left, scaled to a common unit, combined, and scaled again."""

    params = (
        *Binary.params,
        Parameter("left_shift", INTEGER, "Of both inputs, less their zero points."),
        Parameter("input_multiplier", INTEGER, "Q31, to the common unit."),
        Parameter("input_shift", INTEGER, "Positive is a left shift."),
        Parameter("input2_multiplier", INTEGER, "Q31, to the common unit."),
        Parameter("input2_shift", INTEGER, "Positive is a left shift."),
    )

    def factor(self, tensors: Tensors) -> Array:
        output = tensors["output"].scale.astype(np.float64)
        factor: Array = _common_unit(tensors) / (2 ** _left_shift(tensors) * output)
        return factor

    def scaling(self, tensors: Tensors) -> dict[str, Any]:
        scaling = {**super().scaling(tensors), "left_shift": _left_shift(tensors)}
        for role in self.roles:
            factor = tensors[role].scale.astype(np.float64) / _common_unit(tensors)
            multiplier, shift = quantize_multiplier(factor)
            scaling |= {f"{role}_multiplier": int(multiplier[0]), f"{role}_shift": int(shift[0])}
        return scaling

    def accumulators(self, case: Case) -> Int64Array:
        assert case.rounding is not None
        first, second = (
            requantize(
                centred(case.tensors[role]) << case.params["left_shift"],
                np.array(case.params[f"{role}_multiplier"], np.int64),
                np.array(case.params[f"{role}_shift"], np.int64),
                case.rounding,
            )
            for role in self.roles
        )
        return self.combine(first, second)

    def codes(self, case: Case, sums: Int64Array) -> Int64Array:
        return super().codes(case, self.accumulators(case))

    def tflite_settings(self, case: Case) -> dict[str, Any]:
        if case.params.get("shift", 0) > 0:
            raise UnsupportedError("no output scale so far below the inputs'; use a larger one")
        return super().tflite_settings(case)


def _left_shift(tensors: Tensors) -> int:
    return 15 if tensors["input"].dtype == "int16" else 20


def _common_unit(tensors: Tensors) -> float:
    return 2 * float(max(tensors["input"].scale[0], tensors["input2"].scale[0]))


def operands(order: Order, span: float | None = None) -> dict[str, Tensor]:
    """The hint `ratio` is that of the second's scale to the first's."""
    span = span or usual_span(order)
    ratio = order.options.get("ratio") or order.draw.number(0.5, 1.6)
    first = operand(order, span=span / max(ratio, 1))
    return {"input": first, "input2": operand(order, "input2", span=span * min(ratio, 1))}


def _shapes(pattern: str) -> dict[str, Shape]:
    """For each axis: (b)oth have it, only the (f)irst, only the (s)econd, or (n)either."""
    sizes = list(zip(pattern, (2, 3, 4, 5)[-len(pattern) :], strict=True))
    return {
        role: tuple(size if letter in having else 1 for letter, size in sizes)
        for role, having in (("input", "bf"), ("input2", "bs"))
    }


def _families(make: Make) -> Families:
    family = Families(make)
    add_length_families(family)

    @family(Fault.BROADCASTING)
    def broadcasts() -> Iterator[Line]:
        """Every pattern of axes of size one, in both orders."""
        for rank in (3, 4):
            for pattern in map("".join, product("bfsn", repeat=rank)):
                level = "thorough" if rank == 4 and "n" in pattern else "default"
                level = "smoke" if pattern in ("ffb", "ssb", "fsb") else level
                yield line(f"broadcast_{pattern}", level, **_shapes(pattern))
        for name, small in (("scalar", "1"), ("channels", "19"), ("rows", "3x1")):
            yield line(f"second_is_{name}", input="2x2x3x19", input2=small)
            yield line(f"first_is_{name}", input=small, input2="2x2x3x19")

    @family(Fault.ROUNDING, Fault.REQUANTIZATION_RANGE, integers_only=True)
    def scales() -> Iterator[Line]:
        """Powers of two make exact ties. Either input may have much the larger scale."""
        table = {"input": "23x1", "input2": "1x29"}
        yield line("ties", "smoke", dyadic=True, span=16, **table)
        yield line("ties_near_zero", dyadic=True, data="small", **table)
        for name, ratio in (("smaller", 1 / 37), ("larger", 37), ("equal", 1)):
            yield line(f"second_scale_{name}", ratio=ratio, input="1x67")

    @family(Fault.CLAMP, Fault.ZERO_POINT)
    def ends() -> Iterator[Line]:
        """Results beyond both bounds, and data as far from the zero points as can be."""
        for activation in ACTIVATIONS[1:]:
            yield line(activation, "smoke", input="1x99", activation=activation)
        yield line("saturate", "smoke", input="1x199", saturate=True)
        for zero_point in ZERO_POINTS[1:]:
            yield line(f"ends_{zero_point}", input="1x35", data="ends", zero_point=zero_point)

    family.cross(
        {
            "length": LENGTHS,
            "second": ("same", "same", "scalar", "row", "column"),
            "activation": ACTIVATIONS,
            "zero_point": ("inside", "zero"),
            "swapped": (False, True),
            "ratio": (1, 0.3, 2.9),
        },
        _arranged,
    )
    return family


def _arranged(length: int, second: str, swapped: bool, **row: Any) -> dict[str, Any]:
    other = {"same": (3, length), "scalar": (1,), "row": (length,), "column": (3, 1)}[second]
    first, last = (other, (3, length)) if swapped else ((3, length), other)
    return {**row, "input": first, "input2": last}


def _reading(role: str, read: Callable[[Array, Shape], Array], k: Probe) -> Array:
    return k.with_data(**{role: read(k.case.tensors[role].data, k.right.shape)})


def _stuck(axis: int, values: Array, shape: Shape) -> Array:
    whole = np.broadcast_to(values, shape)
    return whole if values.shape == shape else np.broadcast_to(whole.take([0], axis), shape)


def _operand_faults(role: str, which: str) -> list[Mutant]:
    reads: dict[str, Callable[[Array, Shape], Array]] = {
        "is read on, as if it were not broadcast": np.resize,
        "does not advance along the first axis": partial(_stuck, 0),
        "does not advance along the last axis": partial(_stuck, -1),
        "has each value repeated in turn": lambda values, shape: np.repeat(
            values, np.prod(shape) // values.size
        ).reshape(shape),
    }
    outputs = {f"the {which} input {how}": partial(_reading, role, r) for how, r in reads.items()}
    other = "input2" if role == "input" else "input"
    zero_points = {
        f"the {which} input's zero point is ignored": lambda k: k.with_quantization(
            role, zero_point=np.zeros(1, int)
        ),
        f"the {which} input takes the other's zero point": lambda k: k.with_quantization(
            role, zero_point=k.case.tensors[other].zero_point
        ),
    }
    return mutants_of(Fault.BROADCASTING, always, outputs) + mutants_of(
        Fault.ZERO_POINT, HAS_ZERO_POINTS, zero_points
    )


def swapped_when_first_is_smaller(k: Probe) -> Array:
    second = k.case.tensors["input2"].data
    return k.with_data(input=second, input2=k.input) if k.input.size < second.size else k.right


SUMMING_FAULTS = mutants_of(
    Fault.REQUANTIZATION_RANGE,
    integers,
    {
        "the inputs are not shifted left": lambda k: k.but(
            left_shift=0, shift=k.case.params["shift"] + k.case.params["left_shift"]
        ),
        "the first input's multiplier serves both": lambda k: k.but(
            input2_multiplier=k.case.params["input_multiplier"]
        ),
        "the first input's shift is ignored": lambda k: k.but(input_shift=0),
        "the second input's shift is ignored": lambda k: k.but(input2_shift=0),
    },
)


def binary_kit(operator: type[Binary], make: Make, *own_faults: list[Mutant]) -> Kit:
    swapped = Mutant(
        Fault.BROADCASTING,
        "the inputs' data change places where the first is the smaller",
        swapped_when_first_is_smaller,
        HAS_ZERO_POINTS,
    )
    faults = probe.catalogue(
        *own_faults,
        [swapped],
        _operand_faults("input", "first"),
        _operand_faults("input2", "second"),
        probe.SCALING,
        probe.CLAMPING,
        probe.ELEMENT_LOOP,
        traits=lambda case: {
            "a broadcast first input": case.input.shape != case.output.shape,
            "a broadcast second input": case.tensors["input2"].shape != case.output.shape,
        },
    )
    second = Parameter("input2", SHAPE, "The second input's shape.  [default: the first's]")
    shapes = (shape_option("1x14x14x8"), second)
    return kit_for(operator, "--input 1x8x8x16 --input2 16 --run", shapes, _families(make), faults)
