"""Reads a PNG or JPEG as the input of an image model."""

from pathlib import Path

import numpy as np

from testgen.errors import InputError
from testgen.limits import shape_text
from testgen.quant.arrays import Array

_SIGNS = (b"\x89PNG", b"\xff\xd8\xff")
_MODES = {1: "L", 3: "RGB", 4: "RGBA"}


def is_image(source: object) -> bool:
    if not (isinstance(source, Path) and source.is_file()):
        return False
    with source.open("rb") as file:
        return file.read(4).startswith(_SIGNS)


def image_array(
    path: Path, shape: tuple[int, ...], value_range: tuple[float, float] | None
) -> Array:
    """Real values for an NHWC input of this shape, from black at the range's start to white."""
    from PIL import Image, ImageOps

    if len(shape) != 4 or shape[3] not in _MODES:
        raise InputError(
            f"{path} is an image, and the model takes {shape_text(shape)}. Give a .npy file."
        )
    if value_range is None:
        raise InputError(
            f"{path} is an image. Say which values the model was trained to take for black and "
            "white, with --input-range: 0,1 or -1,1 or 0,255 are usual."
        )
    try:
        with Image.open(path, formats=("PNG", "JPEG")) as image:
            if sorted(image.size) != sorted(shape[1:3]):  # Before it is decoded.
                raise _wrong_size(path, image.size, shape)
            upright = ImageOps.exif_transpose(image)
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} cannot be read as an image: {error}.") from None
    if upright.size != (shape[2], shape[1]):
        raise _wrong_size(path, upright.size, shape)
    if upright.mode.startswith("I"):  # Grey of 16 bits, which a conversion would clip.
        shares = np.repeat(np.asarray(upright)[..., None] / 65535, shape[3], axis=2)
    else:
        shares = np.asarray(upright.convert(_MODES[shape[3]])) / 255
    low, high = value_range
    values: Array = (low + shares * (high - low)).astype(np.float32).reshape(1, *shape[1:])
    return values


def _wrong_size(path: Path, size: tuple[int, int], shape: tuple[int, ...]) -> InputError:
    return InputError(
        f"{path} is {size[0]} wide and {size[1]} high, and the model takes {shape[2]} by "
        f"{shape[1]}. Resize it as your device does, since each method gives other values."
    )
