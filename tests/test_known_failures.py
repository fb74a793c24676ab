"""Known failures by meaning, against a kernel whose 1x1 path forgets groups."""

import codecs
import sys
from pathlib import Path

import pytest

from support import ROOT, cli, shell
from testgen import generate

ENTRY = "conv2d: 1x1 filter with groups"
PROGRAM = Path(sys.executable).with_name("testgen")


@pytest.fixture(autouse=True)
def kernels():
    cli("adapter conv2d --out right.c")
    wrong = "first_input = kernel[1] * kernel[2] == 1 ? 0 : channel /"
    Path("wrong.c").write_text(
        Path("right.c").read_text().replace("first_input = channel /", wrong)
    )
    generate("conv2d", "s", dtype="int8")


def run(text, kernel="wrong.c", *options, status=0):
    if text is not None:
        Path("known.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    command = f"run s --runner small --kernel-source {kernel} --known-failures known.txt"
    return cli(command, *options, status=status)


def test_an_entry_covers_only_its_operator_its_targets_and_its_condition():
    for text in (
        ENTRY,
        codecs.BOM_UTF8 + b"# Ours\r\nConv2D ON Host : Groups, 1x1_filter  # Ticket 41\r\n",
        f"{ENTRY}\n".encode("utf-16"),
        "conv2d: groups",
        "*: all",
        "*",
    ):
        assert "failed as known" in run(text)
    for text in ("add: groups", "conv2d on riscv32*: groups", "conv2d: groups and a stride"):
        assert "FAILED" in run(text, status=1)
    assert "known.txt:2: 'gruops' is not a feature" in run("\nconv2d: gruops", status=2)

    generate("conv2d", "s", dtype="int8", seed=5, level="thorough")
    assert "failed as known" in run(ENTRY)


def test_a_mended_kernel_fails_once_for_each_entry():
    assert run("*1x1*", "right.c", status=1).count("passes now") == 1
    assert "1 failed" in run(ENTRY, "right.c", status=1)


def test_an_update_keeps_comments_and_writes_conditions():
    update = "--update-known-failures"
    run("# Agreed in review.\nconv2d: not groups  # Mended long ago\n", "wrong.c", update)
    comments = ["# Agreed in review.", "# Mended long ago"]
    entry = "conv2d on host: 1x1-filter and groups"
    assert Path("known.txt").read_text().splitlines() == [*comments, entry]
    run(None)
    run(None, "right.c", update)
    assert Path("known.txt").read_text().splitlines() == comments


def test_an_update_after_a_failed_build_loses_nothing():
    Path("broken.c").write_text("int testgen_conv2d(")
    run(ENTRY, "broken.c", "--update-known-failures", status=3)
    assert Path("known.txt").read_text() == ENTRY


def test_ctest_takes_the_same_file():
    Path("known.txt").write_text(ENTRY)
    failing = [line.split()[-1] for line in cli("known-failures known.txt s").splitlines()]
    assert len(failing) > 5
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(mine C)\nenable_testing()\n"
        f"include({ROOT}/cpp_harness/cmake/Testgen.cmake)\n"
        "testgen_add_suite(s KERNEL_SOURCES wrong.c KNOWN_FAILURES known.txt)\n"
    )
    ctest = ["ctest", "--test-dir", "build", "-R", "groups"]
    shell(
        "cmake", "-B", "build", "-GNinja", "-DTESTGEN_RUNNER=small", f"-DTESTGEN_PROGRAM={PROGRAM}"
    )
    shell("cmake", "--build", "build")
    assert f"s.{failing[0]} (Skipped)" in shell(*ctest)

    Path("known.txt").write_text(f"{failing[0]}\n")
    Path("wrong.c").write_text(Path("right.c").read_text())
    shell("cmake", "--build", "build")
    assert f"s.{failing[0]} (Failed)" in shell(*ctest, status=8)
