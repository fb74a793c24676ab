"""Finds the small changes that can be made to a C or C++ file."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

import tree_sitter_c
import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

_OPERATORS = {
    **{"<": ("<=", ">="), "<=": ("<", ">"), ">": (">=", "<="), ">=": (">", "<")},
    **{"==": ("!=",), "!=": ("==",), "&&": ("||",), "||": ("&&",)},
    **{"+": ("-",), "-": ("+",), "*": ("+",), "/": ("*",), "%": ("/",)},
    **{"<<": (">>",), ">>": ("<<",), "&": ("|",), "|": ("&",), "^": ("|",)},
    **{"+=": ("-=", "="), "-=": ("+=",), "*=": ("+=",), "/=": ("*=",), "%=": ("/=",)},
    **{"<<=": (">>=",), ">>=": ("<<=",), "&=": ("|=",), "|=": ("&=",), "^=": ("|=",)},
    **{"++": ("--",), "--": ("++",)},
}
_WITH_OPERATOR = ("binary_expression", "assignment_expression", "update_expression")
# Each type, and the next narrower one in words that need no header.
_NARROWER = {
    **dict.fromkeys(("int64_t", "long long", "q63_t"), "int"),
    **dict.fromkeys(("int32_t", "int", "q31_t"), "short"),
    **dict.fromkeys(("int16_t", "short", "q15_t"), "signed char"),
    **{"uint64_t": "unsigned", "uint32_t": "unsigned short", "uint16_t": "unsigned char"},
    "double": "float",
}
_PAIRS = [
    *(("x", "y"), ("h", "w"), ("height", "width"), ("row", "col"), ("row", "column")),
    *(("rows", "cols"), ("rows", "columns"), ("top", "left"), ("bottom", "right"), ("min", "max")),
]
_TWINS = [
    (style(word), style(twin))
    for pair in _PAIRS
    for word, twin in (pair, pair[::-1])
    for style in (str.lower, str.title, str.upper)
]
_WORD_OF_A_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_INTEGER = re.compile(r"(-?)(0[xX][0-9a-fA-F]+|[1-9][0-9]*|0)([uUlL]*)")
_REAL = re.compile(r"(-?(?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][-+]?\d+)?)([fF]?)")
_NEVER_RUN = {
    *("sizeof_expression", "alignof_expression", "decltype", "static_assert_declaration"),
    *("gnu_asm_expression", "template_argument_list", "attribute_specifier", "comment"),
}
_STATEMENTS = ("expression_statement", "return_statement", "break_statement", "continue_statement")
_LOOPS = ("for_statement", "while_statement", "do_statement")
_LONGEST_QUOTE = 60


class Form(Enum):
    """What a site is, which settles how its mutants are switched."""

    STATEMENT = auto()
    CONDITION = auto()
    VALUE = auto()
    EFFECT = auto()
    """An expression whose value is not used."""
    CONSTANT = auto()
    """The compiler may need its value, so each of its mutants is built by itself."""


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes
    line: int
    change: str
    kind: str

    def applied(self, source: bytes, start: int = 0, end: int | None = None) -> bytes:
        """To this part of the source. What follows stays on its line."""
        lost = source.count(b"\n", self.start, self.end) - self.text.count(b"\n")
        return source[start : self.start] + self.text + b"\n" * lost + source[self.end : end]


class Site(NamedTuple):
    """A statement or a whole expression. Those in a lambda lie within another."""

    start: int
    end: int
    form: Form
    edits: list[Edit]


class Source:
    def __init__(self, path: Path, text: bytes) -> None:
        self.path, self.text = path, text.removeprefix(b"\xef\xbb\xbf")
        grammar = tree_sitter_c if path.suffix == ".c" else tree_sitter_cpp
        root = Parser(Language(grammar.language())).parse(self.text).root_node
        nodes = list(_descendants(root))
        self._names = {_text(node) for node in nodes if node.type.endswith("identifier")}
        self.sites = sorted(
            (site for node in nodes for site in self._sites_of(node)),
            key=lambda site: (site.start, -site.end),
        )
        self.unread_lines = sorted(
            {_line(n) for n in nodes if n.is_error and _enclosing(n, "compound_statement")}
        )
        """Where the parser could not follow a function, as round an unusual macro."""

    def _sites_of(self, node: Node) -> Iterator[Site]:
        field = node.child_by_field_name
        if (
            node.type in _STATEMENTS
            and not node.has_error
            and _enclosing(node, "compound_statement")
        ):
            yield from self._site(node, Form.STATEMENT, [*_dropped(node)])
        elif node.type in (*_LOOPS, "if_statement", "switch_statement"):
            form = Form.VALUE if node.type == "switch_statement" else Form.CONDITION
            if any(child.type == "constexpr" for child in node.children):
                form = Form.CONSTANT
            # A loop needs a switch even with no mutant, for that is how a hang is noticed.
            yield from self._site(_inside(field("condition")), form, [], node.type in _LOOPS)
            for part in (field("initializer"), field("update")):
                yield from self._site(part, Form.EFFECT, [])
        elif node.type == "init_declarator" and node.parent and not node.parent.has_error:
            yield from self._initializers(field("value"), node.parent, _narrowed_value(node))

    def _initializers(
        self, value: Node | None, declaration: Node, more: list[Edit]
    ) -> Iterator[Site]:
        if value is None:
            return
        words = {_text(child) for child in declaration.children}
        is_fixed = words & {"static", "constexpr"} or not _enclosing(value, "compound_statement")
        if value.type in ("initializer_list", "argument_list"):
            for element in () if is_fixed else value.named_children:  # A table is data.
                inner = element.child_by_field_name("value")
                is_pair = element.type == "initializer_pair"
                yield from self._initializers(inner if is_pair else element, declaration, [])
            return
        is_literal = not any(each.type == "identifier" for each in _descendants(value))
        is_constant = is_fixed or ("const" in words and is_literal)
        yield from self._site(value, Form.CONSTANT if is_constant else Form.VALUE, more)

    def _site(
        self, node: Node | None, form: Form, more: list[Edit], always: bool = False
    ) -> Iterator[Site]:
        if node is None or node.has_error or node.type in ("declaration", "comment"):
            return
        parts = _descendants(node, stops=("lambda_expression", "compound_statement"))
        edits = [*more, *(edit for part in parts for edit in self._edits_of(part))]
        if edits or always:
            yield Site(node.start_byte, node.end_byte, form, edits)

    def _edits_of(self, node: Node) -> Iterator[Edit]:
        operator = node.child_by_field_name("operator")
        if node.type in _WITH_OPERATOR and operator:
            kind = "comparison" if re.fullmatch("[<>]=?|[=!]=", _text(operator)) else "operator"
            for other in _OPERATORS.get(_text(operator), ()):
                yield _replaced(operator, other, node, kind)
            yield from _narrowed_sum(node)
        elif node.type == "unary_expression" and operator and _text(operator) != "+":
            yield _replaced(operator, "", node, "operator")
        elif node.type in ("number_literal", "true", "false"):
            for other in _other_constants(_text(node)):
                yield _replaced(node, other, node.parent or node, "constant")
        elif node.type in ("identifier", "field_identifier"):
            for twin in sorted(_twins(_text(node)) & self._names):
                yield _replaced(node, twin, node.parent or node, "axis")
        elif (target := _cast_type(node)) and _text(target) in _NARROWER:
            yield _replaced(target, _NARROWER[_text(target)], node, "type")


def _descendants(node: Node, stops: tuple[str, ...] = ()) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if node.type not in _NEVER_RUN and node.type not in stops:
            yield node
            waiting += reversed(node.children)


def _text(node: Node | None) -> str:
    """Latin-1 keeps every byte, whatever the file's encoding."""
    return ((node and node.text) or b"").decode("latin-1")


