"""Large arrays that several of a model's cases hold, such as the tensor between two layers.

Each is written once. Its name follows from its bytes, so that suites can be linked together.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

from testgen.model.case import Case
from testgen.model.ports import PortKind
from testgen.model.tensor import Tensor
from testgen.model.whole_model import WholeModel
from testgen.render import literals
from testgen.render.environment import render

HEADER = "shared_arrays.hpp"
# It bounds a compiler's memory, and lets a build use every core.
_BYTES_IN_FILE = 2 << 20


class SharedArrays:
    def __init__(self, cases: Sequence[Case] = (), models_hold_weights: bool = False) -> None:
        tensors = [
            tensor
            for case in cases
            for tensor in _candidates(case, models_hold_weights)
            if tensor.data.size > literals.MOST_NUMBERS
        ]
        symbols = {tensor: _symbol(tensor) for tensor in tensors}
        uses = Counter(symbols[tensor] for tensor in tensors)
        self._symbols = {tensor: symbol for tensor, symbol in symbols.items() if uses[symbol] > 1}

    def __bool__(self) -> bool:
        return bool(self._symbols)

    def symbol_of(self, tensor: Tensor) -> str | None:
        return self._symbols.get(tensor)

    def files(self) -> Iterator[tuple[str, bytes]]:
        arrays = {symbol: tensor for tensor, symbol in self._symbols.items()}
        if not arrays:
            return
        yield HEADER, render("shared_arrays.hpp.j2", symbols=arrays)
        parts: list[dict[str, Tensor]] = [{}]
        for symbol, tensor in arrays.items():
            if sum(each.data.nbytes for each in parts[-1].values()) >= _BYTES_IN_FILE:
                parts.append({})
            parts[-1][symbol] = tensor
        for number, part in enumerate(parts, 1):
            definitions = (
                literals.word_string(s, literals.packed(t).tobytes()) for s, t in part.items()
            )
            content = render("shared_arrays.cpp.j2", header=HEADER, definitions=definitions)
            yield f"shared_arrays_{number}.cpp", content


def _candidates(case: Case, models_hold_weights: bool) -> Iterator[Tensor]:
    """Only a model's cases have an origin."""
    if isinstance(model := case.operator, WholeModel) and model.network and not models_hold_weights:
        for layer in model.network.layers:
            yield from (t for name, t in layer.case.tensors.items() if name not in layer.indices)
    elif case.origin:
        for name, tensor in case.tensors.items():
            if not (models_hold_weights and case.ports[name].kind is PortKind.CONSTANT):
                yield tensor


def _symbol(tensor: Tensor) -> str:
    return f"testgen_array_{hashlib.sha256(literals.packed(tensor).tobytes()).hexdigest()[:24]}"
