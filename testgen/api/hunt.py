"""Hunting for failing cases, and shrinking one from a suite."""

import secrets
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from testgen.api.generate import chosen_formats
from testgen.api.hunt_job import HuntJob
from testgen.api.hunt_result import HuntResult, reporting
from testgen.api.hunted_suspects import add_bugs_suspects
from testgen.api.run import Say
from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.whole_model import is_whole
from testgen.ops import spec_named
from testgen.run.images import CrossPlatform
from testgen.run.results import Status
from testgen.run.selection import select
from testgen.run.settings import PathName
from testgen.runtimes import runtime_named
from testgen.search.drawing import NO_FLOAT16, Drawing, pinnable
from testgen.search.guided_hunt import BLIND_CASES, search_with_guide
from testgen.search.search import Failure, Tally, search
from testgen.suite.folder import opened
from testgen.suite.read import read_suite
from testgen.user_path import given_path

USUAL_SECONDS = 60
_LONGEST_HISTORY = 4096


def hunt_operator(
    operator: str,
    out: PathName | None = None,
    *,
    runtime: str = "reference",
    seconds: float | None = None,
    cases: int | None = None,
    seed: int | None = None,
    dtype: str | Sequence[str] | None = None,
    bias_bits: int | None = None,
    rounding: str | None = None,
    no_suspects: bool = False,
    progress: Callable[[Tally], None] = lambda tally: None,
    say: Say = print,
    **options: Any,
) -> HuntResult:
    """The arguments are the options of `testgen hunt`."""
    with reporting(f"hunt {operator}", options) as finish:
        spec, chosen = spec_named(operator), runtime_named(runtime)
        check_budget(seconds, cases)
        given = [(option, options.pop(option.name, None)) for option in pinnable(spec)]
        pinned = {option.name: option.parse(value) for option, value in given if value is not None}
        formats = chosen_formats(spec.operator, chosen, dtype, bias_bits, None)
        seed = secrets.randbelow(10**6) if seed is None else seed
        drawing = Drawing(spec, chosen, formats, pinned, seed, chosen.rules_named(rounding))
        folder = (
            Path("generated", f"hunt-{operator}-{chosen.name}")
            if out is None
            else given_path("--out", out)
        )
        example = drawing.case(0)
        job = HuntJob(HuntResult(folder, seed), runtime, options, say)
        tally, limit = job.result.tally, USUAL_SECONDS if cases is seconds is None else seconds

        def history(case: Case) -> list[Case]:
            return list(map(drawing.case, range(tally.numbers[case.name])[-_LONGEST_HISTORY:]))

        with job.started(example) as (platform, stream, sorter):
            if isinstance(platform, CrossPlatform):
                drawing.ram = platform.target.free_ram
            try:
                if (cases is None or cases > BLIND_CASES) and (traced := job.traced()):
                    search_with_guide(stream, traced, drawing, tally, limit, cases, progress)
                else:
                    search(stream, drawing, tally, limit, cases, progress)
            except KeyboardInterrupt:
                job.result.notes.append("The search was interrupted.")
                if tally.failures:
                    say("Shrinking what was found. Another Ctrl-C writes it as it is.")
            finally:
                sorter.left = list(tally.failures)
            if tally.failures:
                passing = [case() for case in tally.passes]
                sorter.sort(tally.failures, passing, history)
                if not no_suspects:
                    stream.close()
                    job.result.notes += add_bugs_suspects(
                        sorter.bugs, tally.failures, passing, platform, job.runner
                    )
        if tally.counts[Status.SKIPPED]:
            job.result.notes.append(f"The first case to be skipped: {tally.skip_reason}")
        return finish(job.result)


def shrink_case(
    folder: PathName, case: str, out: PathName | None = None, *, say: Say = print, **options: Any
) -> HuntResult:
    """The arguments are those of `testgen shrink`."""
    with reporting(f"shrink {case}", options) as finish:
        with opened(given_path("The suite's folder", folder)):
            suite = read_suite(folder)
        names = select(suite.names, [case], asked="The name")
        if len(names) > 1:
            raise InputError(f"'{case}' matches {len(names)} cases. Give the whole name of one.")
        if reason := dict(suite.skipped).get(name := names.pop()):
            raise InputError(f"{name} is skipped in this suite: {reason.rstrip('.')}.")
        chosen = next(each for each in suite.cases if each.name == name)
        if chosen.is_float16:
            raise InputError(NO_FLOAT16)
        if is_whole(chosen):
            raise InputError(f"{name} is a whole model. Shrink the layer that its finding names.")
        usual = Path("generated", f"shrunk-{chosen.operator.name}-{suite.runtime_name}")
        result = HuntResult(usual if out is None else given_path("--out", out), suite.seed)
        before = suite.cases[: suite.cases.index(chosen)]
        earlier = [each for each in before if each.operator.name == chosen.operator.name]
        with HuntJob(result, suite.runtime, options, say).started(chosen) as (_, stream, sorter):
            outcome = stream.run(chosen)
            if outcome.status is Status.PASSED and earlier:
                stream.close()
                outcome = [stream.run(each) for each in (*earlier, chosen)][-1]
            result.tally.count(outcome)
            if outcome.status is Status.FAILED:
                sorter.sort([Failure(chosen, outcome)], [], lambda _: earlier)
            else:
                verdict = f"is skipped: {outcome.message}" if outcome.message else "passes here."
                result.notes.append(f"There is nothing to shrink: {name} {verdict}")
        return finish(result)


def check_budget(seconds: float | None, cases: int | None) -> None:
    if (seconds is not None and not seconds > 0) or (cases is not None and cases < 1):
        raise InputError("--seconds and --cases must be above 0.")
