"""`--coverage`, and the suspects of a finding."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from support import ROOT, cli, codes, shell
from testgen import Reshape, run_suite, write_suite

KERNEL, ADAPTER = ROOT / "tests/data/copy_with_paths.c", ROOT / "tests/data/copy_adapter.c"
LINE = {
    found[1]: number
    for number, line in enumerate(KERNEL.read_text().splitlines(), 1)
    if (found := re.search(r"; /\* (.*) \*/", line))
}
SOURCES = f"--kernel-source {ADAPTER} --kernel-source {KERNEL} --runner small"
HUNTED = f"--kernel-source {ADAPTER} --kernel-source {KERNEL} --define BROKEN"
M4 = "mps2-an386"
pytestmark = pytest.mark.usefixtures("with_suspects")
COMPILERS = {
    "host": ["gcc"],
    M4: ["arm-none-eabi-gcc", "-mthumb", "-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=auto"],
}


def write_lengths(folder, lengths):
    data = {size: codes([np.arange(size) * 7 % 101]) for size in lengths}
    write_suite([Reshape((size,)).case(f"bytes_{size}", data[size]) for size in data], folder)
    return folder


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    """The case of 13 bytes crashes, after the only one that takes the path for a single byte."""
    return write_lengths(tmp_path_factory.mktemp("copy") / "s", range(1, 33))


def line_counts():
    """The kernel's, from the LCOV file, by the comment on each line."""
    record = Path("c.info").read_text().partition(f"SF:{KERNEL}\n")[2].partition("end_of")[0]
    counts = {int(line): int(count) for line, count in re.findall(r"^DA:(\d+),(\d+)", record, re.M)}
    assert f"LF:{len(counts)}\nLH:{sum(map(bool, counts.values()))}\n" in record
    return {comment: counts[number] for comment, number in LINE.items() if number in counts}


def library(target, *flags):
    shell(*COMPILERS[target], "-O2", *flags, "-c", KERNEL, "-o", "copy.o")
    shell("ar", "rcs", "libcopy.a", "copy.o")
    return f"--target {target} --kernel-source {ADAPTER} --library libcopy.a --runner small"


def test_targets_merge_a_crash_loses_nothing_and_no_cost_is_reported(suite):
    files = "--coverage c.info --json r.json --html r.html"
    output = cli(f"run {suite} {SOURCES} --target host --target {M4} {files}", status=1)
    counts = line_counts()
    assert [comment for comment, count in counts.items() if not count] == ["never"]
    assert counts["usual"] == 30 * counts["single"] > counts["thumb"]
    assert re.search(rf"copy_bytes .* never reached: {LINE['never']}; a branch never", output)
    assert "On all targets" in output and "instructions" not in output
    results = json.loads(Path("r.json").read_text())
    assert not any("cost" in case for case in results["cases"])
    lines = [target["coverage"]["lines"] for target in results["targets"]]
    assert [each["total"] - each["reached"] for each in lines] == [1, 1]
    assert "/* never */" in Path("r.html").read_text()


def test_the_page_marks_what_was_never_reached(suite):
    cli(f"run {suite} {SOURCES} --only bytes_4 --coverage c.info --html r.html")
    opening = "for (const each of document.querySelectorAll('details')) each.open = true"
    Path("r.html").write_text(f"{Path('r.html').read_text()}<script>{opening}</script>")
    browser = "chromium --headless --no-sandbox --disable-gpu --user-data-dir=profile --dump-dom"
    browser += " --disable-background-networking --no-first-run --virtual-time-budget=1000"
    dom = shell(*browser.split(), Path("r.html").resolve().as_uri())
    rows = {}
    for state, text in re.findall(r'<div class="(\w+)"><span.*?<code[^>]*>(.*?)</code>', dom):
        rows[text.strip()] = state
    assert rows["out[7] = 77; /* never */"] == "unreached"
    assert rows["if (bytes == 7777) {"] == "partial"
    assert rows["copy_backwards(to, from, bytes); /* usual */"] == "reached"


def test_split_images_lose_no_counts():
    write_lengths("s", [1, *range(3000, 3048), 13])
    cli(f"run s {SOURCES} --target microbit --coverage c.info --no-suspects", status=1)
    assert len(list(Path("s/.testgen-build/microbit").glob("*.elf"))) > 1
    counts = line_counts()
    assert counts["usual"] == 48 * counts["single"] > 0 and counts["before the crash"]


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("host", "--coverage"),
        (M4, "--coverage"),
        (M4, "--coverage -fprofile-info-section"),
        (M4, "-g"),
    ],
)
def test_a_library_is_counted(suite, target, flags):
    options = library(target, *flags.split())
    output = cli(f"run {suite} {options} --only bytes_1 --only bytes_4 --coverage c.info")
    reached = {comment for comment, count in line_counts().items() if count}
    assert {"single", "backwards"} <= reached
    assert line_counts()["never"] == line_counts()["before the crash"] == 0
    assert ("instructions" in output) == (flags == "-g")


