"""Looks over a command's words for what click would misread or silently drop."""

from pathlib import Path

import click

from testgen.cli.output import say
from testgen.errors import InputError

# Those that testgen lacks are here too, so that they get a message of their own.
_SANITIZERS = {"address", "undefined", "thread", "memory", "leak", "hwaddress", "asan", "ubsan"}
_NAMES_OR_PATHS = ("target", "board", "fit")
_BOTH = "--sanitize=address,undefined"


class CheckingGroup(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        if command is None or isinstance(command, click.Group):
            return name, command, words
        words, values = _read(command, words)
        for option, given in values.items():
            if option.name in _NAMES_OR_PATHS and "" in given and not ctx.resilient_parsing:
                raise InputError(f"{option.opts[0]} is empty. Give a name or a target file.")
            if len(set(given)) > 1 and not option.multiple and not ctx.resilient_parsing:
                _repeated(option, given)
        return name, command, words


def _read(
    command: click.Command, typed: list[str]
) -> tuple[list[str], dict[click.Option, list[str]]]:
    """The words with a value for every --sanitize, and the values of each option."""
    options = [each for each in command.params if isinstance(each, click.Option)]
    with_value = {flag: each for each in options if not each.is_flag for flag in each.opts}
    words: list[str] = []
    values: dict[click.Option, list[str]] = {}
    rest, positionals, doubtful = list(typed), 0, []
    while rest and rest[0] != "--":
        words.append(word := rest.pop(0))
        flag, joined, value = word.partition("=")
        if flag not in with_value:
            positionals += not word.startswith("-")
        elif word == "--sanitize" and not (rest and {*rest[0].lower().split(",")} <= _SANITIZERS):
            words[-1] = _BOTH
        elif joined or rest:
            if not joined:
                words.append(value := rest.pop(0))
            if word == "--sanitize" and Path(value).is_dir():
                doubtful.append(len(words) - 2)
            values.setdefault(with_value[flag], []).append(value)
    if doubtful and positionals + len(rest[1:]) < len(command.params) - len(options):
        words[doubtful[-1]] = _BOTH  # The suite's folder has a sanitizer's name.
    return [*words, *rest], values


def _repeated(option: click.Option, given: list[str]) -> None:
    flag = option.opts[0]
    if option.name == "board":
        raise InputError(f"{flag} takes one board. Give each a command of its own.")
    for value in dict.fromkeys(each for each in given if each != given[-1]):
        text = f"Warning: {flag} {value} has no effect, since {flag} {given[-1]} replaces it."
        hint = " Several go in one list, with commas." if ",..." in (option.metavar or "") else ""
        say(text + hint, "yellow", err=True)
