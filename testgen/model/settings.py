"""An operator's settings. Each is declared once, as a field of its dataclass.

Its option, plan key, manifest entry, C field and place in a .tflite file all follow from that.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from testgen.model.parameters import Kind, Parameter, declared_field

if TYPE_CHECKING:
    from testgen.model.case import Case
    from testgen.model.tensor import Tensors


@dataclass(frozen=True)
class Setting:
    """How a setting travels, where that is not simply as it is and under its own name."""

    fields: tuple[Parameter, ...] | None = None
    """What a kernel is told in its place."""
    resolve: Callable[[Any, "Tensors"], dict[str, Any]] | None = None
    """The values of those fields, from the operator and a case's tensors."""
    implied: Callable[[Mapping[str, Any]], Any] | None = None
    """Its value from the tensors' shapes and dtypes, if they settle it."""
    tflite: tuple[str, ...] = ()
    """Its field in the options table of a .tflite file, or one for each of its numbers."""
    parts: Callable[[int], str] | None = None
    """What to call each of its numbers, when a failure depends on it."""
    stand_in: ClassVar[str] = ""
    """What `for_oracle` changes. It reads after "judged"."""

    def check(self, operator: Any) -> None:
        """Refuses a value that does not go with the operator's other settings."""

    def told(self, name: str, operator: Any, tensors: "Tensors") -> dict[str, Any]:
        if self.resolve is not None:
            return self.resolve(operator, tensors)
        return {} if self.fields == () else {name: getattr(operator, name)}

    def restored(self, name: str, params: Mapping[str, Any], tensors: "Tensors") -> Any:
        """The value that gave a stored case."""
        return params.get(name) if self.implied is None else self.implied(tensors)

    def words(self, setting: Parameter, case: "Case") -> str | None:
        """For a description. The params are the same for every way of typing a setting."""
        value = case.params.get(setting.name, setting.default)
        is_a_shape = self.implied is not None and isinstance(value, tuple)
        return None if value == setting.default or is_a_shape else setting.in_words(value)

    def in_tflite(self, name: str, case: "Case") -> Any:
        """Raises UnsupportedError for a value that no model can hold."""
        return case.params.get(name, getattr(case.operator, name))

    def for_oracle(self, case: "Case") -> "Case":
        """A case with the same result before its clamp, if no model can hold this one's value."""
        return case

    def alternatives(self, setting: Parameter, case: "Case") -> tuple[Any, ...]:
        """Values to try in its place when a failure is shrunk, the simplest first."""
        if self.implied is not None or self.parts is not None:
            return ()
        if isinstance(setting.default, bool):
            return False, True
        return setting.kind.choices or (setting.default,)


class LaterFlag(Setting):
    """A flag that stored suites may be older than. Where it is off, a kernel finds a zero."""

    def told(self, name: str, operator: Any, tensors: "Tensors") -> dict[str, Any]:
        return {name: True} if getattr(operator, name) else {}


def setting(kind: Kind, default: Any, help: str, way: Setting | None = None) -> Any:
    """Declares a field of an operator as one of its settings."""
    return declared_field(kind, default, help, way or Setting())
