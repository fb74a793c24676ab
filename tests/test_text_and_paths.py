"""Names stay text wherever they go, and paths may be as people name their folders."""

import os
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import cli, contents, manifest, shell, tiny_case
from testgen import generate, read_suite, write_suite
from testgen.analysis.junit import junit_xml
from testgen.cli.output import say_by_reason
from testgen.model.case import Skipped
from testgen.run.results import CaseResult, RunResult, Status
from testgen.sources.names import folder_name

AWKWARD = "a\"b' */ ../;${x}$(y)\n\x1b[2J??/ <&]]> слой 层\\"
FOLDER = Path("Zoë's modèle (copy 2) & 日本")


@pytest.mark.parametrize("options", [{}, {"standalone": True}, {"runtime": "tflm"}])
def test_a_name_or_an_aim_changes_only_comments_and_an_identifier(options):
    def code(case):
        write_suite([case], "s", **options)
        files = (data.decode("ascii") for name, data in contents("s").items() if name[-2:] == "pp")
        text = "".join(sorted(files)).replace(case.identifier, "NAME")
        assert not any(line.endswith(("\\", "??/")) for line in text.split("\n") if "//" in line)
        return [line for line in text.split("\n") if not line.startswith("//") or "*/" in line]

    awkward = replace(tiny_case(AWKWARD), aims=(AWKWARD,))
    assert code(awkward) == code(tiny_case("plain_name"))


def test_names_reach_cmake_and_file_names_only_as_identifiers_and_read_back():
    case, skipped = tiny_case(AWKWARD), Skipped(AWKWARD * 2, AWKWARD)
    write_suite([case, skipped], "in/s", emit_tflite=True)
    assert case.identifier.isidentifier() and case.identifier.isascii()
    assert f"Conv2D.{case.identifier}:" in Path("in/s/CMakeLists.txt").read_text("ascii")
    assert set(contents(".")) == {f"in/s/{name}" for name in manifest("in/s")["files"]}
    suite = read_suite("in/s")
    assert (suite.cases[0].name, suite.skipped) == (AWKWARD, [skipped])


@given(st.text(st.characters(codec="utf-8")))
def test_any_text_gives_one_harmless_folder_name(text):
    name = folder_name(text)
    assert shlex.split(name) == [name] == list(Path(name).parts)
    assert not name.startswith(".") and not set(name) & set(';$"\\[]<>|')
    assert len(name.encode()) <= 200


def test_folder_names_keep_every_script_however_it_was_composed():
    assert folder_name("Zoe\u0308 परत") == folder_name("Zo\xeb परत") == "Zo\xeb_परत"


def test_the_name_of_a_plans_suite_or_of_a_model_cannot_leave_the_output_folder():
    Path("plan.toml").write_text('[[suite]]\nname = "../../a;${b}"\noperator = "relu"\ninput = 4')
    cli("plan plan.toml")
    generate("relu", "source", input=4, emit_tflite=True)
    cli("from-model", Path("source/models/random_0_int8.tflite").rename('x;"y".tflite'))
    assert sorted(path.name for path in Path("generated").iterdir()) == [
        "_.._a_b-reference",
        "x_y-reference",
    ]


@given(st.text(st.characters(), min_size=1))
def test_junit_is_well_formed_for_any_text(text):
    results = [CaseResult(AWKWARD, Status.FAILED, text, text), CaseResult(text, Status.PASSED)]
    root = ElementTree.fromstring(junit_xml(RunResult(results, text), text))
    first, second = root.iter("testcase")
    assert first.get("name") == AWKWARD.replace("\x1b", "\ufffd")
    assert ([child.tag for child in first], len(second)) == (["failure"], 0)


def test_a_printed_command_can_be_pasted():
    name = "my conv; $(x).c"
    command = cli("adapter conv2d --out", name).partition("then: ")[2]
    assert shlex.split(command) == ["testgen", "run", "DIR", "--kernel-source", name]


