"""Cases in a shape that the user gives, on random data or the user's own."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from testgen.cases.base_recipe import LEVELS, BaseRecipe, CaseRequest
from testgen.cases.draw import Draw
from testgen.cases.fitting import made
from testgen.cases.formats import DTYPES, Format
from testgen.cases.realistic import REALISTIC
from testgen.errors import InputError
from testgen.limits import check_suite_size
from testgen.model.case import Case
from testgen.model.checks import output_shapes
from testgen.model.parameters import COUNT, Parameter, choice
from testgen.quant.conventions import convention_named
from testgen.workers import shared_out

SUITE_OPTIONS = {
    each.name: each
    for each in (
        Parameter("dtype", choice(*DTYPES), ""),
        Parameter("bias_bits", choice("64", "32"), ""),
        Parameter("level", choice(*LEVELS, REALISTIC), "", "default"),
        Parameter("framework", choice("gtest", "unity"), "", "gtest"),
        Parameter("count", COUNT, "", 1),
    )
}


class Requested(Iterator[Case]):
    """Cases that are made a few at a time, and whose size is known and checked before the first."""

    def __init__(
        self, recipe: BaseRecipe, formats: Sequence[Format], seed: int, count: int
    ) -> None:
        shapes = recipe.shapes()
        written = output_shapes(recipe.operator, shapes)
        needed = {port.name for port in recipe.operator.read_ports if not port.optional}
        if count > 1 and needed <= recipe.given.keys():
            raise InputError("With your own data, every case is the same. Drop --count.")
        each = sum(map(math.prod, (*shapes.values(), *written.values())))
        self.elements = count * len(formats) * each
        check_suite_size(count * len(formats), self.elements, "Lower --count.")
        self._recipe, self._seed = recipe, seed
        wanted = [(index, each) for index in range(count) for each in formats]
        self._coming = shared_out(lambda each: self._case(*each), wanted)

    def __next__(self) -> Case:
        return next(self._coming)

    def _case(self, index: int, number_format: Format) -> Case:
        name = f"{'data' if self._recipe.given else 'random'}_{index}_{number_format.suffix}"
        case = made(self._recipe, CaseRequest(name, number_format, Draw(self._seed, name)))
        if case is None:
            raise InputError("float16 cannot hold these sums exactly. Use a smaller shape.")
        # The floats behind the codes would take four times the memory of the suite itself.
        codes = {n: t.with_data(t.data) for n, t in case.tensors.items() if t.reals is not None}
        return replace(case, tensors={**case.tensors, **codes}) if codes else case


def usual_dtype(options: Mapping[str, Any]) -> str:
    """int8, unless the options ask for codes that have no sign."""
    name = options.get("convention") or "tflite"
    unsigned = options.get("small_float") or not convention_named(name).has_signed_codes
    return "uint8" if unsigned else "int8"
