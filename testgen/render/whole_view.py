"""A whole model as the templates see it: its file, or else its layers in a chain."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any

from testgen.errors import InputError
from testgen.model.network import NetworkLayer
from testgen.render import literals
from testgen.render.call import entries
from testgen.render.view import CaseView


class WholeView(CaseView):
    @cached_property
    def parts(self) -> list[CaseView]:
        model: Any = self.case.operator
        if self.model is not None:
            return []
        if model.network is None:
            raise InputError(f"Only `testgen from-model --whole` can write {self.case.name} again.")
        return [_LayerView(self, layer) for layer in model.network.layers]

    @property
    def model_symbol(self) -> str:
        return "model"

    @property
    def flash_bytes(self) -> int:
        own = len(self.model.data) if self.model else sum(part.flash_bytes for part in self.parts)
        return super().flash_bytes + own

    def arrays(self) -> Iterator[str]:
        yield from super().arrays()
        if self.parts:
            layers = (
                f"\n  TESTGEN_CHAINED({each.operator}, {each.namespace})" for each in self.parts
            )
            yield f"const testgen::ChainedLayer model[] = {{{','.join(layers)}}};"


class _LayerView(CaseView):
    """Only its constants have data. The others lie in the arena."""

    def __init__(self, whole: WholeView, layer: NetworkLayer) -> None:
        super().__init__(layer.case, whole._runtime, False, shared=whole._shared)
        self.namespace = f"{whole.identifier}_{self.namespace}"
        places = {index: place for place, index in enumerate(whole.case.params["model_index"])}
        self._places = {name: places[index] for name, index in layer.indices.items()}

    @property
    def flash_bytes(self) -> int:
        return super().flash_bytes - sum(self.tensors[name].data.nbytes for name in self._places)

    @property
    def halvings(self) -> None:
        return None

    def definition(self, name: str) -> str:
        if name in self._places:
            return f"constexpr const char* {self.symbol(name)} = nullptr;"
        return super().definition(name)

    def arrays(self) -> Iterator[str]:
        yield from super().arrays()
        places = [self._places.get(name, -1) for name, _ in chain(*entries(self.case))]
        yield f"const int32_t places[] = {literals.braces(places)};"
