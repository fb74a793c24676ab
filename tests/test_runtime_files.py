"""`--runtime my_lib.toml`. test_docs.py runs the walk-through of docs/your-library.md."""

import codecs
from pathlib import Path

import pytest

from support import cli, contents, manifest
from testgen import generate, read_suite, run_suite
from testgen.cases.features import features_of

LIBRARY = """adapters = "my_conv.c"
dtypes = "int8"

[operators.conv2d]
lacks = ["groups", "explicit-pads", "missing-bias"]
"""
LACKED = {"groups", "explicit-pads", "missing-bias"}


def describe(text=LIBRARY):
    Path("lib.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    if not Path("my_conv.c").exists():
        cli("adapter conv2d")


def edit_adapter(old, new):
    text = Path("my_conv.c").read_text()
    assert old in text
    Path("my_conv.c").write_text(text.replace(old, new))


def test_a_suite_spends_its_cases_inside_the_promise():
    describe()
    whole = generate("conv2d", "whole", dtype="int8").cases
    suite = generate("conv2d", "s", runtime="lib.toml")
    assert sum(bool(features_of(case) & LACKED) for case in whole) > 100
    assert [case.name for case in suite.cases if features_of(case) & LACKED] == []
    assert len(suite.cases) > 0.95 * len(whole)
    fitted = [case for case in suite.cases if case.name.startswith("fitted_")]
    assert len(fitted) > 100
    assert not any(case.aims for case in fitted)


def test_a_kernel_that_keeps_its_promise_passes_and_fails_without_the_description():
    describe()
    edit_adapter("bias != NULL ? bias[channel] : 0", "bias[channel]")
    cli("conv2d --level smoke --runtime lib.toml --run")
    assert "crash" in cli(
        "conv2d --level smoke --dtype int8 --run --kernel-source my_conv.c", status=1
    )


def test_asking_outright_for_what_it_lacks_is_refused():
    describe()
    asked = "conv2d --input 1x4x4x4 --filters 4 --groups 2 --runtime lib.toml"
    assert "lib has no groups" in cli(asked, status=2)


def test_alignment_and_read_slack_are_promises_to_the_kernel():
    describe()
    edit_adapter(
        "/* Replace from here. */",
        "if ((uintptr_t)input % 4 != 0) return TESTGEN_REFUSED;\n"
        "(void)((const volatile int8_t*)input)[testgen_bytes(&call->input) + 5];",
    )
    run = "conv2d --input 1x3x3x3 --filters 2 --runtime lib.toml --run"
    cli(run, status=1)
    describe("alignment = 4\n" + LIBRARY)
    assert "past the end of the input" in cli(run, status=1)
    describe("alignment = 4\nread_slack = 8\n" + LIBRARY)
    cli(run)


def test_a_run_reads_the_file_afresh_from_any_folder(monkeypatch):
    describe()
    edit_adapter("*output++ = (int8_t)code;", "*output++ = (int8_t)(code + OFFSET);")
    describe('defines = "OFFSET=0"\n' + LIBRARY)
    generate("conv2d", "deep/s", runtime="lib.toml", count=1)
    assert manifest("deep/s")["runtime_file"] == "../../lib.toml"
    monkeypatch.chdir("deep")
    assert run_suite("s").exit_status == 0
    Path("../lib.toml").write_text('flags = "-DOFFSET=1"\n' + LIBRARY)
    assert run_suite("s").exit_status == 1
    Path("../lib.toml").unlink()
    assert len(read_suite(Path("s")).cases) == 1
    assert "lib.toml" in cli("run s", status=2)


def test_its_rounding_rule_is_the_default():
    describe('rounding = "single"\n' + LIBRARY)
    cli("conv2d --count 1 --runtime lib.toml --out s")
    assert manifest("s")["cases"][0]["rounding"] == "single"


def test_with_a_base_only_some_operators_are_replaced():
    describe('base = "reference"\nadapters = "my_conv.c"\ndtypes = "int8"\n')
    edit_adapter("*output++ = (int8_t)code;", "*output++ = (int8_t)(code + 1);")
    output = cli("all --runtime lib.toml --operators conv2d,relu --level smoke --run", status=1)
    assert "FAILED conv2d." in output
    assert "FAILED relu." not in output


def test_an_operator_without_an_adapter_is_no_pass():
    describe('adapters = "my_conv.c"\ndtypes = "int8"\noperators = ["conv2d", "relu"]\n')
    assert "testgen_relu" in cli("all --runtime lib.toml --level smoke --run", status=3)


def test_float16_sums_are_exact_in_any_order():
    describe('adapters = "my_conv.c"\ndtypes = "float16"\noperators = "fully-connected"\n')
    cases = generate("fully-connected", "s", runtime="lib.toml", level="smoke").cases
    assert cases
    for case in cases:
        weights = case.tensors["filter"].data.astype("f2")
        rows = case.input.data.astype("f2").reshape(-1, 1, weights.shape[1])
        forwards = (rows * weights).cumsum(-1, dtype="f2")[..., -1]
        backwards = (rows * weights)[..., ::-1].cumsum(-1, dtype="f2")[..., -1]
        assert (forwards == (rows.astype("f8") * weights).sum(-1)).all()
        assert (forwards == backwards).all()
        assert case.tolerance == 0


@pytest.mark.parametrize(
    "variant",
    [
        codecs.BOM_UTF8 + LIBRARY.replace("\n", "\r\n").encode(),
        LIBRARY.encode("utf-16"),
        LIBRARY.replace('"my_conv.c"', "['.\\my_conv.c']").replace("conv2d", "Conv2D"),
        LIBRARY.replace('"int8"', '["INT8"]').replace("explicit-pads", "Explicit_Pads"),
        LIBRARY.partition("lacks")[0] + 'lacks = "groups, explicit padding, no bias"',
    ],
)
def test_a_file_as_it_is_typed_gives_the_same_suite(variant):
    written = []
    for text in (LIBRARY, variant):
        describe(text)
        cli("conv2d --level smoke --runtime lib.toml --out s")
        written.append(contents("s"))
    assert written[0] == written[1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("groups", "gruops", "'gruops' is not a feature. Did you mean"),
        ("conv2d", "conv2", "'conv2' is not an operator"),
        ("adapters", "adaptors", "adapters"),
        ("my_conv.c", "src/*.c", "names no file"),
        ('"int8"', '"int7"', "is not a dtype"),
        ('"int8"', '"int8"\nalignment = 3', "alignment must be"),
        ('"int8"', '"int8"\nformat = 2', "format"),
        ('adapters = "my_conv.c"', "", "It needs operators and adapters"),
        ("[operators.conv2d]", "[operators.conv2d", "not valid TOML"),
    ],
)
def test_a_mistake_gets_one_message_that_names_the_file(old, new, message):
    describe(LIBRARY.replace(old, new))
    output = cli("conv2d --count 1 --runtime lib.toml --run", status=2)
    assert message in output
    assert "lib.toml" in output


def test_adapter_spares_a_description_that_is_there():
    describe()
    cli("adapter conv2d --runtime lib.toml", status=2)
    assert Path("lib.toml").read_text() == LIBRARY
