"""`--json FILE`."""

import json
from pathlib import Path

from support import ROOT, cli, codes
from testgen import Reshape, write_suite
from testgen.api.hunt import hunt_operator

KERNEL = ROOT / "tests/data/broken_reshape.c"


def write_cases(**lengths):
    cases = [Reshape((size,)).case(name, codes([range(size)])) for name, size in lengths.items()]
    write_suite(cases, "s")


def written():
    return json.loads(Path("r.json").read_text())


def test_a_run_lists_the_cases_and_findings_of_each_target():
    write_cases(fine=4, aborts=2)
    kernel = f"--kernel-source {KERNEL} --runner small"
    cli(f"run s {kernel} --target host --target mps2-an386 --json r.json", status=1)
    results = written()
    assert results["exit_status"] == 1
    assert {(case["target"], case["name"]): case["status"] for case in results["cases"]} == {
        (target, name): status
        for target in ("host", "mps2-an386")
        for name, status in (("fine", "passed"), ("aborts", "failed"))
    }
    assert [case["target"] for case in results["cases"] if "cost" in case] == ["mps2-an386"]
    assert [(each["target"], each["cause"], each["cases"]) for each in results["findings"]] == [
        ("host", "a crash", ["aborts"]),
        ("mps2-an386", "a crash", ["aborts"]),
    ]


def test_an_early_ending_leaves_no_pass_behind_and_other_files_are_kept():
    write_cases(fine=4)
    Path("r.json").write_text('{"generator": "testgen", "exit_status": 0}')
    cli("run s --only nothing --json r.json", status=2)
    assert [case["status"] for case in written()["cases"]] == ["not run"]
    assert "matches no case" in written()["targets"][0]["error"]
    assert "Choose another name" in cli("run s --json s/manifest.json", status=2)
    assert "the same file" in cli("run s --json r --junit r", status=2)


def test_a_hunt_lists_its_shrunk_cases_from_the_command_and_from_python():
    kernel = f"--kernel-source {KERNEL} --define ODD_TAIL"
    cli(f"hunt reshape --cases 30 --seed 1 {kernel} --json r.json", status=1)
    (target,), cases, findings = (written()[key] for key in ("targets", "cases", "findings"))
    assert (target["name"], target["seed"], target["exit_status"]) == ("host", 1, 1)
    assert sum(target["counts"].values()) == 30
    assert [[case["name"]] for case in cases] == [each["cases"] for each in findings] != []
    Path("r.json").unlink()
    hunt_operator(
        "reshape", cases=30, seed=1, kernel_sources=[KERNEL], defines=["ODD_TAIL"], json="r.json"
    )
    assert written()["findings"] == findings
