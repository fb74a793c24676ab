"""`testgen plan`."""

import codecs
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import cli, contents, manifest
from testgen import InputError, generate
from testgen.sources.plan import read_plan

PLAN = """# What the firmware needs.
runtime = ["reference", "tflm"]
seed = 3

[[suite]]
name = "stem"
operator = "conv2d"
input = "1x4x4x3"
filters = [2, 5]
kernel = ["3x3", "5x5"]
padding = "valid"
dtype = ["int8", "uint8"]

[[suite]]
operator = "softmax"
runtime = "cmsis-nn"
level = "smoke"
"""


def planned(text, *options, status=0):
    Path("plan.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return cli("plan plan.toml", *options, status=status)


def test_sweeps_and_runtimes_with_what_cannot_be_made_listed():
    assert "kernel_5x5" in planned(PLAN)
    assert sorted(p.name for p in Path("generated").iterdir()) == [
        "softmax-cmsis-nn",
        "stem-reference",
        "stem-tflm",
    ]
    suite = manifest("generated/stem-tflm")
    assert [case["name"] for case in suite["cases"]] == [
        f"filters_{n}_kernel_3x3_random_0_int8" for n in (2, 5)
    ]
    assert [entry["reason"][:14] for entry in suite["skipped"]] == [
        "tflm has no ui",
        *["The 5x5 kernel"] * 2,
    ]
    generate("softmax", "direct", runtime="cmsis-nn", level="smoke", seed=3)
    assert contents("direct") == contents("generated/softmax-cmsis-nn")


@pytest.mark.parametrize(
    "variant",
    [
        codecs.BOM_UTF8 + PLAN.encode(),
        PLAN.encode("utf-16"),
        PLAN.replace("\n", "\r\n"),
        PLAN.replace('"3x3"', '"3X3"').replace('"valid"', '"VALID"').replace('"tflm"', '"TFLM"'),
        PLAN.replace('"3x3"', "[3, 3]").replace('"1x4x4x3"', "[1, 4, 4, 3]"),
        PLAN.replace('"conv2d"', '" Conv2D "').replace('["int8", "uint8"]', '"INT8, uint8"'),
        PLAN.replace("[[suite]]", "[[Suite]]").replace("filters", "Filters").replace('"', "'"),
        f"```toml\n{PLAN}```\n",
        PLAN.replace(" = ", "\xa0=\u202f").replace("\nseed", "\n\u200bseed"),
        PLAN.replace('"valid"', '"\uff56\uff41\uff4c\uff49\uff44"').replace("3x3", "\uff13x3"),
    ],
)
def test_the_way_it_is_typed_or_saved_makes_no_difference(variant):
    planned(PLAN)
    assert "out of date" not in planned(variant, "--check")


def test_check_fails_on_stale_output_and_writes_nothing():
    assert "out of date" in planned(PLAN, "--check", status=1)
    assert not Path("generated").exists()
    planned(PLAN)
    before = contents("generated")
    assert "stem-tflm is out of date" in planned(
        PLAN.replace("[2, 5]", "[2, 6]"), "--check", status=1
    )
    assert contents("generated") == before
    header = Path("generated/stem-tflm/constants_conv2d.hpp")
    header.write_text(header.read_text() + "\n")
    assert "constants_conv2d.hpp" in planned(PLAN, "--check", status=1)


def test_shards_write_each_suite_once_and_as_the_whole_plan_does():
    planned(PLAN)
    whole = contents("generated")
    shutil.rmtree("generated")
    outputs = [planned(PLAN, "--shard", f"{index}/4") for index in range(1, 5)]
    assert [output.count("Wrote") for output in outputs] == [1, 1, 1, 0]
    assert contents("generated") == whole
    assert "from 1 to N" in planned(PLAN, "--shard", "0/4", status=2)


def test_paths_start_at_the_plan_and_a_model_is_a_suite():
    generate("add", "project/source", input="2x3", emit_tflite=True)
    Path("project/plan.toml").write_text(
        '[suite]\nmodel = "source/models/random_0_int8.tflite"\nout = "mine"'
    )
    assert "1 passed" in cli("plan project/plan.toml --run")
    assert manifest("project/mine")["cases"][0]["name"] == "layer_00_add"


def test_a_run_takes_the_users_kernel_and_leaves_a_report_for_each_suite():
    suite = '[[suite]]\noperator = "conv2d"\ninput = "1x3x3x1"\ncount = {0}\nout = "{0}/s"\n'
    plan = suite.format(1) + suite.format(2)
    Path("refuses.c").write_text(
        '#include "testgen/operators.h"\n'
        "testgen_status testgen_conv2d(const testgen_call* c, const testgen_conv2d_params* p) {\n"
        "  return c && p ? TESTGEN_REFUSED : TESTGEN_OK;\n}\n"
    )
    options = ["--kernel-source", "refuses.c", "--runner", "small"]
    assert "Add --run" in planned(plan, *options, status=2)
    assert "Add --run" in planned(plan, "--reports", "r", status=2)
    planned(plan, *options, "--run", "--reports", "r", status=1)
    reports = contents("r")
    assert reports.keys() == {"s.xml", "s.html", "s (2).xml", "s (2).html"}
    assert [reports[name].count(b"<failure") for name in ("s.xml", "s (2).xml")] == [1, 2]


def test_a_runtimes_root_is_for_the_suites_that_are_not_for_reference():
    plan = '[[suite]]\noperator = "conv2d"\ninput = "1x3x3x1"\nruntime = {}\n'
    options = ["--run", "--runner", "small", "--runtime-root", "."]
    assert "would ignore" in planned(plan.format('"reference"'), *options, status=2)
    output = planned(plan.format('["reference", "cmsis-nn"]'), *options, status=2)
    assert "1 passed" in output
    assert "has no arm_nnfunctions.h" in output


def test_a_tilde_is_the_home_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    planned('[[suite]]\noperator = "relu"\ninput = 4\nout = "~/s"')
    assert manifest("home/s")["cases"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("kernel =", "kernal =", "plan.toml:10: unknown key 'kernal'. The nearest is 'kernel'."),
        ("seed =", "sead =", "plan.toml:3: unknown key 'sead'. The nearest is 'seed'."),
        ("level =", "filters =", "plan.toml:17: unknown key 'filters'"),
        ('operator = "softmax"', 'operater = "softmax"', "plan.toml:15: unknown key 'operater'"),
        ('operator = "softmax"', "", "plan.toml:14: this suite needs an operator"),
        ('"valid"', '"full"', "plan.toml:11: padding must be"),
        ('"valid"', "valid", "Put text in quotes"),
        ('"valid"', "\u201cvalid\u201d", "straight quotes"),
        ("[2, 5]", "[]", "plan.toml:9: filters needs a value"),
        ("seed = 3", "seed = 3\nSeed = 4", "a key stands twice"),
        ("seed =", '"a\\nb" =', "unknown key 'a\\nb'"),
        (
            'operator = "softmax"\nruntime = "cmsis-nn"\nlevel = "smoke"',
            'model = "a.keras"\ndtype = "int8,int16"',
            "one dtype",
        ),
        ("seed = 3", "seed = [3, 4]", "takes one value"),
        ('["3x3", "5x5"]', '"9x9"', "plan.toml:5: The 9x9 kernel is larger"),
        ('"cmsis-nn"', '"tflm"\nname = "stem"', "both write generated/stem-tflm"),
        ("[2, 5]", f"{list(range(1, 1001))}\nstride = {list(range(1, 1001))}", "8,000,500 cases"),
    ],
)
def test_a_fault_gets_one_message_with_its_place(old, new, message):
    output = planned(PLAN.replace(old, new), status=2)
    assert (message in output, output.count("\n")) == (True, 1), output
    assert not Path("generated").exists()


