"""Writes the index of the operators, and their classes' exports, for scripts/regenerate."""

import json
import re
import sys
from pathlib import Path
from typing import Any

import testgen
from testgen.ops import GROUP_OF, OPERATORS, spec_named
from testgen.runtimes import RUNTIMES, runtime_named

_LINE_LENGTH = 100


def _module(name: str) -> str:
    return f"testgen.ops.{GROUP_OF[name]}.{name.replace('-', '_')}"


def _entry(name: str) -> dict[str, Any]:
    operator = spec_named(name).operator
    dtypes = {runtime: runtime_named(runtime).dtypes.get(name) for runtime in RUNTIMES}
    first_paragraph = (sys.modules[_module(name)].__doc__ or "").partition("\n\n")[0]
    return {
        "class": operator.__name__,
        "summary": " ".join(first_paragraph.split()).partition(". ")[0].rstrip(".") + ".",
        "opcodes": [builtin.code for builtin in operator.builtins],
        "dtypes": {runtime: each for runtime, each in dtypes.items() if each},
    }


def index_json() -> bytes:
    """One line for each operator, so that branches that add some merge well."""
    lines = (f"{json.dumps(name)}: {json.dumps(_entry(name))}" for name in OPERATORS)
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def _export(name: str) -> str:
    """As ruff would lay it out."""
    class_name = spec_named(name).operator.__name__
    start, alias = f"    from {_module(name)} import", f"{class_name} as {class_name}"
    line = f"{start} {alias}"
    return f"{line}\n" if len(line) <= _LINE_LENGTH else f"{start} (\n        {alias},\n    )\n"


def package_init() -> bytes:
    """testgen/__init__.py, with the imports that show type checkers the operators' classes."""
    text, count = re.subn(
        r"(# scripts/regenerate writes these imports.\nif TYPE_CHECKING:\n)(?:    .*\n)+",
        lambda match: "".join([match[1], *map(_export, sorted(OPERATORS, key=_natural_order))]),
        Path(testgen.__file__).read_text(),
    )
    if count != 1:
        raise SystemExit("testgen/__init__.py has lost the comment above its operators' imports.")
    return text.encode()


def _natural_order(name: str) -> list[str]:
    """ruff sorts imports with their numbers by value."""
    return [
        part.zfill(9) if part.isdigit() else part for part in re.findall(r"\d+|.", _module(name))
    ]
