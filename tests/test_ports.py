"""Cases with other tensors than Conv2D's, worked by hand."""

import numpy as np
import pytest

from support import codes, manifest
from testgen import (
    Concatenation,
    Greater,
    InputError,
    LeakyRelu,
    Quantization,
    Split,
    Svdf,
    Tensor,
    generate,
)


def test_leaky_relu_scales_each_side_by_itself():
    x = codes([-7, -1, 1, 9], scale=0.5, zero_point=1)
    case = LeakyRelu(0.25).case("by_hand", x, output=Quantization(0.25, -3))
    assert case.output.data.tolist() == [-7, -4, -3, 13]


def test_every_input_of_a_list_counts():
    parts = [Tensor(np.full((2, size), size, np.int32)) for size in (1, 2, 3)]
    case = Concatenation(axis=1).case("three", parts)
    assert list(case.tensors) == ["input_0", "input_1", "input_2", "output"]
    assert case.output.data.tolist() == [[1, 2, 2, 3, 3, 3]] * 2
    with pytest.raises(InputError, match="10 inputs at most, not 11"):
        Concatenation().case("eleven", parts[:1] * 11)


def test_each_output_of_a_list_has_its_part():
    case = Split(3, axis=1).case("three", codes([[1, 2, 3], [4, 5, 6]], scale=0.5, zero_point=2))
    assert {name: tensor.data.tolist() for name, tensor in case.outputs.items()} == {
        "output_0": [[1], [4]],
        "output_1": [[2], [5]],
        "output_2": [[3], [6]],
    }


def test_a_comparison_with_a_scalar_gives_bools():
    case = Greater().case("threshold", Tensor([1.0, 2.0, 3.0]), Tensor(np.float32(2)))
    assert (case.output.dtype, case.output.data.tolist()) == ("bool", [False, False, True])


def test_a_state_carries_over_a_series():
    calls = Tensor(np.array([1.0, 2.0, 3.0]).reshape(3, 1, 1))
    case = Svdf().case("series", calls, Tensor([[2.0]]), Tensor([[10.0, 1.0]]))
    assert (case.steps, case.call_shape("state")) == (3, (1, 2))
    assert case.tensors["state"].data[:, 0].tolist() == [[0, 2], [2, 4], [4, 6]]
    assert case.output.data.ravel().tolist() == [2, 24, 46]


def test_a_tensor_that_no_port_takes_is_not_dropped():
    x = Tensor([1.0])
    with pytest.raises(InputError, match="takes 1 tensors at most"):
        LeakyRelu().case("two", x, x)
    with pytest.raises(InputError, match="'input2' is not among the operator's tensors"):
        LeakyRelu().assemble("two", {"input": x, "input2": x})


@pytest.mark.parametrize(
    ("name", "version"),
    [("conv2d", 1), ("leaky-relu", 1), ("concatenation", 2), ("greater", 2), ("svdf", 2)],
)
def test_a_suite_has_the_oldest_format_that_holds_it(name, version):
    generate(name, "s", count=1)
    assert manifest("s")["format"] == version
