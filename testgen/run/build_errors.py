"""Turns the log of a failed build into one message."""

import os
import re
from pathlib import Path

from testgen.errors import ToolError
from testgen.ops import OPERATORS
from testgen.run.environment import FLAG_VARIABLES
from testgen.run.settings import Settings

_FOR_ANOTHER_CPU = re.compile(
    "file format not recognized|wrong format|is incompatible with|VFP register arg|CPU arch"
)
_ERROR_LINE = re.compile(
    rf"\berror:|undefined reference|multiple definition|cannot find|{_FOR_ANOTHER_CPU.pattern}",
    re.I,
)
_MISSING_ADAPTER = re.compile(r"undefined reference to \W(testgen_\w+)")
_ADAPTERS = {f"testgen_{name.replace('-', '_')}" for name in OPERATORS}
_MOST_ERROR_LINES = 8


def build_error(failure: str, output: str, log: Path, settings: Settings) -> ToolError:
    missing = sorted(set(_MISSING_ADAPTER.findall(output)) & _ADAPTERS)
    if missing and settings.kernel_sources:
        suffixes = {Path(source).suffix for source in settings.kernel_sources}
        in_cpp = " In C++, each needs TESTGEN_API and testgen/operators.h."
        return ToolError(
            f"The kernel sources do not define {', '.join(missing)}. Check the spelling, or leave "
            f"that operator out of the suite.{in_cpp if suffixes - {'.c', '.s', '.S'} else ''}"
        )
    if _FOR_ANOTHER_CPU.search(output):
        failure += ": a library was built for another CPU or float ABI than the target's"
    errors = _error_lines(output)
    for variable in FLAG_VARIABLES:
        for flag in os.environ.get(variable, "").split():
            if re.search(rf"(option|argument|target)\b.*\W{re.escape(flag)}(?![\w=-])", errors):
                errors += f"\n{flag} comes from {variable} in the environment."
    return ToolError(f"{failure}. The whole log is {log}\n{errors}")


def _error_lines(output: str) -> str:
    lines = [line.rstrip()[:300] for line in output.splitlines() if line.strip()]
    starts = [index for index, line in enumerate(lines) if line.startswith("CMake Error")]
    # A linker's lines come before the error of the script that ran it.
    first = starts[0] if starts else len(lines)
    errors = list(filter(_ERROR_LINE.search, lines[:first])) or lines[first:]
    shown = list(dict.fromkeys(errors))[:_MOST_ERROR_LINES] or lines[-_MOST_ERROR_LINES:]
    return "\n".join(f"  {line}" for line in shown)
