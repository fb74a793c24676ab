"""Runs the examples of the README and the manual, each page in an empty folder.

A block whose first line is a comment with a file's name is written to that file. Other `python`
blocks are run, and so is each command of an `sh` block. A command must succeed, unless it ends in a
comment such as `# exit status 1`. A `text` block straight after it is part of its output. In a
`console` block, the lines after a `$` command are part of its output, up to any `...`.

A command is left out if it needs a checkout, an install, a built runtime, a board, or a file that
is named without a folder and that the page has not made.
"""

import os
import re
import sys
from pathlib import Path

import pytest

from support import ROOT, shell
from testgen.cases.formats import Format
from testgen.ops import spec_named

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These are how the tests are started, or test_project.py and test_targets.py run them.
IN_A_CHECKOUT = re.compile(r"\b(scripts|benchmarks)/|^pip install|^cmake (-B|--preset)")
NEEDS_MORE = re.compile(r"--runtime-root|^testgen report|^testgen flash(?!.*--build-only)")
INPUT_FILE = re.compile(r"(?<!--out) ([\w-]+\.(?:npy|tflite|keras|toml|txt|c|cpp))(?= |$)")


def blocks(page):
    text = page.read_text()
    if page.name == "your-kernel.md":  # test_diagnosis.py runs the walk-through.
        text = text.partition("## Reference")[2]
    # test_library.py runs the example of the first, and the second's needs a built runtime.
    if page.name in ("ci.md", "defects.md"):
        return []
    return re.findall(r"^```(\w+)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", text, re.S | re.M)


def commands(script):
    """A command goes on over indented lines."""
    return [each for each in re.split(r"\n(?!\s)", script) if each and each[0] != "#"]


def can_run(command):
    has_its_files = all(Path(name).exists() for name in INPUT_FILE.findall(command))
    return has_its_files and not NEEDS_MORE.search(command)


def run(command):
    status = re.search(r"# exit status (\d)$", command)
    # By a count, so that a busy machine tries as many cases as an idle one.
    brief = re.sub(r"(testgen hunt .*)--seconds \d+", r"\1--cases 300", command)
    return shell("bash", "-ec", brief, status=int(status[1]) if status else 0)


def run_console(session):
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", session, re.M):
        output = shell("bash", "-ec", command, status=int("Finding" in shown))
        starts = [line.partition("...")[0].rstrip() for line in shown.splitlines()]
        assert [line for line in starts if f"\n{line}" not in f"\n{output}"] == []
        yield output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_work(page, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    ran, left_out = [], []
    for language, body, shown in blocks(page):
        if named := re.match(r"(?:#|/\*) ([\w-]+\.\w+)(?: \*/)?\n", body):
            Path(named[1]).write_text(body)
        elif language == "python":
            ran.append(shell(sys.executable, "-c", body))
        elif language == "console":
            ran += run_console(body)
        elif language == "sh":
            output = ""
            for command in (each for each in commands(body) if not IN_A_CHECKOUT.search(each)):
                if can_run(command):
                    output = run(command)
                    ran.append(output)
                else:
                    output = None
                    left_out.append(command)
            if output:
                assert [line for line in shown.splitlines() if line not in output] == []
    assert ran or not left_out, f"None of {page.name}'s commands could run: {left_out}"


def test_the_cases_named_for_known_defects_are_in_the_default_suites():
    text = (ROOT / "docs/defects.md").read_text()
    rows = re.findall(r"^\| (?:`([\w-]+)`)?.* `(\w+_(int\d+|float32))` \|$", text, re.M)
    assert rows
    wanted = {}
    for operator, name, dtype in rows:
        wanted.setdefault((operator or "conv2d", dtype), set()).add(name)
    for (operator, dtype), names in wanted.items():
        number_format = Format(dtype, 64 if dtype == "int16" else 32)
        cases = spec_named(operator).families.cases([number_format], "default", 0)
        assert names - {case.name for case in cases} == set(), operator


def test_the_worked_example_is_the_whole_module_and_its_kernel():
    quoted = blocks(ROOT / "docs/adding-an-operator.md")
    for language, source in (
        ("py", "testgen/ops/activation/leaky_relu.py"),
        ("cpp", "cpp_harness/runtimes/reference/leaky_relu.cpp"),
    ):
        joined = "".join(text for each, text, _ in quoted if each == language)
        assert joined.split() == (ROOT / source).read_text().split()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in anchors, f"{file}#{anchor}"
