"""Writes the TFLite Micro adapter's function for each operator, for scripts/regenerate."""

from collections.abc import Iterator

from testgen.model.builtin import Builtin
from testgen.model.operator import Operator
from testgen.model.ports import PortKind
from testgen.ops import OPERATORS, spec_named

_HEAD = """\
// Written by scripts/regenerate from each operator's Builtin, and included by adapter.cpp.
// Only the suite's own operators are linked, so the library need not have the others.
"""
_FUNCTION = """
#if defined(TESTGEN_USES_{macro}) && !defined(TESTGEN_REPLACED_{macro})
TESTGEN_API testgen_status testgen_{name}(
    const testgen_call* call, const testgen_{name}_params*) {{
  Resolver resolver;
{body}}}
#endif
"""


def _operands(operator: type[Operator], builtin: Builtin) -> Iterator[str]:
    """An initializer of the adapter's Operand for each input of the model's operator."""
    states = [port.name for port in operator.ports if port.kind is PortKind.STATE]
    places = {name: ("kState", index) for index, name in enumerate(states)}
    from_the_end = 0
    for index, port in enumerate(operator.read_ports):
        source = "kConstant" if port.kind is PortKind.CONSTANT else "kInput"
        places[port.name] = ("kVariadicInput" if port.is_variadic else source, index - from_the_end)
        if port.is_variadic:
            from_the_end = len(operator.read_ports)
    for name in builtin.input_names(operator):
        source, index = places.get(name, ("kModelOnly", 0))
        yield f"{{Operand::{source}, {index}}},  // {name or 'absent'}"


def _statements(operator: type[Operator]) -> Iterator[str]:
    """Among several builtins, the case's model decides."""
    for builtin in operator.builtins:
        code, keeps_sums = f"BuiltinOperator_{builtin.name}", builtin.micro_arena is not None
        lines = [
            f"resolver.Add{builtin.added_as}();",
            "return Interpret(*call, resolver, {",
            f"    {code}, /*keeps_sums=*/{str(keeps_sums).lower()}, {{",
            *(f"        {operand}" for operand in _operands(operator, builtin)),
            "    }});",
        ]
        if builtin is not operator.builtins[-1]:
            lines = [f"if (ModelIs(*call, {code})) {{", *(f"  {line}" for line in lines), "}"]
        yield from lines


def entry_points() -> bytes:
    functions = []
    for operator in (spec_named(name).operator for name in OPERATORS):
        if operator.builtins:
            name = operator.name.replace("-", "_")
            body = "".join(f"  {line}\n" for line in _statements(operator))
            functions.append(_FUNCTION.format(name=name, macro=name.upper(), body=body))
    return (_HEAD + "".join(functions)).encode()


def builtins() -> bytes:
    """For whole_model.cpp, which defines the macro before it includes them."""
    lines = ["// Written by scripts/regenerate from each operator's Builtin.\n"]
    for operator in (spec_named(name).operator for name in OPERATORS):
        macro = operator.name.replace("-", "_").upper()
        entries = [
            f"TESTGEN_BUILTIN({macro}_{number}, {each.name}, Add{each.added_as})\n"
            for number, each in enumerate(operator.builtins)
        ]
        lines += [f"#ifdef TESTGEN_USES_{macro}\n", *entries, "#endif\n"] if entries else []
    return "".join(lines).encode()
