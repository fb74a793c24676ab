"""`testgen mutate`."""

import json
from pathlib import Path

import numpy as np
import pytest

from support import ROOT, cli, codes, contents
from testgen import Reshape, generate, mutate_kernel, write_suite
from testgen.search.mutants import Source

KERNEL = b"""\xef\xbb\xbf#include "../shared/copy.h" /* caf\xe9 */
#include "testgen/operators.h"
TESTGEN_API testgen_status testgen_reshape(const testgen_call* call,
                                           const testgen_reshape_params*) {
  const int count = static_cast<int>(testgen_bytes(&call->input));
  const char* from = static_cast<const char*>(call->input.data);
  if (count > 1000) {
    return testgen_because(TESTGEN_UNSUPPORTED, from + 1);
  }
#ifdef NEVER
  from += 2;
#endif
  int unused = count + 3;
  static_cast<void>(unused);
  Copy(static_cast<char*>(call->result), from, count);
  return TESTGEN_OK;
}
""".replace(b"\n", b"\r\n")
HEADER = """inline void Copy(char* to, const char* from, int count) {
  constexpr int kFirst = 0;
  volatile int i = kFirst;
  while (i < count) {
    to[i] = *(from + i);
    i = i + 1;
  }
}
"""
OPTIONS = "--kernel-source mine/src/kernel.cpp --mutate mine/src/kernel.cpp"


@pytest.fixture
def kernel_and_suite():
    for name, text in (("src/kernel.cpp", KERNEL), ("shared/copy.h", HEADER.encode())):
        Path("mine", name).parent.mkdir(parents=True)
        Path("mine", name).write_bytes(text)
    cases = [Reshape((n,)).case(f"of_{n}", codes(np.arange(1, n + 1))) for n in (3, 5)]
    write_suite(cases, "s")


@pytest.mark.parametrize("target", ["host", "mps2-an386"])
def test_each_mutant_gets_its_status(target, kernel_and_suite):
    before = contents("mine")
    output = cli(f"mutate s {OPTIONS} --mutate mine/shared/copy.h --json m.json --target {target}")
    assert contents("mine") == before
    assert not any(path.is_symlink() for path in Path("s").rglob("*"))
    report = json.loads(Path("m.json").read_text())
    status = {
        (Path(m["file"]).name, m["line"], m["change"]): m["status"] for m in report["mutants"]
    }
    assert status["kernel.cpp", 7, "count > 1000 -> count >= 1000"] == "survived"
    assert status["kernel.cpp", 7, "count > 1000 -> count <= 1000"] == "caught"  # All are skipped.
    assert status["kernel.cpp", 8, "from + 1 -> from - 1"] == "unreached"
    assert status["copy.h", 2, "kFirst = 0 -> kFirst = 1"] == "caught"  # It is built by itself.
    assert status["copy.h", 4, "i < count -> i <= count"] == "caught"
    assert status["copy.h", 6, "i = i + 1; -> dropped"] == "caught"  # It hangs.
    assert not {11, 13, 14} & {line for file, line, _ in status if file == "kernel.cpp"}
    assert report["same_code"] >= 8
    assert "mine/src/kernel.cpp:7: survived: count > 1000 -> count >= 1000" in output


def test_what_does_not_compile_is_not_counted_and_a_time_limit_holds(kernel_and_suite):
    header = HEADER.replace("i < count", "(from + i) - from < count")
    Path("mine/shared/copy.h").write_text(header)
    options = "--kernel-source mine/src/kernel.cpp --mutate mine/shared/copy.h --json m.json"
    cli(f"mutate s {options}")
    report = json.loads(Path("m.json").read_text())
    assert report["not_compiled"] == 1
    assert not any(each["change"].endswith(") + from") for each in report["mutants"])

    cli(f"mutate s {options} --seconds 1e-9", status=1)
    assert json.loads(Path("m.json").read_text())["untried"] > 10

    Path("other.h").write_text(HEADER)
    assert "is no kernel source" in cli(f"mutate s {OPTIONS} --mutate other.h", status=2)


def test_the_kinds_of_change():
    text = b"""int f(int pad_x, int pad_y, long n) {
      int32_t sum = 0; /* 1 + 2 */
      sum += (int16_t)-pad_x;
      return sum < 0x10u;
    }"""
    edits = [edit for site in Source(Path("f.c"), text).sites for edit in site.edits]
    assert {(edit.line, edit.kind, edit.change) for edit in edits} == {
        (2, "constant", "sum = 0 -> sum = 1"),
        (3, "statement", "sum += (int16_t)-pad_x; -> dropped"),
        (3, "operator", "sum += (int16_t)-pad_x -> sum -= (int16_t)-pad_x"),
        (3, "operator", "sum += (int16_t)-pad_x -> sum = (int16_t)-pad_x"),
        (3, "type", "int32_t sum -> short sum, as it is added to"),
        (3, "type", "(int16_t)-pad_x -> (signed char)-pad_x"),
        (3, "operator", "-pad_x -> pad_x"),
        (3, "axis", "-pad_x -> -pad_y"),
        (4, "comparison", "sum < 0x10u -> sum <= 0x10u"),
        (4, "comparison", "sum < 0x10u -> sum >= 0x10u"),
        (4, "constant", "sum < 0x10u -> sum < 0x11u"),
        (4, "constant", "sum < 0x10u -> sum < 0xfu"),
    }


def test_the_default_suites_catch_the_mutants_of_a_sample_of_the_reference_kernels():
    """benchmarks/mutants.py takes them all. The one left out changes no result."""
    harmless = {"b > 0 -> b >= 0"}
    mutants = []
    for name in ("batch-matmul", "depthwise-conv2d", "gather", "l2-normalization", "floor-mod"):
        source = ROOT / f"cpp_harness/runtimes/reference/{name.replace('-', '_')}.cpp"
        generate(name, "s", extended=True)
        mutants += mutate_kernel("s", kernel_sources=source, timeout=0.5).mutants
    counted = [each for each in mutants if each.change not in harmless]
    assert len(counted) > 150
    assert sum(each.status == "caught" for each in counted) >= 0.95 * len(counted)
