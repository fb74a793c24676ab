"""Hunts and diagnoses where a kernel has many inputs or outputs, a bool, a scalar or a state."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from support import ROOT, WARNINGS, cli, sampled, shell
from testgen import InputError, Tensor, generate, hunt_operator, read_suite, run_suite, shrink_case
from testgen.analysis.diagnose import diagnose
from testgen.analysis.page import page_html
from testgen.model.fault_class import FaultClass
from testgen.ops.elementwise.greater import Greater
from testgen.ops.movement.concatenation import Concatenation
from testgen.ops.movement.split import Split
from testgen.ops.recurrent.svdf import Svdf
from testgen.run.results import CaseResult, RunResult, Status
from testgen.search.extents import taken, with_rank
from testgen.search.properties import properties_of

KERNELS = ROOT / "tests/data/broken_ports.cpp"
# The operator, the dtype, the shapes that the shrunk case reads, its conditions and its class.
BUGS = {
    "THIRD_INPUT_MISPLACED": (
        *("concatenation", "int64", [(1,)] * 3),
        "It needs number of inputs 3 or more. It passes with number of inputs 1 or 2.",
        None,
    ),
    "LAST_OF_FOUR_OUTPUTS_REPEATS": (
        *("split", "int8", [(4,)]),
        "It needs num splits 4 or more. It passes with num splits 1 to 3.",
        None,
    ),
    "STORE_PAST_LAST_OUTPUT": (
        *("split", "int16", [(2,)]),
        "It needs num splits 2 or more. It passes with num splits 1.",
        FaultClass.STRAY_WRITE,
    ),
    "EQUAL_IS_GREATER": (
        *("greater", "int8", [(1,), (1,)]),
        "It needs numbers like these. It passes with numbers at random.",
        FaultClass.ROUNDING,
    ),
    "TRUE_IS_255": (
        *("greater", "int32", [(1,), (1,)]),
        "No change of one size or setting makes it pass.",
        FaultClass.ROUNDING,
    ),
    "SIGN_OF_ALPHA_LOST": (
        *("leaky-relu", "int8", [(1,)]),
        "It needs alpha -0.6. It passes with alpha 0.2.",
        FaultClass.DISPATCH,
    ),
    "OLDEST_CELL_KEPT": (
        *("svdf", "float32", [(3, 1, 1), (1, 1), (1, 3)]),
        "It needs steps 3 or more; memory 3 or more. "
        "It passes with steps 1 or 2; with memory 1 or 2.",
        None,
    ),
    "STATE_FORGOTTEN": (
        *("svdf", "int8", [(2, 1, 1), (1, 1), (1, 2)]),
        "It needs steps 2 or more; memory 2 or more. It passes with steps 1; with memory 1.",
        FaultClass.STATE,
    ),
    "OUTPUT_LOST_FROM_THIRD_STEP": (
        *("svdf", "float32", [(3, 1, 1), (1, 1), (1, 1)]),
        "It needs steps 3 or more. It passes with steps 1 or 2.",
        None,
    ),
}


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    return tmp_path_factory.mktemp("builds")


def kernel_with(bug, builds=None):
    return {"kernel_sources": KERNELS, "cflags": [f"-DBUG={bug}"], "build_dir": builds}


def shapes_read(case):
    return [tensor.shape for tensor in case.inputs.values()]


@pytest.mark.parametrize("bug", sampled(BUGS, 2))
def test_each_broken_kernel_gives_one_small_reproducer_with_its_conditions(bug, builds):
    operator, dtype, shapes, conditions, fault_class = BUGS[bug]
    options = {"dtype": dtype, "cases": 40, "seed": 0, **kernel_with(bug, builds)}
    result = hunt_operator(operator, "found", **options)
    (found,) = result.bugs
    assert (found.conditions, found.finding.fault) == (conditions, fault_class)
    assert result.notes == []
    assert shapes_read(read_suite("found").cases[0]) == shapes

    source, core = result.reports[0].with_suffix(".cpp"), f"-I{ROOT}/cpp_harness/core"
    shell("c++", *WARNINGS.split(), "-std=c++11", "-c", source, "-o", "case.o")
    for built, status in ((bug, 1), ("NONE", 0)):
        shell("c++", f"-DBUG={built}", core, KERNELS, "case.o", "-o", "alone")
        shell("./alone", status=status)


def test_a_series_from_a_suite_is_shrunk_on_cortex_m():
    generate("svdf", "s", input="9x2x5", units=3, memory=4, rank=2, dtype="int8")
    kernel = {**kernel_with("STATE_FORGOTTEN"), "target": "mps2-an386"}
    (found,) = shrink_case("s", "random_0_int8", "small", **kernel).bugs
    assert shapes_read(found.smallest.case) == [(2, 1, 1), (1, 1), (1, 2)]
    assert (found.smallest.result.tensor, found.smallest.result.step) == ("state", 1)
    assert [each.name for each in found.needs] == ["steps", "memory"]
    assert run_suite("small", runner="small", **kernel).counts == {"failed": 1}


def test_a_run_names_the_tensor_the_step_and_the_cause():
    generate("svdf", "s", level="smoke")
    kernel = f"--kernel-source {KERNELS} --cflag -DBUG=STATE_FORGOTTEN"
    printed = cli(f"run s --runner small {kernel}", status=1)
    assert "the output matches 'the state is not kept from one call to the next'" in printed
    assert "of the state in step 1: the right value is" in printed


def counting(*shape):
    return Tensor(np.arange(1, np.prod(shape) + 1, dtype=np.float32).reshape(shape))


def diagnosed(case, tensor, observed, step=None):
    """The result, and its entry on the page."""
    result = CaseResult(case.name, Status.FAILED, "wrong-values", "", observed)
    result.tensor, result.step = tensor, step
    diagnose(run := RunResult([result]), [case])
    page = page_html(run, [case], "title", "").decode()
    return result, json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', page)[1])["cases"][0]


def test_a_wrong_scalar_bool_is_shown_and_never_called_slight():
    case = Greater().case("c", Tensor(np.float32(2)), Tensor(np.float32(1)))
    result, entry = diagnosed(case, "output", np.array(0, np.uint8))
    assert result.diagnosis[1:] == ["In the one value: the right value is 1."]
    assert result.finding.tolerances == {}
    assert entry["maps"][0]["rows"] == ["9"]


def test_a_wrong_state_is_shown_by_the_sizes_that_it_is_made_of():
    case = Svdf().case("c", counting(3, 1, 2), counting(2, 2), counting(2, 3))
    state = case.tensors["state"].data.copy()
    state[2, 0, [1, 4]] += 100
    result, entry = diagnosed(case, "state", state, step=2)
    assert result.diagnosis[1:] == [
        "At [0, 1] of the state in step 2: the right value is 11.",
        "Where: only memory position 1.",
    ]
    (only,) = entry["maps"]
    assert (entry["tensor"], only["axes"]) == ("state", ["unit", "memory position"])
    assert only["rows"] == ["090", "090"]


@pytest.mark.parametrize(
    ("tensor", "cause"),
    [
        ("output_1", "the output matches 'every output gets the first part'"),
        ("output_2", "no known cause"),
    ],
)
def test_no_fault_is_named_that_would_have_spoiled_an_earlier_output(tensor, cause):
    case = Split(3).case("c", counting(2, 12))
    result, _ = diagnosed(case, tensor, case.output.data)
    assert result.finding.cause == cause


def test_inputs_shrink_apart_only_along_an_axis_where_they_may_differ():
    case = Concatenation(1).case("c", [counting(2, 3), counting(2, 1), counting(2, 3)])
    sizes = {name: each.value for name, each in properties_of(case).items() if each.extent}
    own = {"columns of input_0": 3, "columns of input_1": 1, "columns of input_2": 3}
    assert sizes == {"number of inputs": 3, "rows": 2, **own}
    one_row = taken(case, "rows", [1])
    assert taken(one_row, "number of inputs", [1, 2]).output.data.tolist() == [[2, 4, 5, 6]]
    assert with_rank(one_row, 1).output.data.tolist() == [4, 5, 6, 2, 4, 5, 6]


def test_a_broadcast_axis_and_a_scalar_stay_as_they_are():
    for second, shrunk in (((2, 1), (2, 1)), ((5,), (2,)), ((), ())):
        case = Greater().case("c", counting(2, 5), Tensor(np.ones(second)))
        assert shapes_read(taken(case, "columns", [0, 4])) == [(2, 2), shrunk]


def test_an_empty_path_is_refused_and_the_page_says_so():
    with pytest.raises(InputError, match="--out is empty"):
        hunt_operator("split", "", html="page.html")
    assert list(Path().iterdir()) == [Path("page.html")]
    assert "--out is empty" in Path("page.html").read_text()
