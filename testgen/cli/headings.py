"""Help that stays readable: options under headings, and operators by group."""

from collections.abc import Iterable
from textwrap import TextWrapper
from typing import TYPE_CHECKING

import click

from testgen.cli.arguments import CheckingGroup
from testgen.ops import GROUP_OF, OPERATORS, index

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


class Option(click.Option):
    heading = "Options"


def under(heading: str, options: Iterable[Option]) -> list[Option]:
    options = list(options)
    for option in options:
        option.heading = heading
    return options


class HeadedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {Option.heading: []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                heading = getattr(parameter, "heading", Option.heading)
                sections.setdefault(heading, []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


class OperatorGroup(CheckingGroup):
    """Has a command for each operator. Unlike click, it lists them without loading any."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(OPERATORS)

    def summary(self, name: str) -> str:
        return operator_summary(name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, GROUP_OF.values())) + 2
        with formatter.section("Operators"):
            for group in sorted({*GROUP_OF.values()}):
                names = ", ".join(name for name in OPERATORS if GROUP_OF[name] == group)
                start, gap = f"  {group:<{width}}", " " * (width + 2)
                lines = TextWrapper(formatter.width, start, gap, break_on_hyphens=False).fill(names)
                formatter.write(f"{lines}\n")

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        names = (name for name in self.list_commands(ctx) if name.startswith(incomplete))
        commands = [CompletionItem(name, help=self.summary(name)) for name in names]
        return [*commands, *click.Command.shell_complete(self, ctx, incomplete)]


def operator_summary(name: str) -> str:
    return str(index()[name]["summary"]) if name in index() else ""
