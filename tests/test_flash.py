"""`testgen flash`, with an empty, halted QEMU machine for a board."""

import re
import shlex
import socket
import sys
import zipfile
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pyocd
import pytest
from debug_servers import openocd, pyocd_gdb_server
from pyocd.core.helpers import ConnectHelper
from pyocd.debug.svd.parser import SVDParser
from qemu_probe import Machine, served_probe

from support import ROOT, SMALL, cli, misbehaving_line, misbehaving_suite, move_expected, shell
from testgen import flash_suite
from testgen.run.boards.pyocd import pyocd_target
from testgen.targets import FOLDER

SERVERS = {"openocd": openocd, "pyocd-gdb": pyocd_gdb_server}
BOARDS = ["microbit", "nrf52840-dk", "nucleo-f429zi", "nucleo-f767zi", "frdm-k64f"]


@pytest.fixture
def connect():
    with ExitStack() as stack:

        def connect(route, console="semihosting", name="microbit"):
            machine = stack.enter_context(closing(Machine(name)))
            options = {"gdb": machine.gdb}
            if route == "pyocd":
                options = {"probe": stack.enter_context(served_probe(machine))}
            elif route in SERVERS:
                options = {"gdb": stack.enter_context(SERVERS[route](machine))}
            return machine, {**options, **({"port": machine.port} if console == "uart" else {})}

        yield connect


def makers_description(svd):
    with zipfile.ZipFile(Path(pyocd.__file__).parent / "debug/svd/svd_data.zip") as archive:
        return SVDParser.for_xml_file(archive.open(f"{svd}.svd")).get_device()


def flags(options):
    return " ".join(f"--{name} {value}" for name, value in options.items())


@pytest.mark.parametrize(
    ("route", "console"),
    [
        ("gdb", "semihosting"),
        ("pyocd", "uart"),
        pytest.param("gdb", "uart", marks=pytest.mark.long),
        pytest.param("pyocd", "semihosting", marks=pytest.mark.long),
    ],
)
def test_results_and_faults_come_back(connect, route, console):
    _, connection = connect(route, console)
    options = misbehaving_suite("s", "faults", "overflows", "hangs", "locks_up", "fine")
    said = []
    run = flash_suite("s", "microbit", say=said.append, **options, **connection)
    assert run.error is None
    assert [result.kind for result in run.results] == [
        "crash",
        "stack-overflow",
        "hang",
        "hang",
        "",
    ]
    assert misbehaving_line("fault") in run.results[0].message
    assert misbehaving_line("hang") in run.results[2].message
    assert run.results[4].cost_unit == "cycles"
    assert re.match(r"Writing .* of microbit \(cortex-m0\) through .*127\.0\.0\.1", said[0])


def test_a_suite_of_several_images_gives_what_run_gives(connect, with_cases_tried_alone):
    _, connection = connect("gdb")
    cli("conv2d --input 1x1x2x2000 --filters 50 --kernel 1 --count 3 --out s")
    move_expected("s", "random_2_int8")
    flashed = cli(f"flash s --board microbit --junit a.xml {flags(connection)}", status=1)
    emulated = cli("run s --target microbit --junit b.xml", status=1)
    assert flashed.count("Writing") == 2
    assert flashed.splitlines()[-1] == emulated.splitlines()[-1] == "2 passed, 1 failed"
    a, b = (re.sub(r'time=".*?"|<property .*', "", Path(f"{n}.xml").read_text()) for n in "ab")
    assert a == b


def test_a_nucleo_image_runs_on_qemus_stm32(connect):
    _, connection = connect("gdb", name="netduinoplus2")
    cli("conv2d --level smoke --dtype float32 --out s")
    assert " 0 failed" in cli(f"flash s --board nucleo-f429zi {flags(connection)}")


def test_any_pyocd_target_takes_its_memory_from_pyocd_and_its_cpu_from_the_chip(connect):
    _, connection = connect("pyocd")
    cli(f"conv2d {SMALL} --out s")
    assert "1 passed" in cli(f"flash s --board nrf51 {flags(connection)}")
    _, connection = connect("gdb", name="netduinoplus2")
    assert "has RAM up to" in cli(f"flash s --board stm32f412xe {flags(connection)}", status=3)
    output = cli(f"flash s --board stm32f429xi {flags(connection)}")
    assert "at 0x08000000 of stm32f429xi (cortex-m4)" in output
    assert "1 passed" in output


