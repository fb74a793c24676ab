import numpy as np
import pytest

from testgen import InputError, Quantization, Tensor
from testgen import QuantizationType as Q


@pytest.mark.parametrize(
    ("ends", "scale", "zero_point"),
    [
        ([0, 0], 7.84313680668447e-09, 0),
        ([1, 5], 0.019607843831181526, -128),
        ([-5, -1], 0.019607843831181526, 127),
        ([-1, 1], 0.007843137718737125, -1),
        ([-2.5, 252.5], 1.0, -126),
        ([-200.5, 54.5], 1.0, 73),
        ([0, 1e-7], 8.235294224334666e-09, -7),
        ([-1.3, 2.1], 0.013333332724869251, -31),
    ],
)
def test_activation_parameters_are_those_recorded_from_the_converter(ends, scale, zero_point):
    quantization = Tensor(np.array(ends, "f4")).quantize(Q.PER_TENSOR_ASYMMETRIC).quantization
    assert (quantization.scale.tolist(), quantization.zero_point.tolist()) == (
        [scale],
        [zero_point],
    )


def test_weights_are_those_recorded_from_the_converter():
    weights = Tensor([[127, 0.5, 1.5, -2.5], [0, 0, 0, 0], [3, 3, 3, 3]])
    quantized = weights.quantize(Q.PER_CHANNEL_SYMMETRIC, axis=0, narrow_range=True)
    assert quantized.data.tolist() == [[127, 1, 2, -3], [0] * 4, [127] * 4]
    assert quantized.scale.tolist() == [1.0, 3.937008052901092e-09, 0.023622047156095505]


@pytest.mark.parametrize("kind", [Q.PER_CHANNEL_SYMMETRIC, Q.PER_CHANNEL_ASYMMETRIC])
@pytest.mark.parametrize("axis", [0, 1, 2, -1])
@pytest.mark.parametrize(("bits", "narrow"), [(8, False), (8, True), (4, True), (16, False)])
def test_each_channel_is_quantized_as_if_alone(kind, axis, bits, narrow):
    values = np.random.default_rng(1).normal(1, 2, (3, 4, 5))
    whole = Tensor(values).quantize(kind, axis, narrow, bits=bits)
    alone = Q[kind.name.replace("CHANNEL", "TENSOR")]
    for index in range(values.shape[axis]):
        part = Tensor(values.take(index, axis)).quantize(alone, narrow_range=narrow, bits=bits)
        assert (whole.scale[index], whole.zero_point[index]) == (part.scale[0], part.zero_point[0])
        assert np.array_equal(whole.data.take(index, axis), part.data)
    assert whole.dtype == f"int{bits}"
    assert whole.data.min() >= -(2 ** (bits - 1)) + narrow
    assert np.abs(whole.dequantize().data - values).max() <= whole.scale.max() * 0.51


def test_a_given_range_saturates_what_lies_beyond_it():
    tensor = Tensor([-1e30, -2.5, 0.5, 1e30]).quantize(
        Q.PER_TENSOR_ASYMMETRIC, signed=False, value_range=(-5, 250)
    )
    assert (tensor.dtype, tensor.data.tolist()) == ("uint8", [0, 2, 6, 255])


def test_a_tensor_is_not_changed_through_its_source_or_its_data():
    source = np.ones(3, np.float32)
    tensor = Tensor(source)
    source[0] = 7
    assert tensor.data.tolist() == [1, 1, 1]
    with pytest.raises(ValueError, match="read-only"):
        tensor.data[0] = 7


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Tensor([1, np.nan]), r"NaN at \[1\]"),
        (lambda: Tensor([1e39]), "finite float32"),
        (lambda: Tensor([]), "at least one value"),
        (lambda: Tensor(["a"]), "real numbers"),
        (lambda: Tensor([1.0]).quantize(Q.PER_CHANNEL_SYMMETRIC, axis=1), "no axis 1"),
        (lambda: Tensor([1.0]).quantize(Q.PER_TENSOR_SYMMETRIC, axis=0), "takes no axis"),
        (lambda: Tensor([1.0]).quantize(Q.PER_TENSOR_SYMMETRIC, convention="x"), "convention"),
        (lambda: Tensor([1.0]).quantize(Q.PER_TENSOR_SYMMETRIC, group_size=2), "group_size"),
        (lambda: Tensor([1.0]).quantize(Q.PER_TENSOR_SYMMETRIC, value_range=(2, 1)), "min <= max"),
        (lambda: Tensor(np.int8([9]), Quantization(1.0, bits=4)), "outside int4"),
        (lambda: Tensor(np.int8([1]), Quantization(1.0, 200)), "zero point lies outside"),
        (lambda: Quantization(0.0), "positive"),
    ],
)
def test_bad_tensors_are_refused(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()
