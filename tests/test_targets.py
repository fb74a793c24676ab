"""`testgen run --target`, under QEMU."""

import re
import shlex
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from support import (
    MISBEHAVING,
    ROOT,
    SMALL,
    cli,
    manifest,
    misbehaving_line,
    misbehaving_suite,
    move_expected,
    shell,
    tiny_case,
)
from testgen import generate, run_suite, write_suite
from testgen.resources import HARNESS

MACHINES = [
    "microbit",
    "mps2-an385",
    "mps2-an386",
    "netduinoplus2",
    "mps2-an500",
    "mps2-an505",
    "mps3-an547",
    "riscv32",
    "riscv32-vector",
]


@pytest.mark.parametrize(
    ("machine", "level"),
    [
        *((machine, "smoke") for machine in MACHINES),
        ("mps2-an386", "default"),
        *(
            pytest.param(machine, "default", marks=pytest.mark.long)
            for machine in MACHINES
            if machine != "mps2-an386"
        ),
    ],
)
def test_a_suite_passes_but_for_one_corrupted_value(machine, level, conv2d_suite):
    cases = manifest(conv2d_suite(level))["cases"]
    move_expected("s", "same_padding_int16")
    run = run_suite("s", machine)
    (failure,) = run.failures
    assert (run.exit_status, failure.name) == (1, "same_padding_int16")
    with np.load("s/vectors.npz") as vectors:
        assert np.array_equal(failure.observed, vectors[f"{failure.name}/output"])
    assert run.counts["passed"] + run.counts["skipped"] == len(cases) - 1
    assert run.counts["passed"] >= 0.8 * len(cases)
    assert {result.cost_unit for result in run.measured} == {"instructions"}
    assert len(run.measured) == run.counts["passed"]


def test_no_output_is_lost_while_testgen_is_too_busy_to_read_it():
    write_suite([tiny_case(f"{'long' * 40}_{number}") for number in range(200)], "s")
    run = run_suite("s", "mps2-an385", progress=lambda done, _: time.sleep(2 * (done == 1)))
    assert (run.error, run.counts) == (None, {"passed": 200})


@pytest.mark.parametrize("machine", MACHINES)
def test_faults_are_reported_against_their_case_and_the_run_goes_on(machine):
    options = misbehaving_suite("s", "faults", "overflows", "hangs", "aborts", "fine")
    faults, overflows, hangs, aborts, fine = run_suite(
        "s", machine, console="uart", **options
    ).results
    assert (faults.kind, overflows.kind, hangs.kind) == ("crash", "stack-overflow", "hang")
    assert misbehaving_line("fault") in faults.message
    assert misbehaving_line("hang") in hangs.message
    assert "abort() was called, in a call from" in aborts.message
    assert fine.status == "passed"


@pytest.mark.parametrize("machine", ["microbit", "mps2-an386", "mps3-an547", "riscv32"])
def test_a_kernel_that_damages_the_harness_fails_and_the_run_goes_on(machine):
    options = misbehaving_suite("s", "overruns", "clobbers", "fine")
    run = run_suite("s", machine, **options)
    overruns, clobbers, fine = run.results
    assert (overruns.kind, clobbers.kind, fine.status) == ("stray-write", "state-changed", "passed")
    assert "overwrote the stack" in overruns.message
    assert "callee-saved register" in clobbers.message
    assert run.error is None


def test_a_failed_link_shows_the_linkers_reason():
    write_suite([tiny_case("one")], "s")
    Path("mine.c").write_text(
        '#include "testgen/operators.h"\n'
        "testgen_status kernel(void);\n"
        "testgen_status testgen_conv2d(const testgen_call* c, const testgen_conv2d_params* p) {\n"
        "  return c && p ? kernel() : TESTGEN_REFUSED;\n}\n"
    )
    Path("kernel.c").write_text("int kernel(void) { return 0; }\n")
    run = "run s --runner small --kernel-source mine.c"
    assert "undefined reference to `kernel'" in cli(f"{run} --target mps2-an385", status=3)
    hard_float = "arm-none-eabi-gcc -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16"
    for compiler, targets in (("cc", ["mps2-an385"]), (hard_float, ["mps2-an385", "host"])):
        shell(*compiler.split(), "-c", "kernel.c")
        shell("ar", "rcs", "libkernel.a", "kernel.o")
        for target in targets:
            output = cli(f"{run} --library libkernel.a --target {target}", status=3)
            assert "built for another CPU or float ABI" in output


