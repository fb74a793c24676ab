"""Converts a Keras file or a SavedModel to .tflite, with TensorFlow."""

import contextlib
import io
import logging
import os
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from testgen.cases.draw import Draw
from testgen.errors import InputError, ToolError
from testgen.extras import install_advice
from testgen.limits import MAX_MODEL_BYTES, check_bytes, check_size
from testgen.quant.arrays import Array

_CALIBRATION_SAMPLES = 8

Inputs = Callable[[list[tuple[int, ...]]], Sequence[Array]]
"""From the shapes of a model's inputs to the user's values for the first of them."""


def needs_converting(path: Path) -> bool:
    if path.is_dir():
        if not (path / "saved_model.pb").exists():
            raise InputError(f"{path} is a folder with no saved_model.pb. Give a model.")
        return True
    with contextlib.suppress(OSError, zipfile.BadZipFile), path.open("rb") as file:
        start = file.read(4)
        if start.startswith(b"PK"):
            return "config.json" in zipfile.ZipFile(file).namelist()
        return start == b"\x89HDF"
    return False


def converted(path: Path, dtype: str, inputs: Inputs, seed: int) -> bytes:
    """Integer models keep float inputs and outputs, and are calibrated on `inputs` or on noise."""
    files = filter(Path.is_file, path.rglob("*") if path.is_dir() else [path])
    check_bytes(path, sum(file.stat().st_size for file in files), MAX_MODEL_BYTES)
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    try:
        with _quiet():
            import tensorflow as tf
    except ImportError as error:
        raise ToolError(
            f"{path} must be converted, and TensorFlow cannot be imported ({error}). "
            f"{install_advice('tensorflow')}"
        ) from None
    try:
        with _quiet():
            return bytes(_converter(tf, path, dtype, inputs, seed).convert())
    except InputError:
        raise
    except Exception as error:  # TensorFlow and Keras raise every kind.
        reason = (str(error).strip().splitlines() or [type(error).__name__])[0][:300]
        raise InputError(f"TensorFlow cannot convert {path}: {reason}") from None


def _converter(tf: Any, path: Path, dtype: str, given_for: Inputs, seed: int) -> Any:
    if path.is_dir():
        converter = tf.lite.TFLiteConverter.from_saved_model(str(path))
    else:
        model = tf.keras.models.load_model(path, compile=False)
        converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if dtype == "float32":
        return converter
    details = tf.lite.Interpreter(model_content=converter.convert()).get_input_details()
    shapes = [tuple(each["shape"].tolist()) for each in details]
    for shape in shapes:
        check_size("Its input", shape)
    inputs = given_for(shapes)

    def samples() -> Iterator[list[Array]]:
        for number in range(1 if len(inputs) == len(shapes) else _CALIBRATION_SAMPLES):
            drawn = [
                Draw(seed, f"sample {number} {shape}").uniform(-1, 1, shape) for shape in shapes
            ]
            given = [
                np.reshape(x, (-1, *shape[1:])) for x, shape in zip(inputs, shapes, strict=False)
            ]
            yield [each.astype(np.float32) for each in given + drawn[len(given) :]]

    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = samples
    sets = tf.lite.OpsSet
    wide = sets.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
    converter.target_spec.supported_ops = [*[wide] * (dtype == "int16"), sets.TFLITE_BUILTINS]
    return converter


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """The converter reports its progress from Python and from C++."""
    kept, level = os.dup(2), logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with Path(os.devnull).open("w") as nowhere, warnings.catch_warnings(action="ignore"):
            os.dup2(nowhere.fileno(), 2)
            with contextlib.redirect_stdout(io.StringIO()):
                yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        logging.disable(level)
