"""What a case can have that no model from TFLite's converter has."""

from testgen.errors import UnsupportedError
from testgen.model.activation import check_fused_clamp
from testgen.model.case import Case
from testgen.model.ports import PortKind
from testgen.model.window_settings import named_padding


def beyond_tflite(case: Case) -> list[str]:
    """Each reads after 'it has'."""
    found = []
    for parameter, check, what in (
        ("pads", named_padding, "explicit pads that neither SAME nor VALID gives"),
        ("clamp", check_fused_clamp, "a clamp that no fused activation gives"),
    ):
        try:
            if parameter in case.params:
                check(case)
        except UnsupportedError:
            found.append(what)
    try:
        case.operator.tflite(case)
    except UnsupportedError:
        found = found or ["a setting or scale that TFLite does not take"]
    for weights in (case.tensors[n] for n, p in case.ports.items() if p.kind is PortKind.CONSTANT):
        if weights.dtype in ("int8", "int4"):
            if weights.data.min() == weights.code_range[0]:
                found.append(f"the weight {weights.code_range[0]}")
            if weights.zero_point.any():
                found.append("a weight zero point")
    wide = (t for t in case.tensors.values() if t.dtype == "int16" and t.quantization is not None)
    if any(tensor.zero_point.any() for tensor in wide):
        found.append("a zero point on int16")
    return list(dict.fromkeys(found))