@pytest.mark.parametrize("machine", ["mps2-an386", "mps3-an547", "riscv32"])
def test_a_write_near_null_faults_though_qemus_flash_is_writable(machine):
    write_suite([tiny_case("writes", 6)], "s")
    (result,) = run_suite("s", machine, kernel_sources=MISBEHAVING, defines="TURNS=1").results
    assert misbehaving_line("write near NULL") in result.message


def test_a_hang_with_interrupts_off_is_ended_from_outside():
    options = misbehaving_suite("s", "locks_up", "fine")
    assert [result.kind for result in run_suite("s", "mps2-an386", **options).results] == [
        "hang",
        "",
    ]


@pytest.mark.parametrize("machine", ["microbit", "netduinoplus2", "mps3-an547", "riscv32"])
def test_instruction_counts_are_exact_across_many_wraps_of_the_counter(machine):
    write_suite([tiny_case(f"turns_{n}", 9 + n) for n in (1, 2, 30)], "s")
    run = run_suite("s", machine, kernel_sources=MISBEHAVING, defines="TURNS=250001")
    for result, times in zip(run.results, (1, 2, 30), strict=True):
        # The compiler may put an instruction or two of its own between the marks.
        assert result.cost - 2 * 250001 * times == run.results[0].cost - 2 * 250001 in range(4)


def test_a_baseline_shows_the_change_in_cost():
    write_suite([tiny_case("a", 10), tiny_case("b", 11)], "s")
    run = f"run s --target mps2-an386 --kernel-source {MISBEHAVING} --baseline costs.json"
    assert "Saved the costs" in cli(f"{run} --define TURNS=10000")
    saved = Path("costs.json").read_bytes()
    assert "Still right, and 12% fewer instructions" in cli(f"{run} --define TURNS=8800")
    write_suite([tiny_case("a", 10), tiny_case("b", 12)], "s")
    assert "The baseline lacks 1 case, or has other data" in cli(f"{run} --define TURNS=8800")
    assert Path("costs.json").read_bytes() == saved
    assert "not a baseline" in cli("run s --target microbit --baseline s/manifest.json", status=2)
    assert "is not a baseline" in cli(
        "run s --target microbit --save-baseline s/vectors.npz", status=2
    )


def test_large_suites_are_split_and_large_cases_skipped_with_their_sizes():
    def cases(name, **shape):
        made = generate("conv2d", "scratch", kernel=1, **shape).cases
        return [replace(case, name=f"{name}_{case.name}") for case in made]

    write_suite(
        [
            *cases("fits", input="1x1x1x2000", filters=30, count=7),
            *cases("flash", input="1x1x1x2000", filters=140),
            *cases("ram", input="1x100x100x1", filters=2),
        ],
        "s",
    )
    *fits, flash, ram = run_suite("s", "microbit").results
    assert [result.status for result in fits] == ["passed"] * 7
    assert len(list(Path("s/.testgen-build/microbit").glob("*.elf"))) == 4
    assert re.fullmatch(
        r"It needs about 28\d{4} bytes of flash, and about 2\d{5} .*", flash.message
    )
    assert re.fullmatch(r"It needs .* of RAM \(output 20000\), and 1\d{4} are free.", ram.message)
    assert cli("run s --target microbit --only fits --only ram --fail-on-skip", status=1)


