"""`testgen report`, on the console of firmware that has its own `main`."""

import json
import os
import threading
import tty
from pathlib import Path

import pytest

from support import ROOT, cli, shell
from testgen import generate, report_log, run_suite

FIRMWARE = ROOT / "tests/data/own_firmware.c"
FLAGS = "-mthumb -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16 -O1"
CRASH = "if (call->input.shape[0] == 3) __builtin_trap();"


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    """A folder with a suite, a kernel that crashes on one case and is wrong on some, and a log."""
    folder = tmp_path_factory.mktemp("device")
    generate("conv2d", folder / "s", level="smoke", dtype="int8")
    cli("adapter conv2d --out", kernel := folder / "mine.c")
    head, brace, body = kernel.read_text().partition("const testgen_conv2d_params* params) {")
    kernel.write_text(f"{head}{brace}{CRASH}{body}".replace("params->dilation[0]", "1"))
    (folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(firmware C CXX)
        include({ROOT}/cpp_harness/cmake/Testgen.cmake)
        testgen_add_suite(s OWN_MAIN WORKSPACE_BYTES 65536 KERNEL_SOURCES {kernel})
        add_executable(firmware {FIRMWARE})
        target_link_options(firmware PRIVATE --specs=rdimon.specs -Wl,--section-start=.vectors=0)
        target_link_libraries(firmware testgen_s)""")
    settings = {"SYSTEM_NAME": "Generic", "TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY"}
    settings |= {"C_COMPILER": "arm-none-eabi-gcc", "CXX_COMPILER": "arm-none-eabi-g++"}
    settings |= {"C_FLAGS": FLAGS, "CXX_FLAGS": FLAGS}
    shell("cmake", "-B", "build", *(f"-DCMAKE_{k}={v}" for k, v in settings.items()), cwd=folder)
    shell("cmake", "--build", "build", "--parallel", 2, cwd=folder)
    qemu = "qemu-system-arm -machine mps2-an386 -display none -semihosting -serial file:console.log"
    shell("timeout", 60, *qemu.split(), "-kernel", "build/firmware", cwd=folder, status=1)
    return folder


def verdicts(run):
    return {result.name: (result.status, result.kind) for result in run.results}


def reported(device, edit):
    Path("edited.log").write_bytes(edit((device / "console.log").read_bytes()))
    return report_log(device / "s", "edited.log")


def test_a_log_with_a_crash_gives_what_run_gives(device):
    logged = report_log(device / "s", device / "console.log")
    run = run_suite(device / "s", "mps2-an386", kernel_sources=device / "mine.c")
    assert verdicts(logged) == verdicts(run)
    assert {result.kind for result in logged.failures} == {"crash", "wrong-values"}
    assert logged.exit_status == 1
    assert logged.results[-1].status == "passed"
    wrong = [
        [(f.cases, f.cause, f.fault) for f in each.findings if "three_batches_int8" not in f.cases]
        for each in (logged, run)
    ]
    assert wrong[0] == wrong[1] != []
    assert "panic: hard fault" in next(r for r in logged.failures if r.kind == "crash").message
    assert {result.cost_unit for result in logged.measured} == {"cycles"}
    assert max(result.cost for result in logged.measured) > 0


def test_the_command_writes_the_reports_and_takes_known_failures(device):
    job = f"report {device}/s {device}/console.log --junit r.xml --html r.html --json r.json"
    assert "Finding 1 of" in cli(job, status=1)
    assert "three_batches_int8" in Path("r.xml").read_text()
    assert "three_batches_int8" in Path("r.html").read_text()
    assert "three_batches_int8" in json.dumps(json.loads(Path("r.json").read_text()))
    failures = report_log(device / "s", device / "console.log").failures
    Path("known.txt").write_text("\n".join(result.name for result in failures))
    cli(f"{job} --known-failures known.txt")


def as_a_terminal_saves_it(log):
    lines = (b"[12:00:01.5] \x1b[0;32m" + line + b"\x1b[0m \r\n" for line in log.splitlines())
    return b"\x00\xf8\x80ets Jun  8 rst:0x1\r\n" + b"".join(lines)


@pytest.mark.parametrize(
    "edit",
    [as_a_terminal_saves_it, lambda log: log.decode().encode("utf-16"), lambda log: log * 2],
)
def test_noise_does_no_harm(device, edit):
    assert verdicts(reported(device, edit)) == verdicts(reported(device, bytes))


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda log: log.replace(b"end relu_int8 passed", b"end relu_int8 pased"), "were lost"),
        (lambda log: log.partition(b"@tg end relu_int8")[0], "It ends during relu_int8"),
    ],
)
def test_a_missing_case_is_never_a_pass(device, edit, words):
    run = reported(device, edit)
    assert (run.exit_status, verdicts(run)["relu_int8"][0]) == (3, "not run")
    assert words in run.error


def test_a_log_of_something_else_is_refused(device):
    generate("conv2d", "other", level="smoke", dtype="int8", seed=1)
    assert "is of another suite" in cli("report other", device / "console.log", status=2)
    Path("empty.log").write_text("[  PASSED  ] 27 tests.\n")
    assert "none of testgen's records" in cli("report other empty.log", status=2)
    assert "No such file" in cli("report other absent.log", status=2)


def test_a_serial_port_is_read_until_the_run_ends(device, monkeypatch):
    from testgen.run.boards.serial_port import SerialPort

    ours, theirs = os.openpty()
    tty.setraw(theirs)
    log, opened = (device / "console.log").read_bytes(), SerialPort.__init__

    def start_the_device_once_it_is_open(*arguments):
        opened(*arguments)
        threading.Thread(target=os.write, args=(ours, log), daemon=True).start()

    monkeypatch.setattr(SerialPort, "__init__", start_the_device_once_it_is_open)
    assert verdicts(report_log(device / "s", os.ttyname(theirs))) == verdicts(
        reported(device, bytes)
    )
