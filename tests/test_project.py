"""The checkout, the wheel and the CMake interface."""

import os
import runpy
import shutil
import site
import sys
from pathlib import Path

import pytest

from support import ROOT, SMALL, cli, contents, move_expected, shell

NEEDED = ("testgen", "templates", "cpp_harness", "generated/example")


def copy_checkout(folder):
    for name in NEEDED:
        ignored = shutil.ignore_patterns("__pycache__", ".testgen-*")
        shutil.copytree(ROOT / name, Path(folder, name), ignore=ignored)
    for path in ROOT.iterdir():
        if path.is_file() and path.name != ".git":
            shutil.copy(path, folder)


def test_committed_generated_files_are_current():
    runpy.run_path(str(ROOT / "scripts/regenerate"))["regenerate"](Path("fresh"))
    for name, content in contents("fresh").items():
        assert (ROOT / name).read_bytes() == content, f"{name} is stale: run scripts/regenerate"
    example = contents(ROOT / "generated/example")
    assert example.keys() == contents("fresh/generated/example").keys()
    assert sum(map(len, example.values())) < 50_000


def test_cmake_alone_builds_every_suite_and_skips_those_without_a_runtime():
    copy_checkout("clone")
    cli(f"conv2d {SMALL} --runtime tflm --out clone/generated/other")
    shutil.rmtree("clone/testgen")
    shell("cmake", "-B", "build", cwd="clone")
    shell("cmake", "--build", "build", cwd="clone")
    output = shell("ctest", "--test-dir", "build", cwd="clone")
    assert output.count("   Passed") == 4
    assert "example.random_0_int4 " in output
    assert "other.random_0_int8 (Skipped)" in output

    move_expected("clone/generated/example", "random_0_int4")
    shell("cmake", "--build", "build", cwd="clone")
    assert "example.random_0_int4 (Failed)" in shell("ctest", "--test-dir", "clone/build", status=8)


def test_a_users_project_with_a_copied_harness_and_no_googletest():
    cli("harness --copy third_party/testgen")
    cli("harness --copy third_party/testgen")
    cli(f"conv2d {SMALL} --out suites/conv")
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(mine C CXX)\nenable_testing()\n"
        "include(third_party/testgen/cmake/Testgen.cmake)\n"
        "testgen_add_suite(suites/conv NAME mine)\n"
    )
    shell("cmake", "-B", "build", "-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON")
    assert "runner/small" in shell("cmake", "--build", "build")
    assert "mine.random_0_int8 ...............   Passed" in shell("ctest", "--test-dir", "build")


@pytest.mark.parametrize("language", ["C", "CXX"])
def test_a_project_of_one_language_builds_each_configuration_apart(language):
    cli("adapter conv2d")
    cli(f"conv2d {SMALL} --out conv")
    with Path("my_conv.c").open("a") as kernel:
        kernel.write("#if defined(__OPTIMIZE__) != defined(NDEBUG)\n#error\n#endif\n")
    Path("CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.21)\nproject(mine {language})\nenable_testing()\n"
        f"include({ROOT}/cpp_harness/cmake/Testgen.cmake)\n"
        "testgen_add_suite(conv KERNEL_SOURCES my_conv.c)\n"
    )
    cross = [
        "--toolchain",
        ROOT / "cpp_harness/cmake/toolchain.cmake",
        "-DTESTGEN_TARGET=mps2-an386",
    ]
    options = cross if language == "C" else ["-DTESTGEN_RUNNER=small"]
    shell("cmake", "-B", "build", "-G", "Ninja Multi-Config", *options)
    for configuration in ("Debug", "Release"):
        shell("cmake", "--build", "build", "--config", configuration)
    for configuration in ("Debug", "Release"):
        output = shell("ctest", "--test-dir", "build", "-V", "-C", configuration)
        assert "100% tests passed" in output
        assert f"/{configuration}/" in output


def test_copying_the_harness_spares_a_users_file():
    Path("cmake").mkdir()
    Path("cmake/Testgen.cmake").write_text("mine")
    cli("harness --copy .", status=2)
    assert contents(".") == {"cmake/Testgen.cmake": b"mine"}


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_install_runs_the_main_job_outside_the_checkout(route):
    copy_checkout("clone")
    if route == "wheel":
        shell(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", "clone")
        (source,) = Path("dist").glob("*.whl")
    else:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
            shell("git", *command, cwd="clone")
        source = f"git+{Path('clone').resolve().as_uri()}"
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    shell(*pip, "--no-index", "--target", "installed", source)
    shutil.rmtree("clone")

    # -S keeps the editable install of this checkout off the path.
    path = os.pathsep.join([str(Path("installed").resolve()), *site.getsitepackages()])
    command = [sys.executable, "-S", "installed/bin/testgen"]
    environment = {**os.environ, "PYTHONPATH": path}
    assert "installed/testgen/cpp_harness" in shell(*command, "harness", env=environment)
    job = f"conv2d {SMALL} --run --runner small".split()
    assert "1 passed, 0 failed" in shell(*command, *job, env=environment)


def test_list_and_doctor(monkeypatch):
    assert "utensor-symquant" in cli("list")
    assert "found    CMake" in cli("doctor")
    monkeypatch.setenv("PATH", "nowhere")
    assert "apt-get install cmake" in cli("doctor", status=3)
