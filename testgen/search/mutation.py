"""Runs cases against a kernel's mutants."""

import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from enum import StrEnum
from typing import NamedTuple

from testgen.model.case import Case
from testgen.run.results import Status
from testgen.runtimes import Runtime
from testgen.search.knobs import cost_of
from testgen.search.mutant_builds import MOST_COMPILERS, MutantBuilds
from testgen.search.probe import ProbedStream, Trial, request
from testgen.search.schemata import Mutant, Schemata
from testgen.search.stream import Parcel
from testgen.search.traced import Workshop
from testgen.search.wire import payload_of

# A mutant has hung once it has done this many times the original's work, and this much more.
_MOST_SLOWDOWN = 100
_SPARE_SWITCHES = 200_000


class Fate(StrEnum):
    CAUGHT = "caught"
    SURVIVED = "survived"
    UNREACHED = "unreached"
    NOT_COMPILED = "not-compiled"
    SAME_CODE = "same-code"

    @property
    def counts(self) -> bool:
        return self not in (Fate.NOT_COMPILED, Fate.SAME_CODE)


class Verdict(NamedTuple):
    fate: Fate
    case: Case | None = None
    """The one that caught it."""


class Witness(NamedTuple):
    """A case that the kernel passes as it is written."""

    case: Case
    payload: bytes
    sites: set[int] | None
    """Those that it reaches, if that is known."""
    fuel: int


class Mutation:
    def __init__(self, builds: MutantBuilds, stream: ProbedStream) -> None:
        self._builds, self._stream = builds, stream

    def witnesses(self, cases: Iterable[Case]) -> tuple[list[Witness], list[Trial]]:
        """The cheapest first, and the trials of the cases that fail."""
        trials = [self._stream.trial(case) for case in sorted(cases, key=cost_of)]
        witnesses = [
            Witness(
                case,
                payload_of(case, self._stream.runtime),
                trace.places if trace.is_whole else None,
                _MOST_SLOWDOWN * trace.switches + _SPARE_SWITCHES,
            )
            for case, _, trace in (each for each in trials if each.passed)
        ]
        return witnesses, [each for each in trials if each.failed]

    def judge(
        self,
        mutants: Sequence[Mutant],
        witnesses: list[Witness],
        deadline: float,
        report: Callable[[Mutant, Verdict], None],
    ) -> None:
        """One that no case catches is compiled by itself, while the next ones run."""
        waiting: list[tuple[Mutant, Verdict, Future[bool | None]]] = []
        with ThreadPoolExecutor(MOST_COMPILERS) as compilers:
            try:
                for mutant in mutants:
                    if time.monotonic() > deadline:
                        break
                    verdict = self.verdict(mutant, witnesses)
                    if verdict.fate in (Fate.SURVIVED, Fate.UNREACHED):
                        changes = compilers.submit(self._builds.changes_code, mutant)
                        waiting.append((mutant, verdict, changes))
                    else:
                        report(mutant, verdict)
                    while waiting and (waiting[0][2].done() or len(waiting) > MOST_COMPILERS):
                        mutant, verdict, changes = waiting.pop(0)
                        report(mutant, _uncounted(changes.result()) or verdict)
                for mutant, verdict, changes in waiting:
                    report(mutant, _uncounted(changes.result()) or verdict)
            finally:
                compilers.shutdown(cancel_futures=True)

    def catchers(
        self,
        mutants: Iterable[Mutant],
        suite: list[Witness],
        others: list[Witness],
        deadline: float,
    ) -> Iterator[Case]:
        """Those of the others that the suite needs. Each joins it."""
        for mutant in filter(self._builds.is_switched, mutants):
            if time.monotonic() > deadline:
                return
            is_missed = self.verdict(mutant, suite).fate is not Fate.CAUGHT
            if is_missed and (case := self.verdict(mutant, others).case):
                suite.insert(0, others[0])
                yield case

    def verdict(self, mutant: Mutant, witnesses: list[Witness]) -> Verdict:
        """A case that catches it moves to the front, as it is likely to catch the next too."""
        builds = self._builds
        if builds.is_inactive(mutant):
            return Verdict(Fate.SAME_CODE)
        reaching = [
            each
            for each in witnesses
            if each.sites is None
            or mutant.site_number in each.sites
            or not builds.has_switch(mutant)
        ]
        if not reaching:
            return Verdict(Fate.UNREACHED)
        if builds.is_switched(mutant):
            statuses = self._stream.until_failure(_parcel(w, mutant.number) for w in reaching)
        elif uncounted := _uncounted(builds.changes_code(mutant)):
            return uncounted
        elif (built := builds.build_alone(mutant)) is None:
            return Verdict(Fate.NOT_COMPILED)
        else:
            with closing(ProbedStream(*built, self._stream.runtime)) as stream:
                statuses = stream.until_failure(_parcel(each, 0) for each in reaching)
        if statuses[-1] is not Status.FAILED:
            # A run in which every case is skipped fails too.
            none_ran = statuses.count(Status.SKIPPED) == len(witnesses)
            return Verdict(Fate.CAUGHT if none_ran else Fate.SURVIVED)
        catcher = reaching[len(statuses) - 1].case
        witnesses.sort(key=lambda each: each.case is not catcher)
        return Verdict(Fate.CAUGHT, catcher)


@contextmanager
def mutation_of(workshop: Workshop, schemata: Schemata, runtime: Runtime) -> Iterator[Mutation]:
    copies = workshop.runner.folder / ".testgen-build" / "copies"
    try:
        builds = MutantBuilds(workshop, schemata, copies)
        with closing(ProbedStream(*builds.build_switched(), runtime)) as stream:
            yield Mutation(builds, stream)
    finally:
        # Their links would lead whatever copies the suite all over the file system.
        shutil.rmtree(copies, ignore_errors=True)


def _uncounted(changes_code: bool | None) -> Verdict | None:
    if changes_code:
        return None
    return Verdict(Fate.NOT_COMPILED if changes_code is None else Fate.SAME_CODE)


def _parcel(witness: Witness, mutant: int) -> Parcel:
    return Parcel(request(False, mutant, witness.fuel) + witness.payload, lambda: witness.case)
