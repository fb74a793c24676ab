"""What a diagnosis states must be true, and no more than the evidence shows."""

import random
import re

import numpy as np
import pytest

from support import ROOT, codes, tiny_case
from testgen import Conv2D, Quantization, generate, run_suite
from testgen.analysis.beyond_tflite import beyond_tflite
from testgen.analysis.conditions import Conditions, Term
from testgen.analysis.diagnose import diagnose
from testgen.api.generate import cases_for
from testgen.run.results import CaseResult, RunResult, Status

KERNEL = ROOT / "tests/data/broken_subtly.c"


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return generate("conv2d", tmp_path_factory.mktemp("int8"), dtype="int8")


def run_with(suite, fault, **options):
    kernel = {"kernel_sources": KERNEL, "cflags": [f"-D{fault}"], "runner": "small"}
    return run_suite(suite.folder, **kernel, **options)


def text_of(run):
    return "\n".join(line for finding in run.findings for line in finding.lines())


def diagnosed(cases, errors, tolerance=None):
    """A run in which each named case's first output is off by so much."""
    results = []
    for case in cases:
        results.append(result := CaseResult(case.name, Status.PASSED))
        if case.name in errors:
            result.status, result.kind = Status.FAILED, "wrong-values"
            result.observed = case.output.data.copy()
            result.observed.flat[0] += errors[case.name]
    diagnose(run := RunResult(results, tolerance=tolerance), cases)
    return run


def rows(count):
    """Each is larger than the last."""
    return [
        Conv2D().case(f"c{n}", codes([[[[3]] * n]]), codes([[[[2]]]]), output=Quantization(1.0))
        for n in range(1, count + 1)
    ]


def seen(*fields):
    cases = [tiny_case(f"c{n}") for n in range(len(fields))]
    results = [CaseResult(c.name, Status.FAILED, **f) for c, f in zip(cases, fields, strict=True)]
    diagnose(run := RunResult(results), cases)
    return [finding.cause for finding in run.findings]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (
            {"kind": "crash", "trigger": "alignment", "buffer": "bias"},
            "the bias is at an unaligned",
        ),
        ({"kind": "wrong-values", "trigger": "fill"}, "memory that it did not write"),
        (
            {"kind": "refused", "trigger": "earlier-calls"},
            "legal cases, depending on earlier calls",
        ),
        (
            {"kind": "stray-read", "buffer": "input", "side": "before"},
            "before the start of the inp",
        ),
        ({"kind": "undefined-behavior"}, "undefined behavior"),
        ({"kind": "bad-scratch"}, "scratch request"),
        ({"kind": "state-changed"}, "callee-saved register"),
    ],
)
def test_each_thing_that_the_harness_sees_has_its_cause(fields, words):
    (cause,) = seen(fields)
    assert words in cause


@pytest.mark.parametrize(
    "fields", [{"kind": "stray-write"}, {"kind": "crash", "trigger": "alignment"}]
)
def test_different_buffers_are_different_findings(fields):
    assert len(seen(*({**fields, "buffer": name} for name in ("input", "filter", "input")))) == 2


@pytest.mark.parametrize("layout", ["refilled", "shifted"])
def test_the_run_that_failed_is_no_cause_and_nor_are_a_messages_words(layout):
    fields = {"kind": "wrong-values", "layout": layout, "message": "an unaligned access"}
    assert seen(fields) == ["no known cause"]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("NEEDS_ALIGNED_FILTER", "only when the filter is at an unaligned address"),
        ("EVERY_THIRTIETH_CALL", "depending on earlier calls"),
    ],
)
def test_alignment_is_blamed_only_where_it_matters(suite, fault, words):
    (finding,) = run_with(suite, fault).findings
    assert words in finding.cause


def test_a_finding_is_shown_by_a_typical_case():
    cases = rows(20)
    errors = {case.name: 60 + n for n, case in enumerate(cases)} | {"c1": 1, "c2": 9}
    (finding,) = diagnosed(cases, errors).findings
    assert finding.cases[:3] == ["c3", "c1", "c2"]
    assert not finding.tolerances


def test_no_condition_is_fitted_to_failures_at_random(suite):
    """At a significance of 1%, and with the splitting of findings at work too."""
    stated = 0
    for seed in range(12):
        failing = random.Random(seed).sample(suite.names, 2 + seed)
        results = [
            CaseResult(name, *((Status.FAILED, "crash") if name in failing else (Status.PASSED,)))
            for name in suite.names
        ]
        diagnose(run := RunResult(results), suite.cases)
        (finding,) = run.findings
        stated += bool(finding.shared or finding.lacked or finding.aim)
    assert stated == 0


def test_a_condition_needs_more_evidence_the_more_traits_were_tried():
    def shared(others):
        draw = random.Random(0)
        traits = {
            str(n): {f"t{t}" for t in range(others) if draw.random() < 0.5} for n in range(22)
        }
        traits["0"].add("rare"), traits["1"].add("rare")
        return Conditions(traits, map(str, range(2, 22))).shared(["0", "1"])

    assert shared(others=0) == ((Term("rare", True),), 0)
    assert shared(others=30) == ((), 20)


