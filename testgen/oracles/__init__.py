"""Frameworks that recompute expected outputs. Each is imported only when it is asked for."""

from collections.abc import Callable, Iterable
from contextlib import closing
from functools import cached_property, partial
from importlib import import_module
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np

from testgen.errors import InputError, ToolError, UnsupportedError
from testgen.extras import install_advice
from testgen.model.case import Case, Skipped
from testgen.model.frameworks import Answer
from testgen.model.whole_model import is_whole
from testgen.quant.arrays import Array
from testgen.quant.rounding import Rounding
from testgen.workers import shared_out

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


class _Judged(NamedTuple):
    difference: str | None = None
    lacking: str | None = None
    """What the oracle has, if it gives no verdict."""
    stand_ins: tuple[str, ...] = ()


def verify(cases: Iterable[Case], oracle: str) -> Verification:
    judge, cases = partial(_judged, _load(oracle), oracle), list(cases)
    verification = Verification([], {}, [])
    layers = shared_out(judge, list(filterfalse(is_whole, cases)))
    with closing(layers):
        for case in cases:
            if not is_whole(case):
                judged = next(layers)
            elif obstacle := _obstacle_to_whole(case, oracle, verification):
                judged = _Judged(lacking=obstacle)
            else:
                judged = judge(case)
            for how in judged.stand_ins:
                verification.stand_ins.setdefault(how, []).append(case.name)
            if judged.lacking:
                verification.unjudged.append(Skipped(case.name, f"{oracle} has {judged.lacking}"))
            elif judged.difference:
                verification.disagreed[case.name] = judged.difference
            else:
                verification.agreed.append(case.name)
    return verification


def _judged(compute: Callable[[Case], Answer], oracle: str, case: Case) -> _Judged:
    try:
        _check_rounding(case)
        results, stand_ins, known_defect = _answer(case, compute)
    except UnsupportedError as reason:
        return _Judged(lacking=str(reason))
    except (RuntimeError, ValueError) as error:
        return _Judged(f"{oracle} refused it: {error}")
    differences = (_difference(case, name, results[name]) for name in case.outputs)
    difference = next(filter(None, differences), None)
    return _Judged(difference, difference and known_defect, stand_ins)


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


def _obstacle_to_whole(case: Case, oracle: str, so_far: Verification) -> str | None:
    """Its layers come first in a suite. One that the oracle cannot take might end the process."""
    model: Any = case.operator
    if oracle != "tflite-micro":
        return "no whole models: it rounds some layers otherwise"
    lacking = [name for name in model.layer_names if name not in so_far.agreed]
    return f"no verdict on {lacking[0]}, which is part of it" if lacking else None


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
