"""What the commands of all operators share: some options, and the reading of the user's data."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from testgen.case import Case
from testgen.errors import InputError
from testgen.limits import check_suite_size, shape_text
from testgen.ops import LEVELS
from testgen.ops.shared.formats import DTYPES
from testgen.parameters import COUNT, Parameter, choice
from testgen.quant.arrays import Array, storage_type
from testgen.quant.conventions import CONVENTIONS, convention_named
from testgen.quant.scheme import Quantization
from testgen.tensor import QuantizationType, Tensor

QUANT = choice(*(member.value for member in QuantizationType))._replace(metavar="TYPE")
CONVENTION = Parameter(
    "convention", choice(*CONVENTIONS)._replace(metavar="NAME"), f"{', '.join(CONVENTIONS)}."
)

SUITE_OPTIONS = {
    each.name: each
    for each in (
        Parameter("dtype", choice(*DTYPES), ""),
        Parameter("bias_bits", choice("64", "32"), ""),
        Parameter("rounding", choice("double", "single"), "", "double"),
        Parameter("level", choice(*LEVELS), "", "default"),
        Parameter("count", COUNT, "", 1),
    )
}


class Requested(Iterator[Case]):
    """Cases that are made one at a time, and whose size is known and checked before the first."""

    def __init__(self, cases: Iterator[Case], count: int, elements_each: int) -> None:
        self._cases, self.elements = cases, count * elements_each
        check_suite_size(count, self.elements, "Lower --count.")

    def __next__(self) -> Case:
        case = next(self._cases)
        # The floats behind the codes would take four times the memory of the suite itself.
        codes = {
            role: Tensor(tensor.data, tensor.quantization)
            for role, tensor in case.tensors.items()
            if tensor.reals is not None
        }
        return replace(case, tensors={**case.tensors, **codes})


def usual_dtype(options: Mapping[str, Any]) -> str:
    """int8, unless the options ask for codes that have no sign."""
    name = options.get("convention") or "tflite"
    unsigned = options.get("small_float") or not convention_named(name).has_signed_codes
    return "uint8" if unsigned else "int8"


def shown(parameter: Parameter) -> Parameter:
    """With its default only in the help, for an option that the user's data can settle."""
    return parameter._replace(help=parameter.help_with_default, default=None)


def check_agrees(flag: str, asked: tuple[int, ...] | None, found: tuple[int, ...]) -> None:
    if asked and asked != found:
        raise InputError(
            f"{flag} says {shape_text(asked)}, and the data has {shape_text(found)}. "
            f"Drop {flag}, or check the data's layout."
        )


def codes_as_given(
    values: Array, bits: int, signed: bool, per_channel: bool = False
) -> Tensor | None:
    """Data that already has the format's integer type holds codes, at a nominal scale."""
    if values.dtype != storage_type(bits, signed):
        return None
    scale = np.full(len(values) if per_channel and signed else 1, 2.0 ** (1 - bits))
    axis = 0 if scale.size > 1 else None
    return Tensor(values, Quantization(scale, np.array([0 if signed else 128]), axis, bits))
