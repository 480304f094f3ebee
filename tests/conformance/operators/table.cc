#include "tests/conformance/operators/table.h"

#include <numeric>
#include <stdexcept>

#include "tests/conformance/load.h"
#include "tests/conformance/operators/operators.h"

namespace conformance {
namespace {

template <class T>
T value_or(const std::map<std::string, T>& attributes, const std::string& name,
           const T& otherwise) {
  return attributes.contains(name) ? attributes.at(name) : otherwise;
}

const Operator& find_operator(const std::string& type) {
  static const std::vector<Operators> families = {
      elementwise_operators(), reduction_operators(), movement_operators(), layer_operators(),
      recurrent_operators(),   training_operators(),  signal_operators(),   image_operators()};
  for (const Operators& family : families) {
    for (const Operator& each : family) {
      if (each.type == type) return each;
    }
  }
  throw std::runtime_error(type + " is not mapped");
}

}  // namespace

Tensor Call::operator[](size_t input) const {
  return input < inputs.size() ? inputs[input] : Tensor();
}
bool Call::has(size_t input) const { return (*this)[input].defined(); }
Integers Call::read(size_t input) const { return (*this)[input].to_vector<int64_t>(); }

int64_t Call::integer(const std::string& name, int64_t otherwise) const {
  return integers(name, {otherwise}).front();
}
bool Call::flag(const std::string& name, bool otherwise) const {
  return integer(name, otherwise) != 0;
}
Integers Call::integers(const std::string& name, const Integers& otherwise) const {
  return value_or(node.integers, name, otherwise);
}
float Call::real(const std::string& name, float otherwise) const {
  return value_or(node.reals, name, otherwise);
}
std::string Call::text(const std::string& name, const std::string& otherwise) const {
  return value_or(node.texts, name, otherwise);
}
DType Call::dtype(const std::string& name, DType otherwise) const {
  return node.integers.contains(name) ? dtype_numbered(integer(name, 0)) : otherwise;
}

Operator::Operator(const char* type, Tensor (*of_input)(const Tensor&))
    : type(type), run([=](const Call& c) { return Tensors{of_input(c[0])}; }) {}
Operator::Operator(const char* type, Tensor (*of_pair)(const Operand&, const Operand&))
    : type(type), run([=](const Call& c) {
        return Tensors{std::accumulate(c.inputs.begin() + 1, c.inputs.end(), c[0], of_pair)};
      }) {}
Operator::Operator(const char* type, Tensor (*one_output)(const Call&))
    : type(type), run([=](const Call& c) { return Tensors{one_output(c)}; }) {}
Operator::Operator(const char* type, Tensors (*outputs)(const Call&)) : type(type), run(outputs) {}

Integers axes_from(int64_t first, const Tensor& x) {
  if (first < 0) first += x.ndim();
  Integers axes(x.ndim() - first);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Tensor along(const Tensor& vector, int64_t axis, const Tensor& x) {
  Integers shape(axes_from(axis, x).size(), 1);
  shape.at(0) = -1;
  return reshape(vector, shape);
}

Tensors run_operator(const Node& node, const Values& scope) {
  Call call{node, {}};
  for (const size_t place : node.inputs) call.inputs.push_back(scope[place].tensor);
  Tensors outputs = find_operator(node.type).run(call);
  if (outputs.size() >= node.outputs.size()) return outputs;
  throw std::runtime_error(node.type + "'s output " + std::to_string(outputs.size()) +
                           " is not mapped");
}

}  // namespace conformance