def test_a_printed_name_keeps_to_its_line_and_cannot_steer_the_terminal(capsys):

    say_by_reason("Skipped", [(AWKWARD, "no reason")])
    output = capsys.readouterr().out
    assert (output.count("\n"), "\x1b" in output, "слой" in output) == (1, False, True)


@pytest.mark.parametrize(
    "locale",
    [
        {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        {"PYTHONIOENCODING": "cp1252"},
    ],
)
def test_other_scripts_in_a_locale_that_lacks_them(locale):
    plan = '[[suite]]\nname = "слой"\noperator = "relu"\ninput = 4'
    Path("plan.toml").write_text(plan, "utf-8")
    shell(sys.executable, "-m", "testgen", "plan", "plan.toml", env=os.environ | locale)
    assert [os.fsencode(p.name) for p in Path("generated").iterdir()] == ["слой-reference".encode()]


KERNEL = """
#include "arm_nnfunctions.h"
#include "testgen/operators.h"
testgen_status testgen_conv2d(const testgen_call* call, const testgen_conv2d_params* params) {
  (void)params;
  *(int8_t*)call->result = (int8_t)twice(*(const int8_t*)call->input.data);
  return TESTGEN_OK;
}
"""


@pytest.mark.parametrize(
    ("target", "prefix", "flags"),
    [("host", "", ""), ("microbit", "arm-none-eabi-", "-mcpu=cortex-m0 -mthumb")],
)
def test_spaces_and_accents_in_the_suite_the_kernel_and_the_runtime(target, prefix, flags):
    root, kernel = FOLDER / "bibliothèque 1", FOLDER / "mon noyau é.c"
    for part in ("include", "lib"):
        (root / part).mkdir(parents=True)
    (root / "include/arm_nnfunctions.h").write_text("int twice(int value);\n")
    Path("twice.c").write_text("int twice(int value) { return 2 * value; }\n")
    shell(f"{prefix}gcc", *flags.split(), "-c", "twice.c")
    shell(f"{prefix}ar", "rcs", root / "lib/libcmsis-nn.a", "twice.o")
    kernel.write_text(KERNEL)
    write_suite([tiny_case(AWKWARD)], FOLDER / "ma suite", "cmsis-nn")
    report = FOLDER / "résultats 1.xml"
    paths = ["--kernel-source", kernel, "--runtime-root", root, "--junit", report]
    output = cli(f"run --runner small --target {target}", FOLDER / "ma suite", *paths)
    assert output.endswith("1 passed, 0 failed\n")
    assert ElementTree.parse(report).find("testsuite").get("name") == "ma suite"


@pytest.mark.parametrize("name", ["a;b", "a${b}", "a$(b)", 'a"b', "a\\b", "a|b", "a\nb", "a[b"])
@pytest.mark.parametrize("option", [None, "--kernel-source", "--runtime-root", "--build-dir"])
def test_a_path_that_cmake_cannot_take_gets_one_message(name, option):
    Path(name).mkdir()
    Path(name, "k.c").touch()
    runtime = "cmsis-nn" if option == "--runtime-root" else "reference"
    suite = write_suite([tiny_case("a")], "s" if option else name, runtime).folder
    more = [option, f"{name}/k.c" if option == "--kernel-source" else name] if option else []
    output = cli("run", suite, *more, status=2)
    assert (output.startswith("Error: CMake cannot take"), output.count("\n")) == (True, 1)


def test_a_folder_of_images_can_take_fewer_characters():
    write_suite([tiny_case("a")], "a$b")
    assert "CMake cannot take '$'" in cli("run a$b --target microbit", status=2)


def test_a_name_cannot_disable_its_test():
    assert tiny_case("DISABLED_layer").identifier.startswith("case_DISABLED_layer_")


def test_an_error_cannot_steer_the_terminal():
    assert "a?[2Jb is not a folder" in cli("run", "a\x1b[2Jb", status=2)
