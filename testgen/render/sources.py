"""The C++ and CMake files of a suite."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from testgen.model.case import Case
from testgen.model.operator import Operator
from testgen.model.ports import Port
from testgen.model.whole_model import WholeModel, is_whole, operators_used
from testgen.ops import OPERATORS, spec_named
from testgen.render import literals
from testgen.render.call import call_lists
from testgen.render.environment import environment, render
from testgen.render.runtime import suite_variables
from testgen.render.shared_arrays import HEADER, SharedArrays
from testgen.render.view import CaseView
from testgen.render.whole_view import WholeView
from testgen.runtimes import Runtime
from testgen.workers import shared_out

# Parts bound a compiler's memory, and let a build use every core.
_CASES_IN_PART = 250
_BYTES_IN_PART = 1 << 20


class _Part(NamedTuple):
    header: tuple[str, bytes]
    source: tuple[str, bytes]
    tests: list[str]
    """As CMakeLists.txt lists them."""


def suite_sources(
    cases: Sequence[Case], runtime: Runtime, standalone: bool, folder: Path
) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content, one part at a time."""
    sources, listed = [], []
    long = [case for case in cases if _most_expected(case) > literals.MOST_NUMBERS]
    unread = set(long[literals.LONG_OUTPUTS_AS_NUMBERS :])
    shared = SharedArrays(() if standalone else cases, runtime.needs_model)
    for name, content in shared.files():
        sources += [name] * name.endswith(".cpp")
        yield name, content

    def part_files(operator: str, stem: str, part: list[Case]) -> _Part:
        views = [
            (WholeView if is_whole(case) else CaseView)(
                case, runtime, standalone, case not in unread, shared
            )
            for case in part
        ]
        header, source = f"constants_{stem}.hpp", f"test_{stem}.cpp"
        values = {"cases": views, "header": header, "standalone": standalone}
        values["constants"] = [each for view in views for each in (*view.parts, view)]
        values["shared_header"] = HEADER if shared else None
        if standalone and runtime.standalone_template == Runtime.standalone_template:
            from testgen.render.inline import inline_harness

            values["harness"] = inline_harness(runtime.name, operator)
        template = runtime.standalone_template if standalone else "test.cpp.j2"
        return _Part(
            (header, render("constants.hpp.j2", **values)),
            (source, render(template, **values)),
            [f"{v.suite}.{v.identifier}:{v.flash_bytes}:{v.operations}" for v in views],
        )

    environment()  # Once, and not in each worker.
    parts = list(parts_by_operator(cases, in_one=standalone))
    for part in shared_out(lambda each: part_files(*each), parts, are_slow=True):
        yield from (part.header, part.source)
        sources.append(part.source[0])
        listed += part.tests
    yield (
        "CMakeLists.txt",
        render(
            "CMakeLists.txt.j2",
            runtime=runtime.built_in,
            variables=suite_variables(runtime, cases, folder),
            operators=dict.fromkeys(n.replace("-", "_") for c in cases for n in operators_used(c)),
            standalone=standalone,
            sources=sources,
            cases=listed,
        ),
    )


def parts_by_operator(
    cases: Sequence[Case], in_one: bool = False
) -> Iterator[tuple[str, str, list[Case]]]:
    """For each file of tests: its operator as C spells it, the stem of its name, and its cases."""
    for operator in dict.fromkeys(case.operator.name for case in cases):
        own, name = [c for c in cases if c.operator.name == operator], operator.replace("-", "_")
        parts = [own] if in_one else _parts(own)
        for number, part in enumerate(parts, 1):
            yield name, name if len(parts) == 1 else f"{name}_{number}", part


def operators_header(operators: Sequence[type[Operator]] = ()) -> bytes:
    """testgen/operators.h, which is committed so that CMake needs no Python."""
    every_one: list[type[Operator]] = [spec_named(name).operator for name in OPERATORS]
    every_one.append(WholeModel)
    operators = operators or every_one
    enums = {
        literals.enum_type(parameter, operator.name): parameter.kind.choices
        for operator in operators
        for parameter in operator.params
        if parameter.kind.c_type == "enum"
    }
    return render("operators.h.j2", operators=operators, enums=enums, positions=_fixed_positions)


def _fixed_positions(operator: type[Operator]) -> Iterator[tuple[str, list[Port]]]:
    """Each of the call's lists that several ports share, with those that always start alike."""
    for name, ports in call_lists(operator).items():
        if len(ports) > 1:
            last = next((n for n, port in enumerate(ports) if port.is_variadic), len(ports))
            yield name, ports[: last + 1]


def tables_header() -> bytes:
    """testgen/tables.h, likewise."""
    from testgen.quant import fixed_point

    tables = {
        "sigmoid": fixed_point.sigmoid_table().astype("u2"),
        "exp": fixed_point.exp_table().astype("i2"),
        "reciprocal": fixed_point.reciprocal_table().astype("i2"),
    }
    arrays = {name: literals.array(f"testgen_{name}_table", each) for name, each in tables.items()}
    return render("tables.h.j2", **arrays)


def _most_expected(case: Case) -> int:
    return max(tensor.data.size for tensor in case.outputs.values())


def _parts(cases: Sequence[Case]) -> list[list[Case]]:
    parts: list[list[Case]] = [[]]
    size = 0
    for case in cases:
        if len(parts[-1]) == _CASES_IN_PART or size >= _BYTES_IN_PART:
            parts.append([])
            size = 0
        parts[-1].append(case)
        size += case.nbytes
    return parts
