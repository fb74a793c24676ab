"""What a kernel with right arithmetic can still do wrong. One build a target serves every test."""

import platform
import re
from functools import cache

import numpy as np
import pytest

from support import ROOT, cli, codes
from testgen import Conv2D, Quantization, Tensor, run_suite, write_suite
from testgen.resources import HARNESS

SOURCE = ROOT / "tests/data/misdeeds.c"
MISDEEDS = re.findall(r"\w+", re.search(r"enum \{(.*?)\}", SOURCE.read_text(), re.S)[1])
KERNEL = {"kernel_sources": SOURCE, "includes": HARNESS / "starters/conv2d", "runner": "small"}
BUFFERS = ["input", "filter", "bias", "output", "scratch", "multiplier", "shift", "scale"]

WITH_FPU = ["mps2-an386", "netduinoplus2", "mps2-an500", "mps2-an505", "mps3-an547"]
CORTEX_M = ["microbit", "mps2-an385", *WITH_FPU]
RISC_V = ["riscv32", "riscv32-vector"]
WITH_FENCES = ["host", *CORTEX_M[1:], *RISC_V]
EVERYWHERE = ["microbit", *WITH_FENCES]
# No size is a multiple of 16, and a row is longer than a short guard.
ROW, OUTPUT_BYTES, INPUT_BYTES = 105, 525, 105


def case_of(misdeed, argument=0):
    image = np.ones((1, 5, 7, 3), np.int8)
    image.flat[:2] = MISDEEDS.index(misdeed), argument
    weights = codes(np.ones((15, 1, 1, 3)), [1] * 15, axis=0)
    name = f"{misdeed.lower()}_{argument}".replace("-", "minus")
    return Conv2D().case(name, codes(image), weights, Tensor([0] * 15), output=Quantization(2.0))


def registers_of(target):
    if target in RISC_V:
        return range(12)
    return range(8 if target != "host" else 6 if platform.machine() == "x86_64" else 0)


def modes_of(target):
    if target == "host":
        return registers_of(target)
    if target == "riscv32-vector":
        return range(4)
    return range(7 if target in WITH_FPU else 3 if target in WITH_FENCES else 1)


def run_misdeeds(folder, target, arguments, **options):
    """Results by misdeed and argument."""
    pairs = [(misdeed, each) for misdeed, some in arguments.items() for each in some]
    write_suite([case_of(*pair) for pair in pairs], folder)
    run = run_suite(folder, target, **KERNEL, **options)
    assert run.error is None
    return dict(zip(pairs, run.results, strict=True)), run


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    @cache
    def on(target):
        arguments = {
            **dict.fromkeys(["WRITES_ROWS_AFTER", "WRITES_ROWS_BEFORE"], (1, 2)),
            **dict.fromkeys(["WRITES_TENSORS_AFTER", "WRITES_TENSORS_BEFORE"], (1, 3)),
            "WRITES_FILL_A_ROW_AFTER": (0xA5 - 256, 0x5A),
            "WRITES_PAST_SCRATCH": (1, 100),
            "CLEARS_PAST_OUTPUT": (40,),
            "CHECKS_THE_LIMIT": (0,),
            **dict.fromkeys(["WRITES_BACK_PAST_OUTPUT", "READS_A_PLANE_PAST_INPUT"], (0,)),
            **dict.fromkeys(["CHANGES_INPUT", "CHANGES_INPUT_AND_BACK"], (0,)),
            **dict.fromkeys(["READS_PAST", "READS_BEFORE"], range(len(BUFFERS))),
            "ASKS_FOR_NEGATIVE_SCRATCH": (0, 2),
            "ASKS_FOR_MEGABYTES": (1, 100),
            **dict.fromkeys(["USES_SCRATCH_AND_STACK", "INSISTS_ON_ALIGNED_SCRATCH"], (0, 1)),
            "INSISTS_ON_ALIGNED_TENSORS": (0, 16),
            "CLOBBERS_REGISTER": registers_of(target),
            "CLOBBERS_FLOAT_REGISTER": (16, 31),
            "CHANGES_MODE": modes_of(target),
            **dict.fromkeys(["FAILS_EVERY", "FAILS_FROM_CALL"], (2, 3, 4)),
            "FAILS_IN_BURSTS": (1, 2, 3),
            "NEEDS_ALIGNED": range(4),
            "LOADS_UNALIGNED_PAIR": (0, 1),
            **dict.fromkeys(["TRAPS_IF_FILTER_UNALIGNED", "NEEDS_FILL"], (0,)),
            **dict.fromkeys(["REALIGNS_SCRATCH", "NONE"], (0,)),
        }
        return run_misdeeds(tmp_path_factory.mktemp(target), target, arguments)[0]

    return on


def line_of(comment):
    lines = SOURCE.read_text().splitlines()
    return f"misdeeds.c:{next(n for n, line in enumerate(lines, 1) if f'/* {comment} */' in line)} "


def blame(result):
    return result.kind, result.buffer, result.side, result.trigger


