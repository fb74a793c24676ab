"""C++ literals that read back to exactly the values given."""

import json
import re
import textwrap
import zlib
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from testgen.model.parameters import Parameter
from testgen.model.tensor import Tensor
from testgen.quant.arrays import Array, all_finite, largest_magnitude

# Nobody reads a longer array, and as a string it compiles some 17 times faster. Expected outputs
# stay numbers for longer in a suite's first cases, because people look up and edit those.
MOST_NUMBERS = 2048
MOST_EXPECTED_NUMBERS = 16384
LONG_OUTPUTS_AS_NUMBERS = 8

_LINE_WIDTH = 96
_BYTES_IN_LINE = 24
_WORDS_IN_LINE = 24


def float_literal(value: float) -> str:
    """The shortest that gives this float32."""
    return _shortest(float(value).hex())  # As text, or 0 and -0 would be one key.


@lru_cache(maxsize=256)  # Every case has its bounds and its tolerance, and most have the same.
def _shortest(hexadecimal: str) -> str:
    value = float.fromhex(hexadecimal)
    # str() changes notation at a size that depends on NumPy's version.
    plain = value == 0 or 1e-4 <= abs(value) < 1e7
    notation = np.format_float_positional if plain else np.format_float_scientific
    return notation(np.float32(value), trim="0") + "f"


def braces(values: Sequence[Any]) -> str:
    return "{" + ", ".join(map(str, values)) + "}"


def comment(text: str) -> str:
    """One line that cannot end a comment or continue it: no line break, backslash or trigraph."""
    return re.sub(r"[^ -~]|\\|\?(?=\?)|\*(?=/)|/(?=\*)", lambda match: f"<{ord(match[0]):X}>", text)


def record(words: str) -> str:
    """A string with one of the harness's records, for a test that has no harness to write it."""
    return json.dumps(f"@tg {words} *{zlib.crc32(words.encode()):08x}\n")


def packed(tensor: Tensor) -> Array:
    """The tensor as it lies in a kernel's memory: little-endian, and int4 two to a byte."""
    if tensor.dtype != "int4":
        return tensor.data.astype(tensor.data.dtype.newbyteorder("<"), copy=False)
    nibbles = np.append(tensor.data.view(np.uint8) & 15, np.zeros(tensor.data.size % 2, np.uint8))
    pairs: Array = nibbles[::2] | nibbles[1::2] << 4
    return pairs


def array(name: str, values: Array, most_numbers: int = MOST_NUMBERS) -> str:
    """The definition of a constant array."""
    if values.dtype == bool:
        values = values.astype(np.uint8)
    element = _element_type(values.dtype)
    if values.size > most_numbers:
        return f"// {values.size} values of {element}\n{byte_string(name, values.tobytes())}"
    if element == "float" and not all_finite(values):
        # Under -ffast-math a compiler may refuse INFINITY and NAN, or make anything of them.
        shown = textwrap.wrap(", ".join(f"{each:.9g}" for each in values.flat), _LINE_WIDTH)
        return "".join(f"// {line}\n" for line in shown) + byte_string(name, values.tobytes())
    numbers = _numbers(values)
    if element == "int64_t":  # C reads this as the negative of a number that is too large.
        numbers = numbers.replace(str(-(2**63)), "INT64_MIN")
    return f"const {element} {name}[] = {{{numbers}}};"


@cache
def _element_type(dtype: np.dtype[Any]) -> str:
    return "float" if dtype.kind == "f" else f"{dtype.name}_t"


def byte_string(name: str, data: bytes) -> str:
    # An escape and a line break have four characters each, so both are words in one table.
    lines = -(-len(data) // _BYTES_IN_LINE)
    codes = np.frombuffer(data.ljust(lines * _BYTES_IN_LINE, b"\0"), np.uint8)
    words = np.full((lines, _BYTES_IN_LINE + 1), np.frombuffer(b'"\n "', np.uint32)[0])
    words[:, :-1] = _escapes().take(codes).reshape(lines, -1)
    text = str(words.ravel()[: len(data) + lines - 1].data, "ascii")
    return f'alignas(16) const char {name}[] =\n "{text}";'


def word_string(name: str, data: bytes) -> str:
    """For a little-endian target. It takes ten characters for four bytes, and not sixteen."""
    words = np.frombuffer(data + bytes(-len(data) % 4), "<u4")
    digits = words.astype(">u4").tobytes().hex(" ", 4).replace(" ", "\\x")
    text, length = f"\\x{digits}", 10 * _WORDS_IN_LINE
    lines = "\n".join(f' U"{text[at : at + length]}"' for at in range(0, len(text), length))
    return f"alignas(16) const char32_t {name}[] =\n{lines};"


def parameter_value(operator: str, parameter: Parameter, value: Any) -> str:
    """The initializer of a parameter's fields in its operator's struct.

    The value of an array is the name of its definition.
    """
    match parameter.kind.c_type:
        case "enum":
            return enumerator(enum_type(parameter, operator), value)
        case "array" | "floats":
            return "nullptr" if value is None else str(value)
        case "float":
            return float_literal(value)
        case "range" if isinstance(value[0], float):
            return "{0, 0}, " + braces([float_literal(bound) for bound in value])
        case "range":
            return braces(value) + ", {0, 0}"
        case "pair" | "quad":
            return braces(value)
        case _:
            return str(int(value or 0))


def enum_type(parameter: Parameter, operator: str) -> str:
    name = parameter.kind.c_enum or f"{operator}_{parameter.name}"
    return f"testgen_{name}".replace("-", "_")


def enumerator(enum: str, choice: str) -> str:
    return re.sub(r"\W", "_", f"{enum}_{choice}").upper()


def _numbers(values: Array) -> str:
    flat = values.ravel()
    if values.dtype.kind == "f":
        if values.size <= 4:
            return ", ".join(map(float_literal, flat.tolist()))
        width, item = 16, " % .8ef,"  # Nine digits identify a float32.
    elif values.size <= 6:
        return str(flat.tolist())[1:-1]
    else:
        width = len(str(largest_magnitude(flat))) + 1
        item = f" %{width}d,"
    if values.itemsize == 1:
        text = _byte_items(item, width + 2).take(flat).tobytes().decode()
    else:
        text = item * values.size % tuple(flat.tolist())
    in_line = _LINE_WIDTH // (width + 2)
    row = values.shape[-1]
    if values.ndim > 1 and row <= in_line:
        in_line -= in_line % row  # Lines then end where pixels do.
    step = in_line * (width + 2)
    return "\n " + "\n ".join([text[at : at + step] for at in range(0, len(text), step)]) + "\n"


@cache
def _byte_items(item: str, length: int) -> Array:
    """For each value of int8 and uint8. Looking them up is much quicker than formatting them."""
    return np.array([item % value for value in (*range(256), *range(-128, 0))], f"S{length}")


@cache
def _escapes() -> Array:
    return np.frombuffer(b"".join(b"\\x%02x" % byte for byte in range(256)), np.uint32)


def cmake_list(words: Iterable[object]) -> str:
    return " ".join('"' + re.sub(r'([\\"$;])', r"\\\1", str(word)) + '"' for word in words) or '""'
