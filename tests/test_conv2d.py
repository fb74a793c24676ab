import itertools
from fractions import Fraction

import numpy as np
import pytest

from support import codes
from testgen import Conv2D, InputError, Quantization, QuantizationType, Tensor, generate
from testgen.model.window import window_of
from testgen.ops.conv import _conv2d


def test_a_case_worked_by_hand():
    image = codes([[[[3], [5], [-1]]]], scale=0.5, zero_point=1)
    weights = codes([[[[1], [2]]], [[[-3], [4]]]], scale=[1, 0.25], axis=0)
    case = Conv2D(padding="same").case(
        "by_hand", image, weights, Tensor([1.0, -1.0]), output=Quantization(1.0, -10)
    )
    assert case.params["pads"] == (0, 0, 0, 1)
    assert case.tensors["bias"].data.tolist() == [2, -8]
    assert case.tensors["bias"].scale.tolist() == [0.5, 0.125]
    assert case.operator.accumulators(case).tolist() == [[[[12, 2], [2, -28], [0, -2]]]]
    assert case.output.data.tolist() == [[[[-4, -10], [-9, -14], [-10, -10]]]]


@pytest.mark.parametrize("depth", [514, 520, 5000])
def test_sums_are_exact_past_float32s_significand(depth):
    image = codes(np.full((1, 1, 1, depth), 127), zero_point=-128)
    weights = np.full((1, 1, 1, depth), 127)
    weights[..., 0] = 126
    case = Conv2D().case("deep", image, codes(weights))
    assert case.operator.accumulators(case).item() == 255 * (127 * depth - 1)


def test_large_images_are_computed_in_pieces_with_the_same_result(monkeypatch):
    case = generate("conv2d", input="2x9x7x4", filters=6, groups=2, padding="same").cases[0]
    monkeypatch.setattr(_conv2d, "_PATCH_ELEMENTS_AT_ONCE", 20)
    assert np.array_equal(case.operator.compute(case), case.output.data)


def test_the_float_result_is_the_exact_sum_rounded_once():
    rng = np.random.default_rng(0)
    image, weights = (
        (rng.normal(size=(1, 1, 1, 300)) * 10.0 ** rng.integers(-9, 9, 300)).astype("f4")
        for _ in range(2)
    )
    pairs = zip(image.ravel().tolist(), weights.ravel().tolist(), strict=True)
    exact = sum(Fraction(x) * Fraction(w) for x, w in pairs)
    assert Conv2D().case("f", Tensor(image), Tensor(weights)).output.data.item() == np.float32(
        exact
    )


@pytest.mark.parametrize("depth", [1, 3, 288, 1024, 1025, 4608, 60000])
def test_the_float_tolerance_allows_any_order_and_no_dropped_product(depth):
    case = generate("conv2d", input=(1, 1, 3, depth), filters=4, kernel=1, dtype="float32").cases[0]
    image, weights, bias = (case.tensors[role].data for role in ("input", "filter", "bias"))
    for pixel, channel in itertools.product(range(3), range(4)):
        products = image[0, 0, pixel] * weights[channel, 0, 0]
        terms = np.append(products, bias[channel])
        # Sorted, the partial sums are as large as they can be.
        for order in (terms, terms[::-1], np.sort(terms), np.sort(terms)[::-1]):
            total = np.cumsum(order, dtype=np.float32)[-1]
            assert (
                abs(float(total) - float(case.output.data[0, 0, pixel, channel])) <= case.tolerance
            )
        assert np.abs(products).min() > 2 * case.tolerance


def test_the_float_tolerance_holds_where_rounding_errors_all_agree():
    image, weights = np.full((1, 1, 1, 3000), 0.1, "f4"), np.ones((1, 1, 1, 3000), "f4")
    case = Conv2D().case("constant", Tensor(image), Tensor(weights))
    error = abs(float(np.cumsum(image, dtype=np.float32)[-1]) - case.output.data.item())
    assert case.tolerance / 100 < error <= case.tolerance


@pytest.mark.parametrize("activation", ["relu", "relu6", "relu_n1_to_1"])
def test_a_calibrated_output_leaves_the_clamp_visible(activation):
    case = generate("conv2d", activation=activation).cases[0]
    low, high = case.params["clamp"]
    assert low > -128
    assert high < 127 or activation == "relu"
    assert (case.output.data.min(), case.output.data.max()) == (low, high)
    assert np.mean((case.output.data > low) & (case.output.data < high)) > 0.5


@pytest.mark.parametrize(
    ("dtype", "bits", "rule"),
    [("int16", None, "reduced"), ("int16", 32, "double"), ("int8", None, "double")],
)
def test_bias_width_and_rounding_follow_the_input(dtype, bits, rule):
    image, weights = codes([[[[9]]]], 0.5, dtype=dtype), codes([[[[2]]]], 0.25)
    case = Conv2D().case("b", image, weights, Tensor([3.0]), bias_bits=bits)
    bias = case.tensors["bias"]
    assert (bias.data.item(), bias.zero_point.item(), case.rounding) == (24, 0, rule)
    assert bias.dtype == ("int64" if rule == "reduced" else "int32")


def test_explicit_pads_that_equal_a_rule_are_named():
    case = generate("conv2d", input="1x4x4x1", stride=2, padding="0,1,0,1").cases[0]
    assert window_of(case).named_padding() == "same"


ONE = codes([[[[1]]]])
DEEP = (1, 1, 1, 600)


@pytest.mark.parametrize(
    ("tensors", "options", "message"),
    [
        ((codes([[[[1]]]], 1e-6), ONE, Tensor([1e4])), {}, "does not fit 32 bits"),
        ((ONE, ONE, Tensor([2**31])), {}, "does not fit 32 bits"),
        ((ONE, ONE, Tensor([2**31 - 1])), {}, "accumulator reaches"),
        (
            (codes(np.full(DEEP, 32767), dtype="i2"), codes(np.full(DEEP, 127)), Tensor([-2e9])),
            {"bias_bits": 32},
            "accumulator reaches",
        ),
        ((ONE, ONE, Tensor([1.0])), {"bias_bits": 64}, "must be int32"),
        ((ONE, ONE, codes([1], 2.0, dtype="i4")), {}, "input scale x weight scale"),
        ((ONE, ONE, Tensor([1.0, 2.0])), {}, "one value for each"),
        ((ONE, Tensor([[[[1.0]]]])), {}, "Quantize all of the tensors, or none"),
        ((ONE, codes([[[[1, 1]]]])), {}, "layout"),
        ((ONE, codes([[[[1]], [[1]]]], [1, 2], axis=1)), {}, "larger than"),
        ((ONE, ONE), {"multiplier": 2**30}, "all of multiplier, shift, or none"),
        ((ONE, ONE), {"output": QuantizationType.PER_CHANNEL_SYMMETRIC}, "per-tensor"),
        ((ONE, ONE), {"output": Quantization(1e-12)}, "shifts from"),
        ((Tensor([[[[3e30]]]]), Tensor([[[[3e30]]]])), {}, "overflow float32"),
    ],
)
def test_what_no_kernel_could_compute_is_refused(tensors, options, message):
    with pytest.raises(InputError, match=message):
        Conv2D().case("bad", *tensors, **options)


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_results_that_are_all_zero_still_calibrate(dtype):
    case = Conv2D().case("zero", codes([[[[0]]]], dtype=dtype), ONE)
    assert case.output.data.item() == case.output.zero_point.item()
    assert case.params["shift"][0] <= 7
