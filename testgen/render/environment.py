"""The Jinja environment."""

from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from testgen.render import MARKER, literals
from testgen.resources import TEMPLATES

if TYPE_CHECKING:
    import jinja2


@cache
def environment() -> "jinja2.Environment":
    import jinja2  # Slow, and most runs of a suite render nothing.

    class TemplateCache(jinja2.FileSystemBytecodeCache):
        """Compiling templates is a tenth of a short command. Without the cache, only slower."""

        def load_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
            with suppress(OSError, EOFError):
                super().load_bytecode(bucket)

        def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
            with suppress(OSError):
                super().dump_bytecode(bucket)

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    with suppress(OSError, RuntimeError):
        environment.bytecode_cache = TemplateCache(pattern=f"testgen-{jinja2.__version__}-%s.cache")
    environment.globals["notice"] = f"{MARKER}. Edits are lost when it runs again."
    environment.filters.update(
        braces=literals.braces,
        float_literal=literals.float_literal,
        enum_type=literals.enum_type,
        enumerator=literals.enumerator,
        record=literals.record,
    )
    return environment


def render(template: str, **values: Any) -> bytes:
    return environment().get_template(template).render(values).encode()
