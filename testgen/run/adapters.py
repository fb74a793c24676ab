"""Decides which of a runtime's adapters stay beside the user's kernel sources.

An adapter stays only for an operator that the sources, as they were compiled, do not define. The
run says which those are, and a function that looks misspelled keeps every adapter out.
"""

import difflib
import json
import os
import re
import shlex
from pathlib import Path

from testgen.model.whole_model import operators_used
from testgen.ops import OPERATORS
from testgen.run import children
from testgen.run.ledger import read_json
from testgen.run.settings import Settings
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
        """As the last build found. Linking fails if that no longer holds."""
        record = read_json(self._folder / _RECORD)
        sources = list(map(str, self._settings.kernel_sources))
        operators: list[str] = record["operators"] if record.get("sources") == sources else []
        return operators

    def choose_again(self, nm: str) -> bool:
        """After a build has failed. False if another choice would not help."""
        if self._runtime is None or not self._settings.kernel_sources:
            return False
        defined = self._defined(nm)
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

    def _defined(self, nm: str) -> set[str]:
        given = {Path(source).resolve() for source in self._settings.kernel_sources}
        files = [str(Path(library).absolute()) for library in self._settings.libraries]
        for entry in json.loads(os.fsdecode((self._folder / "compile_commands.json").read_bytes())):
            if Path(entry["file"]).resolve() in given:
                words = shlex.split(entry["command"])
                files.append(str(self._folder / words[words.index("-o") + 1]))
        return set(_FUNCTION.findall(children.run([nm, "-g", *files])[1]))


def _any_misspelled(defined: set[str], missing: list[str]) -> bool:
    """Or mangled, as a C++ function without TESTGEN_API is."""
    others = defined - set(map(_function_of, OPERATORS))
    return any(
        difflib.get_close_matches(wanted, others, 1, _LIKE_A_MISSPELLING)
        or any(re.match(rf"_?Z{len(wanted)}{wanted}", name) for name in others)
        for wanted in map(_function_of, missing)
    )
