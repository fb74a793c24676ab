"""Decides which of a runtime's adapters stay beside the user's kernel sources.

An adapter stays only for an operator that the sources, as they were compiled, do not define. The
run says which those are, and a function that looks misspelled keeps every adapter out.
"""

import difflib
import json
import re
from collections.abc import Sequence
from pathlib import Path

from testgen.errors import ToolError
from testgen.model.whole_model import operators_used
from testgen.ops import OPERATORS
from testgen.run import children
from testgen.run.ledger import read_json
from testgen.run.settings import PathName, Settings
from testgen.run.units import units_in
from testgen.runtimes import Runtime
from testgen.suite import Suite

_RECORD = "kept-adapters.json"
_FUNCTION = re.compile(r"^[0-9a-f]+ [TW] _?(\w+)", re.M)
_LIKE_A_MISSPELLING = 0.85


def _function_of(operator: str) -> str:
    return f"testgen_{operator.replace('-', '_')}"


class Adapters:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self._folder, self._settings = folder, settings
        self._operators: list[str] = []
        self._runtime: Runtime | None = None

    def expect(self, suite: Suite, runtime: Runtime) -> None:
        used = (name for case in suite.cases for name in operators_used(case))
        self._operators = [name for name in dict.fromkeys(used) if name in OPERATORS]
        self._runtime = runtime

    @property
    def kept(self) -> list[str]:
        """As the last build found."""
        record = read_json(self._folder / _RECORD)
        sources = list(map(str, self._settings.kernel_sources))
        operators: list[str] = record["operators"] if record.get("sources") == sources else []
        return operators

    def choose_again(self, nm: str) -> bool:
        """From the objects as they are now. False if the choice stays the same."""
        if self._runtime is None or not self._settings.kernel_sources:
            return False
        defined = self._defined(nm, self._settings.kernel_sources, self._settings.libraries)
        missing = [name for name in self._operators if _function_of(name) not in defined]
        may_keep = self._runtime.has_adapters and not _any_misspelled(defined, missing)
        # A runtime's file may replace only operators that this suite lacks.
        is_meant = len(missing) < len(self._operators) or self._runtime.own_library() is not None
        kept = missing if may_keep and is_meant else []
        if kept == self.kept:
            return False
        record = {"sources": list(map(str, self._settings.kernel_sources)), "operators": kept}
        (self._folder / _RECORD).write_text(json.dumps(record))
        return True

    def notes(self) -> list[str]:
        if not (kept := [name for name in self.kept if name in self._operators]):
            return []
        assert self._runtime is not None
        own = ", ".join(name for name in self._operators if name not in kept) or "none of these"
        return [
            f"Your sources define {own}. The cases of {', '.join(kept)} ran on "
            f"{self._runtime.built_in}'s own adapters, and say nothing of your code."
        ]

    def check_replacements(self, nm: str) -> None:
        """Beside a runtime's file, a misspelled adapter would link, and never be called."""
        of_the_file = self._settings.library_sources
        own = [
            each
            for each in self._settings.kernel_sources
            if of_the_file and each not in of_the_file
        ]
        defined = self._defined(nm, own) if own else set()
        for name in self._operators:
            if _function_of(name) not in defined and _any_misspelled(defined, [name]):
                raise ToolError(
                    f"A kernel source has a function much like {_function_of(name)}, which would "
                    "never be called. Check its spelling and, in C++, its TESTGEN_API."
                )

    def _defined(
        self, nm: str, sources: Sequence[PathName], libraries: Sequence[PathName] = ()
    ) -> set[str]:
        given = {Path(source).resolve() for source in sources}
        units = (unit for unit in units_in(self._folder) if unit.source.resolve() in given)
        files = [*(self._folder / unit.object for unit in units), *map(Path, libraries)]
        listing = children.run([nm, "-g", *(str(file.absolute()) for file in files)])[1]
        return set(_FUNCTION.findall(listing))


def _any_misspelled(defined: set[str], missing: list[str]) -> bool:
    """Or mangled, as a C++ function without TESTGEN_API is."""
    others = defined - set(map(_function_of, OPERATORS))
    return any(
        difflib.get_close_matches(wanted, others, 1, _LIKE_A_MISSPELLING)
        or any(re.match(rf"_?Z{len(wanted)}{wanted}", name) for name in others)
        for wanted in map(_function_of, missing)
    )
