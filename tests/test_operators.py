"""The contract that every operator keeps."""

from collections import Counter
from functools import cache
from itertools import count, islice

import numpy as np
import pytest
from operator_facts import facts_of

from support import cli, contents, manifest, move_expected, sampled
from testgen import generate, read_suite, run_suite, write_suite
from testgen.analysis.score import score
from testgen.cases.base_recipe import CaseRequest
from testgen.cases.draw import Draw
from testgen.cases.formats import formats_of
from testgen.ops import OPERATORS, spec_named
from testgen.oracles import verify

# Conv2D's whole suite has test files of its own.
OTHERS = [name for name in OPERATORS if name != "conv2d"]
IN_TFLITE = [name for name in OTHERS if name != "fake-quant"]
PARTS = 4
WITH_INPUT_DATA = [n for n in OPERATORS if "input_data" in {o.name for o in spec_named(n).options}]


@cache
def default_suite(name, level="default"):
    spec = spec_named(name)
    formats = formats_of(spec.operator, spec.operator.dtypes)
    return list(spec.families.cases(formats, level, 0))


def random_cases(name):
    spec = spec_named(name)
    every_format = formats_of(spec.operator, spec.operator.dtypes)
    formats = [each for each in every_format if not each.is_float] or every_format
    for number in count():
        draw = Draw(1, f"{name} {number}")
        request = CaseRequest(f"r{number}", formats[number % len(formats)], draw, hurried=True)
        if case := spec.families.random_recipe(draw).make(request):
            yield case


@pytest.mark.parametrize("name", OTHERS)
def test_the_default_suite_catches_the_whole_catalogue(name):
    result = score(default_suite(name))
    assert [(entry.dtype, entry.fault.title) for entry in result.survivors] == []
    assert len({entry.fault.title for entry in result.entries}) >= 10
    assert {case.dtype for case in default_suite(name)} == {*spec_named(name).operator.dtypes}
    assert all(case.aims for case in default_suite(name))


def unjudged_by(oracle, name):
    """How many cases of each dtype. It must agree with all the others."""
    cases = default_suite(name)
    result = verify(cases, oracle)
    assert result.disagreed == {}
    unjudged = {skipped.name for skipped in result.unjudged}
    assert len(result.agreed) == len(cases) - len(unjudged)
    return Counter(case.dtype for case in cases if case.name in unjudged)


@pytest.mark.parametrize("name", IN_TFLITE)
def test_no_mismatch_against_the_wheel(name):
    assert unjudged_by("tflite-micro", name) == facts_of(name).beyond_the_wheel
    agreed, cases = 0, random_cases(name)
    while agreed < 200:
        result = verify(islice(cases, 100), "tflite-micro")
        assert result.agreed and result.disagreed == {}
        agreed += len(result.agreed)


@pytest.mark.parametrize("name", sampled(IN_TFLITE, 2))
def test_no_mismatch_against_tensorflow(name):
    assert unjudged_by("tensorflow", name) == facts_of(name).beyond_tensorflow


@pytest.mark.parametrize("name", OPERATORS)
def test_the_command_and_a_suite_that_reads_back_whole(name):
    cli(f"{name} {spec_named(name).example.removesuffix('--run')} --out example")
    cli(f"{name} --count 2 --out random")
    first, second = read_suite("random").cases
    if facts_of(name).has_a_plain_output:
        assert not np.array_equal(first.input.data, second.input.data)
    else:
        assert not np.array_equal(first.output.data, second.output.data)
        assert first.output.data.min() < first.output.data.max()
    cli(f"{name} --input 9000x9000x9x9", status=2)

    write_suite(default_suite(name, "smoke"), "first")
    stored = read_suite("first").cases
    write_suite([case.recomputed() for case in stored], "second")
    assert contents("first") == contents("second")


@pytest.mark.parametrize("name", WITH_INPUT_DATA)
def test_the_users_own_input(name):
    shape = tuple(facts_of(name).small_input)
    rising = np.arange(np.prod(shape)).reshape(shape) + facts_of(name).least_input
    np.save("x.npy", rising > 0 if spec_named(name).operator.dtypes == ("bool",) else rising)
    case = generate(name, input_data="x.npy").cases[0]
    own = case.output if case.operator.ports[0].is_variadic else case.input
    assert own.shape == shape
    assert np.array_equal(np.sort(own.data, axis=None), own.data.ravel())


