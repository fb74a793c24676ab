"""The causes that need no guess: the harness saw them, or confirmed them by experiment."""

from typing import NamedTuple

from testgen.analysis.failed_case import FailedCase
from testgen.model.fault_class import FaultClass
from testgen.run.agnostic_lanes import AGNOSTIC_LANES

EARLIER_CALLS = "earlier-calls"


class Cause(NamedTuple):
    text: str
    fault: FaultClass | None = None


_OF_KIND = {
    "refused": Cause("the kernel refuses legal cases"),
    "crash": Cause("a crash"),
    "hang": Cause("a hang"),
    "stack-overflow": Cause("a stack overflow"),
    "undefined-behavior": Cause("undefined behavior, which UBSan reports"),
    "bad-scratch": Cause("a scratch request that is negative, or absurd for the case"),
    "state-changed": Cause(
        "it does not restore a callee-saved register, a floating-point mode or the interrupt mask"
    ),
}
_BUFFERS = {"input2": "second input", "scratch": "scratch buffer"}
_SIDES = {"before": "before the start of", "after": "past the end of"}


def seen_cause(failure: FailedCase) -> Cause | None:
    """Failures in different buffers get different causes."""
    result, buffer = failure.result, _buffer_of(failure)
    if result.trigger == "alignment":
        when = f"when {buffer} is at an unaligned address" if buffer else "at unaligned addresses"
        return Cause(f"it fails only {when}", FaultClass.ALIGNMENT)
    if result.trigger == AGNOSTIC_LANES:
        return Cause(
            "it counts on vector lanes that are masked off or past the length, and yet asks for "
            "the agnostic policy (ta, ma). It passes where those lanes keep their values"
        )
    cause = _of_kind(failure)
    if result.trigger == EARLIER_CALLS:
        text = f"{cause.text if cause else 'wrong values'}, depending on earlier calls"
        return Cause(f"{text}: something is kept from one call to the next")
    if result.trigger == "fill" and not (cause and cause.fault):
        where = f"in {buffer}" if buffer else "past a buffer, or in its output or scratch"
        return Cause(f"it depends on memory that it did not write, {where}", FaultClass.STRAY_WRITE)
    if result.kind == "wrong-values" and result.observed is not None and not failure.wrong.any():
        return Cause("the output is right by vectors.npz, so the constants header was changed")
    return cause


def _buffer_of(failure: FailedCase) -> str:
    """One loop serves all the tensors of a variadic port, so they count as one."""
    name = failure.result.buffer
    if (port := failure.case.ports.get(name)) and port.is_variadic:
        return f"one of the {port.name}s"
    return name and f"the {_BUFFERS.get(name, name)}"


def _of_kind(failure: FailedCase) -> Cause | None:
    result, buffer = failure.result, _buffer_of(failure)
    place = f": {_SIDES.get(result.side, 'beside')} {buffer}" if buffer else ""
    match result.kind:
        case "stray-write":
            return Cause(f"a write outside its buffers{place}", FaultClass.STRAY_WRITE)
        case "stray-read":
            return Cause(f"a read outside its buffers{place}", FaultClass.STRAY_WRITE)
        case "input-changed":
            which = f": {buffer}" if buffer else ""
            return Cause(f"a write to its inputs{which}", FaultClass.STRAY_WRITE)
    return _OF_KIND.get(result.kind)