def _line(node: Node) -> int:
    return node.start_point[0] + 1


def _enclosing(node: Node, kind: str) -> Node | None:
    parent = node.parent
    while parent is not None and parent.type != kind:
        parent = parent.parent
    return parent


def _inside(condition: Node | None) -> Node | None:
    if condition is None or condition.type not in ("condition_clause", "parenthesized_expression"):
        return condition
    parts = [child for child in condition.named_children if child.type != "comment"]
    return parts[-1] if parts else None


def _quoted(text: str, at: int = 0) -> str:
    """On one line, and cut to the part round this offset."""
    start = max(min(at - _LONGEST_QUOTE // 2, len(text) - _LONGEST_QUOTE), 0)
    part = " ".join(text[start : start + _LONGEST_QUOTE].split())
    part = part.encode("latin-1").decode(errors="replace")
    return "..." * (start > 0) + part + "..." * (start + _LONGEST_QUOTE < len(text))


def _replaced(node: Node, new: str, shown: Node, kind: str) -> Edit:
    before, at = _text(shown), node.start_byte - shown.start_byte
    after = before[:at] + new + before[node.end_byte - shown.start_byte :]
    change = f"{_quoted(before, at)} -> {_quoted(after, at)}"
    # The spaces keep it from joining a neighbouring sign.
    text = f" {new} ".encode("latin-1")
    return Edit(node.start_byte, node.end_byte, text, _line(node), change, kind)


def _dropped(statement: Node) -> Iterator[Edit]:
    has_value = any(child.type != "comment" for child in statement.named_children)
    if has_value == (statement.type == "expression_statement"):
        change = f"{_quoted(_text(statement))} -> dropped"
        start, end = statement.start_byte, statement.end_byte
        yield Edit(start, end, b";", _line(statement), change, "statement")


def _other_constants(text: str) -> list[str]:
    if found := _INTEGER.fullmatch(text):
        sign, digits, suffix = found.groups()
        value, spell = int(digits, 0), hex if digits[1:2] in ("x", "X") else str
        return [f"{sign}{spell(each)}{suffix}" for each in (value + 1, value - 1) if each >= 0]
    if found := _REAL.fullmatch(text):
        return [f"{2 * float(found[1]) or 1.0}{found[2]}"]
    return {"true": ["false"], "false": ["true"]}.get(text, [])


def _twins(name: str) -> set[str]:
    """The name with the word for one axis, or one bound, in place of the other."""
    return {
        name[: found.start()] + twin + name[found.end() :]
        for found in _WORD_OF_A_NAME.finditer(name)
        for word, twin in _TWINS
        if found[0] == word
    }


def _cast_type(node: Node) -> Node | None:
    if node.type == "cast_expression":
        return node.child_by_field_name("type")
    function = node.child_by_field_name("function") if node.type == "call_expression" else None
    if function and _text(function.child_by_field_name("name")) == "static_cast":
        arguments = function.child_by_field_name("arguments")
        return arguments.named_children[0] if arguments and arguments.named_children else None
    return None


def _narrowed_value(declarator: Node) -> list[Edit]:
    """A variable that starts as a product or a shift gets too few bits of it."""
    name, value = map(declarator.child_by_field_name, ("declarator", "value"))
    declared = _text(declarator.parent and declarator.parent.child_by_field_name("type"))
    if not (name and value and name.type == "identifier" and declared in _NARROWER):
        return []
    operators = {_text(each.child_by_field_name("operator")) for each in _descendants(value)}
    if not operators & {"*", "<<"} or value.type in ("initializer_list", "argument_list"):
        return []
    narrowed = f"({_NARROWER[declared]})({_text(value)})"
    change = f"{declared} {_text(name)} -> {_NARROWER[declared]} {_text(name)}, as it is first set"
    return [_replaced(value, narrowed, value, "type")._replace(change=change)]


def _narrowed_sum(node: Node) -> Iterator[Edit]:
    """A local variable that is added to wraps."""
    name, added, operator = map(node.child_by_field_name, ("left", "right", "operator"))
    function = _enclosing(node, "function_definition") if _text(operator) == "+=" else None
    if function is None or name is None or name.type != "identifier":
        return
    declared = ""
    for each in _descendants(function):
        if each.start_byte < node.start_byte and each.type.endswith("declaration"):
            declarators = each.children_by_field_name("declarator")
            names = (d.child_by_field_name("declarator") or d for d in declarators)
            plain = {d.type for d in declarators} <= {"identifier", "init_declarator"}
            if plain and _text(name) in map(_text, names):
                declared = _text(each.child_by_field_name("type"))
    if declared in _NARROWER:
        narrower, variable = _NARROWER[declared], _text(name)
        narrowed = f"{variable} = ({narrower})({variable} + ({_text(added)}))"
        change = f"{declared} {variable} -> {narrower} {variable}, as it is added to"
        yield _replaced(node, narrowed, node, "type")._replace(change=change)
