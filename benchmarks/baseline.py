"""The main job done the usual way: tf.nn.conv2d, a Jinja loop over the elements, and a whole test
body for each case. Usage: baseline.py COUNT float32,int8 [--run]
"""

import subprocess
import sys
from pathlib import Path

import jinja2
import numpy as np
import tensorflow as tf

CONSTANTS = jinja2.Template("""
{% for name, type, values in arrays %}
static const {{ type }} {{ name }}[] = {
  {% for value in values %}{{ value }}{{ "," if not loop.last }}{{ "\n" if loop.index % 10 == 0 }}
  {%- endfor %} };
{% endfor %}""")

TESTS = jinja2.Template("""
#include <cmath>
#include <vector>
#include "constants.hpp"
#include "gtest/gtest.h"

template <typename T, typename Sum>
Sum Window(const T* input, const T* filter, int y, int x, int channel) {
  Sum sum = 0;
  for (int row = 0; row < 3; ++row)
    for (int i = 0; i < 3 * 32; ++i)
      sum += input[((y + row) * 14 + x) * 32 + i] * filter[(channel * 3 + row) * 3 * 32 + i];
  return sum;
}
{% for name, type, sum, tolerance in cases %}
TEST(Conv2D, {{ name }}) {
  std::vector<{{ type }}> output;
  for (int y = 0; y < 12; ++y)
    for (int x = 0; x < 12; ++x)
      for (int c = 0; c < 64; ++c) {
        auto sum = Window<{{ type }}, {{ sum }}>({{ name }}_input, {{ name }}_filter, y, x, c);
        output.push_back((sum + {{ name }}_bias[c]) * {{ name }}_factor[c]);
      }
  for (size_t i = 0; i < output.size(); ++i) {
    EXPECT_NEAR(output[i], {{ name }}_output[i], {{ tolerance }});
  }
}
{% endfor %}""")


def arrays_of(dtype, rng):
    image = rng.uniform(-5, 5, (1, 14, 14, 32)).astype("f4")
    weights = rng.uniform(-1, 1, (64, 3, 3, 32)).astype("f4")
    bias, factor = rng.uniform(-2, 2, 64).astype("f4"), np.ones(64, "f4")
    if dtype == "int8":
        scales = np.abs(image).max() / 127, np.abs(weights).max((1, 2, 3)) / 127
        image = np.rint(image / scales[0])
        weights = np.rint(weights / scales[1][:, None, None, None])
        bias, factor = np.rint(bias / (scales[0] * scales[1])), scales[0] * scales[1]
    output = (tf.nn.conv2d(image, weights.transpose(1, 2, 3, 0), 1, "VALID") + bias).numpy()
    if dtype == "int8":
        factor = factor * 126 / np.abs(output * factor).max()
        image, weights, output = (x.astype("i1") for x in (image, weights, output * factor))
        bias = bias.astype("i4")
    return {"input": image, "filter": weights, "bias": bias, "factor": factor, "output": output}


def main(count, dtypes, run=False):
    rng, arrays, cases = np.random.default_rng(0), [], []
    types = {"float32": "float", "int8": "int8_t", "int32": "int32_t"}
    for index in range(int(count)):
        for dtype in dtypes.split(","):
            name = f"random_{index}_{dtype}"
            for role, values in arrays_of(dtype, rng).items():
                arrays.append((f"{name}_{role}", types[values.dtype.name], values.flatten()))
            cases.append(
                (name, types[dtype], *(("int", 1) if dtype == "int8" else ("float", 1e-3)))
            )
    Path("constants.hpp").write_text("#include <cstdint>\n" + CONSTANTS.render(arrays=arrays))
    Path("test.cpp").write_text(TESTS.render(cases=cases))
    if run:
        libraries = ["-lgtest", "-lgtest_main", "-pthread"]
        subprocess.run(["c++", "-O2", "test.cpp", *libraries, "-o", "test"], check=True)
        subprocess.run(["./test"], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
