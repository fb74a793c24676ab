"""Damaged output must never read as a pass."""

import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import tiny_case
from testgen import ToolError
from testgen.run.transcript import Transcript

CASES = {name: tiny_case(name) for name in ("good", "bad")}


def record(words):
    return f"@tg {words} *{zlib.crc32(words.encode()):08x}\n"


OUTPUT = "".join(
    [
        record("begin good"),
        record("end good passed shifted 120 instructions"),
        "[       OK ] Conv2D.good\n",
        record("begin bad"),
        "from the kernel, with no line end" + record("output 0 ff"),
        record("note first\tsecond"),
        record("end bad wrong-values first 0 -"),
        "[       OK ] Conv2D.bad\n",
    ]
)


STANDALONE_OUTPUT = """[ RUN      ] Conv2D.good
[       OK ] Conv2D.good (0 ms)
[ RUN      ] Conv2D.bad
[  FAILED  ] Conv2D.bad (0 ms)
[  PASSED  ] 1 test.
[  FAILED  ] Conv2D.bad
"""


def read(text, standalone=False):
    transcript = Transcript(CASES, standalone, None, lambda pc, lr: "")
    return {result.name: result for result in map(transcript.feed, text.split("\n")) if result}


def test_whole_output():
    good, bad = read(OUTPUT).values()
    assert (good.status, good.cost, good.cost_unit) == ("passed", 120, "instructions")
    assert (bad.kind, bad.message, bad.observed.item()) == ("wrong-values", "first\nsecond", -1)


@given(st.lists(st.tuples(st.integers(0, len(OUTPUT)), st.integers(0, 90), st.text(max_size=4))))
def test_dropped_and_added_bytes_change_no_verdict(edits):
    text = OUTPUT
    for start, length, noise in edits:
        text = text[:start] + noise + text[start + length :]
    verdicts = {name: result.status for name, result in read(text).items()}
    assert verdicts.items() <= {"good": "passed", "bad": "failed"}.items()


def test_no_lost_stretch_of_googletests_lines_passes_a_failing_case():
    text = STANDALONE_OUTPUT
    assert [result.status for result in read(text, True).values()] == ["passed", "failed"]
    for start in range(len(text)):
        for end in range(start, len(text)):
            bad = read(text[:start] + text[end:], standalone=True).get("bad")
            assert bad is None or bad.status == "failed"


def test_a_pass_that_the_last_line_does_not_count_is_an_error():
    with pytest.raises(ToolError, match="Output was damaged"):
        read(STANDALONE_OUTPUT.replace("[  FAILED  ]", "[       OK ]"), standalone=True)


KINDS = st.sampled_from(["image", "begin", "output", "note", "fault", "end", "other"])
WORDS = st.lists(st.sampled_from(["good", "bad", "first", "0", "-1", "ff", "f", "-", "\xe9"]))
RECORDS = st.builds(lambda kind, words: record(f"{kind} {' '.join(words)}"), KINDS, WORDS)


@settings(max_examples=150)
@given(st.lists(RECORDS | st.text(), max_size=6), st.booleans())
def test_any_output_without_a_pass_gives_no_pass_or_a_clear_error(lines, standalone):
    try:
        results = read("\n".join(lines), standalone)
    except ToolError as error:
        assert "cannot read" in str(error)
    else:
        assert all(result.status == "failed" for result in results.values())


def test_only_the_verdict_says_that_a_build_is_misconfigured():
    chatter = record("begin bad") + "The build is misconfigured, says the kernel\n"
    assert read(chatter + record("end bad refused first 0 -"))["bad"].kind == "refused"
    with pytest.raises(ToolError, match="In any words"):
        read(chatter + record("note In any words") + record("end bad misconfigured first 0 -"))


def test_only_a_record_says_so_of_a_standalone_build():
    def failing(said):
        return read(f"[ RUN      ] Conv2D.bad\n{said}\n[  FAILED  ] Conv2D.bad\n", standalone=True)

    assert failing("The kernel mentions TF_LITE_STATIC_MEMORY")["bad"].kind == "failed"
    with pytest.raises(ToolError, match="In any words"):
        failing(record("fault misconfigured 0 0 In any words"))
