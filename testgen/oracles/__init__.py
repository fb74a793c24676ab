"""Frameworks that recompute expected outputs. Each is imported only when it is asked for."""

from collections.abc import Callable, Iterable
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from testgen.errors import InputError, ToolError, UnsupportedError
from testgen.extras import install_advice
from testgen.model.builtin import Answer
from testgen.model.case import Case, Skipped
from testgen.model.whole_model import is_whole
from testgen.quant.arrays import Array
from testgen.quant.rounding import Rounding

_EXTRAS = {"tensorflow": "tensorflow", "tflite-micro": "tflm"}
ORACLES = tuple(_EXTRAS)


class _Verdicts(NamedTuple):
    agreed: list[str]
    disagreed: dict[str, str]
    """How each such case differs."""
    unjudged: list[Skipped]


class Verification(_Verdicts):
    """Unpacks as its three verdicts."""

    @cached_property
    def stand_ins(self) -> dict[str, list[str]]:
        """For each way in which the oracle judged an equivalent and not the case, those cases."""
        return {}

    @property
    def exit_status(self) -> int:
        return 1 if self.disagreed or not self.agreed else 0


def verify(cases: Iterable[Case], oracle: str) -> Verification:
    compute = _load(oracle)
    verification = Verification([], {}, [])
    for case in cases:
        try:
            _check_rounding(case)
            if is_whole(case):
                _check_layers_were_judged(case, oracle, verification)
            results, stand_ins, known_defect = _answer(case, compute)
        except UnsupportedError as reason:
            verification.unjudged.append(Skipped(case.name, f"{oracle} has {reason}"))
            continue
        except (RuntimeError, ValueError) as error:
            verification.disagreed[case.name] = f"{oracle} refused it: {error}"
            continue
        for how in stand_ins:
            verification.stand_ins.setdefault(how, []).append(case.name)
        differences = (_difference(case, name, results[name]) for name in case.outputs)
        difference = next(filter(None, differences), None)
        if not difference:
            verification.agreed.append(case.name)
        elif known_defect:
            verification.unjudged.append(Skipped(case.name, f"{oracle} has {known_defect}"))
        else:
            verification.disagreed[case.name] = difference
    return verification


def _answer(case: Case, compute: Callable[[Case], Answer]) -> Answer:
    plain, changes = case.operator.for_oracle(case)
    results, stand_ins, known_defect = compute(plain)
    clamped = {
        name: np.clip(values, *case.limits(name))
        for name, values in results.items()
        if plain.limits(name) != case.limits(name)
    }
    return Answer({**results, **clamped}, (*stand_ins, *changes), known_defect)


def _load(oracle: str) -> Callable[[Case], Answer]:
    if oracle not in ORACLES:
        raise InputError(f"'{oracle}' is not an oracle. Use {' or '.join(ORACLES)}.")
    try:
        module = import_module(f"{__name__}.{oracle.replace('-', '_')}")
    except ImportError as error:
        raise ToolError(
            f"The {oracle} oracle cannot be imported ({error}). {install_advice(_EXTRAS[oracle])}"
        ) from None
    compute: Callable[[Case], Answer] = module.compute
    return compute


def _check_layers_were_judged(case: Case, oracle: str, so_far: Verification) -> None:
    """They come first in a suite. One that the oracle cannot take might end the process."""
    model: Any = case.operator
    if oracle != "tflite-micro":
        raise UnsupportedError("no whole models: it rounds some layers otherwise")
    if lacking := [name for name in model.layer_names if name not in so_far.agreed]:
        raise UnsupportedError(f"no verdict on {lacking[0]}, which is part of it")


def _check_rounding(case: Case) -> None:
    usual = case.operator.usual_rounding(case.tensors)
    if case.rounding not in (None, usual, Rounding.FLOAT64):
        raise UnsupportedError(f"no {case.rounding} rounding here, only {usual}")


def _difference(case: Case, name: str, result: Array) -> str | None:
    tensor = case.tensors[name]
    expected = tensor.data
    result = np.atleast_1d(result) if expected.ndim else result
    if result.shape != expected.shape:
        return f"the oracle's {name} is {result.shape}, and the suite's is {expected.shape}"
    # An integer tolerance is for a runtime's sake. The expected codes themselves are exact.
    is_float = tensor.dtype == "float32"
    wrong = np.asarray(case.wrong_outputs(result, name=name) if is_float else result != expected)
    if not wrong.any():
        return None
    first = tuple(np.argwhere(wrong)[0].tolist())
    which = f" of {name}" * (len(case.outputs) > 1)
    return (
        f"{wrong.sum()} of {wrong.size} values{which} differ; at {list(first)} the suite has "
        f"{expected[first]} and the oracle {result[first]}"
    )
