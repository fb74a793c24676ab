"""`testgen run` on the host."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from junitparser import JUnitXml

from support import (
    MAIN_JOB,
    ROOT,
    SMALL,
    WARNINGS,
    cli,
    manifest,
    move_expected,
    sampled,
    shell,
    tiny_case,
)
from testgen import generate, run_suite, write_suite
from testgen.api.written import is_untouched
from testgen.resources import HARNESS

# Linked in place of the adapter's first call to the harness, it misbehaves on chosen cases.
SABOTAGE = """
#include <stdlib.h>
#include "testgen/operators.h"
extern "C" testgen_status __real_testgen_conv2d(const testgen_call*, const testgen_conv2d_params*);
extern "C" testgen_status __wrap_testgen_conv2d(const testgen_call* call,
                                                const testgen_conv2d_params* params) {
  volatile int value = *static_cast<const int8_t*>(call->input.data);
  if (value == CRASH) abort();
  if (value == 2) exit(0);
  while (value == 3) {}
  if (value == 4) return testgen_because(TESTGEN_REFUSED, "status -1");
  return __real_testgen_conv2d(call, params);
}
"""


def junit_cases(path):
    return {case.name: case for suite in JUnitXml.fromfile(path) for case in suite}


@pytest.mark.parametrize("options", ["", "--standalone"])
def test_the_main_job_passes_and_one_moved_value_fails_it(options):
    assert "4 passed, 0 failed" in cli(f"conv2d {MAIN_JOB} --count 2 --out s --run {options}")
    move_expected("s", "random_1_int8")
    move_expected("s", "random_0_float32")
    output = cli("run s --junit report.xml --verbose", status=1)
    assert "2 passed, 2 failed" in output
    assert output.count("1 of 9216 values differ") == output.count("[0,0,0,0] expected") == 2
    verdicts = {name: case.is_passed for name, case in junit_cases("report.xml").items()}
    assert verdicts == {
        "random_0_float32": False,
        "random_0_int8": True,
        "random_1_float32": True,
        "random_1_int8": False,
    }


@pytest.mark.parametrize("level", sampled(["smoke", "thorough"], 2))
def test_the_cpp_reference_agrees_with_numpy(level, conv2d_suite):
    output = cli("run", conv2d_suite(level, seed=3))
    assert f"{len(manifest('s')['cases'])} passed, 0 failed\n" in output


def test_the_cpp_reference_agrees_with_numpy_on_single_rounding():
    output = cli("conv2d --out s --run --rounding single --runner small")
    assert f"{len(manifest('s')['cases'])} passed, 0 failed\n" in output


def test_weight_zero_points_and_16_bit_zero_points():
    options = "--filter-quant per-channel-asymmetric --input-quant per-tensor-asymmetric"
    assert "3 passed" in cli(
        f"conv2d {SMALL} {options} --dtype int8,int16,int4 --run --runner small"
    )


def test_standalone_files_build_as_cpp11_with_googletest_alone():
    for folder in ("a", "b"):
        write_suite([tiny_case(f"in_{folder}")], folder, standalone=True)
    flags = [*WARNINGS.split(), "-std=c++11", "-fno-rtti", "-lgtest", "-lgtest_main", "-pthread"]
    shell("g++", "a/test_conv2d.cpp", "b/test_conv2d.cpp", *flags)
    assert "[  PASSED  ] 2 tests" in shell("./a.out")


def test_ordinary_test_files_compile_against_googletests_own_header():
    cli(f"conv2d {SMALL} --out s")
    flags = [*WARNINGS.split(), "-std=c++11", f"-I{HARNESS}/core"]
    shell("g++", "-c", "s/test_conv2d.cpp", *flags)
    assert "Conv2D_random_0_int8_Test" in shell("nm", "-C", "test_conv2d.o")


def test_a_mismatch_takes_a_dozen_lines_at_most():
    case = generate("conv2d", count=1).cases[0]
    write_suite([case.with_output(case.output.data[..., ::-1])], "s")
    cli("run s", status=1)
    direct = shell("s/.testgen-build/host/testgen_suite", status=1)
    report = direct.partition("[ RUN      ]")[2].partition("[  FAILED  ]")[0]
    assert "of 9216 values differ; the largest difference is" in report
    assert report.count("expected") == 4
    assert report.count("\n") <= 12


def sabotage_library(crash_on):
    Path("sabotage.cpp").write_text(SABOTAGE)
    shell("g++", "-c", "sabotage.cpp", f"-I{HARNESS}/core", f"-DCRASH={crash_on}")
    shell("ar", "rcs", "libsabotage.a", "sabotage.o")
    os.utime("libsabotage.a", (1, 1))


def test_each_way_to_fail_is_reported_for_its_case_and_the_rest_still_run(monkeypatch):
    names = ["crashes", "exits", "hangs", "refuses", "fine"]
    write_suite([tiny_case(name, value) for value, name in enumerate(names, 1)], "s")
    monkeypatch.setenv("LDFLAGS", "-Wl,--wrap=testgen_conv2d")
    sabotage_library(crash_on=1)
    results = run_suite("s", libraries=["libsabotage.a"], timeout=1).results
    assert [result.kind for result in results] == ["crash", "crash", "hang", "refused", ""]
    assert "signal 6" in results[0].message
    assert "status -1" in results[3].message
    assert results[4].status == "passed"

    sabotage_library(crash_on=99)  # Changed, and yet older than the executable.
    assert run_suite("s", libraries=["libsabotage.a"], timeout=1, only="crashes").exit_status == 0


def test_only_known_failures_and_skips():
    cli(f"conv2d {SMALL} --count 3 --out s")
    move_expected("s", "random_1_int8")
    run = "run s --runner small"
    assert "2 passed, 0 failed" in cli(f"{run} --only *_0_* --only 2_int")
    assert "Did you mean 'random_1_int8'" in cli(f"{run} --only randon_1_int8", status=2)

    Path("known").write_bytes(b"\xef\xbb\xbf# A defect\r\n random_1_*  # why\r\n\r\ngone\r\n")
    output = cli(f"{run} --known-failures known")
    assert "2 passed, 0 failed, 1 failed as known" in output
    assert "'gone' matches no case" in output
    cli(f"conv2d {SMALL} --count 3 --out s")
    assert "'random_1_*' passes now" in cli(f"{run} --known-failures known", status=1)


def test_a_run_in_which_no_case_ran_fails():
    cli("conv2d --runtime tflm --level smoke --out s")
    assert "No case ran" in cli("run s --only unequal_pads_int8 --junit r.xml", status=1)
    assert junit_cases("r.xml")["unequal_pads_int8"].is_skipped


def test_names_and_paths_stay_text():
    names = ['a"b*/\\', "../x;${y}\nz??/", "errno", "EOF", "int", "0", "слой <1>&", "a b", "a_b"]
    write_suite(map(tiny_case, names), "mon modèle/s", emit_tflite=True)
    cli("run --runner small --junit r.xml", "mon modèle/s")
    assert list(junit_cases("r.xml")) == names
    assert len(list(Path("mon modèle").rglob("*.tflite"))) == len(names)


def test_a_moved_suite_builds_afresh():
    cli(f"conv2d {SMALL} --out a --run --runner small")
    shutil.copytree("a", "b")
    move_expected("b", "random_0_int8")
    cli("run b --runner small", status=1)


@pytest.mark.parametrize(
    ("options", "environment", "status", "message"),
    [
        ("run nowhere", {}, 2, "not a folder"),
        ("run .", {}, 2, "no manifest.json. Give one, such as s."),
        ("run s", {}, 2, "tflm was not found. Build it by its own instructions"),
        ("run s --runtime-root nowhere", {}, 2, "not a folder"),
        ("run s --runtime-root s", {}, 2, "has no tensorflow/lite/micro/micro_interpreter.h"),
        ("run s --library m", {}, 2, "not a file"),
        ("run s --junit s/manifest.json", {}, 2, "not a JUnit report"),
        ("run s --known-failures nowhere", {}, 2, "No such file"),
        ("run s", {"CXX": "no-such-compiler"}, 3, "C++ compiler was not found"),
        ("run s", {"PATH": "nowhere"}, 3, "CMake was not found. Install it"),
    ],
)
def test_what_is_missing_gets_one_line(options, environment, status, message, monkeypatch):
    cli(f"conv2d {SMALL} --runtime tflm --out s")
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    output = cli(options, status=status)
    assert message in output
    assert output.count("\n") == 1


@pytest.mark.parametrize("command", ["run s", "hunt conv2d --cases 1", "shrink s one"])
def test_a_runtimes_root_is_never_ignored_in_favour_of_the_reference(command):
    write_suite([tiny_case("one")], "s")
    assert "would ignore --runtime-root" in cli(f"{command} --runtime-root .", status=2)


def test_a_suite_stored_in_format_1_still_runs():
    shutil.copytree(ROOT / "tests/data/format-1", "s")
    assert "4 passed, 0 failed" in cli("run s --runner small")


def test_the_harness_prints_floats_that_read_back_exactly():
    Path("print.cpp").write_text("""
        #include <string.h>
        #include "testgen/text.h"
        int main() {
          for (uint64_t bits = 0; bits >> 32 == 0; bits += 65537 * 3) {
            float value;
            memcpy(&value, &bits, 4);
            testgen::Console() << value << ' ';
          }
        }""")
    sources = [HARNESS / "core/text.cpp", HARNESS / "arch/host/platform.cpp"]
    shell("g++", f"-I{HARNESS}/core", "print.cpp", *sources)
    expected = np.arange(0, 2**32, 65537 * 3).astype(np.uint32).view(np.float32)
    assert np.array_equal(np.array(shell("./a.out").split(), "f4"), expected, equal_nan=True)


def test_a_manifest_that_is_edited_after_a_run_is_checked_again():
    cli(f"conv2d {SMALL} --count 2 --dtype int8 --out s --run")
    assert is_untouched(Path("s"))
    path = Path("s/manifest.json")
    path.write_text(path.read_text().replace("random_1_int8", "random_0_int8"))
    assert "Two cases have one name." in cli("run s", status=2)
