"""What quantize, dequantize and fake-quant share: operators between float32 and codes.

Their codes fill whole bytes whatever their width, and `codes` gives the range in use.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from testgen.case import Case, Operator, TfliteOperator
from testgen.errors import InputError, UnsupportedError
from testgen.limits import shape_text
from testgen.ops.shared.requests import CONVENTION
from testgen.parameters import CODES, FLAG, INTEGER, NUMBERS, Kind, Parameter, choice
from testgen.quant.arrays import Array
from testgen.quant.conventions import convention_named
from testgen.quant.formulas import Encoding, Formula, decode, decode_by_maximum, encode
from testgen.quant.rounding import Rounding
from testgen.quant.scheme import Quantization
from testgen.quant.small_floats import SmallFloat
from testgen.tensor import Tensor

SMALL = "small_float"


def _small_float_name(value: Any) -> str:
    try:
        return str(SmallFloat.named(str(value)))
    except InputError:
        raise ValueError from None


SMALL_FLOAT = Parameter(
    SMALL,
    Kind("eXmY", "a float of at most 8 bits, such as e2m1 or e4m3", _small_float_name),
    "Codes are small floats, in uint8.",
)
PACKED = Parameter("packed", FLAG, "Two 4-bit floats in each byte, the low nibble first.", False)
LAYOUT_PARAMS = (
    CONVENTION._replace(kind=CONVENTION.kind._replace(c_type=None, choices=())),
    Parameter("codes", CODES, "The lowest and highest code in use."),
    Parameter("axis", INTEGER, "The axis that the scales run along, or -1 for a single scale."),
    Parameter("group_size", INTEGER, "0, or how many of a channel's values share a scale."),
    Parameter("exponent_bits", INTEGER, "Of a small float."),
    Parameter("mantissa_bits", INTEGER, "Of a small float."),
)
ENCODING_PARAMS = (
    Parameter("encoding", choice(*Formula, SMALL), "The formula from a value to its code."),
    Parameter("reciprocal", NUMBERS, "For each scale, in the formulas that multiply."),
)
DECODING_PARAMS = (
    Parameter("decoding", choice("affine", "by_maximum", SMALL), "The formula back to a value."),
    Parameter("maximum", NUMBERS, "by_maximum: for each scale, the value of the highest code."),
)


@dataclass(frozen=True)
class Conversion(Operator):
    dtypes = ("int8", "uint8", "int16")
    settings: ClassVar[tuple[Parameter, ...]] = (SMALL_FLOAT, PACKED)
    coded_role: ClassVar[str | None]
    """The tensor that holds codes."""

    small_float: str | None = None
    packed: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.packed and (self.small is None or self.small.bits != 4):
            raise InputError("Only 4-bit floats are packed. Add --small-float e2m1.")

    @property
    def small(self) -> SmallFloat | None:
        return None if self.small_float is None else SmallFloat.named(self.small_float)

    def quantization_of(self, case: Case) -> Quantization:
        assert self.coded_role is not None
        quantization = case.tensors[self.coded_role].quantization
        if quantization is None:
            raise InputError(f"The {self.coded_role} has no scale. Give it a Quantization.")
        return quantization

    def params_for(
        self, quantization: Quantization | None, signed: bool, fake: bool = False
    ) -> dict[str, Any]:
        if (quantization is None) == (self.small is None):
            raise InputError("Give a Quantization or a small float, and not both.")
        if small := self.small:
            layout = (
                "pytorch",
                (0, 2**small.bits - 1),
                -1,
                0,
                small.exponent_bits,
                small.mantissa_bits,
            )
            params = {"encoding": SMALL, "reciprocal": (1.0,), "decoding": SMALL, "maximum": (1.0,)}
        else:
            assert quantization is not None
            if (quantization.bits or 8) > 16 - (not signed) * 8:
                raise InputError(f"{self.name} takes codes that fit int8, uint8 or int16.")
            convention = convention_named(quantization.convention)
            encoding = (convention.fake_encoding if fake else convention.encoding)(
                quantization, signed
            )
            maximum = convention.maximum(quantization)
            axis = -1 if quantization.axis is None else quantization.axis
            codes = encoding.lowest, encoding.highest
            layout = convention.name, codes, axis, quantization.group_size or 0, 0, 0
            params = {
                "encoding": str(encoding.formula),
                "reciprocal": as_tuple(encoding.reciprocal),
                "decoding": "affine" if maximum is None else "by_maximum",
                "maximum": (1.0,) if maximum is None else as_tuple(maximum),
            }
        return dict(zip((p.name for p in LAYOUT_PARAMS), layout, strict=True)) | params | vars(self)

    def made(
        self,
        name: str,
        params: Mapping[str, Any],
        tensors: Mapping[str, Tensor],
        aims: Iterable[str],
    ) -> Case:
        """`tensors` has an output of the right type, whose values are yet to come."""
        own = {parameter.name: params[parameter.name] for parameter in self.params}
        return Case(name, self, own, tensors, None, 0, tuple(map(str, aims))).recomputed()

    def encoded(self, case: Case, values: Array) -> Array:
        if small := self.small:
            return small.encode(values)
        params, quantization = case.params, self.quantization_of(case)
        reciprocal = np.array(params["reciprocal"], np.float32)
        lowest, highest = params["codes"]
        encoding = Encoding(Formula(params["encoding"]), lowest, highest, reciprocal)
        return encode(values, quantization, encoding, np.dtype(np.int64))

    def decoded(self, case: Case, codes: Array) -> Array:
        if small := self.small:
            return small.decode(codes)
        quantization = self.quantization_of(case)
        if case.params["decoding"] == "affine":
            return decode(codes, quantization)
        maximum = quantization.spread(np.array(case.params["maximum"], np.float32), codes.shape)
        return decode_by_maximum(codes, maximum, case.params["codes"][1])

    @classmethod
    def from_params(cls, params: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> Self:
        small = SMALL in (params.get("encoding"), params.get("decoding"))
        name = f"e{params['exponent_bits']}m{params['mantissa_bits']}" if small else None
        operator = cls(name, params.get("packed", False))
        case = operator.made("stored", params, tensors, ())
        if case.output.shape != tensors["output"].shape:
            raise InputError("Its output does not fit its input's shape.")
        return operator

    def dtype_of(self, case: Case) -> str:
        if self.coded_role is not None:
            return case.tensors[self.coded_role].dtype
        lowest, highest = case.params["codes"]
        return "uint8" if lowest >= 0 else "int8" if highest < 128 else "int16"

    def usual_rounding(self, tensors: Mapping[str, Tensor]) -> Rounding | None:
        return None

    def operations(self, case: Case) -> int:
        return 8 * int(case.input.data.size)

    def describe(self, case: Case) -> str:
        params = case.params
        words = [f"{case.input.dtype} {shape_text(case.input.shape)} -> {case.output.dtype}"]
        if self.small_float:
            return ", ".join([*words, self.small_float, *["packed"] * self.packed])
        formulas = " and ".join(params[key] for key in ("encoding", "decoding") if key in params)
        words += [f"{params['convention']} ({formulas})", "codes {}..{}".format(*params["codes"])]
        words += [f"axis {params['axis']}"] * (params["axis"] >= 0)
        return ", ".join(words + [f"groups of {params['group_size']}"] * (params["group_size"] > 0))

    def tflite(self, case: Case) -> TfliteOperator:
        raise UnsupportedError(f"no {self.name}; use reference")

    def check_plain(self, case: Case) -> None:
        """What the QUANTIZE and DEQUANTIZE of microcontroller runtimes take."""
        params = case.params
        for key, plain in (("encoding", Formula.DIVIDE_AWAY), ("decoding", "affine")):
            if params.get(key, plain) != plain:
                raise UnsupportedError(f"no {params[key]} formula; use the tflite convention")
        quantization = self.quantization_of(case)
        if quantization.scale.size > 1:
            raise UnsupportedError(f"no per-channel {self.name}; use one scale")
        coded = case.tensors[str(self.coded_role)]
        if "encoding" in params and params["codes"] != coded.code_range:
            raise UnsupportedError("no range of codes narrower than the type; use all of it")
        if not coded.code_range[0] <= quantization.zero_point[0] <= coded.code_range[1]:
            raise UnsupportedError("no zero point outside the type; use another convention")


def in_whole_bytes(quantization: Quantization | None) -> Quantization:
    """As a case's tensor has it. Small floats get a nominal one."""
    if quantization is None:
        return Quantization(np.ones(1))
    return replace(quantization, bits=None, value_range=None)


def as_tuple(values: Array) -> tuple[Any, ...]:
    return tuple(values.ravel().tolist())


def check_floats(tensor: Tensor) -> None:
    if not isinstance(tensor, Tensor) or tensor.dtype != "float32" or not tensor.shape:
        raise InputError("The input must be a float32 Tensor of one or more dimensions.")
