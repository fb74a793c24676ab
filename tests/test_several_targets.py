"""A repeated --target."""

import html
import json
import re
from pathlib import Path

from junitparser import JUnitXml
from probe_kernel import put, write_kernel

from support import cli

OPTIONS = "--kernel-source k.c --runner small"


def test_every_target_runs_and_is_reported_and_the_worst_status_counts():
    write_kernel("sizeof(void*) == 4 ? 3 : 2")
    run = f"run s {OPTIONS} --junit r.xml --html r.html --target microbit --target host"
    output = cli(run, status=1)
    assert output.endswith("microbit: 0 passed, 1 failed\nhost: 1 passed, 0 failed\n")
    verdicts = {s.name: [case.is_passed for case in s] for s in JUnitXml.fromfile("r.xml")}
    assert verdicts == {"s on microbit": [False], "s on host": [True]}
    pages = map(html.unescape, re.findall(r'srcdoc="([^"]*)"', Path("r.html").read_text()))
    data = [json.loads(re.search(r'application/json">(.*?)</script>', p)[1]) for p in pages]
    assert [(each["good"], "--target microbit" in each["rerun"]) for each in data] == [
        (False, True),
        (True, False),
    ]

    write_kernel("2", "#ifdef __arm__\n#error not here\n#endif")
    assert "host: 1 passed" in cli(run, status=3)
    assert [(suite.errors, suite.tests) for suite in JUnitXml.fromfile("r.xml")] == [(1, 1), (0, 1)]
    assert "neither a target nor a file" in cli(f"{run} --target nope", status=2)
    assert "one board" in cli("flash s --board microbit --board frdm-k64f", status=2)


def test_each_target_keeps_its_own_baseline():
    write_kernel("2")
    run = f"run s {OPTIONS} --baseline b.json"
    cli(f"{run} --target microbit --target mps2-an385 --target host")
    owners = {path.name: json.loads(path.read_text())["target"] for path in Path().glob("b*.json")}
    assert owners == {"b.json": "microbit", "b.mps2-an385.json": "mps2-an385"}
    assert (
        cli(f"{run} --target mps2-an385 --target microbit").count("Still right, and as many") == 2
    )
    assert "Still right, and as many" in cli(f"{run} --target mps2-an385")


def test_a_hunt_goes_on_to_the_next_target():
    put("k.c", "#ifdef __arm__\n#error for_arm\n#else\n#error for_the_host\n#endif\n")
    hunt = "hunt relu --cases 1 --kernel-source k.c --html r.html --target microbit --target host"
    for text in (cli(hunt, status=3), Path("r.html").read_text()):
        assert "for_arm" in text and "for_the_host" in text
