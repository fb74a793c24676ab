"""The options that say how to build and run, which several commands share."""

from functools import cache
from typing import Any

import click

from testgen.cli.completion import completing
from testgen.cli.headings import Option, under
from testgen.cli.values import PATH, given
from testgen.errors import InputError
from testgen.model.parameters import FLAG, Parameter
from testgen.runtimes import RUNTIMES


class _Percentage(click.types.FloatParamType):
    name = "percent"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number: Any = str(value).removesuffix("%")
        return super().convert(number, param, ctx)


def option(*declarations: str, **attributes: Any) -> Option:
    return Option(declarations, **attributes)


def declared_option(parameter: Parameter) -> Option:
    if parameter.kind is FLAG:
        return option(parameter.flag, is_flag=True, help=parameter.help)
    return option(parameter.flag, metavar=parameter.kind.metavar, help=parameter.help_with_default)


def model_input_options() -> list[Option]:
    data = "The model's input: a .npy file, a PNG or a JPEG. Repeat it for each input."
    black_and_white = "For an image, the values that the model takes for black and for white."
    return [
        option("--input-data", type=PATH, multiple=True, metavar="FILE", help=data),
        option("--input-range", metavar="MIN,MAX", help=black_and_white),
    ]


def runtime_option() -> Option:
    return option(
        "--runtime",
        metavar="NAME",
        help=f"The library to test: {', '.join(RUNTIMES)}, or your own as FILE.toml.  "
        "[default: reference]",
        shell_complete=completing(RUNTIMES),
    )


def rounding_option() -> Option:
    rule = (
        "The rounding rule that your library was compiled with: double, single or "
        "float64. Write OPERATOR=RULE to set it for one operator."
    )
    return option("--rounding", metavar="RULE,...", help=rule)


@cache
def run_options(target: bool = True) -> tuple[Option, ...]:
    return (
        *under("Building", _building_options()),
        *under("Running", _running_options(target)),
        *under("Reports", [*_report_options(), *(_coverage_options() if target else [])]),
    )


def _building_options() -> list[Option]:
    return [
        option(
            "--runtime-root",
            type=PATH,
            metavar="ROOT",
            help="The built runtime: a folder with include/ and lib/, or its checkout.",
        ),
        option(
            "--include",
            "includes",
            type=PATH,
            multiple=True,
            help="A folder of headers. Repeat it for each folder.",
        ),
        option(
            "--library",
            "libraries",
            type=PATH,
            multiple=True,
            help="A library to link. Repeat it for each library.",
        ),
        option(
            "--define",
            "defines",
            metavar="NAME[=VALUE]",
            multiple=True,
            help="Define a macro when compiling the kernel's files.",
        ),
        option(
            "--kernel-source",
            "kernel_sources",
            type=PATH,
            metavar="FILE",
            multiple=True,
            help="Your own adapter or kernel, in place of the runtime's. Repeat it for each file.",
        ),
        option(
            "--cflag",
            "cflags",
            metavar="FLAG",
            multiple=True,
            help="A compiler flag for the kernel's files.",
        ),
        option(
            "--link-flag",
            "link_flags",
            metavar="FLAG",
            multiple=True,
            help="A flag for the linker.",
        ),
        option(
            "--sanitize",
            metavar="[address|undefined]",
            multiple=True,
            help="Build for the host with AddressSanitizer and UBSan, or with the one that you "
            "name.",
        ),
        option(
            "--runner",
            metavar="auto|gtest|small",
            help="What runs the tests. auto takes GoogleTest on a host that has it, and "
            "testgen's own small runner elsewhere.",
        ),
        option(
            "--compiler",
            metavar="gcc|clang",
            help="The cross compiler for a target.  [default: the target's]",
        ),
        option(
            "--build-dir",
            type=PATH,
            help="The folder to build in.  [default: .testgen-build in the suite]",
        ),
    ]


