"""The page that --html writes, as headless Chromium shows it."""

import html
import json
import re
import shlex
from pathlib import Path

from test_diagnosis import KERNELS

from support import cli, move_expected, shell, tiny_case
from testgen import write_suite
from testgen.analysis.page import page_html
from testgen.run.results import CaseResult, RunResult, Status

HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const choose = (id, value) => {
  document.getElementById(id).value = value;
  document.getElementById(id).dispatchEvent(new Event("input", {bubbles: true}));
};
"""


def seen(page, script):
    """What the script returns in the loaded page."""
    probe = f"""<script>{HELPERS}
    document.body.dataset.seen = JSON.stringify((() => {{ {script} }})());</script>"""
    Path("probed.html").write_text(Path(page).read_text() + probe)
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir=profile"]
    flags += ["--disable-background-networking", "--no-first-run", "--dump-dom"]
    dom = shell("chromium", *flags, Path("probed.html").resolve().as_uri())
    return json.loads(html.unescape(re.search('<body data-seen="(.*?)"', dom)[1]))


def test_a_failure_has_its_map_its_diagnosis_and_a_command_that_works():
    kernel = f"--kernel-source {KERNELS} --cflag -DBUG=FILTER_TAIL_UNWRITTEN --target mps2-an386"
    cli(
        f"conv2d --input 1x5x6x2 --filters 6 --count 2 --out s --run --html r.html {kernel}",
        status=1,
    )
    shown = seen(
        "r.html",
        """const canvas = all("article canvas")[1], cell = canvas.width / 6;
        const opaque = (c) => canvas.getContext("2d").getImageData(c * cell, 0, 1, 1).data[3] > 200;
        return {summary: texts("#summary")[0], article: texts("article"),
                captions: texts("figcaption"), hot: [0, 1, 2, 3, 4, 5].map(opaque),
                command: texts(".command")[0]};""",
    )
    assert shown["summary"] == "0 passed, 2 failed"
    (article,) = shown["article"]
    assert "never written" in article
    assert shown["captions"][1] == "height ↓ 3, channel → 6"
    assert shown["hot"] == [False] * 4 + [True] * 2
    assert "0 passed, 1 failed" in cli("", *shlex.split(shown["command"])[1:], status=1)
    assert not re.search(r"https?:|\bsrc=|\bhref=", Path("r.html").read_text())


def test_names_stay_text():
    names = ["</script><img src=x onerror=document.title=1>", "<!--<script>", "\"'&amp;\u2028${x}"]
    write_suite([tiny_case("plain"), *map(tiny_case, names)], "<b>")
    move_expected("<b>", "plain")
    cli("run <b> --html r.html --runner small --build-dir build", status=1)
    shown = seen(
        "r.html",
        """all("#cases button").forEach((button) => button.click());
        return [texts("#cases button"), texts("#cases .command"),
                all("img, b").length, document.title];""",
    )
    assert shown[0] == ["plain", *names]
    assert [shlex.split(command)[-1] for command in shown[1]] == shown[0]
    assert shown[2:] == [0, "<b>: reference on host"]


def test_5000_cases_are_filtered_and_drawn_a_part_at_a_time():
    cases = [tiny_case("first").renamed(f"case_{number}") for number in range(5000)]
    results = [
        CaseResult(case.name, Status.PASSED, cost=number, cost_unit="cycles")
        if number % 2
        else CaseResult(case.name, Status.FAILED, "wrong-values", observed=case.output.data + 1)
        for number, case in enumerate(cases)
    ]
    Path("r.html").write_bytes(
        page_html(RunResult(results), cases, "many", "testgen run s --only ")
    )
    shown = seen(
        "r.html",
        """const state = () => [texts("#count")[0], all("#cases tr").length, texts("#cases td")[3]];
        const states = [state()];
        all("#more")[0].click(); states.push(state());
        choose("status", "passed"); choose("order", "cost"); states.push(state());
        choose("search", "CASE_123"); return [...states, state()];""",
    )
    assert shown == [
        ["5000 of 5000", 200, ""],
        ["5000 of 5000", 400, ""],
        ["2500 of 5000", 200, "4,999 cycles"],
        ["6 of 5000", 6, "1,239 cycles"],
    ]


def test_memory_and_errors_have_columns_that_sort():
    results = [
        CaseResult("a", Status.PASSED, scratch_asked=4096, peak_stack=80, largest_error=0.25),
        CaseResult("b", Status.PASSED, scratch_asked=0, peak_stack=1200, largest_error=0),
    ]
    Path("r.html").write_bytes(page_html(RunResult(results, tolerance=0.5), [], "s", ""))
    headings, first_row, notes = seen(
        "r.html",
        """choose("order", "peak_stack");
        return [texts("th.measure"), texts("#cases tr:first-child td"), texts("#notes p")];""",
    )
    assert headings == ["Scratch asked (bytes)", "Peak stack (bytes)", "Largest error"]
    assert [first_row[0], *first_row[4:]] == ["b", "0", "1,200", "0"]
    assert notes == [
        "--tolerance 0.5 was used. The largest error seen is 0.25, in a.",
        "Largest scratch asked for 4,096 bytes (a), peak stack 1,200 bytes (b).",
    ]


def test_a_failed_build_has_a_page_with_the_reason():
    Path("r.html").write_bytes(page_html(RunResult([], "k.c:3: error: <b>"), [], "s", ""))
    shown = seen("r.html", 'return texts("#error:not([hidden]), #summary.failed, #count");')
    assert shown == ["0 passed, 0 failed", "k.c:3: error: <b>", "0 of 0"]


def test_a_hunt_has_a_page_too():
    kernel = f"--kernel-source {KERNELS} --cflag -DBUG=BATCH_NOT_ADVANCED"
    cli(f"hunt conv2d --dtype int8 --cases 40 --seed 0 --html r.html {kernel}", status=1)
    summary, article = seen("r.html", 'return texts("#summary, article");')
    assert "with --seed 0. 1 finding." in summary
    assert "It needs batch 2 or more." in article
