"""`--framework unity`. What runs is linked to a built Unity from TESTGEN_RUNTIMES."""

from pathlib import Path

import pytest

from support import WARNINGS, cli, runtime_root, shell
from testgen import generate, write_suite
from testgen.ops import OPERATORS
from testgen.resources import HARNESS

C99 = ["-std=c99", *WARNINGS.split()]
STORE = "*output++ = (int8_t)code;"
START = "/* Replace from here. */"


def unity_options():
    root = runtime_root("unity")
    return [f"-I{root}/include", root / "lib/libunity.a", "-lm"]


def run_with(old="", new="", *flags, status):
    options = unity_options()
    cli("conv2d --dtype int8 --level smoke --framework unity --out s")
    cli("adapter conv2d")
    Path("my_conv.c").write_text(Path("my_conv.c").read_text().replace(old, new, 1))
    shell("cc", *C99, *flags, "-Is", *Path("s").glob("*.c"), "my_conv.c", *options, "-o", "tests")
    return shell("./tests", status=status)


def test_the_suite_has_no_cpp_and_run_says_how_to_use_it():
    cli("conv2d --level smoke --framework unity --out s")
    assert {path.suffix for path in Path("s").rglob("*.*")} == {".c", ".h", ".txt", ".json", ".npz"}
    shell("cc", *C99, "-fsyntax-only", "-Is", "s/testgen_compare.c")
    assert "your own build runs it" in cli("run s", status=2)


def test_a_right_kernel_passes():
    assert "27 Tests 0 Failures 0 Ignored" in run_with(status=0)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (STORE, "*output++ = (int8_t)(code + (pixel == 1));", "expected"),
        (STORE, f"{STORE} *output = 0;", "A stray write past the end of the output"),
        (STORE, "if (code != 0) *output = (int8_t)code;\n++output;", "expected"),
        ("return TESTGEN_OK;", "((int8_t*)input)[0] ^= 1; return TESTGEN_OK;", "changed the input"),
        (START, "((char*)testgen_scratch(8))[8] = 1;", "past the end of the scratch"),
        (START, "if ((uintptr_t)input % 4) return TESTGEN_REFUSED;", "refused"),
        (START, "if (input) return TESTGEN_UNSUPPORTED;", "27 Ignored"),
    ],
)
def test_a_wrong_kernel_fails(old, new, message):
    assert message in run_with(old, new, status=1)


def test_a_sanitizer_sees_a_stray_read():
    read = "(void)((const volatile int8_t*)input)[testgen_bytes(&call->input)];"
    assert "AddressSanitizer" in run_with(START, read, "-fsanitize=address", status=1)


def test_every_operator_passes_on_the_reference_kernels():
    options, cases = unity_options(), []
    for name in OPERATORS:
        own = generate(name, "one", level="smoke").cases
        cases += [case.renamed(f"{name.replace('-', '_')}_{case.name}") for case in own]
    write_suite(cases, "s", framework="unity")
    shell("cc", *C99, "-c", "-Is", options[0], *Path("s").glob("*.c"))
    kernels = (HARNESS / "runtimes/reference").glob("*.cpp")
    shell("c++", "-Is", f"-I{HARNESS}/core", *kernels, *Path().glob("*.o"), *options, "-o", "tests")
    assert f"{len(cases)} Tests 0 Failures 0 Ignored" in shell("./tests")


def test_a_c_project_links_it_as_a_subdirectory():
    root = runtime_root("unity")
    cli("conv2d --dtype int8 --level smoke --framework unity --out unity_suite")
    cli("adapter conv2d")
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(mine C)\nadd_subdirectory(unity_suite)\n"
        "add_executable(tests my_conv.c)\n"
        f"target_include_directories(tests PRIVATE {root}/include)\n"
        f"target_link_libraries(tests testgen_unity_suite {root}/lib/libunity.a)\n"
    )
    shell("cmake", "-B", "build", "-DCMAKE_CXX_COMPILER=false")
    shell("cmake", "--build", "build")
    assert "0 Failures" in shell("build/tests")
