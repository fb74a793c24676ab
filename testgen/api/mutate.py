"""Grading a suite by the mutants of the user's own kernel."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import takewhile
from os import PathLike
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from testgen.api.kernel_job import KernelJob
from testgen.api.run import Say
from testgen.errors import InputError, ToolError
from testgen.run.results import Status
from testgen.run.settings import PathName
from testgen.search.mutants import Source
from testgen.search.mutation import Fate, Mutation, Verdict, Witness, mutation_of
from testgen.search.schemata import Mutant, Schemata
from testgen.search.stream import Stream
from testgen.user_path import given_path
from testgen.words import counted

_USUAL_TIMEOUT = 3
# With several operators, a mutant's fate is the first of these that any of them gave.
_PRECEDENCE = (Fate.CAUGHT, Fate.SURVIVED, Fate.UNREACHED, Fate.SAME_CODE, Fate.NOT_COMPILED)


class MutantResult(NamedTuple):
    file: str
    line: int
    change: str
    kind: str
    status: Fate
    case: str | None
    """The one that caught it."""


@dataclass
class MutateResult:
    mutants: list[MutantResult] = field(default_factory=list)
    """In the order of the source."""
    not_compiled: int = 0
    same_code: int = 0
    untried: int = 0
    failing: list[str] = field(default_factory=list)
    """Cases that the kernel fails as it is written. They judge no mutant."""
    notes: list[str] = field(default_factory=list)

    @property
    def exit_status(self) -> int:
        return int(bool(self.failing) or not self.mutants)

    @property
    def summary(self) -> str:
        counts = Counter(each.status for each in self.mutants)
        caught, total = counts[Fate.CAUGHT], len(self.mutants)
        share = f" ({1000 * caught // total / 10:g}%)" if total else ""
        return (
            f"{caught} of {total} mutants caught{share}, {counts[Fate.SURVIVED]} survived, "
            f"{counts[Fate.UNREACHED]} unreached. Not counted: {self.not_compiled} that do not "
            f"compile, {self.same_code} that compile to the same code."
        )


def mutate_kernel(
    folder: PathName,
    *,
    mutate: PathName | Sequence[PathName] = (),
    seconds: float | None = None,
    seed: int = 0,
    progress: Callable[[str], None] = lambda text: None,
    say: Say = print,
    **options: Any,
) -> MutateResult:
    """The arguments are those of `testgen mutate`."""
    job = KernelJob("mutate", folder, seconds, {"timeout": _USUAL_TIMEOUT, **options}, say)
    files = [mutate] if isinstance(mutate, str | PathLike) else mutate
    names = {given_path("--mutate", each).resolve(): str(each) for each in files}
    names = names or {path.resolve(): str(path) for path in job.c_sources}
    schemata = Schemata([_parsed(path, name) for path, name in names.items()])
    if not schemata.mutants:
        raise InputError(f"There is no code to mutate in {', '.join(names.values())}.")
    result, verdicts = MutateResult(), dict[Mutant, list[Verdict]]()
    for source in (each for each in schemata.sources if each.unread_lines):
        lines = ", ".join(map(str, source.unread_lines))
        result.notes.append(
            f"{names[source.path]}:{lines} could not be parsed, and has no mutants."
        )

    def report(mutant: Mutant, verdict: Verdict) -> None:
        verdicts.setdefault(mutant, []).append(verdict)
        progress(f"{len(verdicts):,} of {len(schemata.mutants):,} mutants")

    with ExitStack() as stack:
        judges = [_ready(job, name, schemata, result, stack) for name in job.by_operator]
        left = order = Random(seed).sample(schemata.mutants, len(schemata.mutants))
        deadline = time.monotonic() + (seconds or float("inf"))
        try:
            for number, (mutation, witnesses) in enumerate(judges):
                share = (deadline - time.monotonic()) / (len(judges) - number)
                mutation.judge(left, witnesses, time.monotonic() + share, report)
                left = [
                    m for m in left if len(verdicts.get(m, ())) > number and _is_open(verdicts[m])
                ]
        except KeyboardInterrupt:
            result.notes.append("It was interrupted.")

    def is_settled(mutant: Mutant) -> bool:
        own = verdicts.get(mutant, [])
        return len(own) == len(judges) or not _is_open(own)

    # A caught mutant is settled sooner than a survivor, so only an unbroken run is a fair sample.
    sample = list(takewhile(is_settled, order))
    result.untried = len(order) - len(sample)
    for mutant in sorted(sample, key=lambda each: each.number):
        _count(result, mutant, verdicts[mutant], names[mutant.source.path])
    result.mutants.sort(key=lambda each: (each.file, each.line))
    if result.untried:
        result.notes.append(f"{result.untried} more were not tried. These are a random sample.")
    mutants = [each._asdict() for each in result.mutants]
    job.write_json({"exit_status": result.exit_status, **vars(result), "mutants": mutants})
    return result


def _parsed(path: Path, name: str) -> Source:
    if path.suffix in (".s", ".S"):
        raise InputError(f"--mutate takes C or C++, and {name} is assembly.")
    try:
        return Source(path, path.read_bytes())
    except OSError as error:
        raise InputError(f"--mutate {name}: {error.strerror}. Check the path.") from None


def _ready(
    job: KernelJob, operator: str, schemata: Schemata, result: MutateResult, stack: ExitStack
) -> tuple[Mutation, list[Witness]]:
    workshop = stack.enter_context(job.workshop(operator))
    plain, cases = workshop.build("plain"), job.by_operator[operator]
    with closing(Stream(*plain, job.runtime)) as stream:
        outcomes = {case: stream.run(case).status for case in cases}
    result.failing += (case.name for case in cases if outcomes[case] is Status.FAILED)
    if set(outcomes.values()) == {Status.SKIPPED}:
        result.notes.append(f"The kernel skipped every case of {operator}.")
    mutation = stack.enter_context(mutation_of(workshop, schemata, job.runtime))
    witnesses, failed = mutation.witnesses(c for c in cases if outcomes[c] is Status.PASSED)
    if failed and not witnesses:
        raise ToolError(
            f"The kernel fails once its mutants are compiled in: {failed[0].result.message}"
        )
    if failed:
        result.notes.append(
            f"This leaves out {counted(len(failed), 'case')}, such as "
            f"{failed[0].case.name}, which fails once "
            f"the mutants are compiled in ({failed[0].result.kind})."
        )
    return mutation, witnesses


def _is_open(verdicts: list[Verdict]) -> bool:
    return all(each.fate is not Fate.CAUGHT for each in verdicts)


def _count(result: MutateResult, mutant: Mutant, verdicts: list[Verdict], file: str) -> None:
    fate, case = min(verdicts, key=lambda each: _PRECEDENCE.index(each.fate))
    result.not_compiled += fate is Fate.NOT_COMPILED
    result.same_code += fate is Fate.SAME_CODE
    if fate.counts:
        edit, name = mutant.edit, case.name if case else None
        result.mutants.append(MutantResult(file, edit.line, edit.change, edit.kind, fate, name))