@pytest.mark.parametrize("route", ["gdb", "pyocd"])
def test_a_wrong_board_is_refused_before_anything_is_written(connect, route):
    _, connection = connect(route)
    cli(f"conv2d {SMALL} --out s")
    output = cli(f"flash s --board nrf52840-dk {flags(connection)}", status=3)
    assert "Writing" not in output
    assert output.count("\n") == 1


@pytest.mark.parametrize(
    ("route", "console"),
    [
        ("gdb", "semihosting"),
        pytest.param("pyocd", "semihosting", marks=pytest.mark.long),
        ("gdb", "uart"),
    ],
)
def test_a_pulled_cable_keeps_the_results_so_far(connect, route, console):
    machine, connection = connect(route, console)
    options = misbehaving_suite("s", "faults", "fine", "locks_up")
    pull = machine.unplug_uart if console == "uart" else machine.process.kill
    run = flash_suite(
        "s", "microbit", progress=lambda done, _: done == 2 and pull(), **options, **connection
    )
    assert [result.status for result in run.results] == ["failed", "passed", "not run"]
    assert run.exit_status == 3
    assert "cable" in run.error


@pytest.mark.parametrize(
    ("tamper", "status", "summary"),
    [
        (lambda line: b"\xff\0boot " * line.startswith(b"@tg image") + line, 0, "3 passed"),
        (
            lambda line: line.replace(b"1_int8 passed", b"1_int8 pased"),
            3,
            "2 passed, 0 failed, 1 not",
        ),
        (lambda line: bytes(byte ^ 0x55 for byte in line) + b"\n", 3, "never announced itself"),
    ],
    ids=["boot noise", "dropped byte", "wrong baud rate"],
)
def test_a_noisy_serial_line(connect, tamper, status, summary):
    machine, connection = connect("gdb", "uart")
    machine.tamper = tamper
    cli(f"conv2d {SMALL} --count 3 --out s")
    assert summary in cli(
        f"flash s --board microbit --timeout 1 {flags(connection)}", status=status
    )


def test_debug_leaves_the_board_ready_for_the_printed_command(connect):
    _, connection = connect("gdb")
    cli(f"conv2d {SMALL} --out s")
    attach = cli(f"flash s --board microbit --debug {flags(connection)}")
    output = shell(*shlex.split(attach.splitlines()[-1]), "-batch", "-ex", "disconnect")
    assert re.search(r"Breakpoint 1, .*testgen_conv2d", output)


def test_a_vendors_flash_command(connect):
    machine, _ = connect("gdb")
    steps = [f"target remote {machine.gdb}", "load", "monitor system_reset", "detach"]
    command = ["gdb-multiarch", "-batch", "{elf}", *(f"-ex={step}" for step in steps)]
    Path("mine.toml").write_text(f'base = "microbit"\nflash_command = {command}')
    cli(f"conv2d {SMALL} --out s")
    assert "1 passed" in cli(f"flash s --board mine.toml --port {machine.port}")
    # The old image still runs, and its passes must not count for the new one.
    command = ["gdb-multiarch", "-batch", *(f"-ex={step}" for step in steps if step != "load")]
    Path("mine.toml").write_text(f'base = "microbit"\nflash_command = {command}')
    cli(f"flash s --board mine.toml --port {machine.port} --timeout 1", status=3)


@pytest.mark.parametrize(
    ("count", "status", "message"), [(0, 3, "No debug probe"), (2, 2, "Choose one with --probe")]
)
def test_no_probe_or_several(monkeypatch, count, status, message):
    probes = [SimpleNamespace(description="DAPLink", unique_id=str(n)) for n in range(count)]
    monkeypatch.setattr(ConnectHelper, "get_all_connected_probes", lambda **_: probes)
    cli(f"conv2d {SMALL} --out s")
    assert message in cli("flash s --board microbit", status=status)


def test_no_server_no_port_and_no_such_board():
    cli(f"conv2d {SMALL} --out s")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert "Start the server" in cli(f"flash s --board microbit --gdb {address}", status=3)
    assert "Cannot open the serial port" in cli("flash s --board microbit --port absent", status=3)
    assert "Did you mean 'microbit'" in cli("flash s --board mikrobit --build-only", status=2)
    assert "Traceback" not in shell(sys.executable, "-m", "testgen", "flash", "s", status=2)


