"""A user's model with its input data, ready to be walked."""

from pathlib import Path
from typing import Any, NamedTuple

from testgen.errors import InputError
from testgen.model.parameters import DATA, RANGE, Parameter, choice
from testgen.quant.arrays import Array
from testgen.sources import keras_model
from testgen.sources.image import image_array, is_image
from testgen.sources.layer import builtin_with
from testgen.sources.npy import user_array
from testgen.sources.tflite_file import Graph, read_file, read_graph
from testgen.words import counted

INPUT_RANGE = Parameter("input_range", RANGE, "")
_DTYPE = Parameter("dtype", choice("int8", "int16", "float32"), "", "int8")


class OpenedModel(NamedTuple):
    data: bytes
    graph: Graph
    inputs: list[tuple[str, Array]]
    """What each is called, and its values."""


def open_model(
    path: Path,
    input_data: Any,
    input_range: Any,
    dtype: str | None,
    seed: int,
    may_convert: bool = True,
) -> OpenedModel:
    sources = list(
        map(DATA.parse, input_data if isinstance(input_data, list | tuple) else [input_data])
    )
    value_range = INPUT_RANGE.parse(input_range)
    if value_range is not None and not any(map(is_image, sources)):
        raise InputError("--input-range is for a PNG or JPEG as --input-data. Drop it.")
    arrays = {
        number: user_array(each, "--input-data", may_be_bool=True)
        for number, each in enumerate(sources)
        if not is_image(each)
    }

    def values(shapes: list[tuple[int, ...]]) -> list[Array]:
        if len(sources) > len(shapes):
            raise InputError(f"The model has {counted(len(shapes), 'input')}, not {len(sources)}.")
        return [
            arrays[number] if number in arrays else image_array(each, shapes[number], value_range)
            for number, each in enumerate(sources)
        ]

    if keras_model.needs_converting(path):
        if not may_convert:
            raise InputError(f"{path} is no .tflite file. Give the one that the device runs.")
        data = keras_model.converted(path, _DTYPE.parse(dtype), values, seed)
    elif dtype is not None:
        raise InputError("--dtype is for a model that must be converted. Drop it.")
    else:
        data = read_file(path)
    graph = read_graph(data, str(path), builtin_with)
    names = (each.name if isinstance(each, Path) else "an array" for each in sources)
    given = values([graph.tensors[index].shape for index in graph.inputs])
    return OpenedModel(data, graph, list(zip(names, given, strict=True)))
