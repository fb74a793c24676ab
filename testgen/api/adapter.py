"""Writing adapters, and a runtime file, for the user to start from."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from testgen.errors import InputError
from testgen.ops import spec_named
from testgen.render.adapter import starting_adapter
from testgen.render.environment import render
from testgen.resources import HARNESS
from testgen.runtimes import is_runtime_file, name_of
from testgen.user_path import given_path


def write_adapter(operator: str, out: str | PathLike[str] | None = None) -> Path:
    """Writes a working adapter, unless the file exists: in C, or else the reference's in C++."""
    operator_class = spec_named(operator).operator
    name = operator_class.name
    starter = _starter(name)
    path = given_path("--out", _usual_adapter(name) if out is None else out)
    if starter is None and path.suffix == ".c":
        raise InputError(f"The adapter for {name} is C++. End --out in .cpp.")
    try:
        with path.open("xb") as file:
            file.write(starter.read_bytes() if starter else starting_adapter(operator_class))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another --out.") from None
    return path


def write_runtime_file(operators: Sequence[str], out: str | PathLike[str]) -> list[Path]:
    """Writes a library's description, and beside it a folder with an adapter for each operator."""
    path = given_path("--runtime", out)
    if not is_runtime_file(path):
        raise InputError(f"A runtime's description is a .toml file, and {path} is not. Rename it.")
    chosen = list(dict.fromkeys(spec_named(name).operator for name in operators))
    folder = path.with_name(f"{name_of(path)}_adapters")
    adapters = [folder / _usual_adapter(each.name).removeprefix("my_") for each in chosen]
    if taken := [each for each in (path, *adapters) if each.exists()]:
        raise InputError(f"{taken[0]} exists. Choose another name, or add to it by hand.")
    names = [f"{folder.name}/{each.name}" for each in adapters]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(render("runtime.toml.j2", operators=chosen, adapters=names))
    except OSError as error:
        raise InputError(f"Cannot write {error.filename}: {error.strerror}.") from None
    return [path, *map(write_adapter, (each.name for each in chosen), adapters)]


def _starter(operator: str) -> Path | None:
    return next((HARNESS / "starters" / operator).glob("*.c"), None)


def _usual_adapter(operator: str) -> str:
    starter = _starter(operator)
    return starter.name if starter else f"my_{operator.replace('-', '_')}.cpp"