def _running_options(target: bool) -> list[Option]:
    where = (
        "Where to run: host, a QEMU machine of `testgen list`, or a target file. "
        "Repeat it to run on several."
    )
    where += "  [default: host]"
    bits = "The vector length of riscv32-vector: 128, 256, 512 or 1024.  [default: 128]"
    of_emulators = [
        option("--target", metavar="T", multiple=True, help=where),
        option("--vector-length", type=int, metavar="BITS", help=bits),
    ]
    return [
        *(of_emulators if target else []),
        option(
            "--only",
            metavar="PATTERN",
            multiple=True,
            help="Run only these cases: a name, part of one, or a glob.",
        ),
        option(
            "--exclude",
            metavar="PATTERN",
            multiple=True,
            help="Leave out these cases. For a kernel that is built with -ffast-math, leave "
            "out special_.",
        ),
        option(
            "--tolerance",
            type=float,
            metavar="X",
            help="Accept outputs that are off by up to this much. Every report says so.",
        ),
        option(
            "--read-slack",
            type=int,
            metavar="BYTES",
            help="Let the kernel read this far past the end of a buffer.",
        ),
        option(
            "--alignment",
            type=int,
            metavar="BYTES",
            help="Give the kernel only tensors that start at a multiple of this.",
        ),
        option(
            "--known-failures",
            type=PATH,
            metavar="FILE",
            help="A file that lists the failures that you expect, by condition or by name.",
        ),
        option(
            "--update-known-failures",
            is_flag=True,
            help="Rewrite that file to hold this run's failures. Its comments are kept.",
        ),
        option("--fail-on-skip", is_flag=True, help="Count a skipped case as a failure."),
        option(
            "--timeout",
            type=float,
            metavar="SECONDS",
            help="The time after which a small case counts as hung. Large cases get longer.  "
            "[default: 10]",
        ),
        option(
            "--console",
            metavar="semihosting|uart",
            help="How a target prints its results.  [default: the target's]",
        ),
        option(
            "--debug",
            is_flag=True,
            help="Stop before the kernel of one case, and print the gdb command.",
        ),
    ]


def _report_options() -> list[Option]:
    return [
        option("--verbose", is_flag=True, help="Show every case, with its cost or its failure."),
        option("--html", type=PATH, metavar="FILE", help="Write the results as one web page."),
        option("--junit", type=PATH, metavar="FILE", help="Write a JUnit XML report."),
        option(
            "--json", type=PATH, metavar="FILE", help="Write the results for a program to read."
        ),
        option(
            "--baseline",
            type=PATH,
            metavar="FILE",
            help="Compare costs with this earlier run. If there is no such file, write it.",
        ),
        option(
            "--save-baseline",
            type=PATH,
            metavar="FILE",
            help="Write this run's costs as a baseline.",
        ),
        option(
            "--max-slowdown",
            type=_Percentage(),
            metavar="PERCENT",
            help="Fail each case that costs this much more than in the --baseline.",
        ),
    ]


def _coverage_options() -> list[Option]:
    return [
        option(
            "--coverage",
            type=PATH,
            metavar="FILE.info",
            help="Show which of the kernel's code ran, and write it as LCOV.",
        ),
        option("--no-suspects", is_flag=True, help="Do not rerun cases to find the line at fault."),
    ]


def connection_options(board: Option) -> list[Option]:
    options = [
        board,
        option("--probe", metavar="ID", help="The pyOCD probe, or part of its ID."),
        option(
            "--gdb", metavar="HOST:PORT", help="Flash through this GDB server instead of pyOCD."
        ),
        option(
            "--gdb-init",
            metavar="COMMAND",
            multiple=True,
            help="A command for gdb to run once it is connected.",
        ),
        option("--port", metavar="DEVICE", help="Take the results from this serial port."),
        option(
            "--baud",
            type=int,
            metavar="N",
            help="The speed of the serial port.  [default: the board's, or 115200]",
        ),
        option(
            "--cpu",
            help="The processor, such as cortex-m4.  [default: the board's, or the chip's own]",
        ),
        option("--fpu", help="The floating-point unit, as GCC's -mfpu names it, or none."),
        option("--unlock", is_flag=True, help="Unlock a locked chip, which erases all of it."),
    ]
    return under("Boards", options)


def taken_for_run(values: dict[str, Any], run: bool) -> dict[str, Any]:
    """Removes the run options from `values`, and returns those that were given."""
    options = [each for each in run_options() if each.name in values]
    taken = given({str(each.name): values.pop(str(each.name)) for each in options})
    needing = [each.opts[0] for each in options if each.name in taken.keys() - {"fail_on_skip"}]
    if needing and not run:
        raise InputError(f"{needing[0]} is for running the suite. Add --run, or drop it.")
    return taken