def mixed_suite(folder, level, names=OTHERS, **options):
    cases = [
        case.renamed(f"{name.replace('-', '_')}_{case.name}")
        for name in names
        for case in default_suite(name, level)
    ]
    return write_suite(cases, folder, **options).cases


@pytest.mark.parametrize("part", sampled(range(PARTS), 2))
def test_the_reference_kernels_pass_and_one_moved_value_of_each_fails(part):
    names = OTHERS[part::PARTS]
    cases = mixed_suite("s", "default", names)
    moved = [next(case.name for case in cases if case.operator.name == name) for name in names]
    move_expected("s", *moved)
    run = run_suite("s", runner="small")
    assert sorted(result.name for result in run.failures) == sorted(moved)
    assert run.counts["passed"] == len(cases) - len(moved)


@pytest.mark.parametrize("target", sampled(["mps2-an386", "microbit"], 2))
def test_every_operator_runs_on_cortex_m(target):
    """One can fuse a multiplication with an addition, and the other has no FPU."""
    cases = mixed_suite("s", "smoke")
    run = run_suite("s", target)
    assert (run.exit_status, run.counts["passed"]) == (0, len(cases))


@pytest.mark.parametrize("part", sampled(range(2), 2))
def test_single_rounding_is_clean_under_the_sanitizers(part):
    cases = mixed_suite("s", "smoke", OTHERS[part::2], rounding="single")
    assert "single" in {case["rounding"] for case in manifest("s")["cases"]}
    run = run_suite("s", sanitize=True, runner="small")
    assert (run.exit_status, run.counts["passed"]) == (0, len(cases))


@pytest.mark.parametrize(
    ("name", "right", "wrong", "cause"),
    [
        ("max-pool2d", "-3.4028235e38f", "0", "the maximum starts at 0"),
        ("quantize", "roundf(x / scale)", "rintf(x / scale)", "try `--convention onnx`"),
    ],
)
def test_an_adapter_works_and_a_fault_in_it_is_named(name, right, wrong, cause, tmp_path):
    cli(f"adapter {name} --out mine.cpp")
    job = f"{name} --dtype int8 --run --runner small --kernel-source mine.cpp"
    assert " 0 failed" in cli(job)
    source = (tmp_path / "mine.cpp").read_text()
    (tmp_path / "mine.cpp").write_text(source.replace(right, wrong))
    assert cause in cli(job, status=1)


def test_standalone_files_of_several_operators_link_together():
    cases = [
        default_suite(name, "smoke")[0].renamed(name[:3]) for name in ("softmax", "add", "quantize")
    ]
    write_suite(cases, "s", standalone=True)
    assert "3 passed" in cli("run s")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("add --input 2x3 --input2 4", "do not broadcast"),
        ("add --input2 8 --runtime cmsis-nn", "no broadcasting"),
        ("sub --runtime cmsis-nn", "no sub"),
        ("mean --input 3x4 --axes 2", "axes 0 to 1"),
        ("pad --input 3x4 --paddings 1,1", "needs 4 paddings"),
        ("reshape --input 3x4 --shape 5x-1", "do not make"),
        ("softmax --beta 0", "above 0"),
        ("softmax --dtype int4", "no int4 softmax"),
        ("max-pool2d --input 1x2x2x1 --kernel 3", "larger than"),
        ("transpose-conv2d --stride 2 --output-size 99", "does not go with"),
        ("depthwise-conv2d --dtype int16 --bias-bits 32", "no 32-bit bias"),
        ("fully-connected --filters 3 --runtime utensor-symquant", "one weight scale"),
        ("relu --activation relu6 --runtime utensor", "no ReLU6"),
        ("quantize --small-float e5m5", "at most 8 bits"),
        ("quantize --small-float e4m3 --packed", "Only 4-bit"),
        ("quantize --convention paddle --quant per-tensor-asymmetric", "no asymmetric"),
        ("quantize --convention onnx --bits 4", "8 bits, not 4"),
        ("quantize --convention pytorch --input 8 --runtime tflm", "no offset_even formula"),
        ("requantize --convention onnx", "one of tflite, pytorch"),
        ("conv2d --convention keras-gptq --dtype int8", "no signed"),
        ("conv2d --convention pytorch --dtype float32", "would ignore"),
    ],
)
def test_bad_requests_get_one_message(line, message, tmp_path):
    output = cli(line, status=2)
    assert message in output
    assert (output.count("\n"), list(tmp_path.iterdir())) == (1, [])
