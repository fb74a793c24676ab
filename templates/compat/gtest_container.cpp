{% import "utensor.j2" as utensor %}
// {{ notice }}
{{ utensor.preamble(constants_header) }}
// The handle's element proxy reinterprets bytes, so T must be the tensor's own type.
template <typename T>
static std::vector<double> ValuesOf(const uTensor::Tensor& tensor, uint32_t count) {
  std::vector<double> values;
  for (uint32_t i = 0; i < count; ++i) values.push_back(static_cast<T>(tensor(i)));
  return values;
}

using namespace uTensor;
{% for directive in using_directives | default([]) %}
{{ directive.rstrip("; ") }};
{% endfor %}
{% for test in tests | default([]) %}

{{ test }}
{% endfor %}