def test_the_small_runner_fits_24k_of_flash_and_3k_of_ram_with_no_heap():
    # Output on a stack of 1,528 bytes shows that this is enough, for the longest report too.
    Path("tight.toml").write_text('base = "microbit"\nstack_size = 1528\n')
    for case in generate("conv2d", input="1x3x3x1", filters=1, dtype="float32,int16,int8").cases:
        write_suite([case.with_output(case.output.data // 2)], "s")
        (failure,) = run_suite("s", "tight.toml").failures
        assert failure.kind == "wrong-values"
    image = "s/.testgen-build/tight/testgen_suite_1.elf"
    text, data, bss = map(int, shell("arm-none-eabi-size", image).split()[6:9])
    assert text + data < 24_000
    assert data + bss < 3 * 1024
    assert not re.search(r"malloc|sbrk", shell("arm-none-eabi-nm", image))


def test_googletest_and_the_small_runner_give_the_same_verdicts(with_cases_tried_alone):
    options = misbehaving_suite("s", "faults", "fine", "hangs")
    cases = [*(tiny_case(name, v) for name, v in (("faults", 1), ("fine", 9), ("hangs", 3)))]
    write_suite([*cases, tiny_case("wrong", 7).with_output(np.int8([[[[1]]]]))], "s")
    printed = []
    for runner in ("small", "gtest"):
        run = run_suite("s", "mps2-an386", runner=runner, **options)
        assert [result.kind for result in run.results] == ["crash", "", "hang", "wrong-values"]
        image = "s/.testgen-build/mps2-an386/testgen_suite_1.elf"
        assert ("testing::internal::UnitTestImpl" in shell("nm", "-C", image)) == (
            runner == "gtest"
        )
        qemu = "qemu-system-arm -M mps2-an386 -nographic -semihosting -icount shift=8 -kernel"
        output = shell(*qemu.split(), image, status=1).partition("[  PASSED  ]")[0]
        printed.append(re.findall(r"^\[[ A-Z]+\] [\w.]+", output, re.M))
    assert printed[0] == printed[1]
    assert len(printed[0]) == 8


def test_paths_with_spaces_and_accents():
    assert "1 passed" in cli(f"conv2d {SMALL} --run --target mps2-an385 --out", "mon modèle/s")


def test_standalone_suites_run_on_a_target_that_has_a_cpp_library():
    run = f"conv2d {SMALL} --standalone --run --target"
    assert "1 passed" in cli(run, "mps2-an385")
    assert "need a C++ library" in cli(run, "riscv32", status=2)


def test_a_second_run_builds_nothing():
    cli(f"conv2d {SMALL} --out s --run --target mps2-an386")
    built = [*Path("s").rglob("*.obj"), *Path("s").rglob("*.elf")]
    times = [path.stat().st_mtime_ns for path in built]
    cli(f"conv2d {SMALL} --out s --run --target mps2-an386")
    assert [path.stat().st_mtime_ns for path in built] == times != []


def test_presets_and_ctest_need_no_python():
    for name in ("cpp_harness", "generated/example"):
        shutil.copytree(ROOT / name, name, ignore=shutil.ignore_patterns(".testgen-*"))
    for name in ("CMakeLists.txt", "CMakePresets.json"):
        shutil.copy(ROOT / name, ".")
    cli("conv2d --input 1x1x1x2000 --filters 60 --kernel 1 --count 2 --out generated/split")
    cli("conv2d --input 1x1x1x2000 --filters 140 --kernel 1 --out generated/huge")
    move_expected("generated/example", "random_0_int4")
    shell("cmake", "--preset", "microbit")
    shell("cmake", "--build", "--preset", "microbit")
    output = shell("ctest", "--preset", "microbit", status=8)
    assert output.count("   Passed") == 5
    assert "example.random_0_int4 (Failed)" in output
    assert "huge.random_0_int8 (Skipped)" in output


@pytest.mark.parametrize("target", ["mps2-an386", "riscv32", "host"])
def test_debug_prints_a_command_that_stops_before_the_kernel(target):
    cli(f"conv2d {SMALL} --count 2 --out s")
    assert "takes one case" in cli(f"run s --target {target} --debug", status=2)
    options = f"run s --target {target} --only random_1_int8 --debug --runner small".split()
    command = [sys.executable, "-u", "-m", "testgen", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as waiting:
        attach = shlex.split(next(line for line in waiting.stdout if "-ex" in line))
        # QEMU may quit before it answers the kill, and gdb then exits with 1.
        output = shell(*attach, "-batch", "-ex=print call->input.shape", "-ex=kill", status=None)
        assert waiting.wait(30) == 0
    assert re.search(r"Breakpoint 1, .*testgen_conv2d", output)
    assert "{1, 4, 5, 3, 0, 0}" in output


def test_a_users_target_with_its_own_toolchain_startup_linker_script_and_launcher():
    Path("chip").mkdir()
    Path("chip/toolchain.cmake").write_text(
        "set(CMAKE_SYSTEM_NAME Generic)\nset(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)\n"
        "set(CMAKE_C_COMPILER arm-none-eabi-gcc)\nset(CMAKE_CXX_COMPILER arm-none-eabi-g++)\n"
    )
    Path("chip/start.S").write_text(
        '.syntax unified\n.section .boot, "a"\n.word 0x20010000, reset, 0, HardFault_Handler\n'
        ".fill 11, 4, 0\n.word SysTick_Handler\n.text\n.thumb_func\n.global reset\nreset: bl main\n"
    )
    Path("chip/chip.ld").write_text(
        "MEMORY { rom : ORIGIN = 0, LENGTH = 64K  sram : ORIGIN = 0x20000000, LENGTH = 64K }\n"
        "SECTIONS { .text : { KEEP(*(.boot)) *(.text* .rodata*) } > rom\n"
        ".data : { *(.data*) *(.bss*) } > sram }\n"
    )
    Path("chip/chip.toml").write_text("""
        cpu = "Cortex-M3"
        flash_start = 0
        flash_size = "64K"
        ram_start = "0x2000_0000"
        ram_size = "64 KiB"
        toolchain_file = "toolchain.cmake"
        flags = "-mthumb -mcpu=cortex-m3 -fno-exceptions"
        link_flags = ["-nostartfiles", "--specs=nano.specs"]
        startup = "start.S"
        linker_script = "chip.ld"
        launch = "qemu-system-arm -M mps2-an385 -nographic -semihosting -kernel {elf}"
    """)
    cli("conv2d --level smoke --dtype int8,int16 --out s")
    output = cli("run s --target chip/chip.toml")
    assert "cycles" in output
    assert len(list(Path("s/.testgen-build/chip").glob("*.elf"))) > 1


def test_a_launcher_that_ends_early_is_no_pass():
    cli(f"conv2d {SMALL} --out s")
    Path("quiet.toml").write_text('base = "mps2-an385"\nlaunch = "echo [  PASSED  ] 1 test."')
    output = cli("run s --target quiet.toml", status=3)
    assert "never announced itself" in output
    assert "0 passed, 0 failed, 1 not run" in output


def test_cases_run_from_a_users_own_main():
    cli(f"conv2d {SMALL} --count 2 --out s")
    move_expected("s", "random_1_int8")
    Path("main.c").write_text(
        '#include <stdio.h>\n#include "testgen/own_main.h"\n'
        "static void send(const char* text, size_t length) { fwrite(text, 1, length, stdout); }\n"
        "int main(void) { return testgen_run_all(send); }\n"
    )
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(firmware C CXX)
        include({HARNESS}/cmake/Testgen.cmake)
        testgen_add_suite(s OWN_MAIN WORKSPACE_BYTES 4096)
        add_executable(firmware main.c)
        target_link_libraries(firmware testgen_s)""")
    shell("cmake", "-B", "build")
    shell("cmake", "--build", "build")
    output = shell("build/firmware", status=1)
    assert "[       OK ] Conv2D.random_0_int8" in output
    assert "[  FAILED  ] Conv2D.random_1_int8" in output


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('base = "microbit"\nram_sise = 1', "Did you mean 'ram_size'"),
        ('cpu = "cortex-m4"', "It needs flash_start"),
        ('base = "microbit"\nram_size = "lots"', 'such as 0x20000000 or "256K"'),
        ('base = "microbit"\nram_start = 0', "overlap"),
        ('base = "microbit"\nstartup = "absent.c"', "absent.c is not one"),
        ('base = "microbit"\nsetup = [{ adress = 1 }]', "In setup: Unknown key 'adress'"),
        ("cpu = cortex-m4", "not valid TOML"),
        ('base = "frdm-k64f"', "has no emulator"),
    ],
)
def test_a_bad_target_file_gets_one_line(text, message):
    cli(f"conv2d {SMALL} --out s")
    Path("t.toml").write_text(text)
    output = cli("run s --target t.toml", status=2)
    assert message in output
    assert output.count("\n") == 1


def test_target_files_as_windows_saves_them():
    expected = cli("harness --target nucleo-f429zi")
    text = (ROOT / "testgen/targets/nucleo-f429zi.toml").read_text().replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        Path("t.toml").write_bytes(text.replace("ram_size", "RAM-Size").encode(encoding))
        assert cli("harness --target t.toml") == expected
