"""The LSTM's default suite."""

from collections.abc import Iterator
from typing import Any

from testgen.cases.base_recipe import Level
from testgen.cases.covering import Sizes
from testgen.cases.families import Families
from testgen.cases.recipe import ZERO_POINTS
from testgen.model.fault_class import FaultClass
from testgen.ops.recurrent._lstm import Lstm
from testgen.ops.recurrent._lstm_recipe import Sequences

FAMILIES = Families(Lstm, Sequences)
_USUAL = Sequences("", Lstm(), (2, 2, 3, 5), 6)
# With its input and forget gates open, each cell moves by up to 1 in a step, and mostly one way.
_GROWING = Sequences("", Lstm(), (3, 1, 4, 3), 10, offsets=(5, 6, 0, 1), bias_spread=2.5)


def _in_both_layouts(recipe: Sequences) -> Iterator[Sequences]:
    calls, batch, time, depth = recipe.input
    yield recipe.but(name=f"{recipe.name}_batch_major")
    yield recipe.but(
        name=f"{recipe.name}_time_major",
        operator=Lstm(True, recipe.operator.cell_clip),
        input=(calls, time, batch, depth),
    )


@FAMILIES.add(FaultClass.STATE, FaultClass.BATCH, FaultClass.AXES)
def series() -> Iterator[Sequences]:
    """Both states go from step to step and from call to call, and each batch has its own."""
    yield from _in_both_layouts(Sequences("series", Lstm(), (3, 2, 3, 5), 3, level="smoke"))
    yield from _in_both_layouts(Sequences("streaming", Lstm(), (6, 3, 1, 4), 5))
    yield from _in_both_layouts(Sequences("one_call", Lstm(), (1, 3, 4, 2), 4))
    yield from _in_both_layouts(Sequences("one_batch", Lstm(), (2, 1, 4, 7), 2))
    yield Sequences("all_sizes_equal", Lstm(), (2, 4, 4, 4), 4)
    yield Sequences("all_sizes_one", Lstm(), (3, 1, 1, 1), 1)


@FAMILIES.add(FaultClass.CLAMP)
def cell_clips() -> Iterator[Sequences]:
    """Cells that reach a clip at both ends, and clips that lie between codes or past the last."""
    for name, clip in (("small", 0.3), ("between_codes", 2.7004), ("usual", 10)):
        level: Level = "smoke" if name == "between_codes" else "default"
        yield _GROWING.but(name=f"clip_{name}", operator=Lstm(cell_clip=clip), level=level)
    yield from _in_both_layouts(_USUAL.but(name="clip_and_return", operator=Lstm(cell_clip=0.25)))
    yield _GROWING.but(name="clip_past_int16", operator=Lstm(cell_clip=10), cell_scale_power=-13)
    yield _USUAL.but(name="clip_below_one_code", operator=Lstm(cell_clip=1e-4))
    yield _GROWING.but(name="no_clip")


@FAMILIES.add(FaultClass.CLAMP, FaultClass.APPROXIMATION)
def saturated_gates() -> Iterator[Sequences]:
    """Either part of a gate's sum passes int16, or only their total does."""
    wide = _USUAL.but(input=(2, 3, 2, 5), units=9)
    yield wide.but(name="input_part_saturates", input_gain=7)
    yield wide.but(name="gates_far_beyond_their_bend", input_gain=150)
    for name, offset in (("open", 7.5), ("shut", -7.5)):
        yield wide.but(name=f"gates_{name}", offsets=(offset,) * 4, recurrent_gain=2)


@FAMILIES.add(FaultClass.CLAMP, quantized_only=True)
def saturated_parts() -> Iterator[Sequences]:
    """Each part saturates by itself, which shows where the other has the opposite sign."""
    wide = _USUAL.but(input=(2, 3, 2, 5), units=9)
    yield wide.but(name="both_parts_saturate", input_gain=9, recurrent_gain=25)
    yield wide.but(name="recurrent_part_saturates", input_gain=3, recurrent_gain=25)
    yield wide.but(name="sum_saturates", input_gain=4, recurrent_gain=3, level="smoke")
    yield wide.but(name="hidden_state_saturates", saturate=True, level="smoke")
    yield _GROWING.but(name="cell_saturates", cell_scale_power=-13)
    yield wide.but(name="added_part_saturates", cell_scale_power=-16, input_gain=2)