def test_a_library_that_cannot_be_counted_is_mentioned(suite):
    output = cli(f"run {suite} {library('host')} --only bytes_4 --coverage c.info")
    assert "leaves out a library" in output and str(KERNEL) not in Path("c.info").read_text()


def test_bad_uses_are_refused(suite):
    assert "no costs" in cli(f"run {suite} --target {M4} --coverage c --baseline b", status=2)
    Path("mine.c").write_text("int mine;")
    assert "not an LCOV file" in cli(f"run {suite} --coverage mine.c", status=2)


@pytest.mark.parametrize("how", ["sources", "traced"])
def test_two_bugs_are_told_apart_and_each_names_its_line(suite, how):
    options = (
        f"{SOURCES} --define BROKEN" if how == "sources" else library(M4, "-g", "-O0", "-DBROKEN")
    )
    output = cli(f"run {suite} {options} --json r.json", status=1)
    findings = json.loads(Path("r.json").read_text())["findings"]
    first = {
        frozenset(int(name.removeprefix("bytes_")) for name in finding["cases"]): finding[
            "suspects"
        ]
        for finding in findings
    }
    for lengths, comment in (({2, 10, 18, 26}, "first bug"), ({6, 14, 22, 30}, "second bug")):
        best = first[frozenset(lengths)][0]
        assert (best["file"], best["line"]) == (str(KERNEL), LINE[comment])
        assert (best["function"], best["failing"], best["passing"]) == ("copy_bytes", 4, 0)
        assert f"only the failing cases reach {KERNEL}:{LINE[comment]}." in output
    assert LINE["before the crash"] in [each["line"] for each in first[frozenset({13})][:3]]


def test_nothing_is_built_for_suspects_if_all_pass_or_none_are_wanted():
    write_lengths("s", [2, 4])
    options = {"kernel_sources": [ADAPTER, KERNEL], "defines": ["BROKEN"], "runner": "small"}
    assert run_suite("s", only="bytes_4", **options).exit_status == 0
    (finding,) = run_suite("s", no_suspects=True, **options).findings
    assert not finding.suspects and not Path("s/.testgen-build/host/counting").exists()


def test_a_hunt_names_the_line_of_each_finding():
    cli(f"hunt reshape --cases 200 --seed 1 --dtype int8 {HUNTED} --json r.json", status=1)
    findings = json.loads(Path("r.json").read_text())["findings"]
    named = [{each["line"] for each in finding["suspects"][:3]} for finding in findings]
    faulty = {LINE["first bug"], LINE["second bug"], LINE["before the crash"]}
    assert named and all(lines & faulty for lines in named)


def test_code_that_runs_once_is_not_held_against_the_first_case(suite):
    options = {"kernel_sources": [ADAPTER, KERNEL], "defines": ["BROKEN"], "runner": "small"}
    (finding,) = run_suite(suite, only=["bytes_2", "bytes_3", "bytes_4"], **options).findings
    lines = [suspect.line for suspect in finding.suspects]
    assert lines[0] == LINE["first bug"] and LINE["first use"] not in lines


def test_failures_of_two_kinds_on_one_path_are_one_finding(suite):
    options = {"kernel_sources": [ADAPTER, KERNEL], "defines": ["WRONG_IN_TWO_WAYS"]}
    options |= {"runner": "small", "only": ["bytes_?", "bytes_11", "bytes_19", "bytes_27"]}
    assert len(run_suite(suite, no_suspects=True, **options).findings) == 2
    run = run_suite(suite, **options)
    (finding,) = run.findings
    assert sorted(finding.cases) == ["bytes_11", "bytes_19", "bytes_27", "bytes_3"]
    assert finding.suspects[0].line == LINE["both ways"]
    assert all(result.finding is finding for result in run.failures)


def test_an_interruption_while_counting_keeps_the_verdicts(suite, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("testgen.run.coverage.probe.Probe.totals", interrupt)
    output = cli(f"run {suite} {SOURCES} --only bytes_4 --coverage c.info", status=3)
    assert "Interrupted." in output and "1 passed" in output
