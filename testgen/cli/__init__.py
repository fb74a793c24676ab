"""The command line. Each command's module is imported only when that command is used."""

import sys
from importlib import import_module
from typing import Any

import click

from testgen import __version__
from testgen.cli.headings import OperatorGroup
from testgen.cli.output import say
from testgen.errors import TestgenError, ToolError
from testgen.ops import OPERATORS

# The module of each, and the first line of its help, so that listing them imports none.
_COMMANDS = {
    "all": ("all", "Write the default suite of every operator that a runtime has."),
    "from-model": ("from_model", "Write one case for each layer of a model."),
    "diff": ("diff", "Find the first wrong layer in tensors dumped from a device."),
    "plan": ("plan", "Write the suites that a plan file lists."),
    "run": ("run", "Build one or more suites, and run them."),
    "flash": ("flash", "Build a suite, flash it to a board and collect the results."),
    "report": ("report_log", "Give a suite's results from a device's log or serial port."),
    "hunt": ("hunt", "Search for failing cases, and shrink them."),
    "shrink": ("hunt", "Shrink a suite's failing case to a bug report."),
    "grow": ("grow", "Add cases that reach more of your kernel."),
    "mutate": ("mutate", "Show which slips in your kernel a suite would miss."),
    "score": ("score", "Show which known kernel faults a suite would catch."),
    "verify": ("verify", "Recompute a suite's expected outputs with a framework."),
    "compare": ("compare", "Show how each convention quantizes your tensor."),
    "known-failures": (
        "known_failures",
        "Show which of a suite's cases a file of known failures covers.",
    ),
    "adapter": ("adapter", "Write a working adapter, to put your own kernel in."),
    "harness": ("about", "Print the folder of the C++ harness, for CMake."),
    "list": ("about", "Show the runtimes, operators, targets and conventions."),
    "doctor": ("about", "Show which tools are missing, and how to install them."),
}


class _Commands(OperatorGroup):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_COMMANDS, *OPERATORS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _COMMANDS:
            module = import_module(f"{__name__}.{_COMMANDS[cmd_name][0]}")
            command: click.Command = getattr(module, f"{cmd_name.replace('-', '_')}_command")
            return command
        if cmd_name in OPERATORS:
            from testgen.cli.generate import operator_command

            return operator_command(cmd_name)
        return None

    def summary(self, name: str) -> str:
        return _COMMANDS[name][1] if name in _COMMANDS else super().summary(name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, self.summary(name)) for name in _COMMANDS])
        super().format_commands(ctx, formatter)
        formatter.write_paragraph()
        formatter.write_text("Each operator is a command too, which writes a suite for it.")

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.UsageError:
            from difflib import get_close_matches

            # click suggests only commands that are loaded.
            if near := get_close_matches(args[0].lower(), self.list_commands(ctx), 1):
                ctx.fail(f"No such command '{args[0]}'. Did you mean '{near[0]}'?")
            raise

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except KeyboardInterrupt:
            sys.exit(130)
        except MemoryError:
            error: TestgenError = ToolError("Out of memory. Use smaller shapes or fewer cases.")
        except OSError as failure:
            error = ToolError(f"{failure.filename or 'A system call'}: {failure.strerror}.")
        except TestgenError as failure:
            error = failure
        say(f"Error: {error}", err=True)
        sys.exit(error.exit_status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="testgen")
def main() -> None:
    """Test vectors and GoogleTest cases for quantized microcontroller kernels.

    Exit status: 0 all is well, 1 a case failed, 2 bad usage or input, 3 a tool, build or board
    failed or output was lost.

    \b
    Example:
      testgen conv2d --run
    """
