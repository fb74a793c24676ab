"""The command line. Each command's module is imported only when that command is used."""

import sys
from importlib import import_module
from typing import Any

import click

from testgen import __version__
from testgen.cli.arguments import CheckingGroup
from testgen.cli.output import say
from testgen.errors import TestgenError, ToolError

_MODULES = {
    "adapter": "adapter",
    "compare": "compare",
    "doctor": "about",
    "flash": "flash",
    "from-model": "from_model",
    "grow": "grow",
    "harness": "about",
    "hunt": "hunt",
    "list": "about",
    "mutate": "mutate",
    "plan": "plan",
    "run": "run",
    "score": "score",
    "shrink": "hunt",
    "verify": "verify",
}


class _Commands(CheckingGroup):
    def list_commands(self, ctx: click.Context) -> list[str]:
        from testgen.ops import OPERATORS

        return [*OPERATORS, *_MODULES]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _MODULES:
            module = import_module(f"{__name__}.{_MODULES[cmd_name]}")
            command: click.Command = getattr(module, f"{cmd_name.replace('-', '_')}_command")
            return command
        if cmd_name in self.list_commands(ctx):
            from testgen.cli.generate import operator_command

            return operator_command(cmd_name)
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Without loading every operator, which takes longer than most commands do."""
        names = self.list_commands(ctx)
        limit = formatter.width - 6 - max(map(len, names))

        def summary(name: str) -> str:
            command = self.get_command(ctx, name) if name in _MODULES else None
            return command.get_short_help_str(limit) if command else f"Write a suite for {name}."

        with formatter.section("Commands"):
            formatter.write_dl([(name, summary(name)) for name in names])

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
