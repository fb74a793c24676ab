"""A run as JUnit XML, with one testcase for each case."""

import re
from xml.etree import ElementTree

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
    suite = _add(root, "testsuite", name=suite_name, tests=str(len(run.results)))
    for result in run.results:
        seconds = f"{result.seconds:.3f}"
        case = _add(suite, "testcase", name=result.name, classname=suite_name, time=seconds)
        if result.cost is not None:
            properties = _add(case, "properties")
            _add(properties, "property", name=str(result.cost_unit), value=str(result.cost))
        if result.status in tags:
            cause = [] if result.finding is None else result.finding.lines()
            text = "\n".join([result.explanation or run.error or "", *cause])
            if result.status is Status.KNOWN_FAILURE:
                text = f"Known failure: {text}"
            kind = result.kind or result.status
            _add(case, tags[result.status], text, type=kind, message=text.partition("\n")[0])
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    if run.error:
        _add(suite, "system-err", run.error)
    ElementTree.indent(root)
    xml: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return xml + b"\n"


def _add(
    parent: ElementTree.Element, tag: str, text: str = "", **attributes: str
) -> ElementTree.Element:
    clean = {name: _NOT_XML.sub("\ufffd", value) for name, value in attributes.items()}
    element = ElementTree.SubElement(parent, tag, clean)
    element.text = _NOT_XML.sub("\ufffd", text) or None
    return element
