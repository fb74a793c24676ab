"""Every define, flag and library takes effect where it should, or gets a warning."""

import json
import shlex
from pathlib import Path

import pytest
from probe_kernel import library, passes, put, write_kernel

from support import cli, shell, tiny_case
from testgen import InputError, write_suite
from testgen.resources import HARNESS
from testgen.run import flags, tools
from testgen.run.rerun import Place, rerun_command
from testgen.run.settings import Settings

TEXTS = [
    "a;b",
    "#x $y ${z} $(w) $$",
    "$<CONFIG>",
    "[a",
    "b]]",
    "a  'b' `c`",
    'q"\\',
    "é|&>*",
    "@k@",
]


@pytest.mark.parametrize(("builder", "target"), [("ninja", "host"), ("make", "microbit")])
def test_defines_and_flags_arrive_as_typed(builder, target, monkeypatch):
    monkeypatch.setattr(tools, "BUILDER", tools.BUILDER._replace(programs=(builder,)))
    literals = [json.dumps(text, ensure_ascii=False) for text in TEXTS]
    defines = [f"D{n}={literal}" for n, literal in enumerate(literals)]
    cflags = [f"-DF{n}={literal}" for n, literal in enumerate(literals)]
    same = [f"!strcmp({m}{n}, {text})" for m in "DF" for n, text in enumerate(literals)]
    for name in ("a", "b", "inc/c", "quoted/d", "system/e"):
        put(f"flags/{name}.h", f"#define {name[-1].upper()} 1\n")
    put("more.txt", "-isystem 'flags/system'\r\n\"-DG=(1 + 0)\"\r\n")
    cflags += ["-include", "flags/a.h", "-include", "flags/b.h", "-Iflags/inc", "@more.txt"]
    cflags += ["-iquote", "flags/quoted"]
    headers = '#include <string.h>\n#include <c.h>\n#include "d.h"\n#include <e.h>'
    write_kernel(f"SUM(A * B * C * D * E * G, {' && '.join(same)})", headers)
    # The last three are names in GoogleTest or the harness.
    defines += ["SUM(x,y)=((x) + (y))", "M=0", "Test=0", "Console=0"]
    assert passes(target=target, defines=defines, cflags=cflags, runner="auto")
    assert not passes(
        target=target, defines=defines, cflags=[*cflags, "-UG", "-DG=0"], runner="auto"
    )


def test_a_standalone_suite_gets_them_and_its_googletest_does_not():
    write_suite([tiny_case("one")], "s", standalone=True)
    with Path("s/test_conv2d.cpp").open("a") as source:
        source.write('static_assert(M + SAT(1) + FROM_FLAG == 3, "");\n')
    assert passes(
        kernel_sources=[], defines=["M=0", "SAT(x)=x"], cflags=["-DFROM_FLAG=2"], runner="gtest"
    )


def test_cmakes_variables_serve_each_suite_and_ctest_ignores_googletests(monkeypatch):
    write_kernel("SAME(FACTOR) * ONE * one()", "int one(void);")
    library("libone.a", "int one(void) { return 1; }")
    put(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.21)\nproject(mine C CXX)\nenable_testing()\n"
        f'include("{HARNESS}/cmake/Testgen.cmake")\n'
        "set(TESTGEN_KERNEL_FLAGS -DONE=1 --coverage)\n"
        "set(TESTGEN_LINK_FLAGS -L${CMAKE_SOURCE_DIR} -lone)\n"
        "foreach(factor 2 3)\n"
        '  set(TESTGEN_DEFINES "SAME(x)=x" -DM=0 $<1:FACTOR=${factor}> $<0:NONE>)\n'
        "  testgen_add_suite(s NAME by${factor} KERNEL_SOURCES k.c)\nendforeach()\n",
    )
    shell("cmake", "-B", "build", "-G", "Ninja")
    shell("cmake", "--build", "build")
    for name, value in {"TOTAL_SHARDS": 3, "SHARD_INDEX": 2, "REPEAT": 0, "COLOR": "yes"}.items():
        monkeypatch.setenv(f"GTEST_{name}", str(value))
    output = shell("ctest", "--test-dir", "build", status=8)
    assert (output.count("   Passed"), "by3.one (Failed)" in output) == (1, True)