VALUES = st.recursive(
    st.sampled_from(
        ['"3x3"', '"conv2d"', '""', "-1", "0", "3", "1.5", "nan", "true", "2020-01-01", "{a = 1}"]
    ),
    lambda values: st.lists(values, max_size=3).map(lambda items: f"[{', '.join(items)}]"),
)
KEYS = ["suite", "operator", "model", "name", "out", "runtime", "dtype", "count", "layers", "fit"]
KEYS += ["kernel", "clamp", "input-data", "no_bias", "level", "seed", "conv2d"]


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, 17), st.sampled_from(KEYS), VALUES), max_size=3))
def test_any_plan_gives_jobs_or_a_clear_error(edits):
    lines = PLAN.split("\n")
    for number, key, value in edits:
        lines[number] = f"{key} = {value}"
    Path("plan.toml").write_text("\n".join(lines))
    try:
        assert read_plan(Path("plan.toml"))
    except InputError as error:
        assert str(error).startswith("plan.toml")


def test_a_suite_whose_shapes_make_no_case_stops_the_plan_before_any_is_written():
    last = '[[suite]]\noperator = "conv2d"\ninput = "1x4x4x3"\nkernel = "9x9"\npadding = "valid"\n'
    assert "The 9x9 kernel is larger" in planned(PLAN + last, status=2)
    assert not Path("generated").exists()
