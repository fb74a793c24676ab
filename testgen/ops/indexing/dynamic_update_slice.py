"""Copies the input, with one block replaced. The block's start is moved until the block fits."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from testgen.cases.base_recipe import CaseRequest, Level, option, shape_option
from testgen.cases.covering import Sizes
from testgen.cases.recipe import Recipe
from testgen.errors import InputError
from testgen.faults import loops
from testgen.faults.fault import Output
from testgen.faults.kernel import FaultyKernel
from testgen.limits import shape_text
from testgen.model.builtin import Builtin
from testgen.model.case import Case
from testgen.model.fault_class import FaultClass
from testgen.model.operator import Operator
from testgen.model.output_scale import AS_INPUT
from testgen.model.parameters import INTEGERS, SHAPE, choice
from testgen.model.ports import INPUT, OUTPUT, Port, Shape
from testgen.model.tensor import Tensor, Tensors
from testgen.ops.indexing._lookup import given_indices
from testgen.ops.spec import OperatorSpec
from testgen.quant.arrays import INT32_MAX, Array

_STARTS = Port("start_indices", axes="rank", dtypes=("int32", "int64"), holds_indices=True)


@dataclass(frozen=True)
class DynamicUpdateSlice(Operator):
    name = "dynamic-update-slice"
    dtypes = ("int8", "int16", "float32", "int32")
    ports = (INPUT, Port("update"), _STARTS, OUTPUT)
    builtins = (Builtin("DYNAMIC_UPDATE_SLICE"),)
    output_scale = AS_INPUT
    signed_zeros = True

    def output_shape(self, shape: Shape, update: Shape, starts: Shape) -> Shape:
        if len(update) != len(shape) or np.greater(update, shape).any():
            raise InputError(
                f"An update of {shape_text(update)} does not fit an input of {shape_text(shape)}. "
                "It needs as many axes, and none longer."
            )
        if starts != (len(shape),):
            raise InputError(
                f"An input of {shape_text(shape)} needs {len(shape)} starts, not {starts[0]}."
            )
        return shape

    def real(self, x: Array, update: Array, starts: Array) -> Array:
        return _pasted(x, update, np.clip(starts, 0, np.subtract(x.shape, update.shape)))

    def rebuilt(self, case: Case, tensors: Tensors) -> Case:
        """The update is cropped with the input."""
        x, update = ({**case.inputs, **tensors}[name] for name in ("input", "update"))
        cropped = update.data[tuple(map(slice, x.shape[: len(update.shape)]))]
        return super().rebuilt(case, {**tensors, "update": update.with_data(cropped)})


def _pasted(x: Array, update: Array, starts: Array) -> Array:
    """Without what lies past the input's end."""
    result = x.copy()
    block = result[tuple(slice(at, at + n) for at, n in zip(starts, update.shape, strict=True))]
    block[...] = update[tuple(map(slice, block.shape))]
    return result