@pytest.mark.parametrize("compilers", [("gcc", "g++"), ("clang", "clang++")])
def test_flags_that_the_linker_needs_too(compilers, monkeypatch):
    monkeypatch.setenv("CC", compilers[0])
    monkeypatch.setenv("CXX", compilers[1])
    write_kernel("2")
    if compilers[0] == "clang":
        assert passes(cflags=["-flto", "-lm"], link_flags=["-fuse-ld=lld"])
        return
    write_kernel("1 + !omp_in_parallel()", "#include <omp.h>")
    assert passes(cflags=["-flto", "--coverage", "-fopenmp", "-fsanitize=undefined"])
    assert [path.name for path in Path("s").rglob("*.gcda")] == ["k.c.gcda"]


def test_fast_math_leaves_the_programs_tiny_floats_alone_unless_it_is_linked(capsys):
    write_kernel("1 + (tiny > zero)", "static volatile float tiny = 1e-39f, zero;")
    assert passes(cflags=["-ffast-math"])
    assert capsys.readouterr().out == ""
    passes(link_flags=["-ffast-math"])
    assert "Warning: -ffast-math in --link-flag can flush" in capsys.readouterr().out


def test_libraries_and_the_runtime_may_need_each_other():
    write_suite([tiny_case("one")], "s", "cmsis-nn")
    write_kernel("a()", "int a(void);")
    put("root/include/arm_nnfunctions.h", "")
    calls = "int {1}(void); int {0}(void) {{ return {1}(); }}".format
    library("root/lib/libcmsis-nn.a", calls("a", "b"), calls("c", "d"))
    library("libmine.a", calls("b", "c"), "int d(void) { return 2; }")
    assert passes(runtime_root="root", libraries=["libmine.a"])
    assert passes(runtime_root="root", link_flags=["-Wl,--start-group", "libmine.a", "-Wl,-)"])
    library("libunused.a", "int unused;")
    both = "--library libunused.a --library libmine.a"
    output = cli(f"run s --kernel-source k.c --runtime-root root --runner small {both}")
    assert (output.count("Warning"), "libunused.a has no effect" in output) == (1, True)


def test_the_shared_library_that_was_named_is_the_one_that_runs(monkeypatch):
    write_kernel("factor()", "int factor(void);")
    for value in "23":
        put(f"{value}/f.c", f"int factor(void) {{ return {value}; }}")
        shell("gcc", "-shared", "-Wl,-soname,libf.so", "-o", f"{value}/libf.so", f"{value}/f.c")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path("2").absolute()))
    assert not passes(libraries=["3/libf.so"])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("-Iinc -I inc -I/abs -I=sys -I-", "-I{}/inc -I {}/inc -I/abs -I=sys -I-"),
        ("-isysteminc -idirafter inc", "-isystem{}/inc -idirafter {}/inc"),
        ("-include f -include stdio.h -imacros f", "-include {}/f -include stdio.h -imacros {}/f"),
        ("-D f -DX=f -l f f", "-D f -DX=f -l f {}/f"),
        ("-Llib -Tf -Ttext=0 --specs=nano.specs", "-L{}/lib -T{}/f -Ttext=0 --specs=nano.specs"),
        ("-Wl,-T,f,-Map=out,-z,f -Wa,-Iinc", "-Wl,-T,{}/f,-Map={}/out,-z,f -Wa,-I{}/inc"),
        ("-Wl,-rpath -Wl,lib -Wl,-rpath,$ORIGIN", "-Wl,-rpath -Wl,{}/lib -Wl,-rpath,$ORIGIN"),
        ("-Xlinker -L -Xlinker lib --sysroot=r", "-Xlinker -L -Xlinker {}/lib --sysroot={}/r"),
        ("-fprofile-use=f -fprofile-use -O2", "-fprofile-use={}/f -fprofile-use -O2"),
    ],
)
def test_relative_paths_in_flags(typed, meant):
    Path("f").touch()
    assert flags.anchored(typed.split()) == meant.replace("{}", str(Path.cwd())).split()


