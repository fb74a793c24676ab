"""A whole library with one command: the example of docs/ci.md, and what it rests on."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

from support import ROOT, cli, contents
from testgen import generate, generate_all
from testgen.cli.options import run_options
from testgen.sources.plan import read_plan
from testgen.suite.read import read_folder

PAGE = (ROOT / "docs/ci.md").read_text()
TARGETS = ("host", "mps2-an386", "riscv32")
TWO_SUITES = 'level = "smoke"\n[[suite]]\noperator = "relu"\n[[suite]]\noperator = "add"\n'


def edit(old, new):
    kernel = Path("my_lib_adapters/conv.c")
    assert old in kernel.read_text()
    kernel.write_text(kernel.read_text().replace(old, new))


def test_the_example_gates_failures_and_speed_on_three_targets():
    cli(re.search(r"`testgen (adapter .*?)`", PAGE)[1])
    Path("testgen.toml").write_text(re.search(r"```toml\n(.*?)```", PAGE, re.S)[1])
    first, later = re.findall(r"```sh\ntestgen (.*)\n", PAGE)
    # Its 1x1 path forgets groups.
    edit("first_input = channel /", "first_input = kernel[1] * kernel[2] == 1 ? 0 : channel /")

    cli(first)
    known = Path("known.txt").read_text().splitlines()
    assert known == [f"conv2d on {', '.join(TARGETS)}: 1x1-filter and groups"]
    assert len(list(Path("costs").iterdir())) == 2

    assert re.search(r"host +mps2-an386 +riscv32\n", cli(later))
    results = json.loads(Path("reports/results.json").read_text())
    assert [target["name"] for target in results["targets"]] == list(TARGETS)
    assert all(target["counts"]["failed as known"] > 5 for target in results["targets"])
    assert all(set(t["operators"]) == {"conv2d", "fully-connected"} for t in results["targets"])
    stems = [case for case in results["cases"] if case["name"].endswith(".kws_stem_int8")]
    assert stems[0]["noisy_nanoseconds"] > 0
    assert all(1 < case["cost_per_multiplication"] < 100 for case in stems[1:])
    assert len(ElementTree.parse("reports/junit.xml").findall("testsuite")) == 3
    assert "fully-connected" in Path("reports/results.html").read_text()

    baselines = contents("costs")
    edit("sum += (values[i] -", "sum += (((const volatile int8_t*)values)[i] * 0 + values[i] -")
    output = cli(later, "--only", "*.kws_*", status=1)
    assert "kws_pointwise_int8" in output
    assert "The limit is 5%" in output
    assert contents("costs") == baselines


def test_a_plan_can_hold_every_option_of_run():
    for option in run_options():
        value = "true" if option.is_flag else '"1"'
        Path("plan.toml").write_text(f"{option.opts[0][2:]} = {value}\n{TWO_SUITES}")
        assert set(read_plan(Path("plan.toml")).run_options) == {option.name}


def test_run_takes_several_folders_and_builds_the_harness_once():
    generate("relu", "a", level="smoke")
    generate("add", "b", level="smoke")
    output = cli("run a b --json r.json")
    names = [case["name"] for case in json.loads(Path("r.json").read_text())["cases"]]
    assert {name.partition(".")[0] for name in names} == {"a", "b"}
    assert f"{len(names)} passed" in output
    assert len(list(Path().rglob("registry.cpp.o"))) == 1


def test_an_unchanged_suite_is_left_alone_and_a_changed_one_is_written_again():
    Path("plan.toml").write_text(TWO_SUITES)
    cli("plan plan.toml --run")
    header = Path("generated/relu-reference/constants_relu.hpp")
    before, written = header.read_bytes(), header.stat().st_ctime_ns
    cli("plan plan.toml --run")
    assert header.stat().st_ctime_ns == written
    header.write_bytes(before.replace(b"1", b"2"))
    cli("plan plan.toml --run")
    assert header.read_bytes() == before
    Path("plan.toml").write_text("seed = 1\n" + TWO_SUITES)
    cli("plan plan.toml --run")
    assert header.read_bytes() != before


def test_an_edited_manifest_is_checked_though_it_ran_before():
    cli("all --operators conv2d --level smoke --dtype int8 --run --runner small")
    manifest = Path("generated/conv2d-reference/manifest.json")
    manifest.write_text(manifest.read_text().replace('"stride": [1, 1]', '"stride": [3, 3]'))
    assert "do not fit" in cli("run generated/conv2d-reference", status=2)


def test_an_unedited_suite_reads_the_same_on_demand():
    def facts(case):
        for name, each in case.tensors.items():
            scales = each.quantization and (each.scale.tolist(), each.zero_point.tolist())
            yield name, each.shape, each.dtype, each.bits, each.special, scales
            yield each.data.dtype, each.data.tobytes()
        yield case.operator, case.params, case.rounding, case.is_float16

    suites = generate_all(level="smoke", extended=True)
    suites.append(generate("add", "halves", runtime="cmsis-nn", dtype="float16"))
    suites.append(generate("minimum", "special", dtype="float32"))
    for suite in suites:
        checked, unread = (read_folder(suite.folder, edited).cases for edited in (True, False))
        assert [list(facts(case)) for case in unread] == [list(facts(case)) for case in checked]


def test_the_bytes_do_not_depend_on_the_number_of_workers(monkeypatch):
    for workers in "13":
        monkeypatch.setenv("CMAKE_BUILD_PARALLEL_LEVEL", workers)
        cli(f"all --level smoke --operators relu,add,conv2d,mean --out by_{workers}")
    assert contents("by_1") == contents("by_3")


def test_a_gate_with_nothing_to_compare_fails():
    run = "relu --count 1 --run --target mps2-an386 --baseline costs.json --max-slowdown 5%"
    assert "checked nothing" in cli(run)
    cli(run)
    assert "nothing to compare" in cli(f"{run} --seed 1", status=1)
    assert "Add --baseline" in cli("relu --count 1 --run --max-slowdown 5", status=2)


def test_a_large_share_of_skips_is_prominent():
    cli("adapter conv2d")
    output = cli("conv2d --level smoke --run --kernel-source my_conv.c")
    assert re.search(r"Warning: \d+% of .* skipped", output)


def test_only_operators_of_the_mlperf_models_have_a_realistic_level():
    (stem, *_) = generate("conv2d", "s", level="realistic", dtype="int8").cases
    assert (stem.input.shape, stem.output.shape) == ((1, 49, 10, 1), (1, 25, 5, 64))
    assert "no realistic level" in cli("tanh --level realistic", status=2)
