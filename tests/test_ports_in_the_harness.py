"""The harness guards and compares whatever ports an operator has, and names the one that failed."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from support import ROOT, WARNINGS, cli, shell
from testgen import QuantizationType, Tensor, generate, run_suite, write_suite
from testgen.model.operator import Operator
from testgen.model.parameters import INTEGERS, choice
from testgen.model.ports import OUTPUT, Port
from testgen.model.settings import setting
from testgen.ops.elementwise.greater import Greater
from testgen.ops.movement.concatenation import Concatenation
from testgen.ops.movement.split import Split
from testgen.ops.recurrent.svdf import Svdf
from testgen.render import sources
from testgen.render.environment import render
from testgen.render.view import CaseView
from testgen.resources import HARNESS
from testgen.runtimes import runtime_named
from testgen.search.write_up import reproducer

WRONG_KERNELS = ROOT / "tests/data/wrong_with_ports.c"
OPERATORS = ("leaky-relu", "concatenation", "split", "greater", "svdf")


def ramp(length, start=0):
    return Tensor(np.arange(start, start + length, dtype=np.int32))


def joined(name, length):
    return Concatenation(0).case(name, [ramp(length), *(ramp(3, 10 * n) for n in range(1, 10))])


def parts(name, length, count=4):
    values = np.arange(length * count, dtype=np.float32)
    codes = Tensor(values).quantize(QuantizationType.PER_TENSOR_ASYMMETRIC)
    return Split(count, 0).case(name, codes)


def compared(name, length):
    values = np.int64([2**62, -(2**63), 5][:length])
    return Greater().case(name, Tensor(values), Tensor(np.int64(2**40)))


def series(name, depth):
    """Its features are 1 to 5, and its output is its newest one."""
    inputs = np.zeros((5, 1, depth), np.float32)
    inputs[:, 0, 0] = range(1, 6)
    weights = Tensor(np.ones((1, depth), np.float32)), Tensor(np.float32([[0, 0, 1]]))
    return Svdf().case(name, Tensor(inputs), *weights)


# How each fails: its kind, tensor, buffer and step.
FAILURES = {
    joined("joined", 1): ("", None, "", None),
    joined("third_ignored", 2): ("wrong-values", "output", "", None),
    joined("last_changed", 3): ("input-changed", "output", "input_9", None),
    parts("parts", 1): ("", None, "", None),
    parts("second_overrun", 2): ("stray-write", "output_0", "output_1", None),
    parts("second_unwritten", 3): ("wrong-values", "output_1", "", None),
    parts("last_underrun", 4): ("stray-write", "output_0", "output_3", None),
    parts("third_must_be_aligned", 5): ("wrong-values", "output_2", "output_2", None),
    compared("compared", 1): ("", None, "", None),
    compared("true_is_all_ones", 2): ("wrong-values", "output", "", None),
    compared("false_unwritten", 3): ("wrong-values", "output", "", None),
    series("series", 1): ("", None, "", None),
    series("not_shifted", 2): ("wrong-values", "state", "", 1),
    series("output_lost", 3): ("wrong-values", "output", "", 2),
    series("state_overrun", 4): ("stray-write", "output", "state", 3),
    series("weights_changed", 5): ("input-changed", "output", "time_weights", 3),
    series("aborts", 6): ("crash", None, "", 3),
    # Each step adds less than the tolerance, so only the kernel's own state can carry it past.
    replace(series("drifts", 7), tolerance=0.6): ("wrong-values", "state", "", 2),
}


def outcomes(results):
    return {r.name: (r.kind, r.tensor, r.buffer, r.step) for r in results}


@pytest.mark.parametrize("target", ["host", "mps2-an386", "microbit"])
def test_a_wrong_kernel_fails_with_its_tensor_and_step(target):
    write_suite([*FAILURES, joined("last_overread", 4), parts("sixteen", 1, 16)], "s")
    run = run_suite("s", target, kernel_sources=WRONG_KERNELS)
    expected = {case.name: outcome for case, outcome in FAILURES.items()}
    if target == "microbit":  # It has no fences, and guards twelve buffers at most.
        expected["last_overread"] = ("", None, "", None)
        expected["sixteen"] = ("unsupported", None, "", None)
    else:
        expected["last_overread"] = ("stray-read", None, "input_9", None)
        expected["sixteen"] = ("", None, "", None)
    assert outcomes(run.results) == expected

    results = {result.name: result for result in run.results}
    assert results["true_is_all_ones"].observed.tolist() == [255, 0]
    assert "got 255, which is no bool" in results["true_is_all_ones"].message
    assert results["second_unwritten"].observed.tolist() == [-0x5B] * 3
    assert "3 of 3 values of the output_1 differ" in results["second_unwritten"].message
    assert results["not_shifted"].observed[:3, 0].tolist() == [[0, 0, 1], [0, 0, 2], [1, 2, 3]]
    assert "of the state differ in step 1" in results["not_shifted"].message
    assert "of the state (12 bytes), in step 3" in results["state_overrun"].message


def test_no_tolerance_lets_a_wrong_bool_pass():
    write_suite([compared("true_is_all_ones", 2)], "s")
    (result,) = run_suite("s", kernel_sources=WRONG_KERNELS, tolerance=1000).results
    assert result.kind == "wrong-values"


@pytest.fixture(scope="module")
def default_cases():
    suites = (generate(operator).cases for operator in OPERATORS)
    return [case.renamed(f"{case.operator.name} {case.name}") for each in suites for case in each]


@pytest.mark.parametrize("target", ["host", "mps2-an386"])
def test_the_reference_passes_the_default_suites(default_cases, target):
    write_suite(default_cases, "s")
    assert run_suite("s", target).summary == f"{len(default_cases)} passed, 0 failed"


@pytest.mark.parametrize("way", ["sanitized", "standalone"])
def test_the_reference_passes_when_built_otherwise(default_cases, way):
    cases = default_cases[::7]
    write_suite(cases, "s", standalone=way == "standalone")
    options = {"sanitize": "address,undefined"} if way == "sanitized" else {}
    assert run_suite("s", runner="small", **options).summary == f"{len(cases)} passed, 0 failed"


def test_the_written_adapters_pass(default_cases):
    for operator in OPERATORS:
        cli(f"adapter {operator}")
    assert "time_weights [units * rank, memory]: call->inputs[2]" in Path("my_svdf.cpp").read_text()
    write_suite(default_cases[::25], "s")
    run = run_suite("s", runner="small", kernel_sources=sorted(Path().glob("my_*.cpp")))
    assert run.summary == f"{len(default_cases[::25])} passed, 0 failed"


@pytest.mark.parametrize(
    ("case", "said"),
    [(parts("unwritten", 3), "of the output_1 differ"), (series("stuck", 2), "differ in step 1")],
)
def test_a_reproducer_fails_only_with_the_wrong_kernel(case, said):
    shell("cc", "-I", HARNESS / "core", "-c", WRONG_KERNELS, "-o", "wrong.o")
    for with_adapter in (True, False):
        Path("case.cpp").write_bytes(reproducer(case, runtime_named("reference"), with_adapter))
        shell("c++", "-std=c++11", *WARNINGS.split(), "case.cpp", *["wrong.o"] * (not with_adapter))
        assert ("Passed" if with_adapter else said) in shell("./a.out", status=not with_adapter)


def test_an_adapter_sees_the_lists_of_a_stored_suite():
    shutil.copytree(ROOT / "tests/data/format-1", "s")
    run = run_suite("s", runner="small", kernel_sources=ROOT / "tests/data/checks_the_lists.c")
    assert {result.kind for result in run.results} == {"unsupported"}


@dataclass(frozen=True)
class Awkward(Operator):
    """Its ports and params have each other's names, the namespace's own, and a keyword's."""

    name = "awkward"
    dtypes = ("int32",)
    ports = (Port("input"), Port("sizes"), Port("params"), Port("default"), OUTPUT)

    mode: str = setting(choice("up", "down"), "down", "Another operator has one too.")
    sizes: tuple[int, ...] = setting(INTEGERS, (1,), "As a port.")
    sizes_data: tuple[int, ...] = setting(INTEGERS, (2,), "As that port's array.")
    tensors: tuple[int, ...] = setting(INTEGERS, (3,), "As the case's.")

    def real(self, x, *others):
        return x