@pytest.mark.parametrize("board", [*BOARDS, "lpc1768"])
def test_build_only_writes_three_forms_and_leaves_a_kinetis_unlocked(board):
    cli(f"conv2d {SMALL} --out s")
    cli(f"flash s --board {board} --build-only", *["--console", "uart"] * (board in BOARDS))
    images = Path(f"s/.testgen-build/{board}-board/images")
    assert {path.suffix for path in images.iterdir()} == {".elf", ".hex", ".bin"}
    assert (images / "image_1.bin").read_bytes()[0x400:0x410] == b"\xff" * 12 + b"\xfe\xff\xff\xff"


@pytest.mark.parametrize(
    ("board", "svd"),
    [
        ("microbit", "nrf51"),
        ("nrf52840-dk", "nrf52840"),
        ("nucleo-f429zi", "STM32F429x"),
        ("frdm-k64f", "MK64F12"),
    ],
)
def test_register_addresses_are_those_in_the_makers_descriptions(board, svd):
    device = makers_description(svd)
    addresses = {
        (peripheral.name, register.name.replace("_", "")): peripheral.base_address
        + register.address_offset
        for peripheral in device.peripherals
        for register in peripheral.registers
    }
    text = (FOLDER / f"{board}.toml").read_text()
    text = re.sub(r".*when = .*", "", text)  # The SVD is older than the nRF52840's revision 3.
    named = re.findall(r"(?:address|data) = (0x\w+).*# (\w+)\.([\w.]+)", text)
    assert len(named) == len(re.findall(r"(?:address|data) = ", text))
    for address, peripheral, register in named:
        assert addresses[peripheral, re.sub("[_.]", "", register)] == int(address, 16), register


@pytest.mark.parametrize(
    ("chip", "svd"),
    [
        ("k22f", "MK22F51212"),
        ("kl82z7", "MKL82Z7"),
        ("kv11z7", "MKV11Z7"),
        ("kl25z", "MKL25Z4"),
        ("kw41z4", "MKW41Z4"),
        ("ke18f16", "MKE18F16"),
    ],
)
def test_a_kinetis_from_pyocd_has_its_watchdog_stopped_and_no_border_in_its_ram(chip, svd):
    device = makers_description(svd)
    watchdog = {
        peripheral.base_address + register.address_offset
        for peripheral in device.peripherals
        for register in peripheral.registers
        if peripheral.name == "WDOG" or register.name == "COPC"
    }
    target = pyocd_target(chip)
    assert target.setup
    assert {step.address for step in target.setup} <= watchdog
    assert target.ram_start == 0x20000000


def test_other_chips_from_pyocd_get_what_works_from_reset():
    target = pyocd_target("mimxrt1050")
    assert (target.ram_start, target.ram_size) == (0x20000000, 32 << 10)
    assert [step.address for step in pyocd_target("nrf52840").setup] == [0x40000558]


def test_ram_that_openocd_reads_as_zeros_is_not_taken_for_ram(connect):
    _, connection = connect("openocd")
    cli(f"conv2d {SMALL} --out s")
    Path("more.toml").write_text('base = "microbit"\nram_size = "32K"\n')
    assert "has RAM up to" in cli(f"flash s --board more.toml {flags(connection)}", status=3)


@pytest.mark.parametrize("server", SERVERS)
def test_a_real_server_keeps_neither_the_records_nor_a_fault_to_itself(connect, server):
    """Both serve semihosting here, and pyOCD's catches a HardFault."""
    _, connection = connect(server)
    said, options = [], misbehaving_suite("s", "faults", "fine")
    run = flash_suite("s", "microbit", say=said.append, **options, **connection)
    assert run.error is None
    assert misbehaving_line("fault") in run.results[0].message
    assert (run.results[1].status, len(said)) == ("passed", 1)


def test_the_watchdog_is_unlocked_in_time_in_a_debug_build():
    cli(f"conv2d {SMALL} --out s")
    harness = ROOT / "cpp_harness"
    settings = {
        "CMAKE_BUILD_TYPE": "Debug",
        "TESTGEN_TARGET": "frdm-k64f",
        "TESTGEN_HARNESS": harness,
    }
    settings["CMAKE_TOOLCHAIN_FILE"] = harness / "cmake/cortex_m_toolchain.cmake"
    shell("cmake", "-S", "s", "-B", "build", *(f"-D{k}={v}" for k, v in settings.items()))
    shell("cmake", "--build", "build")
    (startup,) = Path("build").rglob("startup.cpp.o*j")
    listing = shell("arm-none-eabi-objdump", "-d", startup).partition("<Reset_Handler>:")[2]
    first, second, *_ = (n for n, line in enumerate(listing.splitlines()) if "strh" in line)
    assert second - first <= 4