@pytest.mark.parametrize("target", EVERYWHERE)
def test_a_right_kernel_passes_after_all_the_misdeeds(results, target):
    assert results(target)["NONE", 0].status == "passed"


@pytest.mark.parametrize("target", EVERYWHERE)
def test_a_stray_write_at_any_likely_distance(results, target):
    for misdeed, argument, side, distance in [
        *(("WRITES_ROWS_AFTER", n, "after", n * ROW + 1) for n in (1, 2)),
        *(("WRITES_ROWS_BEFORE", n, "before", n * ROW) for n in (1, 2)),
        *(("WRITES_TENSORS_AFTER", n, "after", n * OUTPUT_BYTES + 1) for n in (1, 3)),
        *(("WRITES_TENSORS_BEFORE", n, "before", n * OUTPUT_BYTES) for n in (1, 3)),
        *(("WRITES_FILL_A_ROW_AFTER", n, "after", ROW + 1) for n in (0xA5 - 256, 0x5A)),
    ]:
        result = results(target)[misdeed, argument]
        assert blame(result) == ("stray-write", "output", side, ""), result
        assert f" {distance} bytes " in result.message
    for distance in (1, 100):
        result = results(target)["WRITES_PAST_SCRATCH", distance]
        assert blame(result) == ("stray-write", "scratch", "after", ""), result
    assert blame(results(target)["CHANGES_INPUT", 0]) == ("input-changed", "input", "", "")


@pytest.mark.parametrize("target", WITH_FENCES)
def test_a_fence_gives_the_line_of_a_write(results, target):
    assert line_of("write after") in results(target)["WRITES_ROWS_AFTER", 1].message
    assert line_of("write before") in results(target)["WRITES_ROWS_BEFORE", 1].message
    cleared = results(target)["CLEARS_PAST_OUTPUT", 40].message
    assert "up to 40 bytes past" in cleared
    assert line_of("clear") in cleared
    assert results(target)["WRITES_BACK_PAST_OUTPUT", 0].status == "failed"


def test_fences_leave_a_kernel_the_scratch_that_it_needs(results):
    assert results("netduinoplus2")["CHECKS_THE_LIMIT", 0].status == "passed"


def test_the_host_sees_an_input_changed_and_changed_back(results):
    assert blame(results("host")["CHANGES_INPUT_AND_BACK", 0]) == ("input-changed", "input", "", "")


@pytest.mark.parametrize("target", WITH_FENCES)
def test_a_stray_read_from_the_first_byte(results, target):
    for number, buffer in enumerate(BUFFERS):
        past = results(target)["READS_PAST", number]
        assert blame(past) == ("stray-read", buffer, "after", ""), past
        assert "Stray read 1 byte past the end" in past.message
        assert line_of("read past") in past.message
        assert "--read-slack" in past.message
        if target == "host" or number < BUFFERS.index("multiplier"):
            before = results(target)["READS_BEFORE", number]
            assert blame(before) == ("stray-read", buffer, "before", ""), before
    far = results(target)["READS_A_PLANE_PAST_INPUT", 0]
    assert f"Stray read {INPUT_BYTES} bytes past the end of the input" in far.message


@pytest.mark.parametrize("target", EVERYWHERE)
def test_a_kernel_may_count_on_the_alignment_that_it_was_promised(results, target):
    for key in [
        ("REALIGNS_SCRATCH", 0),
        ("INSISTS_ON_ALIGNED_SCRATCH", 0),
        ("INSISTS_ON_ALIGNED_SCRATCH", 1),
        ("INSISTS_ON_ALIGNED_TENSORS", 0),
    ]:
        result = results(target)[key]
        assert (result.status, result.observed, result.largest_error) == ("passed", None, None)
    if target in WITH_FENCES:
        assert results(target)["INSISTS_ON_ALIGNED_TENSORS", 16].kind == "stray-read"


@pytest.mark.parametrize("target", ["host", "mps3-an547"])
def test_read_slack_allows_just_that_many_bytes_and_no_write(target):
    arguments = {"READS_PAST_INPUT_BY": (70, 71), "WRITES_PAST_SCRATCH": (1, 70)}
    found, run = run_misdeeds("s", target, arguments | {"READS_BEFORE": (0,)}, read_slack=70)
    kinds = [result.kind for result in found.values()]
    assert kinds == ["", "stray-read", "stray-write", "stray-write", "stray-read"]
    assert "71 bytes past" in found["READS_PAST_INPUT_BY", 71].message
    assert "up to 70 bytes past the end" in " ".join(run.notes)


@pytest.mark.parametrize("target", EVERYWHERE)
def test_a_negative_or_absurd_request_for_scratch_fails(results, target):
    for calls_before in (0, 2):
        result = results(target)["ASKS_FOR_NEGATIVE_SCRATCH", calls_before]
        assert (result.kind, result.buffer) == ("bad-scratch", "scratch")
        assert "negative" in result.message
    assert results(target)["ASKS_FOR_MEGABYTES", 100].kind == "bad-scratch"
    too_small = target in ("microbit", "netduinoplus2", "mps3-an547")
    assert results(target)["ASKS_FOR_MEGABYTES", 1].kind == ("bad-scratch" if too_small else "")


