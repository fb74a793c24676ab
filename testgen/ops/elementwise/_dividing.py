"""What the divisions share: divisors that are never zero, and quotients that round down."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, get_args

import numpy as np

from testgen.cases.base_recipe import CaseRequest, hint
from testgen.cases.special import EVERY_SPECIAL_PAIR
from testgen.errors import InputError
from testgen.faults import loops
from testgen.faults.fault import Fault
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.parameters import POSITIVE
from testgen.model.tensor import Tensor
from testgen.ops.elementwise import _broadcasting as broadcasting
from testgen.ops.elementwise._pairs import OPERANDS, RESULT, Pairs
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

Dividend = Literal["any", "multiple", "rounded-multiple"]

OPERANDS_SWAPPED = Fault(
    FaultClass.BROADCASTING,
    "dividend and divisor change places where the dividend is the smaller",
    broadcasting.swapped_if_smaller,
    lambda case: case.rounding is None,
)


def check_divisors(divisors: Array) -> None:
    if not divisors.all():
        place = np.argwhere(np.atleast_1d(divisors) == 0)[0].tolist()
        raise InputError(f"The input2 is zero at {place}. Give divisors that are not.")


def clear_of_zero(tensor: Tensor, least: float) -> Tensor:
    """With the values that lie nearer to zero than so many codes or units moved away by as much."""
    levels, centre = tensor.levels, 0 if tensor.quantization is None else tensor.zero_point.item()
    # Zero itself moves toward the middle of the type, where there is room.
    signs = np.where(levels == 0, -1 if centre > 0 else 1, np.sign(levels))
    moved = np.where(np.abs(levels) < least, levels + signs * least, levels) + centre
    return tensor.with_data(np.asarray(moved, tensor.data.dtype))


@dataclass(frozen=True)
class Flooring(Operator):
    dtypes = ("float32",)
    ports = (*OPERANDS, RESULT)
    output_shape = staticmethod(broadcasting.broadcast_shape)


@dataclass(frozen=True)
class Multiples(Pairs):
    _: KW_ONLY
    ratio: float = hint(POSITIVE, 0.1)
    dividend: Dividend = hint(Dividend, "any")
    """A `multiple` of the divisor is exact. A `rounded-multiple` may lie just beside one."""

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        first, second = super().inputs(request).values()
        if "input2" not in self.given:
            second = clear_of_zero(second, float(np.abs(second.data).max()) / 64 or 1)
        if self.dividend != "any" and first.shape == second.shape:
            if self.dividend == "multiple":
                second = Tensor(second.data.astype(np.float16))
            first = Tensor(second.levels * request.draw.integers(-20, 20, first.shape))
        return {"input": first, "input2": second}


def flooring_spec(operator: type[Flooring], **special: Sequence[float]) -> OperatorSpec:
    """`special` is for `add_special_values`."""
    spec, like = OperatorSpec(operator, broadcasting.EXAMPLE, Multiples), Multiples("", operator())
    dividends = get_args(Dividend)
    broadcasting.add_brief_broadcasting(spec, like, ratio=(1e-3, 0.1, 1), dividend=dividends)

    @spec.family(FaultClass.ROUNDING, FaultClass.NARROW_INTEGERS)
    def edges() -> Iterator[Pairs]:
        """Quotients that are whole or nearly so, beyond any integer type, and next to zero."""
        run = like.but(input=(1, 67))
        yield run.but(name="multiples", dividend="multiple", level="smoke")
        yield run.but(name="nearly_multiples", dividend="rounded-multiple")
        for name, ratio in (("past_24_bits", 2**-26), ("past_64_bits", 2**-70), ("tiny", 2**30)):
            yield run.but(name=f"quotients_{name}", ratio=ratio)

    spec.add_special_values(like.but(input=EVERY_SPECIAL_PAIR), 3, **special)
    spec.include(loops.ELEMENTS, OPERANDS_SWAPPED)
    return spec
