"""Comparing the tensors that a device has dumped with the right ones."""

import math
import shlex
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from testgen.analysis.device_layers import DeviceLayers, JudgedLayer
from testgen.analysis.diagnose import diagnose
from testgen.analysis.junit import junit_xml
from testgen.analysis.page import page_html
from testgen.analysis.results_json import results_of
from testgen.api.generate import write_suite
from testgen.api.report_files import Part, ReportFiles
from testgen.errors import InputError
from testgen.model.case import Case, Skipped
from testgen.model.network import NetworkLayer
from testgen.model.parameters import NUMBER, Parameter
from testgen.run.results import CaseResult, RunResult, Status
from testgen.run.settings import PathName
from testgen.runtimes import runtime_named
from testgen.sources.dumps import Dumps, read_dumps
from testgen.sources.model import Walk
from testgen.sources.opened_model import OpenedModel, open_model
from testgen.sources.provenance import ModelWarning
from testgen.user_path import given_path
from testgen.words import counted

_TARGET = "device"
_INPUT = "model_input"
_TOLERANCE = Parameter("tolerance", NUMBER, "")


@dataclass
class DiffResult(RunResult):
    layers: list[JudgedLayer] = field(default_factory=list)

    @property
    def first_wrong(self) -> str | None:
        """The name of the first layer that departs."""
        return next((result.name for result in self.failures), None)


def diff_model(
    model: PathName,
    observed: PathName,
    *,
    input_data: Any = (),
    input_range: Any = None,
    out: PathName | None = None,
    runtime: str = "reference",
    rounding: str | None = None,
    tolerance: float | None = None,
    **reports: PathName | None,
) -> DiffResult:
    """The arguments are those of `testgen diff`. `reports` are `html`, `json` and `junit`."""
    path, chosen = given_path("The model's path", model), runtime_named(runtime)
    by_name: dict[str, Any] = reports
    files = ReportFiles(path.name, targets=[_TARGET], **by_name)
    with files.explaining_early_endings():
        if (tolerance := _TOLERANCE.parse(tolerance)) is not None and tolerance < 0:
            raise InputError("--tolerance must be 0 or more.")
        opened = open_model(path, input_data, input_range, None, 0, may_convert=False)
        dumps = read_dumps(given_path("--observed", observed), opened.graph)
        walk = Walk(_with_every_input(opened, dumps), 0, chosen.rules_named(rounding))
        device = DeviceLayers(dumps.values, chosen.with_tolerance, tolerance)
        of_inputs = list(_wrong_inputs(walk, device))
        layers = device.judged(*_layers(walk))
        result = DiffResult(
            [*of_inputs, *(each.result for each in layers)], tolerance=tolerance, layers=layers
        )
        cases = [each.case for each in layers if each.case]
        _explain(result, cases)
        if dumps.unknown:
            result.notes.append(
                f"These dumps are named after nothing in the model: {', '.join(dumps.unknown[:8])}."
            )
        for remark in walk.provenance.remarks:
            warnings.warn(f"{path.name}: {remark}", ModelWarning, stacklevel=2)
        rerun = "" if out is None else _write_failures(result, cases, out, runtime)
        errors = [
            (each.result.name, each.result.largest_error, each.total_error) for each in layers
        ]
        page = (
            page_html(result, cases, f"{path.name} on a device", rerun, layer_errors=errors)
            if files.html
            else b""
        )
        junit = junit_xml(result, path.name) if files.junit else b""
        as_json = results_of(result, _TARGET, first_wrong=result.first_wrong)
        files.add(Part(_TARGET, result.summary, result.exit_status, junit, page, as_json))
    return result


def _with_every_input(opened: OpenedModel, dumps: Dumps) -> OpenedModel:
    """A whole dump of an input stands in for --input-data."""
    inputs = list(opened.inputs)
    for number, index in list(enumerate(opened.graph.inputs))[len(inputs) :]:
        shape = opened.graph.tensors[index].shape
        if len(dumps.values.get(index, ())) != math.prod(shape):
            raise InputError(
                f"Give the model's input {number} with --input-data, "
                f"or dump all of it as tensor_{index}."
            )
        inputs.append(("its dump", dumps.values[index].reshape(shape)))
    return opened._replace(inputs=inputs)


def _wrong_inputs(walk: Walk, device: DeviceLayers) -> Iterator[CaseResult]:
    for number, (index, values) in enumerate(walk.series(1).items()):
        if wrong := device.take_input(index, values[0]):
            message = (
                f"The device's input {number} differs from --input-data "
                f"in {counted(wrong, 'value')}. Check "
                "how the device scales, orders and quantizes its input."
            )
            yield CaseResult(f"{_INPUT}_{number}", Status.FAILED, "wrong-input", message)


def _layers(walk: Walk) -> tuple[list[NetworkLayer | Skipped], dict[str, dict[int, int]]]:
    graph = walk.graph
    layers: list[NetworkLayer | Skipped] = []
    skipped_outputs, variable = {}, {*graph.inputs}
    for entry, node, indices in zip(
        walk.layers(len(graph.nodes)), graph.nodes, walk.indices, strict=True
    ):
        is_constant = bool(node.inputs) and not variable & {*node.inputs}
        variable |= set() if is_constant and isinstance(entry, Skipped) else {*node.outputs}
        if isinstance(entry, Case):
            variable |= {indices[name] for name in entry.outputs}
            layers.append(
                NetworkLayer(entry, {n: at for n, at in indices.items() if at in variable})
            )
        else:
            written = (index for index in node.outputs if index in variable)
            skipped_outputs[entry.name] = {i: math.prod(graph.tensors[i].shape) for i in written}
            layers.append(entry)
    return layers, skipped_outputs


def _explain(result: DiffResult, cases: Sequence[Case]) -> None:
    """Each wrong layer is diagnosed by itself, so that findings follow the model's order."""
    passed = [each.result for each in result.layers if each.result.status is Status.PASSED]
    for layer in result.layers:
        if layer.result.status is not Status.FAILED:
            continue
        diagnose(alone := RunResult([layer.result, *passed], tolerance=result.tolerance), cases)
        (finding,) = alone.findings
        finding = replace(finding, layer=layer.result.name, shared=(), lacked=(), aim=None)
        if layer.undumped:
            span = " to ".join(dict.fromkeys((layer.undumped[0], layer.undumped[-1])))
            finding.conditions = f"The fault may also lie in {span}, whose output was not dumped."
        layer.result.finding = finding
        result.findings.append(finding)
    if result.first_wrong:
        result.notes.append(f"The first to depart is {result.first_wrong}.")


def _write_failures(result: DiffResult, cases: Sequence[Case], out: PathName, runtime: str) -> str:
    """Returns the command that runs one of them, up to its name."""
    failed = {each.name for each in result.failures}
    if not (wrong := [case for case in cases if case.name in failed]):
        result.notes.append("No layer is wrong, so no case was written.")
        return ""
    suite = write_suite(wrong, out, runtime, skip_unsupported=True)
    result.notes.append(
        f"Wrote {counted(len(suite.cases), 'case')}, on the device's own input, to {suite.folder}"
    )
    return f"testgen run {shlex.quote(Path(out).as_posix())} --only "