def test_the_environment_neither_changes_costs_nor_spoils_the_build(monkeypatch):
    write_kernel("2")
    run = "run s --target microbit --kernel-source k.c"
    usual = cli(run)
    put("inc/factor.h", "#define FACTOR 2\n")
    write_kernel("FACTOR", "#include <factor.h>")
    spoilers = {"BUILD_TYPE": "Debug", "GENERATOR": "Xcode", "GENERATOR_PLATFORM": "x64"}
    for name, value in {**spoilers, "BUILD_PARALLEL_LEVEL": "all"}.items():
        monkeypatch.setenv(f"CMAKE_{name}", value)
    monkeypatch.setenv("CPATH", "inc")
    assert cli(run) == usual
    put("other/factor.h", "#define FACTOR 3\n")
    monkeypatch.setenv("CPATH", "other")
    monkeypatch.setenv("CMAKE_TOOLCHAIN_FILE", "absent.cmake")
    output = cli("run s --kernel-source k.c --runner small", status=1)
    assert "CMAKE_TOOLCHAIN_FILE has no effect" in output


def test_a_runtimes_folder_in_the_environment(monkeypatch):
    write_suite([tiny_case("one")], "s", "cmsis-nn")
    write_kernel("factor()", "int factor(void);")
    monkeypatch.setenv("TESTGEN_CMSIS_NN_ROOT", "root")
    with pytest.raises(InputError, match=r"root is not a folder\. Check TESTGEN_CMSIS_NN_ROOT"):
        passes()
    put("root/include/arm_nnfunctions.h", "")
    library("root/lib/libcmsis-nn.a", "int factor(void) { return 2; }")
    assert passes()


@pytest.mark.parametrize(
    ("words", "address", "undefined"),
    [
        ("--sanitize s", True, True),
        ("--sanitize address s", True, False),
        ("s --sanitize=undefined", False, True),
    ],
)
def test_each_sanitizer_alone(words, address, undefined):
    write_kernel("2", f"#if defined(TESTGEN_SANITIZE) != {int(address)}\n#error\n#endif")
    cli(f"run --runner small --kernel-source k.c {words}")
    symbols = shell("nm", "s/.testgen-build/host/testgen_suite")
    assert ("__asan_report" in symbols, "__ubsan_handle" in symbols) == (address, undefined)


def test_the_command_that_reruns_a_case_has_every_option():
    settings = Settings(link_flags=["-L a"], sanitize="address", defines=['S="a;b"'])
    assert shlex.split(rerun_command([Path("s")], Place(), settings))[3:] == [
        *("--define", 'S="a;b"', "--sanitize", "address", "--link-flag", "-L a", "--only")
    ]


def test_options_without_effect_get_a_warning():
    write_kernel("2")
    library("libx.a", "int x;")
    output = cli("run s --library libx.a --include . --define A --runner gtest --runner small")
    for option in ("--library", "--include", "--define", "--runner gtest"):
        assert f"Warning: {option} has no effect" in output
    assert "--junit has no effect with --debug" in cli("run s --runner small --debug --junit r.xml")
    output = cli("flash s --board microbit --build-only --html r.html --probe 1")
    assert output.count("has no effect with --build-only") == 2
    assert not list(Path().glob("r.*"))
    assert "--rounding has no effect" in cli("max-pool2d --count 1 --dtype int8 --rounding single")
    assert "Warning" not in cli("conv2d --count 1 --rounding single --seed 1 --seed 1")
