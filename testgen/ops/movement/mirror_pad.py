"""Padding with a mirror image of the values next to each edge."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from testgen.cases.base_recipe import Level
from testgen.cases.covering import LENGTHS, Sizes
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults.kernel import FaultyKernel
from testgen.model.builtin import Builtin
from testgen.model.fault_class import FaultClass
from testgen.model.parameters import choice
from testgen.model.ports import Shape
from testgen.model.settings import setting
from testgen.ops.movement._padding import Padding, is_padding, padded_axes, pairs
from testgen.ops.movement._sources import add_source_faults, read_at
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import Array

_MODES = ("reflect", "symmetric")


@dataclass(frozen=True)
class MirrorPad(Padding):
    name = "mirror-pad"
    dtypes = ("int8", "float32")
    builtins = (Builtin("MIRROR_PAD", constants={"paddings": pairs}),)

    mode: Any = setting(
        choice(*_MODES), "reflect", "reflect leaves the edge out, and symmetric repeats it."
    )

    def widest_pad(self, length: int) -> int:
        return length - 1 if self.mode == "reflect" else length

    def usual_pad(self, length: int) -> int:
        return min(self.widest_pad(length), 1)

    def output_shape(self, shape: Shape, *others: Shape) -> Shape:
        for side, pad in enumerate(self.for_every_axis(shape)):
            if pad > (widest := self.widest_pad(shape[side // 2])):
                raise InputError(
                    f"Axis {side // 2} has {shape[side // 2]} positions, so {self.mode} can pad it "
                    f"by {widest} at most, not {pad}. Choose other --paddings."
                )
        return super().output_shape(shape)

    def real(self, x: Array) -> Array:
        return np.asarray(np.pad(x, self.pairs(x.shape), self.mode))


SPEC = OperatorSpec(MirrorPad, "--input 1x8x8x3 --paddings 2,2,1,3 --mode symmetric --run")


def _in_both_modes(
    name: str, paddings: Shape, shape: Shape, level: Level = "default"
) -> Iterator[Recipe]:
    for mode in _MODES:
        yield Recipe(f"{mode}_{name}", MirrorPad(paddings, mode), shape, level=level)


@SPEC.family(FaultClass.PADDING, FaultClass.AXES, FaultClass.BATCH)
def every_side() -> Iterator[Recipe]:
    """Each side alone, then corners, where two mirrors or more meet."""
    for side in range(8):
        paddings = tuple(2 * (n == side) for n in range(8))
        yield from _in_both_modes(f"side_{side}", paddings, (3, 3, 4, 5))
    yield from _in_both_modes("image", (2, 1, 1, 3), (2, 4, 5, 3), "smoke")
    for rank in range(1, 6):
        paddings = (1, 0, 0, 1, 1, 2, 2, 1, 3, 2)[-2 * rank :]
        yield from _in_both_modes(f"rank_{rank}", paddings, (2, 2, 3, 3, 4)[-rank:])


@SPEC.family(FaultClass.PADDING)
def widest_pads() -> Iterator[Recipe]:
    """The mirror image reaches the far edge, or there is none."""
    for mode in _MODES:
        for shape in ((3, 4), (1, 2), (2, 1)):
            rows, columns = map(MirrorPad(mode=mode).widest_pad, shape)
            pad = MirrorPad((rows, rows, columns, columns), mode)
            yield Recipe(f"{mode}_widest_{shape[0]}x{shape[1]}", pad, shape)
    yield from _in_both_modes("none", (0, 0), (3,))


@SPEC.family(FaultClass.TAILS, FaultClass.NARROW_INTEGERS)
def long_dimensions() -> Iterator[Recipe]:
    """Pixels of several blocks, and a pad or a row past an 8-bit or a 16-bit count."""
    yield from _in_both_modes("channels_19", (1, 1, 1, 1), (1, 2, 3, 19))
    yield from _in_both_modes("pad_past_255", (259, 257), (262,))
    yield from _in_both_modes("output_past_65535", (1, 2, 2, 1), (1, 131, 127, 4), "thorough")


def _arranged(rank: int, mode: str, **factors: Any) -> dict[str, Any]:
    shape, widest = (
        (2, *(factors[name] for name in _SIDES))[-rank:],
        MirrorPad(mode=mode).widest_pad,
    )
    wanted = ((0, 1), *(factors[f"around_{name}"] for name in _SIDES))[-rank:]
    paddings = [min(pad, widest(n)) for n, pair in zip(shape, wanted, strict=True) for pad in pair]
    return {"input": shape, "mode": mode, "paddings": paddings}


_SIDES = {"batch": (1, 2), "height": Sizes((2, 5)), "width": Sizes((3, 7)), "channels": LENGTHS}
_AROUND = ((0, 0), (0, 0), (1, 1), (0, 1), (2, 0), (2, 2), (3, 1), (2, 7))
SPEC.families.vary(
    {"rank": (1, 2, 3, 4, 4, 4, 5), "mode": _MODES, **_SIDES}
    | {f"around_{name}": _AROUND for name in _SIDES},
    _arranged,
)


def _with_sides(k: FaultyKernel, change: Callable[[Array, Array, Array], Any]) -> Array:
    """`change` takes the positions that an axis reads before its own, its own, and after them."""
    positions = []
    for length, (before, after) in zip(k.input.shape, pairs(k.case), strict=True):
        right = np.pad(np.arange(length), (before, after), k.operator.mode)
        positions.append(np.concatenate(change(*np.split(right, (before, before + length)))))
    return read_at(k, positions)


def _in_mode(k: FaultyKernel, mode: Any) -> Array:
    return np.asarray(np.pad(k.input, pairs(k.case), mode))


def _slip(k: FaultyKernel) -> int:
    """How much further in the other mode starts."""
    return -1 if k.operator.mode == "reflect" else 1


def _with_pads(k: FaultyKernel, before: Array) -> Array:
    pads = np.stack([before, pairs(k.case).sum(axis=1) - before], 1)
    return np.asarray(np.pad(k.input, pads, k.operator.mode))


def _in_corners(k: FaultyKernel) -> Array:
    positions: Any = np.indices(k.right.shape, sparse=True)
    sides = zip(positions, k.input.shape, pairs(k.case), strict=True)
    return np.asarray(sum((at < pads[0]) | (at >= pads[0] + n) for at, n, pads in sides) > 1)


SPEC.catalogue.traits += [padded_axes, lambda case: {f"mode {case.params['mode']}": True}]
add = SPEC.faults_of(FaultClass.DISPATCH)
add("the mode is always reflect", lambda k: _in_mode(k, "reflect"))
add("the mode is always symmetric", lambda k: _in_mode(k, "symmetric"))
add = SPEC.faults_of(FaultClass.PADDING)
add("padding repeats the edge", lambda k: _in_mode(k, "edge"))
add("padding wraps round to the other edge", lambda k: _in_mode(k, "wrap"))
add(
    "the leading pads have the other mode",
    lambda k: _with_sides(k, lambda before, own, after: (before + _slip(k), own, after)),
)
add(
    "the trailing pads have the other mode",
    lambda k: _with_sides(k, lambda before, own, after: (before, own, after - _slip(k))),
)
add(
    "the pads are copied without being reversed",
    lambda k: _with_sides(k, lambda before, own, after: (before[::-1], own, after[::-1])),
)
add("before and after are swapped", lambda k: _with_pads(k, pairs(k.case)[:, 1]))
add("the corners are never written", lambda k: k.where(_in_corners(k), k.unwritten))
add(
    "a mirrored pixel has its channels reversed too",
    lambda k: k.where(is_padding(k.case).all(axis=-1, keepdims=True), k.right[..., ::-1]),
)
SPEC.faults_of(FaultClass.NARROW_INTEGERS)(
    "a pad is held in uint8", lambda k: _with_pads(k, pairs(k.case)[:, 0] & 255)
)
add_source_faults(SPEC)
SPEC.add_special_values(Recipe("", MirrorPad(), (2, 9)))
