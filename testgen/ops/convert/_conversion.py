"""What quantize, dequantize and fake-quant share: operators between float32 and codes.

Their codes fill whole bytes whatever their width, and `codes` gives the range in use. Their params
follow from a convention's whole Quantization, which a stored tensor does not keep.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple, Self

import numpy as np

from testgen.errors import InputError, UnsupportedError
from testgen.limits import shape_text
from testgen.model import assembly
from testgen.model.calibration import CONVENTION, CONVENTION_HELP
from testgen.model.case import Case
from testgen.model.operator import Operator
from testgen.model.parameters import CODES, FLAG, Kind, choice
from testgen.model.prepared import flattened
from testgen.model.settings import Setting, setting
from testgen.model.tensor import Tensor, Tensors
from testgen.quant.arrays import Array
from testgen.quant.conventions import convention_named
from testgen.quant.formulas import Encoding, Formula, decode, decode_by_maximum, encode
from testgen.quant.scheme import Quantization
from testgen.quant.small_floats import SmallFloat

SMALL = "small_float"
CODED = ("int8", "uint8", "int16")
_PACKED_HELP = "Two 4-bit floats in each byte, the low nibble first."
Packed = Annotated[bool, _PACKED_HELP]

_ENCODINGS = choice(*Formula, SMALL)._replace(c_enum="encoding")
_DECODINGS = choice("affine", "by_maximum", SMALL)._replace(c_enum="decoding")


class Layout(NamedTuple):
    convention: Annotated[str, CONVENTION._replace(c_type=None, choices=()), CONVENTION_HELP]
    codes: Annotated[tuple[int, int], CODES, "The lowest and highest code in use."]
    axis: Annotated[int, "The axis that the scales run along, or -1 for a single scale."]
    group_size: Annotated[int, "0, or how many of a channel's values share a scale."]
    exponent_bits: Annotated[int, "Of a small float."]
    mantissa_bits: Annotated[int, "Of a small float."]


class Encoder(NamedTuple):
    encoding: Annotated[str, _ENCODINGS, "The formula from a value to its code."]
    reciprocal: Annotated[tuple[float, ...], "For each scale, in the formulas that multiply."]


class Decoder(NamedTuple):
    decoding: Annotated[str, _DECODINGS, "The formula back to a value."]
    maximum: Annotated[
        tuple[float, ...], "by_maximum: for each scale, the value of the highest code."
    ]


def _small_float_name(value: Any) -> str:
    try:
        return str(SmallFloat.named(str(value)))
    except InputError:
        raise ValueError from None


class _SmallFloatSetting(Setting):
    def restored(self, name: str, params: Mapping[str, Any], tensors: Tensors) -> str | None:
        is_small = SMALL in (params.get("encoding"), params.get("decoding"))
        return f"e{params.get('exponent_bits')}m{params.get('mantissa_bits')}" if is_small else None


def packed_setting() -> Any:
    return setting(FLAG, False, _PACKED_HELP, Setting(fields=()))


@dataclass(frozen=True)
class Conversion(Operator):
    dtypes = CODED

    small_float: str | None = setting(
        Kind("eXmY", "a float of at most 8 bits, such as e2m1 or e4m3", _small_float_name),
        None,
        "Codes are small floats, in uint8.",
        _SmallFloatSetting(fields=()),
    )
    packed: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.packed and (self.small is None or self.small.bits != 4):
            raise InputError("Only 4-bit floats are packed. Add --small-float e2m1.")

    @property
    def small(self) -> SmallFloat | None:
        return None if self.small_float is None else SmallFloat.named(self.small_float)

    def formulas(
        self, quantization: Quantization | None, signed: bool, fake: bool = False
    ) -> tuple[Encoder, Decoder, Layout]:
        if (quantization is None) == (self.small is None):
            raise InputError("Give a Quantization or a small float, and not both.")
        if small := self.small:
            bits = small.exponent_bits, small.mantissa_bits
            layout = Layout("pytorch", (0, 2**small.bits - 1), -1, 0, *bits)
            return Encoder(SMALL, (1.0,)), Decoder(SMALL, (1.0,)), layout
        assert quantization is not None
        if (quantization.bits or 8) > 16 - (not signed) * 8:
            raise InputError(f"{self.name} takes codes that fit int8, uint8 or int16.")
        convention = convention_named(quantization.convention)
        encoding = (convention.fake_encoding if fake else convention.encoding)(quantization, signed)
        maximum = convention.maximum(quantization)
        axis = -1 if quantization.axis is None else quantization.axis
        codes = encoding.lowest, encoding.highest
        return (
            Encoder(str(encoding.formula), as_tuple(encoding.reciprocal)),
            Decoder("affine", (1.0,))
            if maximum is None
            else Decoder("by_maximum", as_tuple(maximum)),
            Layout(convention.name, codes, axis, quantization.group_size or 0, 0, 0),
        )

    def made(self, name: str, params: Any, x: Tensor, y: Tensor, aims: Iterable[str]) -> Case:
        """Of `y`, only the type and the quantization count."""
        blank = y.with_data(np.zeros(self.output_shape(x.shape), y.data.dtype))
        tensors = {"input": x, "output": blank}
        return assembly.finished(
            Case(name, self, flattened(params), tensors, None, 0, tuple(map(str, aims)))
        )

    def encoded(self, params: Any, values: Array, quantization: Quantization | None) -> Array:
        if small := self.small:
            return small.encode(values)
        assert quantization is not None
        formula, reciprocal = params.encoder
        lowest, highest = params.layout.codes
        encoding = Encoding(Formula(formula), lowest, highest, np.array(reciprocal, "f4"))
        return encode(values, quantization, encoding, np.dtype(np.int64))

    def decoded(self, params: Any, codes: Array, quantization: Quantization | None) -> Array:
        if small := self.small:
            return small.decode(codes)
        assert quantization is not None
        if params.decoder.decoding == "affine":
            return decode(codes, quantization)
        maximum = quantization.spread(np.array(params.decoder.maximum, np.float32), codes.shape)
        return decode_by_maximum(codes, maximum, params.layout.codes[1])

    @classmethod
    def from_params(cls, params: Mapping[str, Any], tensors: Tensors) -> Self:
        if missing := [each.name for each in cls.params if each.name not in params]:
            raise InputError(f"Its {missing[0]} is missing.")
        operator = super().from_params(params, tensors)
        scales = math.prod(tensors[n].scale.size for n in tensors if tensors[n].quantization)
        lengths = {len(value) for value in _for_each_scale(cls, params).values()}
        if len({scales, *lengths} - {1}) > 1:
            raise InputError("Its params do not fit its scales.")
        return operator

    def rebuilt(self, case: Case, tensors: Tensors) -> Case:
        if self != case.operator:
            raise InputError("Its params belong to other settings.")
        x, y = {**case.tensors, **tensors}.values()
        return replace(self.made(case.name, case.prepared, x, y, case.aims), origin=case.origin)

    def params_along(self, case: Case, axis: int, positions: Array) -> dict[str, Any]:
        if case.params["group_size"] or self.packed:
            raise InputError("Its values are tied to their neighbours.")
        each = _for_each_scale(type(self), case.params) if axis == case.params["axis"] else {}
        count = case.input.shape[axis]
        return {n: tuple(v[at] for at in positions) for n, v in each.items() if len(v) == count}

    def depth(self, shapes: Any) -> int:
        return 8

    def describe(self, case: Case) -> str:
        params = case.params
        words = [f"{case.input.dtype} {shape_text(case.input.shape)} -> {case.output.dtype}"]
        if self.small_float:
            return ", ".join([*words, self.small_float, *["packed"] * self.packed])
        formulas = " and ".join(params[key] for key in ("encoding", "decoding") if key in params)
        words += [f"{params['convention']} ({formulas})", "codes {}..{}".format(*params["codes"])]
        words += [f"axis {params['axis']}"] * (params["axis"] >= 0)
        return ", ".join(words + [f"groups of {params['group_size']}"] * (params["group_size"] > 0))


def _for_each_scale(operator: type[Operator], params: Mapping[str, Any]) -> dict[str, Any]:
    return {p.name: params[p.name] for p in operator.params if p.kind.c_type in ("floats", "array")}


def check_plain(case: Case, coded: Tensor) -> None:
    """What the QUANTIZE and DEQUANTIZE of microcontroller runtimes take."""
    params = case.params
    for key, plain in (("encoding", Formula.DIVIDE_AWAY), ("decoding", "affine")):
        if params.get(key, plain) != plain:
            raise UnsupportedError(f"no {params[key]} formula; use the tflite convention")
    if coded.scale.size > 1:
        raise UnsupportedError(f"no per-channel {case.operator.name}; use one scale")
    if "encoding" in params and params["codes"] != coded.code_range:
        raise UnsupportedError("no range of codes narrower than the type; use all of it")
    if not coded.code_range[0] <= coded.zero_point[0] <= coded.code_range[1]:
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
