"""The sum of two to sixteen inputs of one shape, scale and zero point."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np

from testgen.cases.base_recipe import CaseRequest, shape_option
from testgen.cases.covering import LENGTHS
from testgen.cases.families import add_length_families
from testgen.cases.recipe import ZERO_POINTS, Recipe
from testgen.cases.special import EVERY_SPECIAL_PAIR
from testgen.errors import InputError, UnsupportedError
from testgen.faults import loops, outputs, rounding
from testgen.faults.fault import scaled
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.frameworks import Answer, MicroDefect, TensorFlow, lacks
from testgen.model.operator import Operator
from testgen.model.parameters import COUNT
from testgen.model.ports import OUTPUT, Port, Shape, Shapes
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.elementwise._broadcasting import borrow_briefly
from testgen.ops.elementwise._pairs import at_one_scale
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import FLOAT32_MAX, Array, largest_finite
from testgen.quant.bounds import UNDERFLOW, Inexact
from testgen.quant.multiplier import Multiplier
from testgen.quant.rounding import Rounding

_LEFT_SHIFT = 20
# So many codes of 255 steps, at half of that shift, still add up within 32 bits.
_MOST_INPUTS = 16


def _check_no_left_shift(case: Case) -> None:
    if case.params.get("shift", 0) > 0:
        raise UnsupportedError("no output scale so far below the inputs'; use a larger one")


def _in_tensorflow(case: Case, tensorflow: TensorFlow) -> Answer:
    answer = lacks("int8")(case, tensorflow)
    if np.isinf(case.output.data).any():
        return answer._replace(known_defect="no infinite sum: it clamps to the largest float")
    return answer


_EXTRA_ZERO_POINT = MicroDefect(
    lambda case: case.dtype == "int8" and case.input.zero_point.any(),
    "TFLite Micro subtracts the inputs' zero point once too often",
)


@dataclass(frozen=True)
class AddN(Operator):
    name = "add-n"
    dtypes = ("int8", "float32")
    ports = (Port("input", most=_MOST_INPUTS), OUTPUT)
    builtins = (
        Builtin(
            "ADD_N",
            aborts=_check_no_left_shift,
            micro_defects=(_EXTRA_ZERO_POINT,),
            in_tensorflow=_in_tensorflow,
        ),
    )

    class Params(NamedTuple):
        output: Multiplier
        left_shift: Annotated[int, "Of every input, less its zero point."]
        input: Multiplier

    def output_shape(self, shapes: list[Shape]) -> Shape:
        _check_count(len(shapes))
        if others := [shape for shape in shapes if shape != shapes[0]]:
            raise InputError(
                f"add-n takes inputs of one shape, not {shape_text(shapes[0])} and "
                f"{shape_text(others[0])}. To broadcast, use add."
            )
        return shapes[0]

    def depth(self, shapes: Shapes) -> int:
        return len(self.ports[0].names_in(shapes))

    def real(self, inputs: list[Array]) -> Array | Inexact:
        """A kernel may add in any order. Each addition errs by half a unit in its last place."""
        total = sum((each.astype(np.float64) for each in inputs), np.zeros(1))
        magnitudes = sum((np.abs(each) for each in inputs), np.zeros(1))
        if largest_finite(magnitudes) > FLOAT32_MAX:
            raise InputError("The sum of the inputs may not fit float32. Use smaller values.")
        if len(inputs) == 2:
            return np.asarray(inputs[0] + inputs[1])
        errors = magnitudes * (len(inputs) * 2.0**-24) + UNDERFLOW
        return Inexact(total, float(errors.max()), errors)

    def factor(self, tensors: Tensors) -> Array:
        unit = 2 * float(tensors["input_0"].scale[0]) / 2**_LEFT_SHIFT
        factor: Array = unit / tensors["output"].scale.astype(np.float64)
        return factor

    def prepare(self, inputs: list[Tensor], y: Tensor) -> Params:
        if len({(x.scale[0], x.zero_point[0]) for x in inputs}) > 1:
            raise InputError("The inputs of add-n must have one scale and zero point.")
        factor = self.factor({"input_0": inputs[0], "output": y})
        return self.Params(Multiplier.of(factor), _LEFT_SHIFT, Multiplier.of(0.5))

    def evaluate(self, params: Params, inputs: list[Tensor], y: Tensor, rule: Rounding) -> Array:
        return params.output(_sums(params, inputs, rule), rule, y.zero_point)

    def accumulators(self, case: Case) -> Array:
        assert case.rounding is not None
        sums: Array = _sums(case.prepared, list(case.inputs.values()), case.rounding)
        return sums


def _check_count(count: int) -> None:
    if not 2 <= count <= _MOST_INPUTS:
        raise InputError(f"add-n takes 2 to {_MOST_INPUTS} inputs, not {count}.")


def _sums(params: AddN.Params, inputs: Sequence[Tensor], rule: Rounding) -> Any:
    centred = np.stack([x.centred for x in inputs])
    return params.input(centred << params.left_shift, rule).sum(axis=0)


@dataclass(frozen=True)
class Terms(Recipe):
    terms: int = shape_option(COUNT, 3, f"How many inputs, from 2 to {_MOST_INPUTS}.")

    def shapes(self) -> dict[str, Shape]:
        _check_count(self.terms)
        return self.operator.ports[0].named([self.input] * self.terms)

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        return at_one_scale(self, request, *self.shapes())


SPEC = OperatorSpec(AddN, "--input 1x8x8x16 --terms 5 --run", Terms)
# Only one family has zero points, so that the others can show a kernel's other faults.
_LIKE = Terms("", AddN(), zero_point="zero")
borrow_briefly(SPEC, partial(add_length_families, like=_LIKE))


@SPEC.family(FaultClass.TAILS, FaultClass.DISPATCH)
def every_count() -> Iterator[Recipe]:
    """A kernel may take the inputs two or four at a time."""
    for terms in (2, 4, 5, 6, 7, 8, 9, 15, 16):
        level = "smoke" if terms in (2, 9) else "default"
        yield _LIKE.but(name=f"terms_{terms}", input=(2, 19), terms=terms, level=level)


@SPEC.family(FaultClass.ROUNDING, FaultClass.CLAMP, quantized_only=True)
def scales() -> Iterator[Recipe]:
    """Exact ties, an output that is finer than the inputs, and sums beyond both bounds."""
    for steps in (1 / 2, 1 / 8, 0.37, 2.7):
        small = _LIKE.but(name=f"factor_{round(steps * 1000)}", input=(1, 67), data="tiny")
        yield small.but(dyadic=True, factor=steps * 2.0 ** (1 - _LEFT_SHIFT))
    yield _LIKE.but(name="saturate", input=(1, 199), terms=2, saturate=True, level="smoke")


@SPEC.family(FaultClass.ZERO_POINT, FaultClass.ACCUMULATOR, quantized_only=True)
def zero_points() -> Iterator[Recipe]:
    """Each input has its zero point taken off once, and the largest sums nearly fill 32 bits."""
    for terms, length in ((2, 47), (3, 3), (5, 31)):
        yield Terms(f"zero_point_terms_{terms}", AddN(), (1, length), terms)
    for end, data in (("lowest", "high"), ("highest", "low")):
        yield Terms(f"ends_{end}", AddN(), (1, 35), _MOST_INPUTS).but(zero_point=end, data=data)


SPEC.add_special_values(_LIKE.but(input=EVERY_SPECIAL_PAIR, terms=2))
SPEC.families.vary(
    {
        "input": LENGTHS,
        "terms": (2, 2, 3, 3, *range(4, _MOST_INPUTS + 1)),
        "zero_point": (*ZERO_POINTS, "zero", "zero"),
        "saturate": (False, True),
    }
)


def _only(kept: Callable[[int, int], bool], k: FaultyKernel) -> Array:
    """`kept` takes an input's number, and how many there are."""
    names, zeros = list(k.case.inputs), np.full(k.right.shape, k.zero_point)
    return k.with_data(**{each: zeros for n, each in enumerate(names) if not kept(n, len(names))})


