"""Start-up does not grow with the number of operators, since an index stands in for them."""

import json
import shutil
import sys
from pathlib import Path

import click
import pytest

import testgen
from support import ROOT, cli, shell
from testgen.cli import main
from testgen.ops import OPERATORS, index, spec_named

# One process for them all, since what a command has imported stays so.
IMPORTS_AFTER_EACH = """
import json, sys
from click.testing import CliRunner
from testgen.cli import main

imported = {}
for line in sys.argv[1:]:
    result = CliRunner().invoke(main, line, prog_name="testgen", catch_exceptions=False)
    assert result.exit_code == 0, result.output
    imported[line] = list(sys.modules)
print(json.dumps(imported))
"""


def imports_after_each(*lines):
    return json.loads(shell(sys.executable, "-c", IMPORTS_AFTER_EACH, *lines).splitlines()[0])


def operators_among(modules):
    stems = (name.split(".")[-1] for name in modules if name.startswith("testgen.ops."))
    return {stem.replace("_", "-") for stem in stems} & {*OPERATORS}


def test_a_command_imports_only_the_operators_that_it_needs():
    helps = [f"{name} --help" for name in main.list_commands(None) if name not in OPERATORS]
    of_none = ["--help", "list", "harness", *helps]
    of_one = [
        "leaky-relu --input 1x8 --emit-tflite --out s",
        "leaky-relu --input 1x8 --runtime tflm",
        "all --operators leaky-relu --level smoke",
        "score s",
        "adapter leaky-relu",
        "hunt leaky-relu --help",
    ]
    imported = imports_after_each(*of_none, *of_one)
    assert "numpy" not in imported["--help"]
    for line, modules in imported.items():
        assert operators_among(modules) == ({"leaky-relu"} if line in of_one else set()), line


def test_every_operator_is_indexed_and_exported():
    assert tuple(index()) == OPERATORS, "Run scripts/regenerate."
    classes = [spec_named(name).operator for name in OPERATORS]
    assert [getattr(testgen, each.__name__) for each in classes] == classes
    assert {each.__name__ for each in classes} < {*testgen.__all__} < {*dir(testgen)}
    assert all(entry["summary"] for entry in index().values())
    assert not hasattr(testgen, "Conv3D")


def test_a_module_that_the_index_lacks_is_a_command_and_is_listed():
    for name in ("testgen", "templates"):
        shutil.copytree(ROOT / name, name)
    source = Path("testgen/ops/activation/leaky_relu.py").read_text()
    Path("testgen/ops/activation/brand_new.py").write_text(
        source.replace("leaky-relu", "brand-new")
    )
    command = [sys.executable, "-m", "testgen"]
    assert "Wrote 1 case" in shell(*command, "brand-new", "--input", "1x8")
    listed = [line.split() for line in shell(*command, "list").splitlines()]
    assert listed.count(["brand-new", "int8,", "int16,", "float32"]) == 3  # For three runtimes.


def test_help_has_the_commands_and_then_every_operator_within_two_screens():
    text = cli("--help")
    commands, operators = text.partition("Commands:\n")[2].split("\nOperators:\n")
    assert {*OPERATORS} <= {*operators.replace(",", " ").split()}
    assert len(text.splitlines()) <= 70
    for name, summary in (line.split(maxsplit=1) for line in commands.splitlines()):
        assert summary == main.get_command(click.Context(main), name).help.splitlines()[0]


@pytest.mark.parametrize(
    ("heading", "flag"),
    [
        ("Options", "--dtype"),
        ("Shapes and settings", "--alpha"),
        ("Your own data", "--input-data"),
        ("Building", "--kernel-source"),
        ("Running", "--target"),
        ("Reports", "--junit"),
    ],
)
def test_an_operators_options_are_under_headings(heading, flag):
    section = cli("leaky-relu --help").partition(f"\n{heading}:\n")[2].partition("\n\n")[0]
    assert f"  {flag} " in section
