"""Writing a suite safely, and reading it back."""

import errno
import fcntl
import itertools
import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from support import SMALL, cli, contents, manifest, shell, tiny_case
from testgen import InputError, ToolError, generate, read_suite, write_suite
from testgen.suite.write import write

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


def visible(folder="s"):
    return {name: data for name, data in contents(folder).items() if not name.startswith(".")}


def write_until(step, suite, mishap):
    """Writes in a child process that meets `mishap` at its step-th file operation.

    Returns whether it got that far.
    """
    if (child := os.fork()) == 0:
        calls = itertools.count()

        def hook(event, arguments):
            changes = event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir") or (
                event == "open" and arguments[2] & os.O_WRONLY
            )
            if changes and next(calls) >= step:
                mishap(event)

        status = 1
        try:
            sys.addaudithook(hook)
            with suppress(ToolError):
                write(suite, [])
            status = 9 if next(calls) > step else 0
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 9)
    return status == 9


def kill(event):
    os._exit(9)


def fill_the_disk(event):
    if event not in ("os.remove", "os.rmdir"):
        raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("mishap", [kill, fill_the_disk])
@pytest.mark.parametrize("operator", ["conv2d", "relu"], ids=["same files", "other files"])
def test_a_mishap_at_any_step_leaves_the_old_suite_or_the_new_one(mishap, operator):
    suite = generate(operator, "new", input="1x4x5x3", seed=1)._replace(folder=Path("s"))
    cli(OLD.replace("--out s", "--out old"))
    old, new, outcomes = visible("old"), visible("new"), []
    for step in itertools.count():
        shutil.rmtree("s", ignore_errors=True)
        shutil.copytree("old", "s")
        if not write_until(step, suite, mishap):
            break
        assert visible() in (old, new) or not Path("s/CMakeLists.txt").exists()
        read_suite("s")
        outcomes.append([old, new].index(visible()))
        write(suite, [])
        assert contents("s") == new
    assert (outcomes[0], outcomes[-1], outcomes) == (0, 1, sorted(outcomes))


def test_a_write_cut_short_by_a_full_disk_gets_one_message():
    cli(OLD)
    before = contents("s")
    limited = ["sh", "-c", 'ulimit -f 4; exec "$@"', "sh", sys.executable, "-B", "-m", "testgen"]
    output = shell(*limited, *NEW.split(), status=3)
    assert output == "Error: Could not write s: File too large.\n"
    assert contents("s") == before


def test_a_reader_that_waited_for_a_killed_writer_finishes_its_commit(monkeypatch):
    cli(OLD)
    cli(NEW.replace("--out s", "--out new"))
    flock = fcntl.flock

    def after_the_writer(descriptor, kind):
        monkeypatch.setattr(fcntl, "flock", flock)
        shutil.copytree("new", "s/.testgen-commit")
        Path("s/.testgen-commit/vectors.npz").replace("s/vectors.npz")
        flock(descriptor, kind)

    monkeypatch.setattr(fcntl, "flock", after_the_writer)
    assert read_suite("s").seed == 1


def test_writers_and_readers_of_one_folder_see_only_whole_suites():
    def write_and_read(seed):
        generate("relu", "s", input=(1, seed + 1), seed=seed, emit_tflite=bool(seed))
        suite = read_suite("s")
        return suite.cases[0].input.shape == (1, suite.seed + 1)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(write_and_read, [0, 1, 2] * 10))
    seed = read_suite("s").seed
    generate("relu", "alone", input=(1, seed + 1), seed=seed, emit_tflite=bool(seed))
    assert contents("s") == contents("alone")


def test_two_runs_of_one_folder_both_pass():
    cli(OLD)
    command = [sys.executable, "-m", "testgen", "run", "s", "--runner", "small"]
    with ThreadPoolExecutor(2) as pool:
        outputs = list(pool.map(lambda _: shell(*command), range(2)))
    assert outputs == ["2 passed, 0 failed\n"] * 2


def test_a_name_too_long_for_the_file_system_is_bad_input():
    assert "File name too long" in cli(f"relu --input 4 --out {'s' * 300}", status=2)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda m: m.update(format=3), "Upgrade testgen"),
        (lambda m: m.pop("cases"), "missing required field `cases`"),
        (lambda m: m["cases"][0].update(name="other"), "has no array 'other/input'"),
        (lambda m: m["cases"][0]["tensors"]["input"].update(shape=[1]), "another type or shape"),
        (lambda m: m["cases"][0]["params"].update(stride=[2, 2]), "do not fit"),
        (lambda m: m["cases"][0].update(params=7), "got `int` - at `$.cases[0].params`"),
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


def test_vectors_of_the_same_shapes_from_another_run_are_refused():
    cli(NEW)
    cli(f"conv2d {SMALL} --out other")
    shutil.copy("other/vectors.npz", "s")
    assert "does not match its vectors.npz" in cli("run s", status=2)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_vectors_that_numpy_saved_again_still_read(save):
    cli(NEW)
    arrays = dict(np.load("s/vectors.npz"))
    save("s/vectors.npz", **{key: np.asfortranarray(each) for key, each in arrays.items()})
    (case,) = read_suite("s").cases
    assert np.array_equal(case.input.data, arrays[f"{case.name}/input"])


def test_two_cases_cannot_share_a_name():
    with pytest.raises(InputError, match="Two cases are named 'a'"):
        write_suite([tiny_case("a"), tiny_case("a")], "s")
