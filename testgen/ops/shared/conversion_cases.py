"""The options, families and faults of quantize, dequantize and fake-quant."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from testgen.case import Case, Fault
from testgen.errors import InputError, UnsupportedError
from testgen.limits import check_size
from testgen.ops import Kit
from testgen.ops.shared import probe
from testgen.ops.shared.calibration import quantize_as_usual
from testgen.ops.shared.conversion import SMALL, Conversion
from testgen.ops.shared.families import Families, Line, Order, line
from testgen.ops.shared.mutants import Applies, Mutant, both, dtypes, mutants_of
from testgen.ops.shared.orders import LENGTHS, kit_for, shape_option
from testgen.ops.shared.probe import Probe
from testgen.ops.shared.requests import CONVENTION, QUANT
from testgen.parameters import COUNT, FLAG, INTEGER, RANGE, SHAPE, Parameter
from testgen.quant.arrays import Array, keep_bits
from testgen.quant.conventions import CONVENTIONS, codes_of
from testgen.quant.formulas import Formula
from testgen.quant.scheme import Quantization
from testgen.quant.small_floats import SmallFloat
from testgen.tensor import QuantizationType, Tensor

_SCHEME_OPTIONS = (
    Parameter("quant", QUANT, "per-tensor- or per-channel-, symmetric or asymmetric."),
    Parameter("axis", INTEGER, "Of per-channel scales.  [default: 0]"),
    Parameter("bits", COUNT, "The width of the codes.  [default: the dtype's]"),
    Parameter("narrow_range", FLAG, "Leave the lowest code out.", False),
    Parameter("reduce_range", FLAG, "Use one bit less, as PyTorch can.", False),
    Parameter("group_size", COUNT, "How many of a channel's values share a scale."),
    Parameter("range", RANGE, "The values to represent.  [default: the data's]"),
)
_SMALL_FLOATS = ("e2m1", "e2m3", "e3m2", "e4m3", "e5m2", "e3m4", "e1m2", "e3m0", "e7m0", "e1m6")


def quantization_for(order: Order) -> Quantization | None:
    """None for a small float. Without the user's data, each scale's range is drawn."""
    options, number_format = order.options, order.format
    if options.get(SMALL):
        given = [each.flag for each in _SCHEME_OPTIONS if options.get(each.name)]
        given += ["--convention"] * (options.get("convention", "pytorch") != "pytorch")
        if given or number_format.dtype != "uint8":
            raise UnsupportedError(
                f"A small float is uint8, with no scale. Drop {[*given, '--dtype'][0]}."
            )
        return None
    bits = options.get("bits", number_format.activation_bits)
    if (bits > 8) != (number_format.dtype == "int16"):
        raise UnsupportedError(f"{number_format.dtype} is not the type for codes of {bits} bits.")
    values = options.get("input_data")
    if values is None:
        shape = SHAPE.parse(options["input"])
        check_size("The input", shape)
        gains = order.draw.uniform(0.2, 1, shape) ** 2 * order.draw.number(0.5, 20)
        values = gains * np.where(np.indices(shape).sum(axis=0) % 2, -0.6, 1)
        if values.size < 4 and "range" not in options:
            options = {**options, "range": (-1.3, 2.1)}
    quantize = partial(_quantization, values, bits, number_format.signed, options)
    if not options.get("dyadic"):
        return quantize(options.get("range"))
    # A scale that is a power of two makes the ties exact, and an odd zero point tells them apart.
    lowest, highest = codes_of(quantize(None), number_format.signed)
    steps = highest - lowest
    ranges = [(-3, steps - 3), (-steps / 2, steps / 2), (-(steps // 2), steps // 2)]
    tries = (quantize((low / 4, high / 4)) for low, high in ranges)
    return next(
        (each for each in tries if each.scale[0] == keep_bits(each.scale[0], 1)), quantize(None)
    )


def _quantization(values: Array, bits: int, signed: bool, options: Any, ends: Any) -> Quantization:
    asked = QuantizationType(options["quant"]) if options.get("quant") else None
    if asked is QuantizationType.NONE:
        raise InputError("Codes need a scale. Choose another --quant.")
    if asked is None and ("axis" in options or "group_size" in options):
        raise InputError("--axis and --group-size are for a per-channel --quant. Give one.")
    convention = options.get("convention", "tflite")
    more = {key: options[key] for key in ("axis", "group_size", "reduce_range") if key in options}
    more["value_range"] = ends
    if options.get("narrow_range"):
        kind = asked or QuantizationType.PER_TENSOR_SYMMETRIC
        more |= {"convention": convention, "bits": bits, "signed": signed, "narrow_range": True}
        tensor = Tensor(values).quantize(kind, **more)
    else:
        tensor = quantize_as_usual(values, bits, signed, convention, asked, **more)
    assert tensor.quantization is not None
    return tensor.quantization


def telling_codes(order: Order, quantization: Quantization | None) -> Array:
    """Every code if there is room, and always both ends."""
    shape = SHAPE.parse(order.options["input"])
    if quantization is None:
        lowest, highest = 0, 2 ** SmallFloat.named(order.options[SMALL]).bits - 1
    else:
        lowest, highest = codes_of(quantization, order.format.signed)
    check_size("The input", shape)
    codes = order.draw.integers(lowest, highest, shape)
    every = np.arange(lowest, highest + 1) if codes.size > highest - lowest else [lowest, highest]
    codes.flat[: min(len(every), codes.size)] = every
    return codes


def telling_values(order: Order, quantization: Quantization | None) -> Tensor:
    """Codes and ties with their float32 neighbours, and values beyond both ends."""
    if (given := order.options.get("input_data")) is not None:
        return Tensor(given.astype(np.float32))
    shape = SHAPE.parse(order.options["input"])
    check_size("The input", shape)
    index = np.arange(np.prod(shape)).reshape(shape)
    if quantization is None:
        small = SmallFloat.named(order.options[SMALL])
        beyond = small.magnitudes[-1] * np.array([1.06, 1.5, 1000], np.float32)
        points = np.concatenate([small.ties, beyond, small.magnitudes])
        centres = points[index // 6 % points.size] * np.where(index % 2, -1, 1).astype("f4")
    else:
        lowest, highest = codes_of(quantization, order.format.signed)
        ends = [lowest - 0.5, highest + 0.5, lowest, highest, highest + 300, lowest - 70000]
        halves = np.arange(2 * lowest, 2 * highest) / 2
        if halves.size + len(ends) > index.size // 3:
            halves = order.draw.integers(2 * lowest, 2 * highest, index.size // 3 + 1) / 2
        steps = np.append(ends[: index.size // 12], halves)
        steps = steps[index // 3 % steps.size] - quantization.spread(quantization.zero_point, shape)
        centres = (steps * quantization.spread(quantization.scale, shape)).astype(np.float32)
    toward = np.array([-np.inf, np.inf], np.float32)[index % 3 // 2]
    # The neighbours of zero are subnormal, which a kernel may flush.
    return Tensor(
        np.where((index % 3 == 0) | (centres == 0), centres, np.nextafter(centres, toward))
    )


def _families(make: Callable[[Order], Case], packs: bool) -> Families:
    def make_if_it_exists(order: Order) -> Case | None:
        try:
            return make(order)
        except UnsupportedError:
            if order.options.get("optional"):
                return None
            raise

    family = Families(make_if_it_exists)

    def for_each_convention(name: str, level: str = "default", /, **options: Any) -> Iterator[Line]:
        for convention in CONVENTIONS:
            full_name = f"{convention.replace('-', '_')}_{name}"
            yield line(full_name, level, convention=convention, optional=True, **options)

    @family(Fault.ROUNDING, Fault.CLAMP)
    def ties() -> Iterator[Line]:
        """Every tie of an 8-bit type, where they are exact and where the scale blurs them."""
        yield from for_each_convention("exact_ties", "smoke", input="1x1559", dyadic=True)
        yield from for_each_convention("near_ties", input="1x1559")
        yield from for_each_convention("symmetric", input="1x203", quant="per-tensor-symmetric")

    @family(Fault.CLAMP, Fault.NARROW_INTEGERS)
    def narrow_codes() -> Iterator[Line]:
        """Every code of ranges that stop short of the type's ends."""
        for bits in (2, 3, 4, 10):
            yield from for_each_convention(
                f"{bits}_bits", input="1x119", bits=bits, dyadic=bits == 4
            )
        for dyadic, name in ((True, "narrow_range_exact_ties"), (False, "narrow_range")):
            yield from for_each_convention(name, input="1x305", narrow_range=True, dyadic=dyadic)
        yield from for_each_convention("reduce_range", input="1x203", reduce_range=True)

    @family(Fault.PER_CHANNEL, Fault.AXES)
    def channels() -> Iterator[Line]:
        """Along each axis, and in groups whose last is short."""
        for axis, kind in (
            (0, "asymmetric"),
            (0, "symmetric"),
            (1, "symmetric"),
            (2, "asymmetric"),
        ):
            quant = {"quant": f"per-channel-{kind}", "axis": axis}
            yield from for_each_convention(f"axis_{axis}_{kind}", input="3x5x7", **quant)
            if axis == 0:
                groups = {"input": "3x37", "bits": 4, "group_size": 16}
                yield from for_each_convention(f"groups_{kind}", **groups, **quant)

    @family(Fault.TAILS, Fault.BATCH)
    def lengths() -> Iterator[Line]:
        """Less than a block, exactly one, several, and several with a remainder."""
        for shape in ("1x1", "1x3", "1x4", "1x16", "1x17", "3x2x5x9"):
            yield from for_each_convention(f"shape_{shape}", input=shape)
        yield from for_each_convention("length_past_65535", "thorough", input="3x151x147")

    @family(Fault.ROUNDING, Fault.CLAMP)
    def small_floats() -> Iterator[Line]:
        """Every code and every tie, in both signs."""
        for name in _SMALL_FLOATS:
            size = 6 * (2 ** SmallFloat.named(name).bits + 2)
            options = {
                "convention": "pytorch",
                "optional": True,
                SMALL: name,
                "input": (2, size // 2),
            }
            yield line(name, "smoke" if name == "e2m1" else "default", **options)
            if packs and name in ("e2m1", "e3m0"):
                yield line(f"{name}_packed", packed=True, **options)

    space: dict[str, Any] = {"rows": LENGTHS, "columns": LENGTHS, "dyadic": (False, True)}
    space |= {"convention": ("tflite",) * 9 + CONVENTIONS, "optional": (True,)}
    family.vary(space, lambda rows, columns, **row: {**row, "input": (rows, 3 * columns)})
    return family


def _has(key: str, *values: Any) -> Applies:
    return lambda case: case.params.get(key) in values


def _scaled(case: Case) -> bool:
    return not case.params["exponent_bits"]


def _with_quantization(k: Probe, **changes: Callable[[Array], Array]) -> Array:
    """Changes arrays that have a value for each scale."""
    case, operator = k.case, k.case.operator
    assert isinstance(operator, Conversion)
    quantization = operator.quantization_of(case)
    arrays = {name: change(getattr(quantization, name)) for name, change in changes.items()}
    params = {**case.params, **{name: tuple(each.ravel()) for name, each in arrays.items()}}
    for name in {"reciprocal", "maximum"} & params.keys():
        if "scale" in changes and len(params[name]) > 1:
            values = np.reshape(params[name], quantization.scale.shape)
            params[name] = tuple(changes["scale"](values).ravel())
    changed = Probe(replace(case, params=params), k.fill)
    role = operator.coded_role
    return changed.with_quantization(role, **arrays) if role else changed.but()


def _with_small_float(k: Probe, change: Callable[[Array, SmallFloat], Array]) -> Array:
    small = SmallFloat(k.case.params["exponent_bits"], k.case.params["mantissa_bits"])
    return k.with_data(input=change(k.input, small))


_HINTS = {
    Formula.DIVIDE_AWAY: "tflite",
    Formula.DIVIDE_EVEN: "onnx",
    Formula.OFFSET_EVEN: "pytorch",
    Formula.MULTIPLY_EVEN: "paddle",
    Formula.TRUNCATE: "utensor",
    Formula.NUDGED_MULTIPLY: "tf-fake-quant",
    Formula.NUDGED_DIVIDE: "tf-fake-quant-vars",
}
ENCODING_FAULTS = [
    *(
        Mutant(
            Fault.ROUNDING,
            f"the {formula} formula",
            partial(Probe.but, encoding=formula),
            _has("encoding", *set(Formula) - {formula}),
            hint=f"try `--convention {_HINTS[formula]}`" if formula in _HINTS else "",
        )
        for formula in Formula
    ),
    *mutants_of(
        Fault.CLAMP,
        _scaled,
        {
            "the lowest code is one too high": lambda k: k.but(
                codes=(k.case.params["codes"][0] + 1, k.case.params["codes"][1])
            ),
            "nothing stops codes above the highest": lambda k: k.but(
                codes=(k.case.params["codes"][0], 2**20)
            ),
            "nothing stops codes below the lowest": lambda k: k.but(
                codes=(-(2**20), k.case.params["codes"][1])
            ),
        },
    ),
    *mutants_of(
        Fault.ROUNDING,
        _has("encoding", SMALL),
        {
            "a small float's ties go away from zero": lambda k: k.with_data(
                input=np.nextafter(k.input, 2 * k.input)
            ),
            "a small float's subnormals are flushed": partial(
                _with_small_float,
                change=lambda x, small: (
                    x * (np.abs(x) >= small.magnitudes[1 << small.mantissa_bits])
                ),
            ),
            "a small float's top code is kept for NaN": partial(
                _with_small_float,
                change=lambda x, small: np.clip(x, -small.magnitudes[-2], small.magnitudes[-2]),
            ),
        },
    ),
]
_SHARED_FAULTS = [
    *probe.ELEMENT_LOOP,
    Mutant(
        Fault.ZERO_POINT,
        "the zero point is ignored",
        partial(_with_quantization, zero_point=np.zeros_like),
        both(_scaled, dtypes("int8", "uint8")),
    ),
    *mutants_of(
        Fault.PER_CHANNEL,
        _scaled,
        {
            "channel 0's scale serves all": partial(
                _with_quantization, scale=lambda each: np.full_like(each, each.flat[0])
            ),
            "each channel takes the next one's scale": partial(
                _with_quantization, scale=lambda each: np.roll(each, -1)
            ),
        },
    ),
    Mutant(
        Fault.PER_CHANNEL,
        "the first group's scale serves the whole channel",
        partial(_with_quantization, scale=lambda each: np.broadcast_to(each[:, :1], each.shape)),
        lambda case: bool(case.params["group_size"]),
    ),
]


def _traits(case: Case) -> dict[str, Any]:
    params = case.params
    return {
        **{f"the {params[key]} formula": True for key in ("encoding", "decoding") if key in params},
        "several scales": params["axis"] >= 0,
        "groups": params["group_size"],
        "fewer than 255 codes": params["codes"][1] - params["codes"][0] < 254,
    }


def conversion_kit(
    operator: type[Conversion], example: str, make: Callable[[Order], Case], faults: list[Mutant]
) -> Kit:
    catalogue = probe.catalogue(faults, _SHARED_FAULTS, traits=_traits)
    return kit_for(
        operator,
        example,
        (shape_option("1x256"),),
        _families(make, packs=operator.coded_role is not None),
        catalogue._replace(explain=probe.explain_by_input),
        more=(*operator.settings, CONVENTION, *_SCHEME_OPTIONS),
        selectors=("convention",),
    )
