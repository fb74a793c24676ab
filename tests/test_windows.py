"""What builds nothing needs nothing from POSIX, and what builds says so on Windows."""

import json
import ntpath
import os
import shutil
import sys
import zlib
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from small_network import INPUT_SHAPE, saved_model

from support import ROOT, SMALL, cli, contents, manifest, shell
from testgen import generate
from testgen.render.runtime import relative_path
from testgen.run.settings import NOT_ON_WINDOWS

# In order, each with its exit status.
PORTABLE = {
    "--help": 0,
    f"conv2d {SMALL} --out conv --emit-tflite": 0,
    f"conv2d {SMALL} --out conv --seed 1": 0,
    f"conv2d {SMALL} --out unity --framework unity": 0,
    f"conv2d {SMALL} --out alone --standalone": 0,
    "adapter relu --runtime lib.toml": 0,
    "all --level smoke --runtime lib.toml --out all": 0,
    "plan plan.toml": 0,
    "plan plan.toml --check": 0,
    "from-model net.tflite --input-data x.npy --whole --out net": 0,
    "harness --copy harness": 0,
    "score conv": 0,
    "diff net.tflite --input-data x.npy --observed dumps --out wrong --html diff.html": 1,
    "report logged console.log --junit r.xml --html r.html --json r.json": 1,
}
BUILDING = [
    "run conv",
    "run conv --target host --target mps2-an386",
    "flash conv --board nucleo-f429zi --build-only",
    "hunt conv2d --cases 1",
    "hunt graph --cases 1",
    "shrink logged *",
    "grow conv --kernel-source lib_adapters/relu.cpp",
    "mutate conv --kernel-source lib_adapters/relu.cpp",
    "all --level smoke --run",
]
VERIFY = "verify conv --oracle tensorflow"
PLAN = r"""
[[suite]]
operator = "add"
input = "2x3"
out = 'planned\add'
[[suite]]
operator = "relu"
input = "2x3"
name = "größe"
"""


def write_inputs():
    saved_model()
    np.save("x.npy", np.ones(INPUT_SHAPE, np.int8))
    Path("dumps").mkdir()
    Path("dumps/layer_0.bin").write_bytes(bytes(64))
    Path("plan.toml").write_text(PLAN, "utf-8")
    (case,) = generate("relu", "logged", input="2x3").cases
    records = (
        f"suite {manifest('logged')['vectors_stamp']} 0 -",
        f"begin {case.identifier}",
        "note \N{GREEK CAPITAL LETTER DELTA} is too large",
        f"end {case.identifier} crash shifted 0 cycles",
    )
    lines = (f"@tg {words} *{zlib.crc32(words.encode()):08x}\r\n" for words in records)
    Path("console.log").write_bytes("".join(lines).encode())


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """A folder with the same work under `posix` and `windows`, and the outcomes of the latter."""
    folder = tmp_path_factory.mktemp("both")
    (folder / "posix").mkdir()
    with chdir(folder / "posix"):
        write_inputs()
        shutil.copytree(".", folder / "windows")
        for line, status in PORTABLE.items():
            cli(line, status=status)
    program = sys.executable, ROOT / "tests/data/like_windows.py"
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    lines = *PORTABLE, *BUILDING, VERIFY, "doctor"
    return folder, json.loads(shell(*program, *lines, cwd=folder / "windows", env=environment))


def test_writing_scoring_and_reporting_give_the_same_bytes(both):
    folder, outcomes = both
    for line, status in PORTABLE.items():
        assert outcomes[line][0] == status, outcomes[line][1]
    ours, theirs = contents(folder / "posix"), contents(folder / "windows")
    assert {name for name in ours | theirs if ours.get(name) != theirs.get(name)} == set()


def test_what_builds_gives_one_message_and_verify_asks_for_its_oracle(both):
    _, outcomes = both
    for line in BUILDING:
        assert outcomes[line] == [3, f"Error: {NOT_ON_WINDOWS}\n"], line
    assert outcomes["doctor"][1].startswith(NOT_ON_WINDOWS)
    assert outcomes[VERIFY][0] == 3
    assert "pip install" in outcomes[VERIFY][1]


def test_a_library_on_another_drive_keeps_its_whole_path(monkeypatch):
    monkeypatch.setattr(os.path, "relpath", lambda *_: ntpath.relpath("D:/lib.toml", "C:/suite"))
    assert relative_path(Path("lib.toml"), Path("suite")) == str(Path("lib.toml").resolve())
