"""The Jinja environment."""

from functools import cache
from typing import Any

import jinja2

from testgen.render import MARKER, literals
from testgen.resources import TEMPLATES


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        optimized=False,  # Each template is compiled on every run and has nothing to fold.
    )
    environment.globals["notice"] = f"{MARKER}. Edits are lost when it runs again."
    environment.filters.update(
        braces=literals.braces, float_literal=literals.float_literal, enumerator=literals.enumerator
    )
    return environment


def render(template: str, **values: Any) -> bytes:
    return _environment().get_template(template).render(values).encode()
