"""What all commands have in common: help, colour, completion and the version."""

import os
import pty
import shlex
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner
from packaging.requirements import Requirement

from support import cli, shell
from testgen import __version__
from testgen.cli import main
from testgen.extras import install_advice

TESTGEN = [sys.executable, "-m", "testgen"]


@pytest.mark.parametrize("name", main.list_commands(click.Context(main)))
def test_help_has_an_example_that_the_command_takes(name):
    example = cli(f"{name} --help").partition("Example")[2].partition("Options:")[0]
    start = example.index(f"testgen {name}")
    line = example[start:].replace("\\\n", " ").split("\n")[0].split(" && ")[0].split(')"')[0]
    command = main.get_command(click.Context(main), name)
    assert command.make_context(name, shlex.split(line)[2:]).params.keys() == {
        parameter.name for parameter in command.params
    }


def test_a_mistyped_command_gets_the_nearest():
    assert "Did you mean 'conv2d'?" in cli("conv --run", status=2)


def test_advice_on_an_extra_names_its_packages():
    assert install_advice("boards") == 'Run: pip install "pyocd>=0.36" "pyserial>=3.5"'
    requirements = [Requirement(each) for each in shlex.split(install_advice("tensorflow"))[3:]]
    assert sum(each.marker.evaluate() for each in requirements) == 1


def test_version():
    assert shell(*TESTGEN, "--version") == f"testgen, version {__version__}\n"


def on_a_terminal(command, environment):
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", buffering=0) as terminal, os.fdopen(theirs, "wb") as screen:
        subprocess.run(command, stdout=screen, env=environment, check=True)
        return terminal.read(4096).decode()


def test_colour_only_on_a_terminal_and_without_no_color(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    doctor = [*TESTGEN, "doctor"]
    assert "\x1b[32mfound" in on_a_terminal(doctor, os.environ)
    for output in (on_a_terminal(doctor, os.environ | {"NO_COLOR": "1"}), shell(*doctor)):
        assert ("found" in output, "\x1b" in output) == (True, False)


def test_a_pipe_that_its_reader_closed_gives_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run([*TESTGEN, "doctor"], stdout=pipe, stderr=subprocess.PIPE)
    assert done.stderr == b""


def completion(instruction, **environment):
    environment["_TESTGEN_COMPLETE"] = instruction
    result = CliRunner().invoke(main, env=environment, prog_name="testgen", catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


@pytest.mark.parametrize("name", ["bash", "zsh", "fish"])
def test_each_shell_gets_a_completion_script(name):
    assert f"_TESTGEN_COMPLETE={name}_complete" in completion(f"{name}_source")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("conv", "plain,conv2d"),
        ("from", "plain,from-model"),
        ("conv2d --dil", "plain,--dilation"),
        ("conv2d --runtime cm", "plain,cmsis-nn"),
        ("softmax --dtype fl", "plain,float32"),
        ("adapter sof", "plain,softmax"),
        ("run gen", "file,gen"),
    ],
)
def test_completion_offers_commands_options_and_values(typed, offered):
    words = {"COMP_WORDS": f"testgen {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert completion("bash_complete", **words).split() == [offered]