def _with_zero_points(count: Callable[[int], int], k: FaultyKernel) -> Array:
    extra = count(len(k.case.inputs)) - len(k.case.inputs)
    return k.stage.but(sums=k.stage.sums - (extra * k.zero_point << _LEFT_SHIFT - 1))


def _saturating_each_time(k: FaultyKernel) -> Array:
    total = np.zeros(k.right.shape, np.int64)
    for tensor in k.case.inputs.values():
        total = np.clip(total + tensor.centred, -128, 127)
    return k.stage.but(sums=total << _LEFT_SHIFT - 1)


SPEC.catalogue.traits.append(
    lambda case: {
        "more than 2 inputs": len(case.inputs) > 2,
        "an odd number of inputs": len(case.inputs) % 2,
    }
)
SPEC.include(loops.ELEMENTS, rounding.OF_THE_SHIFT, outputs.OF_ANY_OUTPUT)
SPEC.include(outputs.LOWER_BOUND_HIGH, outputs.UPPER_BOUND_LOW)
add = SPEC.faults_of(FaultClass.TAILS)
add("the first input is left out", partial(_only, lambda n, count: n > 0))
add("an odd last input is left out", partial(_only, lambda n, count: n < count // 2 * 2))
for most in (2, 4, 8, 15):
    add(
        f"inputs after the first {most} are left out",
        partial(_only, partial(lambda most, n, count: n < most, most)),
    )
add = SPEC.faults_of(FaultClass.ZERO_POINT, scaled)
add("the inputs' zero point is ignored", partial(_with_zero_points, lambda count: 0))
add("the zero point is subtracted only once", partial(_with_zero_points, lambda count: 1))
add("the zero point is subtracted once too often", partial(_with_zero_points, lambda n: n + 1))
SPEC.faults_of(FaultClass.ACCUMULATOR, scaled)(
    "the sum saturates at 8 bits after each input", _saturating_each_time
)
