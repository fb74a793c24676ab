"""Shell completion for values that the API checks, in more spellings than click.Choice takes."""

from collections.abc import Callable, Sequence

import click


def completing(words: Sequence[str]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda context, parameter, start: [word for word in words if word.startswith(start)]
