"""A suite as C99 for the Unity test framework. Its folder holds all that it needs of testgen's."""

from collections.abc import Iterator, Sequence

import numpy as np

from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.whole_model import is_whole
from testgen.quant.arrays import Array
from testgen.render import MARKER, literals
from testgen.render.call import entries
from testgen.render.environment import render
from testgen.render.sources import parts_by_operator
from testgen.render.view import CaseView
from testgen.resources import HARNESS
from testgen.runtimes import Runtime

_HEADERS = ("testgen/kernel.h", "testgen/operators.h", "testgen/tables.h")
_ABSENT = "{NULL, TESTGEN_ABSENT, 0, {0}, 0, NULL, NULL}"


def unity_sources(cases: Sequence[Case], runtime: Runtime) -> Iterator[tuple[str, bytes]]:
    if any(is_whole(case) or case.is_float16 for case in cases):
        raise InputError("A suite for Unity can hold neither a whole model nor float16.")
    notice, sources, functions = f"/* {MARKER} */\n", ["runner.c"], []
    for name in _HEADERS:
        yield name, notice.encode() + (HARNESS / "core" / name).read_bytes()
    for path in sorted((HARNESS / "unity").iterdir()):
        sources += [path.name] * (path.suffix == ".c")
        yield path.name, (notice + _promises(runtime)).encode() + path.read_bytes()
    for operator, stem, part in parts_by_operator(cases):
        views = [_UnityView(case, runtime, standalone=False) for case in part]
        functions += [view.function for view in views]
        sources.append(f"test_{stem}.c")
        yield sources[-1], render("unity_test.c.j2", operator=operator, cases=views)
    yield "runner.c", render("unity_runner.c.j2", functions=functions)
    yield "CMakeLists.txt", render("unity_CMakeLists.txt.j2", sources=sources)


def _promises(runtime: Runtime) -> str:
    library = runtime.own_library()
    given = {"ALIGNMENT": library.alignment, "READ_SLACK": library.read_slack} if library else {}
    return "".join(
        f"#ifndef TESTGEN_{name}\n#define TESTGEN_{name} {value}\n#endif\n"
        for name, value in given.items()
        if value
    )


def _array(name: str, values: Array) -> str:
    """Always as numbers, since C99 limits a string's length. Infinities and NaN go as bits."""
    is_special = values.dtype.kind == "f" and not np.isfinite(values).all()
    return literals.array(name, values.view("<u4") if is_special else values, values.size)


class _UnityView(CaseView):
    @property
    def function(self) -> str:
        return f"test_{self.operator}_{self.identifier}"

    def arrays(self) -> Iterator[str]:
        for name, tensor in self.tensors.items():
            yield _array(self.symbol(name), literals.packed(tensor))
            if tensor.quantization is not None:
                yield _array(f"{name}_scale", tensor.scale)
                yield _array(f"{name}_zero_point", tensor.zero_point)
        for name, values in self._array_params.items():
            yield _array(self._param_symbol(name), values)
        if self.halvings is not None:
            yield _array("halvings", self.halvings)

    def param_fields(self) -> str:
        return super().param_fields().replace("nullptr", "NULL") or "0"

    def named_tensors(self) -> Iterator[str]:
        for name, is_constant in (entry for each in entries(self.case) for entry in each):
            fields = self._tensor(name).replace("nullptr", "NULL").replace(" {},", " {0},")
            yield f'{{"{name}", {int(is_constant)}, {fields if name in self.tensors else _ABSENT}}}'

    def case_fields(self) -> str:
        """The start of an initializer of testgen_case."""
        bounds = self.case.bounds
        codes, reals = bounds.harness_ranges(self.case.output.dtype == "float32")
        limits = [
            literals.braces(codes),
            literals.braces(list(map(literals.float_literal, reals))),
            literals.float_literal(bounds.relative),
            "NULL" if self.halvings is None else "halvings",
            *map(int, (bounds.signed_zeros, bounds.may_saturate)),
        ]
        counts = [*map(len, entries(self.case)), self.case.steps or 1]
        fields = ["tensors", *counts, self.rounding, self.tolerance, literals.braces(limits)]
        return ", ".join(map(str, fields))
