"""What runs was built from the files as they are now, whatever their time stamps."""

import os
import shutil
from functools import partial
from pathlib import Path

import pytest
from probe_kernel import library, passes, put, script, write_kernel

from support import cli, move_expected
from testgen import ToolError
from testgen.resources import HARNESS
from testgen.run import build, configured, tools


@pytest.fixture(autouse=True)
def with_ccache_as_users_have_it(monkeypatch):
    if shutil.which("ccache"):
        monkeypatch.setenv("CMAKE_C_COMPILER_LAUNCHER", "ccache")
        monkeypatch.setenv("CMAKE_CXX_COMPILER_LAUNCHER", "ccache")


def built_times():
    return {
        path: path.stat().st_mtime_ns for path in Path("s").rglob("*.o*") if path.suffix != ".d"
    }


def compiled_since(times):
    return [path.name for path, time in built_times().items() if times.get(path) != time]


@pytest.mark.parametrize(("builder", "target"), [("make", "host"), ("ninja", "microbit")])
def test_sources_and_headers(builder, target, monkeypatch):
    monkeypatch.setattr(tools, "BUILDER", tools.BUILDER._replace(programs=(builder,)))
    Path("first").mkdir()
    second = "sécond $ #" if builder == "ninja" else "Zoë's (second)"
    run = partial(passes, target=target, includes=["first", second])
    put(f"{second}/deep/factor.h", "#define FACTOR 2\n")
    write_kernel("FACTOR + 0", '#include "deep/factor.h"')
    assert run()

    times = built_times()
    Path("k.c").touch()
    assert run()
    assert compiled_since(times) == []
    write_kernel("FACTOR + 1", '#include "deep/factor.h"')
    assert not run()
    assert [name[:4] for name in compiled_since(times)] == ["k.c."]

    put(f"{second}/deep/factor.h", "#define FACTOR 1\n")
    assert run()
    put("first/deep/factor.h", "#define FACTOR 5\n")
    assert not run()
    put("deep/factor.h", "#define FACTOR 1\n")
    assert run()
    shutil.rmtree("deep")
    assert not run()
    for folder in ("first", second):
        Path(folder, "deep/factor.h").unlink()
    with pytest.raises(ToolError, match=r"factor\.h: No such file"):
        run()


@pytest.mark.parametrize("builder", ["make", "ninja"])
def test_a_source_whose_path_needs_quoting(builder, monkeypatch):
    monkeypatch.setattr(tools, "BUILDER", tools.BUILDER._replace(programs=(builder,)))
    source = "Zoë's (a) & $b/my k.c"
    for factor in "23":
        write_kernel(factor, path=source)
        assert passes(kernel_sources=[source]) == (factor == "2")


def test_links_optional_headers_and_names_from_macros():
    for version in "23":
        put(f"v{version}/factor.h", f"#define FACTOR {version}\n")
    Path("current_version").symlink_to("v2")
    optional = '#if __has_include("extra.h")\n#define EXTRA 1\n#else\n#define EXTRA 0\n#endif'
    write_kernel("FACTOR - EXTRA", f'#include "factor.h"\n{optional}')
    run = partial(passes, includes=["current_version"])
    assert run()
    Path("current_version").unlink()
    Path("current_version").symlink_to("v3")
    assert not run()
    put("extra.h", "")
    assert run()

    write_kernel("FACTOR", '#define NAME "factor.h"\n#include NAME')
    assert not passes(includes=["v3"])
    put("factor.h", "#define FACTOR 2\n")
    assert passes(includes=["v3"])


def test_a_header_that_shadows_one_that_only_the_system_includes(monkeypatch):
    Path("inc").mkdir()
    monkeypatch.setenv("CPATH", "inc")
    write_kernel("FACTOR", "#include <stdio.h>\n#ifndef FACTOR\n#define FACTOR 2\n#endif")
    assert passes()
    put(
        "inc/features.h",
        "#pragma GCC system_header\n#include_next <features.h>\n#define FACTOR 3\n",
    )
    assert not passes()


def test_libraries_however_they_are_named():
    write_kernel("factor()", "int factor(void);")
    Path("early").mkdir()
    for options in ({"libraries": ["late/libf.a"]}, {"link_flags": ["-Learly", "-Llate", "-lf"]}):
        for value in (2, 3):
            library("late/libf.a", f"int factor(void) {{ return {value}; }}")
            assert passes(**options) == (value == 2)
    library("early/libf.a", "int factor(void) { return 2; }")
    assert passes(**options)


def test_suites_that_are_copied_and_moved():
    write_kernel("2")
    shutil.copytree("s", "wrong")
    move_expected("wrong", "one")
    for path in Path("wrong").iterdir():
        os.utime(path, (1000, 1000))
    assert passes()
    shutil.copytree("s", "copy")
    shutil.copytree("wrong", "s", dirs_exist_ok=True)
    assert not passes()

    times = built_times()
    write_kernel("1 + 1")
    assert passes("copy")
    assert compiled_since(times) == []
    shutil.rmtree("s")
    Path("copy").rename("moved")
    assert passes("moved")


def test_the_harness(monkeypatch):
    harness = Path(shutil.copytree(HARNESS, "harness")).absolute()
    for module in (build, configured):
        monkeypatch.setattr(module, "HARNESS", harness)
    write_kernel("2")
    assert passes()
    for name, text in (("core/text.cpp", "#error"), ("cmake/Checks.cmake", "message(FATAL_ERROR")):
        put(harness / name, f"{text} changed_{Path(name).stem})\n")
        with pytest.raises(ToolError, match=f"changed_{Path(name).stem}"):
            passes()


def test_a_targets_startup_file_and_linker_script():
    write_kernel("factor + (int)(uintptr_t)&offset", "extern int factor; extern char offset;")
    put(
        "mine.toml",
        'base = "microbit"\nstartup = "start.cpp"\nlink_flags = "-nostartfiles -T {dir}/more.ld"',
    )
    startup = f'#include "{HARNESS}/arch/cortex_m/startup.cpp"\nint factor = %d * GIVEN;\n'
    for factor, offset in ((1, 1), (2, 1), (2, 0)):
        put("start.cpp", "#undef TESTGEN_OWN_STARTUP\n" + startup % factor)
        put("more.ld", f"offset = {offset};\n")
        assert passes(target="mine.toml", defines=["GIVEN=1"]) == (factor + offset == 2)


def test_a_changed_compiler(monkeypatch):
    write_kernel("FACTOR")
    monkeypatch.setenv("CC", "./compiler")
    monkeypatch.delenv("CMAKE_C_COMPILER_LAUNCHER", raising=False)
    for value in (2, 3):
        script("compiler", f'exec gcc -DFACTOR={value} "$@"')
        assert passes() == (value == 2)


def test_a_file_that_is_saved_while_it_compiles(monkeypatch):
    write_kernel("3", path="saved.c")
    write_kernel("2")
    here = Path.cwd()
    save = f'case "$*" in *k.c) cp -p {here}/saved.c {here}/k.c && rm {here}/saved.c;; esac 2>&-'
    monkeypatch.setenv(
        "CMAKE_C_COMPILER_LAUNCHER", script("launcher", f'"$@" || exit\n{save}\ntrue')
    )
    assert not passes()


def test_a_hunt():
    cli("adapter conv2d")
    hunt = "hunt conv2d --dtype int8 --cases 3 --seed 1 --kernel-source my_conv.c"
    cli(hunt)
    put("my_conv.c", "#error replaced\n")
    assert "#error replaced" in cli(hunt, status=3)
