"""`testgen all`."""

import json
from pathlib import Path

import pytest

from support import cli, contents, manifest
from testgen import generate, generate_all, run_all
from testgen.errors import UnsupportedError
from testgen.runtimes import runtime_named

FEW = "all --level smoke --operators leaky-relu,reshape"
ADAPTERS = """
#include "testgen/operators.h"
testgen_status testgen_leaky_relu(const testgen_call*, const testgen_leaky_relu_params*) {
  return TESTGEN_OK;
}
"""


def folders(parent="generated"):
    return {path.name for path in Path(parent).iterdir()}


def test_each_operator_of_the_runtime_gets_the_suite_that_its_own_command_writes():
    options = {"runtime": "utensor-symquant", "level": "smoke", "seed": 3, "emit_tflite": True}
    suites = generate_all("all", **options)
    operators = runtime_named("utensor-symquant").dtypes
    assert folders("all") == {f"{name}-utensor-symquant" for name in operators}
    assert {suite.folder.name for suite in suites} == folders("all")
    for name in ("fully-connected", "quantize"):
        generate(name, name, **options)
        assert contents(f"all/{name}-utensor-symquant") == contents(name)


def test_dtype_keeps_the_operators_that_have_it():
    assert "in 2 suites" in cli("all --runtime utensor-symquant --level smoke --dtype uint8")
    assert folders() == {"quantize-utensor-symquant", "dequantize-utensor-symquant"}


def test_rounding_reaches_the_cases_that_have_the_choice():
    assert "Warning" not in cli(f"{FEW} --rounding single")
    rules = {case["rounding"] for case in manifest("generated/leaky-relu-reference")["cases"]}
    assert rules == {"single", "none"}
    assert "--rounding has no effect" in cli(f"{FEW} --rounding single --dtype float32")


def test_an_operator_with_no_case_that_the_runtime_takes_is_skipped(monkeypatch):
    def check(case):
        if case.operator.name == "reshape":
            raise UnsupportedError("no such shape; use another")

    monkeypatch.setattr(runtime_named("reference"), "check", check)
    assert "Skipped reshape: reference has no such shape." in cli(FEW)
    assert folders() == {"leaky-relu-reference"}
    cli(f"{FEW} --fail-on-skip", status=1)
    assert "nothing was written" in cli("all --operators reshape", status=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--operators add,mull", "'mull' is not an operator"),
        ("--operators add,svdf --runtime utensor", "utensor has no svdf"),
        ("--operators add --dtype int4", "reference has no int4 add"),
        ("--runtime cmsis-nn --dtype int8,bool", "cmsis-nn has no bool operator"),
        ("--runtime utensor --rounding single", "no build with single rounding"),
        ("--level huge", "level must be one of"),
        ("--junit r.xml", "Add --run"),
        ("--run --target mps2-an368", "Did you mean 'mps2-an386'?"),
        ("--run --runtime tflm --runtime-root nowhere", "is not a folder"),
        ("--run --runtime-root .", "would ignore --runtime-root"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_written(options, message):
    assert message in cli(f"all {options}", status=2)
    assert folders(".") == set()


def test_one_build_runs_them_all_and_names_each_case_by_its_operator():
    output = cli(f"{FEW} --run --runner small --json results.json")
    names = [
        f"{operator}.{case['name']}"
        for operator in ("leaky-relu", "reshape")
        for case in manifest(f"generated/{operator}-reference")["cases"]
    ]
    assert output.endswith(f"\n{len(names)} passed, 0 failed\n")
    assert [case["name"] for case in json.loads(Path("results.json").read_text())["cases"]] == names
    assert len(list(Path("generated").rglob("CMakeCache.txt"))) == 1

    Path("idle.cpp").write_text(ADAPTERS)
    sources = ["idle.cpp", Path(cli("harness").strip(), "runtimes/reference/reshape.cpp")]
    few = {"level": "smoke", "operators": ["leaky-relu", "reshape"]}
    run = run_all(**few, runner="small", kernel_sources=sources)
    assert run.exit_status == 1
    assert [each.name for each in run.failures] == [n for n in names if n.startswith("leaky-relu.")]
