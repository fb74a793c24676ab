"""Writing a suite safely, and reading it back."""

import errno
import itertools
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from support import SMALL, cli, contents, manifest, tiny_case
from testgen import InputError, generate, read_suite, write_suite

OLD = f"conv2d {SMALL} --count 2 --emit-tflite --out s"
NEW = f"conv2d {SMALL} --seed 1 --out s"


def test_a_suite_reads_back_whole():
    written = generate("conv2d", "s", level="smoke", seed=5)
    read = read_suite("s")
    assert (read.runtime, read.seed) == ("reference", 5)
    for before, after in zip(written.cases, read.cases, strict=True):
        assert (before.operator, before.params, before.aims) == (
            after.operator,
            after.params,
            after.aims,
        )
        assert np.array_equal(after.operator.compute(after), before.output.data)
    write_suite(read.cases, "again", seed=5)
    assert contents("again") == contents("s")


def test_writing_again_removes_only_its_own_stale_files_and_touches_only_changed_ones():
    cli(OLD)
    Path("s/notes.txt").write_text("mine")
    shutil.copy("s/test_conv2d.cpp", "s/test_conv2d_backup.cpp")
    before = {name: Path("s", name).stat().st_mtime_ns for name in contents("s")}
    cli(f"conv2d {SMALL} --count 2 --seed 1 --out s")
    after = {name: Path("s", name).stat().st_mtime_ns for name in contents("s")}
    assert set(before) - set(after) == {f"models/random_{n}_int8.tflite" for n in (0, 1)}
    changed = {name for name in after if after[name] != before[name]}
    assert changed == {"constants_conv2d.hpp", "manifest.json", "vectors.npz"}


@pytest.mark.parametrize("name", ["CMakeLists.txt", "manifest.json", "vectors.npz", "models"])
def test_a_users_file_is_never_overwritten(name):
    Path("s").mkdir()
    Path("s", name).write_text("mine")
    assert "testgen did not write it" in cli(OLD, status=2)
    assert contents("s") == {name: b"mine"}


def test_a_generated_file_that_the_user_replaced_is_theirs():
    cli(OLD)
    Path("s/CMakeLists.txt").write_text("project(mine)")
    before = contents("s")
    cli(NEW, status=2)
    assert contents("s") == before


def test_an_output_that_is_a_file():
    Path("s").write_text("mine")
    assert "is a file" in cli(OLD, status=2)


def test_a_full_disk_leaves_the_old_suite(monkeypatch):
    cli(OLD)
    before, write = contents("s"), Path.write_bytes

    def fill_up(path, data):
        if path.name == "vectors.npz":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    assert "No space left" in cli(NEW, status=3)
    assert contents("s") == before


def test_a_stop_at_any_step_leaves_the_old_suite_or_the_new_one(monkeypatch):
    def visible():
        return {name: data for name, data in contents("s").items() if not name.startswith(".")}

    cli(NEW)
    new = visible()
    for steps in itertools.count():
        cli(OLD)
        old, calls = visible(), itertools.count()

        def stopping(function, steps=steps, calls=calls):
            def call(*arguments, **options):
                if next(calls) >= steps:
                    raise SystemExit(9)
                return function(*arguments, **options)

            return call

        with monkeypatch.context() as patch:
            for name in ("rename", "replace", "unlink", "rmdir"):
                patch.setattr(os, name, stopping(getattr(os, name)))
            try:
                generate("conv2d", "s", input="1x4x5x3", filters=4, seed=1)
                break
            except SystemExit:
                pass
        assert visible() in (old, new) or not Path("s/CMakeLists.txt").exists()
        read_suite("s")
        assert visible() in (old, new)
    assert steps > 8


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda m: m.update(format=2), "Upgrade testgen"),
        (lambda m: m.pop("cases"), "'cases' is missing"),
        (lambda m: m["cases"][0].update(name="other"), "has no array 'other/input'"),
        (lambda m: m["cases"][0]["tensors"]["input"].update(shape=[1]), "another type or shape"),
        (lambda m: m["cases"][0]["params"].update(stride=[2, 2]), "do not fit"),
        (lambda m: m["cases"][0].update(params=7), "malformed"),
    ],
)
def test_a_damaged_manifest_is_named(damage, message):
    cli(OLD)
    edited = manifest("s")
    damage(edited)
    Path("s/manifest.json").write_text(json.dumps(edited))
    assert message in cli("run s", status=2)


@pytest.mark.parametrize("name", ["manifest.json", "vectors.npz"])
def test_a_truncated_file_is_named_and_generating_again_mends_it(name):
    cli(OLD)
    whole = contents("s")
    Path("s", name).write_bytes(whole[name][:300])
    assert f"{name} cannot be read" in cli("run s", status=2)
    cli(OLD)
    assert contents("s") == whole


def test_two_cases_cannot_share_a_name():
    with pytest.raises(InputError, match="Two cases are named 'a'"):
        write_suite([tiny_case("a"), tiny_case("a")], "s")
