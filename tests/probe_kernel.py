"""A kernel for `tiny_case` that is right only while a C expression is 2."""

import os
from pathlib import Path

from support import shell, tiny_case
from testgen import run_suite, write_suite

_KERNEL = """
#include "testgen/operators.h"
%s
testgen_status testgen_conv2d(const testgen_call* call, const testgen_conv2d_params* params) {
  const int input = *(const int8_t*)call->input.data;
  (void)params;
  *(int8_t*)call->result = (int8_t)(input * (%s));
  return TESTGEN_OK;
}
"""


def write_kernel(factor, preamble="", path="k.c"):
    """With one time stamp for every version."""
    put(path, _KERNEL % (preamble, factor))
    if not Path("s").exists():
        write_suite([tiny_case("one")], "s")


def put(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    os.utime(path, (1000, 1000))


def script(path, text):
    put(path, f"#!/bin/sh\n{text}\n")
    Path(path).chmod(0o755)
    return str(Path(path).absolute())


def library(path, *sources, compiler=("gcc",)):
    """An archive with a member for each text."""
    stem = Path(path).stem
    for number, source in enumerate(sources):
        put(f"{stem}{number}.c", source)
        shell(*compiler, "-c", f"{stem}{number}.c")
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).unlink(missing_ok=True)
    shell("ar", "rcs", path, *(f"{stem}{number}.o" for number in range(len(sources))))
    os.utime(path, (1000, 1000))


def passes(folder="s", target="host", **options):
    run = run_suite(folder, target, **{"kernel_sources": ["k.c"], "runner": "small", **options})
    assert [result.kind for result in run.results] in ([""], ["wrong-values"]), run
    return run.exit_status == 0
