"""A run as JUnit XML, with one testcase for each case."""

import re
from collections.abc import Mapping
from xml.etree import ElementTree

from testgen.analysis import measures
from testgen.run.results import RunResult, Status

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(run: RunResult, suite_name: str) -> bytes:
    tags = {
        Status.FAILED: "failure",
        Status.SKIPPED: "failure" if run.fail_on_skip else "skipped",
        Status.KNOWN_FAILURE: "skipped",
        Status.NOT_RUN: "error",
    }
    root = ElementTree.Element("testsuites")
    suite = _add(root, "testsuite", name=suite_name)
    _add_properties(suite, _run_properties(run))
    for result in run.results:
        seconds = f"{result.seconds:.3f}"
        case = _add(suite, "testcase", name=result.name, classname=suite_name, time=seconds)
        cost = {str(result.cost_unit): result.cost}
        error = {"largest_error": result.largest_error}
        _add_properties(case, {**cost, **measures.memory_of(result), **error})
        if result.status in tags:
            cause = [] if result.finding is None else result.finding.lines()
            text = "\n".join([result.explanation or run.error or "", *cause])
            if result.status is Status.NOT_RUN and run.error and run.error not in text:
                text = f"{text}\n{run.error}"
            if result.status is Status.KNOWN_FAILURE:
                text = f"Known failure: {text}"
            kind = result.kind or result.status
            _add(case, tags[result.status], text, type=kind, message=text.partition("\n")[0])
    if run.error and not suite.findall("testcase/error") + suite.findall("testcase/failure"):
        # CI servers look only at testcases, and would show a run without an error as green.
        case = _add(suite, "testcase", name="(the run)", classname=suite_name, time="0.000")
        _add(case, "error", run.error, type="error", message=run.error.partition("\n")[0])
    for reason in run.broken_gates:
        case = _add(suite, "testcase", name="(a gate)", classname=suite_name, time="0.000")
        _add(case, "failure", reason, type="gate", message=reason)
    suite.set("tests", str(len(suite.findall("testcase"))))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    if tolerance := measures.tolerance_summary(run):
        _add(suite, "system-out", tolerance)
    if run.error:
        _add(suite, "system-err", run.error)
    ElementTree.indent(root)
    xml: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return xml + b"\n"


def _run_properties(run: RunResult) -> dict[str, float | None]:
    worst = measures.least_exact(run)
    memory = {f"largest_{name}": size for name, (size, _) in measures.largest_memory(run).items()}
    error = None if worst is None else worst.largest_error
    return {"tolerance": run.tolerance, "largest_error": error, **memory}


def _add_properties(parent: ElementTree.Element, values: Mapping[str, float | None]) -> None:
    """Those that are not None."""
    if known := {name: value for name, value in values.items() if value is not None}:
        properties = _add(parent, "properties")
        for name, value in known.items():
            text = str(value) if isinstance(value, int) else measures.number_text(value)
            _add(properties, "property", name=name, value=text)


def _add(
    parent: ElementTree.Element, tag: str, text: str = "", **attributes: str
) -> ElementTree.Element:
    clean = {name: _NOT_XML.sub("\ufffd", value) for name, value in attributes.items()}
    element = ElementTree.SubElement(parent, tag, clean)
    element.text = _NOT_XML.sub("\ufffd", text) or None
    return element
