"""Right values of the functions of one value, where a runtime or a C library has a trap."""

import numpy as np
import pytest

from support import codes
from testgen import Cast, Elu, InputError, Quantization, Round, Rsqrt, Tensor, ZerosLike, generate
from testgen.quant import fixed_point


def test_round_takes_ties_to_even():
    assert Round().case("c", Tensor([0.5, 1.5, 2.5, -2.5])).output.data.tolist() == [0, 2, 2, -2]


def test_the_inverse_root_and_the_logarithm_are_near_the_real_ones():
    values = np.unique(np.geomspace(1, 2**31 - 1, 3000).astype(np.int64))
    multiplier, shift = fixed_point.inverse_root(values)
    assert np.allclose(multiplier * 2.0 ** (shift - 31), values**-0.5, rtol=2e-5, atol=0)
    from_one = values[values >= 2**19]
    assert np.allclose(
        fixed_point.log_from_one(from_one) / 2**26, np.log(from_one / 2**19), atol=1e-6
    )


def test_integer_rsqrt_saturates_at_zero_and_refuses_less():
    case = Rsqrt().case("c", codes([0, 4, 16]), output=Quantization(1 / 64))
    assert case.output.data.tolist() == [127, 32, 16]
    with pytest.raises(InputError, match="no value below zero"):
        Rsqrt().case("c", codes([-1]), output=Quantization(1.0))


def test_an_elu_entry_that_the_c_library_decides_has_a_tolerance():
    on_a_tie = Quantization((1 - np.exp(-1)) / 40.5)
    assert Elu().case("c", codes([-1]), output=on_a_tie).tolerance == 1
    assert Elu().case("c", codes([-2]), output=on_a_tie).tolerance == 0
    assert {case.tolerance for case in generate("elu", dtype="int8").cases} == {0}


def test_cast_wraps_integers_and_refuses_floats_that_do_not_fit():
    assert Cast("int8").case("c", Tensor(np.int32([300, -129]))).output.data.tolist() == [44, 127]
    assert Cast("uint32").case("c", Tensor([-0.9, 3e9])).output.data.tolist() == [0, 3_000_000_000]
    with pytest.raises(InputError, match="beyond int8"):
        Cast("int8").case("c", Tensor([128.0]))


def test_zeros_like_gives_code_zero():
    case = ZerosLike().case("c", codes([1, 2]), output=Quantization(1.0, 9))
    assert case.output.data.tolist() == [0, 0]
