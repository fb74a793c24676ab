"""How the values of options reach the API. Commands that need no more than this start sooner."""

from pathlib import Path
from typing import Any

import click

from testgen.user_path import given_path


class _Path(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if param is not None:
            given_path(
                param.opts[0] if param.opts[0][0] == "-" else param.human_readable_name, value
            )
        return super().convert(value, param, ctx)


# Whoever opens a path says what is wrong with it, and what to do.
PATH = _Path(path_type=Path, readable=False)


def given(values: dict[str, Any]) -> dict[str, Any]:
    """Without the options that were left out, so that the defaults are the API's."""
    return {
        name: value
        for name, value in values.items()
        if value is not None and value is not False and value != ()
    }