@dataclass(frozen=True)
class AlsoWithMode(Operator):
    name = "also-with-mode"

    mode: str = setting(choice("down", "sideways"), "down", "Another operator has one too.")


@dataclass(frozen=True)
class WithoutParams(Operator):
    name = "without-params"


def test_no_name_collides_in_c():
    header = sources.operators_header([Awkward, AlsoWithMode, WithoutParams]).decode()
    Path("more.h").write_text(header.replace("TESTGEN_OPERATORS_H_", "MORE_H_"))
    view = CaseView(Awkward().case("one", *[ramp(2)] * 4), runtime_named("reference"), False)
    Path("case.hpp").write_bytes(render("constants.hpp.j2", cases=[view], standalone=False))
    Path("main.cpp").write_text(
        '#include "more.h"\n#include "case.hpp"\n'
        "int main() {\n"
        "  const auto& params = one_case::params;\n"
        "  return params.mode != TESTGEN_AWKWARD_MODE_DOWN || *params.sizes != 1 ||\n"
        "         *params.sizes_data != 2 || *params.tensors != 3 ||\n"
        "         TESTGEN_AWKWARD_DEFAULT != 3;\n"
        "}\n"
    )
    flags = [*WARNINGS.split(), "-I", HARNESS / "core"]
    shell("cc", "-std=c99", *flags, "-fsyntax-only", "-xc", "more.h")
    shell("c++", "-std=c++11", *flags, "main.cpp", "-o", "main")
    shell("./main")