@pytest.mark.parametrize("target", EVERYWHERE)
def test_scratch_and_stack_are_measured_in_passing_and_failing_cases(results, target):
    passing, failing = (results(target)["USES_SCRATCH_AND_STACK", n] for n in (0, 1))
    assert (passing.status, failing.kind) == ("passed", "wrong-values")
    plain = results(target)["NONE", 0]
    assert (plain.scratch_asked, plain.scratch_touched) == (0, 0)
    assert 0 < plain.peak_stack < 400
    for result in (passing, failing):
        assert (result.scratch_asked, result.scratch_touched) == (107, 67)
        assert 400 <= result.peak_stack < 700


@pytest.mark.parametrize("target", EVERYWHERE)
def test_registers_modes_and_masks_must_be_kept(results, target):
    keys = [("CLOBBERS_REGISTER", number) for number in registers_of(target)]
    if keys and target not in RISC_V:  # Without its frame pointer, the caller never returns.
        assert results(target)[keys.pop(1 if target == "host" else 3)].kind == "crash"
    keys += [("CHANGES_MODE", number) for number in modes_of(target)]
    if target in (*WITH_FPU, "riscv32-vector"):
        keys += [("CLOBBERS_FLOAT_REGISTER", number) for number in (16, 31)]
    assert [
        key for key in keys if blame(results(target)[key]) != ("state-changed", "", "", "")
    ] == []


@pytest.mark.parametrize("target", EVERYWHERE)
def test_a_fault_that_comes_with_the_count_of_calls_is_blamed_on_nothing_else(results, target):
    runs = 4 if target in WITH_FENCES else 3
    for (misdeed, argument), result in results(target).items():
        if misdeed.startswith("FAILS_") and argument + (misdeed == "FAILS_IN_BURSTS") <= runs:
            assert (result.status, result.trigger) == ("failed", "earlier-calls"), result


@pytest.mark.parametrize("target", EVERYWHERE)
def test_alignment_and_fill_are_confirmed(results, target):
    for number, buffer in enumerate(BUFFERS[:4]):
        result = results(target)["NEEDS_ALIGNED", number]
        assert (*blame(result), result.layout) == (
            "wrong-values",
            buffer,
            "",
            "alignment",
            "shifted",
        )
    traps = results(target)["TRAPS_IF_FILTER_UNALIGNED", 0]
    assert blame(traps) == ("crash", "filter", "", "alignment")
    fill = results(target)["NEEDS_FILL", 0]
    assert (fill.trigger, fill.layout) == ("fill", "refilled")


@pytest.mark.parametrize("target", CORTEX_M)
def test_an_unaligned_access_that_faults_names_its_buffer(results, target):
    for offset in (0, 1):
        result = results(target)["LOADS_UNALIGNED_PAIR", offset]
        assert blame(result) == ("crash", "filter", "", "alignment")


def test_each_report_of_a_sanitizer_has_its_kind():
    arguments = {
        "READS_PAST": (0, 4),
        "READS_BEFORE": (1,),
        "WRITES_PAST_SCRATCH": (1,),
        "WRITES_TENSORS_BEFORE": (3,),
        "OVERFLOWS_AN_INT": (1,),
        **dict.fromkeys(["REALIGNS_SCRATCH", "NONE"], (0,)),
    }
    found, _ = run_misdeeds("s", "host", arguments, sanitize=True)
    assert [blame(result)[:3] for result in found.values()] == [
        ("stray-read", "input", "after"),
        ("stray-read", "scratch", "after"),
        ("stray-read", "filter", "before"),
        ("stray-write", "scratch", "after"),
        ("stray-write", "output", "before"),
        ("undefined-behavior", "", ""),
        ("", "", ""),
        ("", "", ""),
    ]
    assert line_of("read past") in found["READS_PAST", 0].message.splitlines()[0]
    assert line_of("overflow").strip() in found["OVERFLOWS_AN_INT", 1].message.splitlines()[0]


def test_googletests_variables_change_nothing(monkeypatch, tmp_path):
    write_suite([case_of("NONE", number) for number in range(4)], "a=b")
    variables = {
        "GTEST_TOTAL_SHARDS": "3",
        "GTEST_SHARD_INDEX": "1",
        "GTEST_LIST_TESTS": "1",
        "GTEST_REPEAT": "0",
        "GTEST_FLAGFILE": "missing",
        "GTEST_COLOR": "yes",
        "TESTBRIDGE_TEST_ONLY": "nothing",
        "TEST_PREMATURE_EXIT_FILE": str(tmp_path / "missing/file"),
        "XML_OUTPUT_FILE": str(tmp_path / "stray.xml"),
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert "4 passed, 0 failed" in cli("run a=b --runner gtest")
    assert not (tmp_path / "stray.xml").exists()