@dataclass(frozen=True)
class Update(Recipe):
    update: Shape | None = shape_option(
        SHAPE, None, "The update's shape.  [default: half of each of the input's sizes]"
    )
    starts: tuple[int, ...] | None = option(
        INTEGERS, None, "Where the update starts on each axis.  [default: at random]"
    )
    index_dtype: str | None = option(
        choice(*_STARTS.dtypes), None, "The type of the starts.  [default: int32]"
    )

    def shapes(self) -> dict[str, Shape]:
        update = self.update or tuple((size + 1) // 2 for size in self.input)
        return {"input": self.input, "update": update, _STARTS.name: (len(self.input),)}

    def drawn(self, request: CaseRequest, name: str, span: float | None = None) -> Tensor:
        if name != _STARTS.name:
            return super().drawn(request, name, span)
        if name in self.given and self.starts is not None:
            raise InputError("Give --starts or --start-indices-data, not both.")
        starts = self.given.get(name, self.starts)
        if starts is None:  # Now and then the update has to be moved.
            starts = request.draw.integers(-1, np.array(self.input), len(self.input))
        return given_indices("starts", np.asarray(starts), self.index_dtype or "int32")

    def inputs(self, request: CaseRequest) -> dict[str, Tensor]:
        """The user's real values for the update are quantized as the input is."""
        tensors = super().inputs(request)
        update, quantization = self.given.get("update"), tensors["input"].quantization
        if quantization and update is not None and update.dtype != tensors["input"].data.dtype:
            tensors["update"] = Tensor(update).quantize_with(quantization)
        return tensors


SPEC = OperatorSpec(
    DynamicUpdateSlice, "--input 1x16x4x8 --update 1x1x4x8 --starts 0,5,0,0 --run", Update
)
_LIKE = Update("", DynamicUpdateSlice(), (5, 7), (2, 3))
SPEC.add_special_values(_LIKE)


@SPEC.family(FaultClass.AXES, FaultClass.BATCH)
def every_choice_of_axes() -> Iterator[Recipe]:
    """The update spans the others whole, so that a kernel can copy longer runs."""
    for parts in product((0, 1), repeat=3):
        update = np.where(parts, (2, 2, 3), (3, 5, 7)).tolist()
        starts = np.multiply(parts, (1, 2, 3)).tolist()
        level: Level = "smoke" if sum(parts) == 3 or parts == (0, 1, 0) else "default"
        name = f"part_of_axes_{''.join(map(str, parts))}"
        yield _LIKE.but(name=name, input=(3, 5, 7), update=update, starts=starts, level=level)
    for rank in (1, 2, 4, 5, 6):
        shape, update = (2, 3, 2, 3, 4, 5)[-rank:], (1, 2, 1, 2, 2, 3)[-rank:]
        starts = (1, 1, 1, 1, 2, 1)[-rank:]
        yield _LIKE.but(name=f"rank_{rank}", input=shape, update=update, starts=starts)
    yield _LIKE.but(name="one_element", input=(3,), update=(1,), starts=(2,))


@SPEC.family(FaultClass.CLAMP, FaultClass.NARROW_INTEGERS)
def moved_starts() -> Iterator[Recipe]:
    """At the last start that fits, just past it, before the first, and far out."""
    for name, starts in (
        ("last", (3, 4)),
        ("just_past", (4, 5)),
        ("negative", (-1, -3)),
        ("at_the_limits", (-INT32_MAX, INT32_MAX)),
    ):
        yield _LIKE.but(name=f"starts_{name}", starts=starts)
    yield _LIKE.but(name="whole_input_moved", update=(5, 7), starts=(2, -1))
    wide = _LIKE.but(index_dtype="int64")
    yield wide.but(name="wide_starts", starts=(1, 3), level="smoke")
    far = np.array([2**32 + 1, 2 - 2**32])
    yield wide.but(name="wide_starts_past_32_bits", given={_STARTS.name: far})


@SPEC.family(FaultClass.NARROW_INTEGERS, FaultClass.TAILS)
def long_dimensions() -> Iterator[Recipe]:
    """A start or a run crosses the limit of an 8-bit or a 16-bit count."""
    for limit, level in ((255, "default"), (65535, "thorough")):
        like = _LIKE.but(input=(limit + 12,), level=level)
        yield like.but(name=f"start_past_{limit}", update=(3,), starts=(limit + 4,))
        yield like.but(name=f"run_past_{limit}", update=(limit + 4,), starts=(3,))


def _arranged(shares: tuple[float, ...], index_dtype: str, **sizes: int) -> Any:
    update = [max(int(n * share), 1) for n, share in zip(sizes.values(), shares, strict=True)]
    return {"input": tuple(sizes.values()), "update": update, "index_dtype": index_dtype}


SPEC.families.vary(
    {
        **dict.fromkeys(("outer", "middle"), Sizes((1, 2, 3, 6))),
        "inner": Sizes((1, 3, 4, 16, 35)),
        "shares": tuple(product((0.3, 0.7, 1), repeat=3)),
        "index_dtype": ("int32", "int32", "int64"),
    },
    _arranged,
)


def _update(k: FaultyKernel) -> Array:
    return k.case.tensors["update"].data


def _starts(k: FaultyKernel) -> Array:
    return k.case.tensors[_STARTS.name].data


def _starting(faulty: Callable[[FaultyKernel, Array], Array]) -> Output:
    """`faulty` takes the starts, and gives those that the kernel then moves as it should."""
    return lambda k: k.operator.real(k.input, _update(k), faulty(k, _starts(k)))


def _moved(k: FaultyKernel) -> Array:
    return np.asarray(np.clip(_starts(k), 0, np.subtract(k.input.shape, _update(k).shape)))


def _as_one_run(k: FaultyKernel) -> Array:
    start = np.ravel_multi_index(tuple(_moved(k)), k.input.shape)
    return _pasted(k.input.ravel(), _update(k).ravel(), np.array([start]))


def _with_the_inputs_strides(k: FaultyKernel) -> Array:
    block = tuple(map(slice, _update(k).shape))
    return k.with_data(update=np.resize(_update(k), k.input.shape)[block])


def _with_runs_of(length: Callable[[FaultyKernel, int], int]) -> Output:
    return lambda k: _pasted(k.input, _update(k)[..., : length(k, _update(k).shape[-1])], _moved(k))


SPEC.catalogue.traits.append(
    lambda case: {
        "int64 starts": case.tensors[_STARTS.name].dtype == "int64",
        "an update of whole rows": case.shapes["update"][-1] == case.input.shape[-1],
    }
)
SPEC.include(loops.ELEMENTS, loops.ELEMENTS_FOR_BYTES)
add = SPEC.faults_of(FaultClass.DISPATCH)
add("the update is ignored", lambda k: k.input)
add(
    "the input is not copied, as if the output were in its place",
    lambda k: k.with_data(input=np.broadcast_to(k.unwritten[0], k.input.shape)),
)
add = SPEC.faults_of(FaultClass.CLAMP)
add(
    "an update that overhangs is cut, and not moved",
    lambda k: _pasted(k.input, _update(k), np.clip(_starts(k), 0, k.input.shape)),
)
add("negative starts count from the end", _starting(lambda k, at: at + (at < 0) * k.input.shape))
add("starts are compared as unsigned", _starting(lambda _, at: np.where(at < 0, INT32_MAX, at)))
add = SPEC.faults_of(FaultClass.AXES)
add("the starts are read in reverse", _starting(lambda _, at: at[::-1]))
add("the first start is ignored", _starting(lambda _, at: np.append(0, at[1:])))
add("the last start is ignored", _starting(lambda _, at: np.append(at[:-1], 0)))
add("the update is copied as one run", _as_one_run)
add("the update is read with the input's strides", _with_the_inputs_strides)
add = SPEC.faults_of(FaultClass.NARROW_INTEGERS)
add("a start is held in uint8", _starting(lambda k, _: _moved(k) % 256))
add("starts are held in 32 bits", _starting(lambda _, at: at.astype(np.int32)))
add("int64 starts are read as int32", _starting(lambda _, at: at.view(np.int32)[: at.size]))
add("the length of a run is held in uint8", _with_runs_of(lambda _, length: length % 256))
