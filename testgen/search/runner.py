"""The runner of a hunt: a suite of one test, which runs whatever cases it is sent."""

import os
from pathlib import Path

from testgen.model.case import Case
from testgen.model.whole_model import operators_used
from testgen.render import MARKER, literals
from testgen.render.environment import render
from testgen.render.view import test_name
from testgen.runtimes import Runtime
from testgen.suite import MANIFEST, Suite
from testgen.suite.folder import replace_files


def pipe_of(runner: Suite) -> Path:
    return runner.folder / "cases.pipe"


def write_runner(folder: Path, runtime: Runtime, example: Case) -> Suite:
    """`example` is any case of the operator. It lends the test its name."""
    runner = Suite(folder.resolve(), runtime.source, 0, [example.renamed("stream")], [], False)
    operator, test = example.operator.name.replace("-", "_"), test_name(runner.cases[0])
    source = render(
        "stream.cpp.j2",
        operator=operator,
        params=example.operator.params,
        test=test,
        pipe=literals.byte_string("pipe_path", os.fsencode(pipe_of(runner))),
    )
    build_file = render(
        "CMakeLists.txt.j2",
        runtime=runtime.built_in,
        operators=[name.replace("-", "_") for name in operators_used(example)],
        standalone=False,
        sources=["stream.cpp"],
        cases=[f"{test}:0:0"],
    )
    files = {"stream.cpp": source, MANIFEST: f'{{"notice": "{MARKER}"}}\n'.encode()}
    files["CMakeLists.txt"] = b"set(testgen_suite_streams ON)\n" + build_file
    replace_files(runner.folder, files.items(), option="--build-dir")
    return runner
