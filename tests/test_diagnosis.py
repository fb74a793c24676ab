"""Deliberately broken C kernels, run through --kernel-source."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from support import ROOT, SMALL, cli, move_expected, shell
from testgen import generate, run_suite, write_suite
from testgen.analysis.where import describe_places

KERNELS = ROOT / "tests/data/broken_kernels.c"

# Each bug's class, and words of its first finding. With no class, it must not name one.
BUGS = {
    "ROUNDS_ONCE": ("rounding", "matches 'single rounding': try `--rounding single`"),
    "SHIFT_TIES_UP": ("rounding", "the shift rounds ties up"),
    "NO_LEFT_SHIFT": ("requantization-range", "have a left shift"),
    "OFFSET_IN_INT8": ("zero-point", "have the lowest input zero point"),
    "PADS_WITH_ZERO": ("padding", "padding holds code 0"),
    "NO_RIGHT_EDGE": ("padding", "right edge"),
    "STRIDES_SWAPPED": ("axes", "unequal strides"),
    "DEPTH_TAIL_DROPPED": ("tails", "after blocks of 8"),
    "FILTER_TAIL_UNWRITTEN": ("tails", "never written"),
    "POINTWISE_IGNORES_STRIDE": ("dispatch", "a 1x1 filter"),
    "BATCH_NOT_ADVANCED": ("batch", "a batch above 1"),
    "DILATION_IGNORED_IN_3X3": ("dilation-groups", "a 3x3 filter"),
    "GROUP_OFFSET_LOST": ("dilation-groups", "have groups"),
    "FIRST_SHIFT_FOR_ALL": ("per-channel", "channel 0's shift"),
    "SUM_IN_INT16": ("accumulator", "wraps at 16 bits"),
    "BIAS_IN_INT16": ("narrow-integers", "bias is held in 16 bits"),
    "NO_UPPER_CLAMP_IN_LAST_PIXEL": ("clamp", "odd last pixel"),
    "NULL_BIAS_READ": (None, "have no bias. No passing case is"),
    "STORE_PAST_OUTPUT": ("stray-write", "outside its buffers"),
    "SCRATCH_ONE_SHORT": ("stray-write", "outside its buffers"),
    "MINIMUM_PAST_OUTPUT": ("stray-write", "outside its buffers"),
    "OFFSET_ADDED_IN_PLACE": ("stray-write", "write to its inputs"),
    "ADDRESS_ROUNDED_DOWN": ("alignment", "unaligned"),
    "SCRATCH_NOT_CLEARED": ("stray-write", "memory that it did not write"),
    "SCRAMBLED_WITH_16_CHANNELS_AND_STRIDE": (None, "no known cause"),
}


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return generate("conv2d", tmp_path_factory.mktemp("int8"), dtype="int8").folder


def run_with(suite, bug, target="host", **options):
    flags = [f"-DBUG={bug}"]
    return run_suite(suite, target, kernel_sources=KERNELS, cflags=flags, runner="small", **options)


def test_the_kernel_passes_with_no_bug(suite):
    assert run_with(suite, "NONE").counts.keys() == {"passed"}


@pytest.mark.parametrize("bug", BUGS)
def test_each_bug_fails_as_one_finding_of_the_right_class(suite, bug):
    run = run_with(suite, bug)
    fault, words = BUGS[bug]
    assert run.exit_status == 1
    assert [finding.fault for finding in run.findings] == [fault]
    assert words in " ".join(run.findings[0].lines())


# The bugs that have a line or a branch of their own, and how far below its name the fault lies.
OWN_PATHS = {
    "DEPTH_TAIL_DROPPED": 0,
    "FILTER_TAIL_UNWRITTEN": 1,
    "POINTWISE_IGNORES_STRIDE": 0,
    "NULL_BIAS_READ": 1,
    "SCRAMBLED_WITH_16_CHANNELS_AND_STRIDE": 2,
}


@pytest.mark.parametrize("bug", OWN_PATHS)
def test_the_faulty_line_is_the_first_suspect(suite, bug, with_suspects):
    lines = KERNELS.read_text().splitlines()
    named_at = next(number for number, line in enumerate(lines, 1) if f"BUG == {bug}" in line)
    (finding,) = run_with(suite, bug).findings
    assert finding.suspects[0][:2] == (str(KERNELS), named_at + OWN_PATHS[bug])


def test_an_unknown_bug_still_gets_its_conditions(suite):
    (finding,) = run_with(suite, "SCRAMBLED_WITH_16_CHANNELS_AND_STRIDE").findings
    assert set(finding.shared) == {"a multiple of 16 input channels", "a stride above 1"}


@pytest.mark.parametrize("bug", ["PADS_WITH_ZERO", "SCRATCH_ONE_SHORT"])
def test_qemu_gives_the_same_diagnosis_as_the_host(suite, bug):
    host, emulated = (run_with(suite, bug, target) for target in ("host", "mps2-an386"))
    assert emulated.findings == host.findings
    assert [r.explanation for r in emulated.failures] == [r.explanation for r in host.failures]


def test_the_first_wrong_element_is_worked_out(suite):
    options = (
        f"--kernel-source {KERNELS} --cflag -DBUG=ROUNDS_ONCE --only ties_exact --runner small"
    )
    output = cli(f"run {suite} {options}", status=1)
    numbers = (
        r"accumulator (\S+), multiplier (\d+), shift (\S+): unrounded (\S+), zero point (\S+),"
    )
    accumulator, multiplier, shift, unrounded, zero = map(
        float, re.search(numbers, output).groups()
    )
    expected, got = map(int, re.search(r"expected (\S+), got (\S+)", output).groups())
    assert unrounded == pytest.approx(accumulator * multiplier * 2 ** (shift - 31))
    assert min(expected, got) < unrounded + zero < max(expected, got)


def test_a_stray_read_fails_with_and_without_the_sanitizer(suite):
    (plain,) = run_with(suite, "READ_PAST_FILTER", only="valid_padding").failures
    assert (plain.kind, plain.buffer) == ("stray-read", "filter")
    (result,) = run_with(suite, "READ_PAST_FILTER", only="valid_padding", sanitize=True).failures
    assert "AddressSanitizer" in result.message
    assert "broken_kernels.c" in result.message


def test_the_reference_kernel_and_the_harness_are_clean_under_the_sanitizers(conv2d_suite):
    assert " 0 failed" in cli("run --sanitize --runner small", conv2d_suite())


def test_an_edited_header_is_not_blamed_on_the_kernel():
    cli(f"conv2d {SMALL} --out s")
    move_expected("s", "random_0_int8")
    assert "the constants header was changed" in cli("run s --runner small", status=1)


@pytest.mark.parametrize(
    ("index", "words"),
    [
        (np.s_[:, :, -1], "only the last column"),
        (np.s_[..., 8:], "only channels 8 and up"),
        (np.s_[2], "only batch 2"),
        (np.s_[1:, 0, :, 1::2], "only batches 1 and up, only the first row, only odd channels"),
        (np.s_[:], "everywhere"),
    ],
)
def test_where_the_errors_lie(index, words):
    wrong = np.zeros((3, 4, 5, 11), bool)
    wrong[index] = True
    assert describe_places(wrong, {}) == words


def test_the_starter_passes_unchanged_and_never_overwrites():
    cli("adapter conv2d")
    cli("adapter conv2d", status=2)
    for options in ("--target microbit", "--rounding single --runner small"):
        output = cli(
            f"conv2d --dtype int8,int16 --level smoke --run --kernel-source my_conv.c {options}"
        )
        assert "int8 only" in output
        assert re.search(r"^2\d passed, 0 failed, \d+ skipped$", output, re.M)


def test_a_misspelled_adapter_is_an_error_and_not_a_pass():
    cli("adapter conv2d")
    source = Path("my_conv.c")
    source.write_text(source.read_text().replace("testgen_conv2d(", "testgen_conv2D("))
    output = cli(f"conv2d {SMALL} --run --kernel-source my_conv.c --runner small", status=3)
    assert "do not define testgen_conv2d." in output


def test_the_walk_through(monkeypatch):
    """Runs docs/your-kernel.md: its files are written, and its commands must print its output."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    text = (ROOT / "docs/your-kernel.md").read_text().partition("## Reference")[0]
    blocks = re.findall(r"```(\w+)\n(.*?)```", text, re.S)
    output, commands = "", 0
    for language, body in blocks:
        if language == "c":
            Path(re.match(r"/\* (\S+)", body)[1]).write_text(body)
        elif language == "sh":
            output = shell("bash", "-c", body, status=None)
            commands += 1
        else:
            for line in body.splitlines():
                assert line.removesuffix("...") in output
    assert commands >= 3
    assert " 0 failed" in output


def test_a_path_that_most_cases_take_is_suspect_if_every_failure_takes_it(with_suspects):
    kinds = {"clamped": {"clamp": "-20,90"}, "plain": {}, "too": {"seed": 1}}
    kinds["fused"] = {"activation": "relu6"}
    cases = [
        case.renamed(f"{kind}_{case.name}")
        for kind, options in kinds.items()
        for case in generate("conv2d", "one", input="1x4x4x3", filters=4, count=12, **options).cases
    ]
    suite = write_suite(cases, "s").folder
    kernel = ROOT / "tests/data/broken_subtly.c"
    options = {"defines": ["CLAMP_FROM_ACTIVATION"], "runner": "small"}
    (finding,) = run_suite(suite, kernel_sources=kernel, **options).findings
    best = finding.suspects[0]
    assert "code < -128" in kernel.read_text().splitlines()[best.line - 1]
    assert 2 * best.passing > best.passing_rerun