@FAMILIES.add(FaultClass.APPROXIMATION, FaultClass.REQUANTIZATION_RANGE, quantized_only=True)
def cell_scales() -> Iterator[Sequences]:
    """The cell's tanh shifts its input right, not at all, or left."""
    for power in (-15, -14, -13, -12, -10, -9, -6):
        level: Level = "smoke" if power == -14 else "default"
        yield _USUAL.but(name=f"cell_scale_{-power}", cell_scale_power=power, level=level)
    small = _USUAL.but(input=(2, 5, 3, 3), units=8, input_gain=0.05, bias_spread=0.03)
    yield small.but(name="small_cells", cell_scale_power=-15, hidden_span=0.06)


@FAMILIES.add(FaultClass.ROUNDING, quantized_only=True)
def ties() -> Iterator[Sequences]:
    """Exact ties at each of the five scalings, with fine scales so that a single code shows."""
    fine = Sequences("", Lstm(), (4, 6, 1, 3), 8, dyadic=True, cell_scale_power=-15)
    yield fine.but(name="ties_in_sums", level="smoke")
    yield fine.but(name="ties_in_short_sums", data="small", largest_weight=31)
    yield fine.but(name="ties_in_recurrent_sums", input=(4, 12, 1, 3), largest_weight=3)
    yield fine.but(name="ties_in_kept", half_open="forget")
    yield fine.but(name="ties_in_added", half_open="input")
    small = fine.but(input_gain=0.03, recurrent_gain=0.5, bias_spread=0.02, hidden_span=0.08)
    yield small.but(name="ties_in_hidden", half_open="output")
    yield fine.but(name="ties_in_coarse_hidden", half_open="output", hidden_span=2.5)


@FAMILIES.add(FaultClass.REQUANTIZATION_RANGE, FaultClass.ACCUMULATOR, quantized_only=True)
def multipliers() -> Iterator[Sequences]:
    """Left shifts, and long right shifts whose biases need most of their type."""
    coarse = _USUAL.but(largest_weight=3, data="tiny", input_gain=0.08)
    yield coarse.but(name="left_shifts", hidden_span=60, recurrent_gain=2, level="smoke")
    yield _USUAL.but(name="large_biases", input_gain=3e-4, recurrent_gain=1e-3, units=5)
    long = _USUAL.but(input=(2, 1, 1, 701), units=5, aligned=True, input_gain=0.5)
    yield long.but(name="long_sums", data="high", zero_point="lowest")


@FAMILIES.add(FaultClass.ZERO_POINT, quantized_only=True)
def zero_points() -> Iterator[Sequences]:
    """At each end, a code less its zero point needs nine bits."""
    for end in ZERO_POINTS[1:]:
        yield _USUAL.but(name=f"input_zero_point_{end}", zero_point=end, data="ends")
        yield _USUAL.but(name=f"hidden_zero_point_{end}", hidden_zero_point=end, saturate=True)


@FAMILIES.add(FaultClass.NARROW_INTEGERS, FaultClass.TAILS)
def long_dimensions() -> Iterator[Sequences]:
    """One thin dimension crosses the limit of an 8-bit index."""
    yield Sequences("depth_past_255", Lstm(), (2, 1, 1, 259), 2)
    yield from _in_both_layouts(Sequences("batch_past_255", Lstm(), (2, 259, 1, 1), 1))
    yield Sequences("many_units", Lstm(), (2, 1, 1, 2), 35)
    thorough = Sequences("", Lstm(), level="thorough")
    yield from _in_both_layouts(thorough.but(name="time_past_255", input=(1, 2, 259, 1), units=1))
    yield thorough.but(name="units_past_255", input=(2, 1, 1, 1), units=259)


def _arranged(batch: int, time: int, depth: int, zero_points: str, **row: Any) -> dict[str, Any]:
    sequences = (time, batch) if row["time_major"] else (batch, time)
    both = dict.fromkeys(("zero_point", "hidden_zero_point"), zero_points)
    return {**row, **both, "input": (2, *sequences, depth)}


FAMILIES.cross(
    {
        "depth": Sizes((1, 3, 4, 8, 19)),
        "units": Sizes((1, 2, 4, 7, 16, 19)),
        "batch": Sizes((1, 2, 3)),
        "time": Sizes((1, 2, 3)),
        "time_major": (False, True),
        "cell_clip": (0, 0.6),
        "cell_scale_power": (-11, -12, -14),
        "zero_points": ("inside", "zero"),
        "saturate": (False, True),
    },
    _arranged,
)
