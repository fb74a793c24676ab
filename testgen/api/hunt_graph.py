"""Hunting for failing graphs."""

import secrets
import shlex
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from testgen.analysis.diagnose import diagnose
from testgen.api.all import Names, listed
from testgen.api.generate import write_suite
from testgen.api.hunt import USUAL_SECONDS, check_budget
from testgen.api.hunt_job import HuntJob
from testgen.api.hunt_result import HuntResult, reporting
from testgen.api.run import Say
from testgen.cases.requests import SUITE_OPTIONS
from testgen.errors import InputError
from testgen.model.case import Case
from testgen.model.whole_model import WholeModel
from testgen.ops import spec_named
from testgen.render.environment import render
from testgen.run.platform import Platform
from testgen.run.results import RunResult, Status
from testgen.run.settings import PathName
from testgen.runtimes import runtime_named
from testgen.search.bug import Bug
from testgen.search.findings import Sorter
from testgen.search.graph_shrinking import shrunk
from testgen.search.graphs import Graph, GraphDrawing, drawable_operators
from testgen.search.search import Failure, Tally, search
from testgen.search.stream import Stream
from testgen.user_path import given_path
from testgen.words import counted

_DTYPES = ("int8", "int8", "int8", "int16", "float32")
_MOST_SHRUNK = 8


def hunt_graph(
    out: PathName | None = None,
    *,
    runtime: str = "tflm",
    seconds: float | None = None,
    cases: int | None = None,
    seed: int | None = None,
    dtype: Names = None,
    operators: Names = None,
    rounding: str | None = None,
    progress: Callable[[Tally], None] = lambda tally: None,
    say: Say = print,
    **options: Any,
) -> HuntResult:
    """The arguments are the options of `testgen hunt graph`."""
    with reporting("hunt graph", options) as finish:
        chosen = runtime_named(runtime)
        if not chosen.needs_model:
            raise InputError(f"{runtime} has no interpreter to run a graph. Use --runtime tflm.")
        check_budget(seconds, cases)
        names = drawable_operators(chosen)
        asked = [spec_named(each.strip()).operator.name for each in listed(operators)]
        if lacking := [name for name in asked if name not in names]:
            raise InputError(f"No graph for {runtime} has {lacking[0]}. Drop it from --operators.")
        dtypes = [SUITE_OPTIONS["dtype"].parse(each) for each in listed(dtype)] or list(_DTYPES)
        if not {*dtypes} <= {*_DTYPES}:
            raise InputError("A graph starts from int8, int16 or float32. Use those as --dtype.")
        seed = secrets.randbelow(10**6) if seed is None else seed
        drawing = GraphDrawing(chosen, asked or names, dtypes, seed, chosen.rules_named(rounding))
        folder = (
            Path("generated", f"hunt-graph-{chosen.name}")
            if out is None
            else given_path("--out", out)
        )
        example = drawing.case(0)
        example = replace(example, operator=WholeModel(operators=tuple(asked or names)))
        job = _GraphJob(HuntResult(folder, seed), runtime, options, say)
        tally = job.result.tally
        with job.started(example) as (_, stream, _):
            try:
                search(
                    stream,
                    drawing,
                    tally,
                    USUAL_SECONDS if cases is seconds is None else seconds,
                    cases,
                    progress,
                )
            except KeyboardInterrupt:
                job.result.notes.append("The search was interrupted.")
            job.shrink(tally, drawing, stream)
        if tally.counts[Status.SKIPPED]:
            job.result.notes.append(f"The first graph to be skipped: {tally.skip_reason}")
        return finish(job.result)


def _signature(failure: Failure) -> tuple[str, str, str]:
    """How it fails, and in which operator. Shrinking keeps that, and one finding has one."""
    model: Any = failure.case.operator
    whole, names = failure.result.whole, model.layer_names
    fault = whole and whole.fault
    layer = fault.layer if fault else whole and whole.running(len(names))
    operator = "" if layer is None else names[layer].partition("layer_")[2][3:]
    return failure.result.kind, fault.kind if fault else "", operator


