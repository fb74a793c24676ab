"""The recipes and families of quantize, dequantize and fake-quant."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from testgen.cases.base_recipe import BaseRecipe, CaseRequest, hint, option, shape_option
from testgen.cases.covering import LENGTHS
from testgen.cases.formats import Format
from testgen.errors import InputError, UnsupportedError
from testgen.faults.catalogue import explain_by_input
from testgen.faults.fault import Fault
from testgen.limits import check_size
from testgen.model.calibration import CONVENTION, CONVENTION_HELP, QUANT, quantize_as_usual
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import COUNT, FLAG, INTEGER, RANGE, SHAPE
from testgen.model.ports import Shape
from testgen.model.tensor import QuantizationType, Tensor
from testgen.ops.convert._conversion import Conversion
from testgen.ops.convert._faults import SHARED_FAULTS, conversion_traits
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array, keep_bits
from testgen.quant.conventions import CONVENTIONS, codes_of
from testgen.quant.scheme import Quantization
from testgen.quant.small_floats import SmallFloat

_SMALL_FLOATS = ("e2m1", "e2m3", "e3m2", "e4m3", "e5m2", "e3m4", "e1m2", "e3m0", "e7m0", "e1m6")
_OF_THE_SCHEME = ("quant", "axis", "bits", "narrow_range", "reduce_range", "group_size", "range")


@dataclass(frozen=True)
class ConversionRecipe(BaseRecipe):
    operator: Any
    input: Shape = shape_option(SHAPE, (1, 256))
    _: KW_ONLY
    convention: str | None = option(CONVENTION, None, CONVENTION_HELP)
    quant: str | None = option(
        QUANT, None, "The quantization, such as per-channel-symmetric or per-tensor-asymmetric."
    )
    axis: int | None = option(INTEGER, None, "The axis of per-channel scales.  [default: 0]")
    bits: int | None = option(COUNT, None, "The width of the codes.  [default: the dtype's]")
    narrow_range: bool = option(FLAG, False, "Leave the lowest code out.")
    reduce_range: bool = option(FLAG, False, "Use one bit less, as PyTorch can.")
    group_size: int | None = option(COUNT, None, "How many of a channel's values share a scale.")
    range: tuple[float, float] | None = option(
        RANGE, None, "The values to represent.  [default: the data's]"
    )
    dyadic: bool = hint(FLAG, False)
    """Whether the scale is a power of two, which makes the ties exact."""
    optional: bool = hint(FLAG, False)
    """Whether it is left out, and no error, where its convention has no such codes."""

    @abstractmethod
    def converted(self, request: CaseRequest, quantization: Quantization | None) -> Case: ...

    def make(self, request: CaseRequest) -> Case | None:
        check_size("The input", self.input)
        try:
            return self.converted(request, self._drawn_quantization(request))
        except UnsupportedError:
            if self.optional:
                return None
            raise

    def telling_codes(self, request: CaseRequest, quantization: Quantization | None) -> Array:
        """Every code if there is room, and always both ends."""
        if quantization is None:
            lowest, highest = 0, 2**self.operator.small.bits - 1
        else:
            lowest, highest = codes_of(quantization, request.format.signed)
        codes = request.draw.integers(lowest, highest, self.input)
        every = (
            np.arange(lowest, highest + 1) if codes.size > highest - lowest else [lowest, highest]
        )
        codes.flat[: min(len(every), codes.size)] = every
        return codes

    def telling_values(self, request: CaseRequest, quantization: Quantization | None) -> Tensor:
        """Codes and ties with their float32 neighbours, and values beyond both ends."""
        if "input" in self.given:
            return Tensor(self.given["input"].astype(np.float32))
        shape, index = self.input, np.arange(np.prod(self.input)).reshape(self.input)
        if quantization is None:
            small = self.operator.small
            beyond = small.magnitudes[-1] * np.array([1.06, 1.5, 1000], np.float32)
            points = np.concatenate([small.ties, beyond, small.magnitudes])
            centres = points[index // 6 % points.size] * np.where(index % 2, -1, 1).astype("f4")
        else:
            lowest, highest = codes_of(quantization, request.format.signed)
            ends = [lowest - 0.5, highest + 0.5, lowest, highest, highest + 300, lowest - 70000]
            halves = np.arange(2 * lowest, 2 * highest) / 2
            if halves.size + len(ends) > index.size // 3:
                halves = request.draw.integers(2 * lowest, 2 * highest, index.size // 3 + 1) / 2
            steps = np.append(ends[: index.size // 12], halves)
            steps = steps[index // 3 % steps.size] - quantization.spread(
                quantization.zero_point, shape
            )
            centres = (steps * quantization.spread(quantization.scale, shape)).astype(np.float32)
        toward = np.array([-np.inf, np.inf], np.float32)[index % 3 // 2]
        # The neighbours of zero are subnormal, which a kernel may flush.
        on_centre = (index % 3 == 0) | (centres == 0)
        return Tensor(np.where(on_centre, centres, np.nextafter(centres, toward)))

    def _drawn_quantization(self, request: CaseRequest) -> Quantization | None:
        """None for a small float. Without the user's data, each scale's range is drawn."""
        number_format, ends = request.format, self.range
        if self.operator.small:
            given = [
                f"--{name.replace('_', '-')}" for name in _OF_THE_SCHEME if getattr(self, name)
            ]
            given += ["--convention"] * (self.convention not in (None, "pytorch"))
            if given or number_format.dtype != "uint8":
                raise UnsupportedError(
                    f"A small float is uint8, with no scale. Drop {[*given, '--dtype'][0]}."
                )
            return None
        bits = self.bits or number_format.activation_bits
        if (bits > 8) != (number_format.dtype == "int16"):
            raise UnsupportedError(
                f"{number_format.dtype} is not the type for codes of {bits} bits."
            )
        if (values := self.given.get("input")) is None:
            gains = request.draw.uniform(0.2, 1, self.input) ** 2 * request.draw.number(0.5, 20)
            values = gains * np.where(np.indices(self.input).sum(axis=0) % 2, -0.6, 1)
            ends = ends or ((-1.3, 2.1) if values.size < 4 else None)
        if not self.dyadic:
            return self._quantization(values, number_format, ends)
        # An odd zero point tells the ties apart.
        usual = self._quantization(values, number_format, None)
        lowest, highest = codes_of(usual, number_format.signed)
        steps = highest - lowest
        ranges = [(-3, steps - 3), (-steps / 2, steps / 2), (-(steps // 2), steps // 2)]
        tries = (self._quantization(values, number_format, (a / 4, b / 4)) for a, b in ranges)
        return next((each for each in tries if each.scale[0] == keep_bits(each.scale[0], 1)), usual)

    def _quantization(self, values: Array, number_format: Format, ends: Any) -> Quantization:
        asked = QuantizationType(self.quant) if self.quant else None
        if asked is QuantizationType.NONE:
            raise InputError("Codes need a scale. Choose another --quant.")
        if asked is None and (self.axis, self.group_size) != (None, None):
            raise InputError("--axis and --group-size are for a per-channel --quant. Give one.")
        scheme: dict[str, Any] = {
            **{name: getattr(self, name) for name in ("axis", "group_size", "reduce_range")},
            "convention": self.convention or "tflite",
            "bits": self.bits or number_format.activation_bits,
            "signed": number_format.signed,
            "value_range": ends,
        }
        if self.narrow_range:
            kind = asked or QuantizationType.PER_TENSOR_SYMMETRIC
            tensor = Tensor(values).quantize(kind, narrow_range=True, **scheme)
        else:
            tensor = quantize_as_usual(values, asked=asked, **scheme)
        assert tensor.quantization is not None
        return tensor.quantization


class FromFloats(ConversionRecipe):
    def converted(self, request: CaseRequest, quantization: Quantization | None) -> Case:
        values, signed = self.telling_values(request, quantization), request.format.signed
        case: Case = self.operator.case(request.name, values, quantization, signed, request.aims)
        return case


def conversion_spec(
    operator: type[Conversion], example: str, recipe: type[ConversionRecipe], *faults: Fault
) -> OperatorSpec:
    spec = OperatorSpec(operator, example, recipe, selectors=("convention",))
    spec.include(faults, SHARED_FAULTS)
    spec.catalogue.traits.append(conversion_traits)
    spec.catalogue.explain = explain_by_input

    def in_each_convention(name: str, shape: Shape, **fields: Any) -> Iterator[ConversionRecipe]:
        for convention in CONVENTIONS:
            full_name = f"{convention.replace('-', '_')}_{name}"
            yield recipe(
                full_name, operator(), shape, convention=convention, optional=True, **fields
            )

    @spec.family(FaultClass.ROUNDING, FaultClass.CLAMP)
    def ties() -> Iterator[ConversionRecipe]:
        """Every tie of an 8-bit type, where they are exact and where the scale blurs them."""
        yield from in_each_convention("exact_ties", (1, 1559), dyadic=True, level="smoke")
        yield from in_each_convention("near_ties", (1, 1559))
        yield from in_each_convention("symmetric", (1, 203), quant="per-tensor-symmetric")

    @spec.family(FaultClass.CLAMP, FaultClass.NARROW_INTEGERS)
    def narrow_codes() -> Iterator[ConversionRecipe]:
        """Every code of ranges that stop short of the type's ends."""
        for bits in (2, 3, 4, 10):
            yield from in_each_convention(f"{bits}_bits", (1, 119), bits=bits, dyadic=bits == 4)
        for dyadic, name in ((True, "narrow_range_exact_ties"), (False, "narrow_range")):
            yield from in_each_convention(name, (1, 305), narrow_range=True, dyadic=dyadic)
        yield from in_each_convention("reduce_range", (1, 203), reduce_range=True)

    @spec.family(FaultClass.PER_CHANNEL, FaultClass.AXES)
    def channels() -> Iterator[ConversionRecipe]:
        """Along each axis, and in groups whose last is short."""
        for axis, kind in (
            (0, "asymmetric"),
            (0, "symmetric"),
            (1, "symmetric"),
            (2, "asymmetric"),
        ):
            along = {"quant": f"per-channel-{kind}", "axis": axis}
            yield from in_each_convention(f"axis_{axis}_{kind}", (3, 5, 7), **along)
            if axis == 0:
                yield from in_each_convention(
                    f"groups_{kind}", (3, 37), bits=4, group_size=16, **along
                )

    @spec.family(FaultClass.TAILS, FaultClass.BATCH)
    def lengths() -> Iterator[ConversionRecipe]:
        """Less than a block, exactly one, several, and several with a remainder."""
        for shape in ("1x1", "1x3", "1x4", "1x16", "1x17", "3x2x5x9"):
            yield from in_each_convention(f"shape_{shape}", SHAPE.parse(shape))
        yield from in_each_convention("length_past_65535", (3, 151, 147), level="thorough")

    @spec.family(FaultClass.ROUNDING, FaultClass.CLAMP)
    def small_floats() -> Iterator[ConversionRecipe]:
        """Every code and every tie, in both signs."""
        for name in _SMALL_FLOATS:
            shape = 2, 3 * (2 ** SmallFloat.named(name).bits + 2)
            plain = recipe(name, operator(name), shape, convention="pytorch", optional=True)
            yield plain.but(level="smoke" if name == "e2m1" else "default")
            if "packed" in operator.ways and name in ("e2m1", "e3m0"):
                yield plain.but(name=f"{name}_packed", operator=operator(name, packed=True))

    space: dict[str, Any] = {"rows": LENGTHS, "columns": LENGTHS, "dyadic": (False, True)}
    space |= {"convention": ("tflite",) * 9 + CONVENTIONS, "optional": (True,)}
    spec.families.vary(space, lambda rows, columns, **row: {**row, "input": (rows, 3 * columns)})
    return spec