def test_an_aim_that_the_condition_accounts_for_is_not_named():
    names = list(map(str, range(200)))
    conditions = Conditions({n: {"large"} if int(n) < 40 else set() for n in names}, names[20:])
    aims = {name: ["zero-point"] for name in names[15:21]}
    assert conditions.aim_of(names[:20], aims, ()).fault == "zero-point"
    assert conditions.aim_of(names[:20], aims, (Term("large", True),)) is None


def test_no_aim_is_named_where_most_cases_fail_anyway():
    names = list(map(str, range(200)))
    conditions = Conditions(dict.fromkeys(names, ()), names[:15])
    assert conditions.aim_of(names[15:], {name: ["dispatch"] for name in names[50:]}, ()) is None


@pytest.mark.parametrize("bits", [16, 18, 20])
def test_a_wrapped_partial_sum_points_at_the_accumulator(suite, bits):
    run = run_with(suite, f"PARTIAL_SUM_BITS={bits}")
    finding = run.findings[0]
    if finding.fault or finding.aim:
        assert (finding.fault or finding.aim.fault) == "accumulator"
    else:
        assert f"partial sums that can pass {bits} bits" in text_of(run)
    assert "left shift" not in text_of(run)
    assert finding.fault is None or f"wraps at {bits} bits" in finding.cause
    assert bits != 16 or (finding.fault and len(run.findings) == 1)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("LOWEST_WEIGHT_NEGATED", "each has the weight -128"),
        ("CLAMP_FROM_ACTIVATION", "each has a clamp that no fused activation gives"),
    ],
)
def test_a_finding_says_that_tflite_never_emits_its_cases(suite, fault, words):
    assert f"TFLite never emits these cases: {words}" in text_of(run_with(suite, fault))


def test_what_tflite_never_emits():
    def of(weights=2, zero_point=0, **settings):
        image, kernel = codes(np.ones((1, 3, 3, 1))), codes([[[[weights]]]], 1.0, zero_point)
        case = Conv2D(**settings).case("c", image, kernel, output=Quantization(4.0))
        return " and ".join(beyond_tflite(case))

    assert of() == of(padding=(0, 0, 0, 0)) == of(activation="relu") == of(weights=-127) == ""
    assert of(padding=(1, 0, 0, 0)) == "explicit pads that neither SAME nor VALID gives"
    assert of(zero_point=3) == "a weight zero point"


def test_one_case_that_tflite_emits_is_enough_to_say_nothing(suite):
    unusual = [case.name for case in suite.cases if beyond_tflite(case)][:3]
    usual = next(case.name for case in suite.cases if not beyond_tflite(case))
    for names, says_so in ((unusual, True), ([*unusual, usual], False)):
        diagnose(
            run := RunResult([CaseResult(n, Status.FAILED, "crash") for n in names]), suite.cases
        )
        assert ("TFLite" in text_of(run)) == says_so


def test_the_suggested_tolerance_is_the_least_that_passes(suite):
    assert "`--tolerance 2`" in text_of(run_with(suite, "OFF_BY_TWO", only="crossed_1x1"))
    assert run_with(suite, "OFF_BY_TWO", only="crossed_1x1", tolerance=2).exit_status == 0
    run = run_with(suite, "OFF_BY_TWO", only="crossed_1x1", tolerance=1)
    assert "`--tolerance 2`" in text_of(run)
    assert "rounding" not in text_of(run)


def test_a_float_tolerance_is_rounded_up():
    (case,), _ = cases_for("relu", "reference", 0, dtype="float32", count=1)
    assert "`--tolerance 0.0013`" in text_of(diagnosed([case], {case.name: 0.00121}))


def test_a_rounding_rule_is_named_before_a_tolerance(suite):
    options = {"kernel_sources": ROOT / "tests/data/broken_kernels.c", "runner": "small"}
    run = run_suite(suite.folder, cflags=["-DBUG=ROUNDS_ONCE"], only="ties", **options)
    assert re.search(r"--rounding single.*--tolerance 1", text_of(run), re.S)


def test_errors_within_the_users_tolerance_are_not_located():
    case = rows(8)[-1]
    observed = case.output.data + np.array([1] * 7 + [40], np.int8)[:, None]
    result = CaseResult(case.name, Status.FAILED, "wrong-values", observed=observed)
    diagnose(RunResult([result], tolerance=1), [case])
    assert "Where: only the last column." in result.diagnosis


@pytest.mark.parametrize(
    ("fault", "pass_alone"), [("LEAKS_ITS_ARENA", True), ("OFF_BY_TWO", False)]
)
def test_failures_that_pass_alone_are_blamed_on_earlier_calls(
    fault, pass_alone, with_cases_tried_alone
):
    generate("conv2d", "s", input="1x8x8x2", filters=4, count=16)
    run = run_suite("s", kernel_sources=[KERNEL], cflags=[f"-D{fault}"], runner="small")
    assert len(run.findings) == 1
    assert {"Run alone" in result.explanation for result in run.failures} == {pass_alone}
