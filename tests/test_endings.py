"""However a run ends, nothing is left running, the reports are valid and the message is true."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from junitparser import JUnitXml
from probe_kernel import put, script, write_kernel

import testgen
from support import cli, is_alive, tiny_case
from testgen import InputError, run_suite, write_suite
from testgen.run.selection import select

# Its children leave its process group and its session, as those of `timeout` and Ninja do.
WRAPPER = (
    "timeout 100 sleep 100 & a=$!\nsetsid sleep 100 & echo $$ $a $! > {0}.new\nmv {0}.new {0}\nwait"
)


def eventually(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def errors_in(path):
    return [result.text for suite in JUnitXml.fromfile(path) for c in suite for result in c.result]


@pytest.mark.parametrize("child", ["program", "launcher", "compiler"])
def test_no_child_outlives_testgen(child, monkeypatch):
    pids = Path("pids").absolute()
    wrapper = script("wrapper", WRAPPER.format(pids))
    command = [sys.executable, "-m", "testgen", "run", "s", "--junit", "r.xml", "--runner", "small"]
    write_kernel(
        "spin()", f'#include <stdlib.h>\nstatic int spin(void) {{ return system("{wrapper}"); }}'
    )
    if child == "launcher":
        put("mine.toml", f'base = "microbit"\nlaunch = "{wrapper}"')
        command += ["--target", "mine.toml"]
    else:
        command += ["--kernel-source", "k.c"]
    if child == "compiler":
        slow = script("slow", f'case "$*" in */k.c) {wrapper};; esac\nexec "$@"')
        monkeypatch.setenv("CMAKE_C_COMPILER_LAUNCHER", slow)
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
        pids.unlink(missing_ok=True)
        with subprocess.Popen(
            command, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
        ) as process:
            eventually(lambda: pids.exists() or process.poll() is not None)
            process.send_signal(number)
        assert process.returncode == -number
        eventually(lambda: not any(map(is_alive, pids.read_text().split())))
        (reason,) = errors_in("r.xml")
        assert ("was killed" if number == signal.SIGKILL else number.name) in reason


@pytest.mark.parametrize(
    ("command", "status", "reason"),
    [
        ("run s --kernel-source k.c --runner small", 3, "#error broken"),
        ("run s --kernel-source absent.c", 2, "is not a file"),
        ("run s --known-failures absent", 2, "No such file"),
        ("run nowhere", 2, "is not a folder"),
        ("conv2d --run --filters 0", 2, "filters must be"),
        ("conv2d --run --count 1 --runtime tflm", 2, "tflm was not found"),
        ("flash s --board microbit --port absent", 3, "Cannot open the serial port"),
    ],
)
def test_the_reports_give_the_reason_for_an_early_ending(command, status, reason):
    write_kernel("2", "#error broken")
    assert reason in cli(f"{command} --junit r.xml --html r.html", status=status)
    assert [reason in text for text in errors_in("r.xml")] == [True]
    assert reason in Path("r.html").read_text()


def test_a_plan_reports_on_suites_that_it_could_not_build_or_reach():
    suite = '[[suite]]\nname = "{}"\noperator = "relu"\ninput = 4\n'.format
    put("p.toml", suite("a") + 'runtime = "tflm"\n' + suite("b") + suite("c") + suite("d"))
    put("generated/c-reference/manifest.json", "mine")
    cli("plan p.toml --run --runner small --reports r", status=2)
    for report in ("r/b-reference.xml", "r/d-reference.xml"):
        assert "testgen did not write it" in errors_in(report)[0]

    Path("generated/c-reference/manifest.json").unlink()
    cli("plan p.toml --run --runner small --reports r", status=2)
    assert "tflm was not found" in errors_in("r/a-tflm.xml")[0]
    assert errors_in("r/b-reference.xml") == errors_in("r/d-reference.xml") == []


@pytest.mark.parametrize("target", ["host", "microbit"])
def test_a_run_of_hangs_ends_the_run_unless_they_are_known(target):
    write_suite([tiny_case(f"hangs_{n}", 1) for n in range(6)] + [tiny_case("fine")], "s")
    write_kernel("spin(input)", "static int spin(volatile int x) { while (x == 1) {} return 2; }")
    options = {"kernel_sources": ["k.c"], "runner": "small", "timeout": 0.3}
    run = run_suite("s", target, junit="r.xml", **options)
    assert (run.summary, run.exit_status) == ("0 passed, 5 failed, 2 not run", 1)
    assert errors_in("r.xml")[-1] == "Not run, because 5 cases in a row hung."
    if target == "host":
        put("known", "hangs_*")
        run = run_suite("s", known_failures="known", **options)
        assert (run.summary, run.exit_status) == ("1 passed, 0 failed, 6 failed as known", 0)


@pytest.mark.parametrize(
    "line",
    [
        *(
            "conv2d --stride",
            "conv2d --filters",
            "conv2d --input",
            "conv2d --count",
            "relu --input",
        ),
        *(
            "conv2d --groups",
            "pad --paddings",
            "fully-connected --input",
            "flash s --board microbit --port p --baud",
        ),
    ],
)
def test_a_number_that_is_too_large_is_told_the_bound(line):
    assert "to 2,147,483,647" in cli(line, 4294967297, status=2)


@pytest.mark.parametrize(
    "line",
    [
        *("relu --out", "run", "plan", "adapter relu --out", "harness --copy", "harness --target"),
        *("hunt relu --out", "score s --minimize --out", "from-model", "flash s --board"),
        *(f"run s --{name}" for name in ("junit", "html", "include", "build-dir", "target")),
        "flash s --board microbit --gdb",
        "from-model m.tflite --fit",
    ],
)
def test_an_empty_path_is_refused(line):
    write_kernel("2")
    before = set(Path().rglob("*"))
    assert "is empty" in cli(line, "", status=2)
    assert set(Path().rglob("*")) == before


def test_an_empty_path_is_refused_in_python_and_in_plans():
    write_kernel("2")
    for name in ("junit", "html", "baseline", "save_baseline", "known_failures", "runtime_root"):
        with pytest.raises(InputError, match="is empty"):
            run_suite("s", "microbit", **{name: ""})
    for call in (lambda: testgen.generate("relu", "", input=4), lambda: testgen.run_plan("")):
        with pytest.raises(InputError, match="is empty"):
            call()
    put("p.toml", '[[suite]]\noperator = "relu"\nout = ""')
    assert "out must be a path" in cli("plan p.toml", status=2)


def test_a_name_that_matches_nothing_is_blamed_on_what_gave_it():
    with pytest.raises(InputError, match=r"^The name 'nope' matches no case"):
        select(["one"], ["nope"], "The name")


def test_another_users_build_folder_suggests_another(monkeypatch):
    write_kernel("2")
    put("s/.testgen-build/host/testgen-configured.json", "{}")
    if os.getuid() == 0:  # Root may write anywhere.
        monkeypatch.setattr(os, "access", lambda path, mode: "testgen-configured" not in str(path))
    Path("s/.testgen-build/host/testgen-configured.json").chmod(0o444)
    assert "Choose another --build-dir" in cli("run s", status=2)


@pytest.mark.parametrize("lines", [1, 50_000])
def test_a_bad_exit_after_the_last_case_is_seen_however_much_is_printed_first(lines):
    farewell = f"""#include <stdio.h>
#include <unistd.h>
__attribute__((destructor)) static void farewell(void) {{
  for (int i = 0; i < {lines}; ++i) puts("a line that nobody is waiting for");
  fflush(stdout);
  _exit(23);
}}"""
    write_kernel("0", farewell)
    write_suite([tiny_case("fine")], "s")
    output = cli("run s --kernel-source k.c", status=3)
    assert "After its last case, the program exited with status 23." in output
