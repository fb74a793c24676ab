"""The memory that a kernel asks of the real TFLite Micro has guards too."""

from support import ROOT, codes, runtime_root, shell
from testgen import Reshape, run_suite, write_suite


def test_each_buffer_that_a_kernel_requests_is_guarded():
    root = runtime_root("tflm")
    flags = ["-std=c++17", "-fno-rtti", "-DTF_LITE_STATIC_MEMORY", "-isystem", root / "include"]
    shell("g++", *flags, "-c", ROOT / "tests/data/overrunning_reshape.cpp", "-o", "mine.o")
    shell("ar", "rcs", "libmine.a", "mine.o")
    values = (0, *range(3, 9))
    write_suite([Reshape((2, 1)).case(f"r{v}", codes([[v, 0]])) for v in values], "s", "tflm")
    right, *wrong = run_suite("s", runtime_root=root, libraries="libmine.a", runner="small").results
    assert (right.status, right.scratch_asked, right.scratch_touched) == ("passed", 42, 42)
    assert [(result.kind, result.buffer) for result in wrong] == [
        (kind, buffer)
        for kind in ("stray-write", "stray-read")
        for buffer in ("scratch", "scratch", "persistent buffer")
    ]