class _GraphJob(HuntJob):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._layers: dict[str, list[Case]] = {}
        """The cases of each finding's layers, by the name of its own."""

    def shrink(self, tally: Tally, drawing: GraphDrawing, stream: Stream) -> None:
        by_signature: dict[tuple[str, str, str], list[Failure]] = {}
        for failure in tally.failures:
            by_signature.setdefault(_signature(failure), []).append(failure)
        groups = sorted(by_signature.values(), key=len, reverse=True)
        for failures in groups[:_MOST_SHRUNK]:
            first = min(failures, key=lambda each: len(each.case.params["model_index"]))
            self._say(f"Shrinking {first.case.name}")
            graph = drawing.drawn(tally.numbers[first.case.name])[0]
            self.result.bugs.append(self._bug(graph, first, failures, drawing, stream))
        if left := sum(map(len, groups[_MOST_SHRUNK:])):
            self.result.notes.append(
                f"Shrinking left out {counted(left, 'more failure')}. Mend these, and hunt again."
            )

    def _bug(
        self,
        graph: Graph,
        first: Failure,
        alike: Sequence[Failure],
        drawing: GraphDrawing,
        stream: Stream,
    ) -> Bug:
        def still_fails(candidate: Graph) -> bool:
            with suppress(InputError):
                case = candidate.case("shrunk", drawing.runtime, drawing.rules)[0]
                result = stream.run(case)
                return result.status is Status.FAILED and _signature(
                    Failure(case, result)
                ) == _signature(first)
            return False

        graph = shrunk(graph, still_fails)
        model: Any = graph.case("shrunk", drawing.runtime, drawing.rules)[0].operator
        name = f"graph_{zlib.crc32(model.data):08x}"
        layers = [
            each._replace(case=each.case.renamed(f"{name}_{each.case.name}"))
            for each in graph.network.layers
        ]
        graph = graph._replace(network=graph.network._replace(layers=layers))
        case, trace = graph.case(name, drawing.runtime, drawing.rules)
        stream.close()  # So that it is tried in a new process.
        result = stream.run(case)
        reproduces = result.status is Status.FAILED
        if not reproduces:
            case, result = first
        self._layers[case.name] = [cases[0] for cases in trace.cases]
        diagnose(RunResult([result]), [case])
        assert result.finding is not None
        conditions = "" if reproduces else "It passed when it ran again, so no reproducer is saved."
        if reproduces and len(layers) > 1:
            conditions = f"It needs all {len(layers)} layers to fail in this way."
        result.finding.conditions = conditions
        bug = Bug(
            Failure(case, result),
            first.case,
            result.finding,
            conditions=conditions,
            count=len(alike),
        )
        bug.dtypes, bug.reproduces = {each.case.dtype for each in alike}, reproduces
        return bug

    def _write(self, sorter: Sorter, platform: Platform, scratch: Path) -> None:
        result, rerun = self.result, self.rerun
        saved = [bug.smallest.case for bug in result.bugs if bug.reproduces]
        if saved:
            cases = (each for case in saved for each in (*self._layers[case.name], case))
            merged = {case.name: case for case in (*self._earlier_cases(), *cases)}
            write_suite(merged.values(), result.folder, self._runtime.source, seed=result.seed)
        for bug in result.bugs:
            case = bug.smallest.case
            model: Any = case.operator
            report = result.folder / "reports" / f"{case.name}.md"
            report.parent.mkdir(parents=True, exist_ok=True)
            report.with_suffix(".tflite").write_bytes(model.data)
            values = {
                "bug": bug,
                "case": case,
                "layers": model.network.layers,
                "target": platform.name,
            }
            command = rerun + shlex.quote(f"{case.name}*") if bug.reproduces else ""
            report.write_bytes(
                render("graph_report.md.j2", runtime=self._runtime.name, command=command, **values)
            )
            result.reports.append(report)
        self._write_page(platform.name, result.summary, rerun)
