"""A model's tensors as TFLite Micro's wheel computes them, for layers that testgen lacks."""

import faulthandler
import multiprocessing
import os
from collections.abc import Collection, Mapping
from importlib.util import find_spec
from multiprocessing.connection import Connection

import numpy as np

from testgen.quant.arrays import Array

_SECONDS = 120


def tensors_by_the_wheel(
    data: bytes, inputs: Mapping[int, Array], wanted: Collection[int], arena_bytes: int
) -> dict[int, Array]:
    """After the first invoke. Empty if the wheel is not installed, or cannot run the model.

    It runs in a process of its own, since a kernel may abort.
    """
    if find_spec("tflite_micro") is None:
        return {}
    forking = multiprocessing.get_context("fork")
    ours, theirs = forking.Pipe(duplex=False)
    child = forking.Process(target=_invoke, args=(data, inputs, wanted, arena_bytes, theirs))
    child.start()
    theirs.close()
    try:
        return dict(ours.recv()) if ours.poll(_SECONDS) else {}
    except EOFError:
        return {}
    finally:
        child.kill()
        child.join()
        ours.close()


def _invoke(
    data: bytes,
    inputs: Mapping[int, Array],
    wanted: Collection[int],
    arena_bytes: int,
    end: Connection,
) -> None:
    try:
        faulthandler.disable()
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for stream in (1, 2):
            os.dup2(nowhere, stream)
        from tflite_micro.python.tflite_micro import runtime

        keep_all = runtime.InterpreterConfig.kPreserveAllTensors
        interpreter = runtime.Interpreter.from_bytes(data, [], arena_bytes, keep_all)
        for number, values in enumerate(inputs.values()):
            interpreter.set_input(
                values.reshape(interpreter.get_input_details(number)["shape"]), number
            )
        interpreter.invoke()
        end.send(
            {index: np.array(interpreter.GetTensor(index, 0)["tensor_data"]) for index in wanted}
        )
    finally:
        os._exit(0)  # Whatever went wrong, the caller goes on without these values.
