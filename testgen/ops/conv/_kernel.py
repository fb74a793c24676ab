"""The faulty kernel of a convolution, which works on a few pixels at a time."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from testgen.faults.kernel import FaultyKernel
from testgen.faults.output_stage import OutputStage
from testgen.faults.window_walk import WindowWalk
from testgen.ops.conv._conv2d import patch_sums
from testgen.quant.arrays import Array

# So many 64-bit values stay in a processor's cache.
_VALUES_AT_ONCE = 1 << 16


class _Stage(OutputStage):
    def output(self, scaled: Array | None = None) -> Array:
        if scaled is not None or self.sums.size <= _VALUES_AT_ONCE:
            return super().output(scaled)
        pixels = self.sums.reshape(-1, len(self.bias))
        step = max(_VALUES_AT_ONCE // len(self.bias), 1)
        stages = (replace(self, sums=pixels[at : at + step]) for at in range(0, len(pixels), step))
        return np.concatenate([OutputStage.output(s) for s in stages]).reshape(self.sums.shape)


class ConvKernel(FaultyKernel):
    """For a Conv2D, or an operator that is lowered to one."""

    @cached_property
    def stage(self) -> OutputStage:
        return _Stage.of(self.case)

    def walked(self, **changes: Any) -> Array:
        walk = replace(self.walk, **changes)
        # Most faults of the walk need a stride, a batch or some padding that the case lacks.
        return self._rightly_walked.copy() if walk.reads_as(self.walk) else self._after(walk)

    @cached_property
    def _rightly_walked(self) -> Array:
        return self._after(self.walk)

    def _after(self, walk: WindowWalk) -> Array:
        return self.stage.but(sums=window_sums(walk, self.case.tensors["filter"].levels))


def window_sums(walk: WindowWalk, weights: Array) -> Array:
    sums = partial(patch_sums, weights=weights.astype(np.float64))
    # Each piece passes over all the weights, so a smaller one would save nothing.
    return walk.in_pieces(sums, max(_VALUES_AT_ONCE, weights.size))


def narrowed_pair_sums(walk: WindowWalk, weights: Array, narrow: Callable[[Array], Array]) -> Array:
    """The sums, where `narrow` changes the total of each two neighbouring products."""

    def total(rows: Array, filters: Array) -> Array:
        pairs = rows[..., ::2].copy() * filters[..., ::2].copy()  # Contiguous arrays are quicker.
        pairs[..., : rows.shape[-1] // 2] += rows[..., 1::2].copy() * filters[..., 1::2].copy()
        sums: Array = narrow(pairs).sum(axis=-1, dtype=np.int64)
        return sums

    return _totals(walk, weights, total)


def float32_sums(walk: WindowWalk, weights: Array) -> Array:
    """Added in the order of the weights."""
    sums = _totals(walk, weights, lambda rows, filters: (rows * filters).cumsum(-1, "f4")[..., -1])
    return sums.astype(np.int64)


def _totals(walk: WindowWalk, weights: Array, total: Callable[[Array, Array], Array]) -> Array:
    """`total` takes levels that broadcast together, with one filter's depth on their last axis."""
    groups = walk.image.shape[3] // weights.shape[3]
    # Codes have at most 16 bits and weights 8, so 32 bits hold a pair of products.
    filters = weights.reshape(groups, len(weights) // groups, -1).astype(np.int32)

    def totals(patches: Array) -> Array:
        pixels = patches.shape[:3]
        rows = patches.astype(np.int32).reshape(*patches.shape[:5], groups, -1)
        rows = np.moveaxis(rows, 5, 3).reshape(*pixels, groups, 1, -1)
        return total(rows, filters).reshape(*pixels, -1)

    return walk.in_pieces(totals, 4 * _VALUES_AT_ONCE // filters.shape[1])
