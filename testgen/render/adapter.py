"""An adapter for a user to start from."""

from collections.abc import Iterator

from testgen.model.operator import Operator
from testgen.model.ports import Port
from testgen.render.call import call_lists
from testgen.render.environment import render
from testgen.render.inline import inline_reference

_BUFFERS = {"outputs": "results", "states": "state_buffers"}


def starting_adapter(operator: type[Operator]) -> bytes:
    """The reference kernel, or an empty function while there is none, under a list of its ports."""
    return render(
        "adapter.cpp.j2",
        operator=operator,
        function=f"testgen_{operator.name.replace('-', '_')}",
        places=_places(operator),
        reference=inline_reference(operator.name),
    )


def _places(operator: type[Operator]) -> Iterator[tuple[Port, str]]:
    for name, ports in reversed(call_lists(operator).items()):
        for position, port in enumerate(ports):
            after_variadic = any(each.is_variadic for each in ports[:position])
            index = f"{position} + n" if position else "n"
            index = index if port.is_variadic or after_variadic else str(position)
            buffer = f", written to call->{_BUFFERS[name]}[{index}]" if name in _BUFFERS else ""
            yield port, f"call->{name}[{index}]{buffer}"
