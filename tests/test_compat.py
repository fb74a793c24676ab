"""The face for uTensor's scripts."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from support import WARNINGS, runtime_root, shell
from testgen.compat import Operator, QuantizationType, SingleOpTest, Tensor, env2
from testgen.compat.quantization_util import dequantize, get_quantization_params, quantize

OWN_OPERATOR = """
template <typename T>
struct Negate : uTensor::OperatorInterface<1, 1> {
  enum names_in : uint8_t { x };
  enum names_out : uint8_t { y };
  void compute() override {
    for (uint32_t i = 0; i < inputs[x].tensor()->num_elems(); ++i) {
      outputs[y].tensor()(i) = static_cast<T>(-static_cast<T>(inputs[x].tensor()(i)));
    }
  }
}"""


def test_the_functions_follow_the_utensor_convention():
    values = np.array([1, 2, 3.3, 5], "f4")
    zero_point, scale = get_quantization_params(values)
    assert (zero_point, scale) == (0, np.float32(0.03937007859349251))
    assert quantize(values, zero_point, scale, symmetric=True).tolist() == [25, 50, 83, 127]
    assert dequantize(np.array([0], "u1"), 10, 0.5).tolist() == [-5]


def test_a_tensor_quantizes_once_in_place_and_with_given_parameters():
    kind = QuantizationType.PER_CHANNEL_SYMMETRIC
    bias = Tensor("b", np.array([1, -3], "f4"), "s_b", kind, quantize_dim=0, num_quant_bits=32)
    get_dtype = bias.get_dtype
    assert (get_dtype(), "s_b_scale" in bias.render_constant()) == ("float", False)
    bias.quantize_params.scale, bias.quantize_params.zp = [0.5, 0.25], [0, 0]
    bias.quantize()
    bias.quantize()
    assert (get_dtype(), bias.np_array.tolist()) == ("int32_t", [2, -12])
    assert "const float s_b_scale[] = {0.5f, 0.25f};" in bias.render_constant()
    assert "PerChannelQuantizationParams(s_b_zp, s_b_scale)" in bias.render_declaration()


def test_floats_that_are_only_marked_as_quantized_get_a_warning():
    tensor = Tensor("t", np.zeros(2), quantization_type=QuantizationType.PER_TENSOR_SYMMETRIC)
    tensor.quantize_params.scale, tensor.quantize_params.zp, tensor.quantized = [1], [0], True
    with pytest.warns(UserWarning, match="still holds floats"):
        tensor.render_declaration()


def negation(name, error, threshold=()):
    values, kind = np.array([-127, 5, 127], "f4"), QuantizationType.PER_TENSOR_SYMMETRIC
    source, output = Tensor("in", values, f"in_{name}", kind), Tensor("out", -values, None, kind)
    expected = Tensor("expected", np.array([127, error - 5, -127], "f4"), f"out_{name}", kind)
    operator = Operator("Negate", "op", [source.get_dtype]).set_inputs({"x": source})
    test = SingleOpTest("Own", name, operator.set_outputs({"y": output}))
    test.add_tensor_comparison(output, expected, *threshold)
    test.quantize()
    return test.render()


def verdicts(source, flags=""):
    root = runtime_root("utensor")
    flags = f"-std=c++14 -fno-rtti {flags} -lutensor -lutensor_core -lgtest -lgtest_main -pthread"
    shell("g++", source, "-isystem", root / "include", f"-L{root}/lib", *flags.split())
    return re.findall(r"\[ +(OK|FAILED) +\] (\S+) \(", shell("./a.out", status=None))


def test_a_users_own_operator_with_and_without_a_threshold():
    rendered = [negation("right", 0), negation("off", 1), negation("near", 1, [1])]
    assert rendered == [negation("right", 0), negation("off", 1), negation("near", 1, [1])]
    constants = [snippet for _, snippets in rendered for snippet in snippets]
    header = env2.get_template("const_container.hpp").render(constants=constants)
    Path("constants.hpp").write_text(header)
    Path("test.cpp").write_text(
        env2.get_template("gtest_container.cpp").render(
            constants_header="constants.hpp",
            using_directives=[OWN_OPERATOR],
            tests=[test for test, _ in rendered],
        )
    )
    assert [verdict for verdict, _ in verdicts("test.cpp", WARNINGS)] == ["OK", "FAILED", "OK"]


RUN_SEEDED = """
import runpy, sys, numpy
numpy.float = float
numpy.random.seed(1)
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.mark.parametrize("name", ["conv2d", "logistic", "softmax", "tanh"])
def test_utensors_own_scripts_give_the_verdicts_of_the_originals(name):
    scripts = Path(os.environ.get("TESTGEN_UTENSOR_SCRIPTS", "missing"))
    if not scripts.is_dir():
        pytest.skip("needs uTensor's python/test_scripts in $TESTGEN_UTENSOR_SCRIPTS")
    shell("cp", "-r", scripts / "jinja_env", ".")
    package = Path("jinja_env/__init__.py")  # NumPy 2 no longer takes one value for a scalar.
    package.write_text(package.read_text().replace("[c] = q\n", "[c] = q.reshape(slc.shape)\n"))
    model = [scripts / "model_files/tanh_model.tflite"] * (name == "tanh")
    results = []
    for package_name in ("jinja_env", "testgen.compat"):
        text = (scripts / f"gen_q{name}.py").read_text()
        Path("script.py").write_text(text.replace("from jinja_env", f"from {package_name}"))
        shell(sys.executable, "-c", RUN_SEEDED, "script.py", *model)
        results.append(verdicts(f"test_sq_{name}.cpp"))
    assert results[0] == results[1] != []
