"""What is particular to RISC-V and Clang. The tests of targets and misdeeds cover the rest."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from support import ROOT, SMALL, cli, codes, misbehaving_suite, shell
from testgen import Reshape, run_suite, write_suite

VECTOR_COPY = ROOT / "tests/data/vector_copy.c"
COPY = [ROOT / "tests/data/copy_adapter.c", ROOT / "tests/data/copy_with_paths.c"]


def write_copies(*lengths):
    rows = {size: codes([np.arange(size) * 7 % 101]) for size in lengths}
    write_suite([Reshape((size,)).case(f"bytes_{size}", rows[size]) for size in rows], "s")


def run_vectors(*defines, **options):
    run = run_suite("s", "riscv32-vector", kernel_sources=VECTOR_COPY, defines=defines, **options)
    return run.results


def test_the_vector_length_changes_the_cost_and_exposes_a_fixed_step():
    write_copies(640)
    (short,), (long,) = (run_vectors(vector_length=bits) for bits in (None, 1024))
    assert (short.status, long.status) == ("passed", "passed")
    assert short.cost > 3 * long.cost
    verdicts = [run_vectors("STEPS_BY_16", vector_length=bits)[0].status for bits in (None, 1024)]
    assert verdicts == ["passed", "failed"]


@pytest.mark.parametrize(
    ("mistake", "kind"),
    [("LOADS_WHOLE_VECTORS", "stray-read"), ("COUNTS_ON_THE_TAIL", "wrong-values")],
)
def test_lanes_past_the_length_are_watched(mistake, kind):
    write_copies(32, 33)
    whole, with_a_tail = run_vectors(mistake)
    assert (whole.kind, with_a_tail.kind) == ("", kind)
    assert ("agnostic policy" in with_a_tail.finding.cause) == (mistake == "COUNTS_ON_THE_TAIL")


@pytest.mark.parametrize("target", ["microbit", "mps3-an547", "riscv32"])
def test_clang_is_a_cross_compiler_too(target):
    options = misbehaving_suite("s", "faults", "overflows", "fine")
    run = run_suite("s", target, compiler="clang", **options)
    assert [result.kind for result in run.results] == ["crash", "stack-overflow", ""]
    assert "misbehaving_kernel.c:" in run.results[0].message
    assert b"clang version" in Path(f"s/.testgen-build/{target}/testgen_suite_1.elf").read_bytes()


@pytest.mark.parametrize("target", ["riscv32", "riscv32-vector"])
def test_coverage_and_suspects(target, with_suspects):
    write_copies(*range(1, 13), 14)
    sources = " ".join(f"--kernel-source {path}" for path in COPY)
    cli(
        f"run s --target {target} {sources} --define BROKEN --coverage c.info --json r.json",
        status=1,
    )
    lines = COPY[1].read_text().splitlines()
    never, bug = (
        next(n for n, line in enumerate(lines, 1) if f"/* {comment} */" in line)
        for comment in ("never", "first bug")
    )
    assert f"DA:{never},0\n" in Path("c.info").read_text().partition(f"SF:{COPY[1]}")[2]
    findings = json.loads(Path("r.json").read_text())["findings"]
    first = next(each for each in findings if "bytes_2" in each["cases"])
    assert bug in [each["line"] for each in first["suspects"][:3]]


def test_a_hunt_finds_and_shrinks_a_vector_kernels_mistake():
    output = cli(
        f"hunt reshape --dtype int8 --target riscv32-vector --vector-length 256 --cases 60 "
        f"--kernel-source {VECTOR_COPY} --define STEPS_BY_16 --out found",
        status=1,
    )
    shapes = [
        case["tensors"]["input"]["shape"]
        for case in json.loads(next(Path("found").rglob("manifest.json")).read_text())["cases"]
    ]
    assert min(map(np.prod, shapes)) == 33, output


def test_a_target_file_takes_an_instruction_set_and_a_small_flash_splits_images():
    Path("c3.toml").write_text('base = "riscv32"\ncpu = "RV32IMC"\nflash_size = "128K"')
    cli("conv2d --input 1x1x1x2000 --filters 30 --kernel 1 --count 3 --out s")
    assert "3 passed" in cli("run s --target c3.toml")
    assert len(list(Path("s/.testgen-build/c3").glob("*.elf"))) == 3


def test_the_presets_need_no_python():
    for name in ("cpp_harness", "generated/example"):
        shutil.copytree(ROOT / name, name, ignore=shutil.ignore_patterns(".testgen-*"))
    for name in ("CMakeLists.txt", "CMakePresets.json"):
        shutil.copy(ROOT / name, ".")
    shell("cmake", "--preset", "riscv32-vector")
    shell("cmake", "--build", "--preset", "riscv32-vector")
    assert shell("ctest", "--preset", "riscv32-vector").count("   Passed") == 4


@pytest.mark.parametrize(
    ("options", "file", "message"),
    [
        ("--target riscv32-vector --vector-length 64", "", "128, 256, 512 or 1024"),
        ("--target riscv32 --vector-length 256", "", "not riscv32."),
        ("--vector-length 256", "", "not for the host"),
        ("--compiler clang", "", "set CC and CXX"),
        ("--target riscv32 --compiler icc", "", "gcc, clang"),
        ("--target riscv32 --runner gtest", "", "need a C++ library"),
        ("--target t.toml", 'base = "riscv32"\ncpu = "rv64gc"', "such as rv32imac"),
        ("--target t.toml", 'base = "riscv32"\nfpu = "auto"', "fpu is for Cortex-M"),
        ("--target t.toml", 'base = "riscv32"\nabi = "ilp32d"', "cannot have the ABI"),
        ("--target t.toml", 'base = "microbit"\nclint = 0', "clint is for RISC-V"),
    ],
)
def test_bad_choices_get_one_line(options, file, message):
    cli(f"conv2d {SMALL} --out s")
    Path("t.toml").write_text(file)
    output = cli(f"run s {options}", status=2)
    assert message in output
    assert output.count("\n") == 1
