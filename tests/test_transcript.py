"""Damaged output must never read as a pass."""

import zlib

from hypothesis import given
from hypothesis import strategies as st

from support import tiny_case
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


def read(text):
    transcript = Transcript(CASES, False, None, lambda pc, lr: "")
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
