#include "tests/conformance/load.h"

// It defines a macro that the next needs.
#include <onnx/onnx_pb.h>

#include <onnx/onnx-data.pb.h>

#include <fstream>
#include <stdexcept>
#include <string>

#include "dy2st/creation.h"

namespace conformance {
namespace {

using Path = std::filesystem::path;
using onnx::AttributeProto;
using onnx::TensorProto;

template <class Message>
Message parse(const Path& file) {
  std::ifstream in(file, std::ios::binary);
  Message message;
  if (!in || !message.ParseFromIstream(&in)) {
    throw std::runtime_error("cannot read " + file.string());
  }
  return message;
}

Tensor to_tensor(const TensorProto& proto) {
  const DType dtype = dtype_numbered(proto.data_type());
  const Shape shape = proto.dims();
  if (proto.has_raw_data()) return from_memory(proto.raw_data().data(), shape, dtype).copy();
  if (dtype == float32) return tensor(proto.float_data(), shape);
  if (dtype == int64) return tensor(proto.int64_data(), shape);
  if (dtype <= int32) return tensor(proto.int32_data(), shape).astype(dtype);
  throw std::runtime_error("the adapter reads this dtype only as raw data");
}

Value to_value(const onnx::SequenceProto& proto) {
  Value value;
  for (const TensorProto& each : proto.tensor_values()) value.sequence.push_back(to_tensor(each));
  return value;
}

Value load_value(const Path& file, const onnx::TypeProto& type) {
  if (type.has_sequence_type()) return to_value(parse<onnx::SequenceProto>(file));
  if (type.has_optional_type()) {
    const auto optional = parse<onnx::OptionalProto>(file);
    if (optional.has_tensor_value()) return {to_tensor(optional.tensor_value())};
    if (optional.has_sequence_value()) return to_value(optional.sequence_value());
    return {.present = false};
  }
  auto proto = parse<TensorProto>(file);
  // NumPy wrote these files, so they call a bfloat16's bits a uint16.
  if (type.tensor_type().elem_type() == TensorProto::BFLOAT16) {
    proto.set_data_type(TensorProto::BFLOAT16);
  }
  return {to_tensor(proto)};
}

using Declarations = google::protobuf::RepeatedPtrField<onnx::ValueInfoProto>;

Values load_values(const Path& folder, const std::string& prefix, const Declarations& declared) {
  Values values;
  for (const onnx::ValueInfoProto& each : declared) {
    const std::string name = prefix + std::to_string(values.size()) + ".pb";
    values.push_back(load_value(folder / "test_data_set_0" / name, each.type()));
  }
  return values;
}

/// Turns names into places. A copy serves an inner graph, whose names end with it.
class GraphReader {
 public:
  explicit GraphReader(Values& scope) : scope_(&scope) { scope.resize(kLeftOut + 1); }

  Graph read(const onnx::GraphProto& proto) {
    Graph graph;
    for (const auto& input : proto.input()) graph.inputs.push_back(define(input.name()));
    for (const onnx::NodeProto& node : proto.node()) {
      if (node.op_type() == "Constant") {
        const AttributeProto& value = node.attribute(0);
        define(node.output(0), {value.has_i() ? scalar(value.i()) : to_tensor(value.t())});
      } else {
        graph.nodes.push_back(read(node));
      }
    }
    for (const auto& output : proto.output()) graph.outputs.push_back(places_.at(output.name()));
    return graph;
  }

 private:
  size_t define(const std::string& name, const Value& value = {}) {
    scope_->push_back(value);
    // An output with no name must not stand in for the inputs that are left out.
    if (!name.empty()) places_[name] = scope_->size() - 1;
    return scope_->size() - 1;
  }

  Node read(const onnx::NodeProto& proto) {
    Node node;
    node.type = proto.op_type();
    for (const std::string& name : proto.input()) node.inputs.push_back(places_.at(name));
    for (const AttributeProto& attribute : proto.attribute()) add(attribute, node);
    for (const std::string& name : proto.output()) node.outputs.push_back(define(name));
    return node;
  }

  void add(const AttributeProto& attribute, Node& node) const {
    const std::string& name = attribute.name();
    if (attribute.has_g()) {
      node.graphs.insert(name == "then_branch" ? node.graphs.begin() : node.graphs.end(),
                         GraphReader(*this).read(attribute.g()));
    }
    if (attribute.has_i()) node.integers[name] = {attribute.i()};
    for (const int64_t each : attribute.ints()) node.integers[name].push_back(each);
    if (attribute.has_f()) node.reals[name] = attribute.f();
    if (attribute.has_s()) node.texts[name] = attribute.s();
    if (attribute.has_t()) node.tensors[name] = to_tensor(attribute.t());
  }

  Values* scope_;
  std::map<std::string, size_t> places_ = {{"", kLeftOut}};
};

}  // namespace

Case load_case(const Path& folder) {
  const auto model = parse<onnx::ModelProto>(folder / "model.onnx");
  Case loaded;
  loaded.graph = GraphReader(loaded.scope).read(model.graph());
  loaded.inputs = load_values(folder, "input_", model.graph().input());
  loaded.expected = load_values(folder, "output_", model.graph().output());
  return loaded;
}

DType dtype_numbered(int64_t number) {
  static const std::map<int64_t, DType> dtypes = {
      {TensorProto::BOOL, bool_},        {TensorProto::UINT8, uint8},
      {TensorProto::INT8, int8},         {TensorProto::INT32, int32},
      {TensorProto::INT64, int64},       {TensorProto::FLOAT16, float16},
      {TensorProto::BFLOAT16, bfloat16}, {TensorProto::FLOAT, float32},
      {TensorProto::DOUBLE, float64}};
  if (dtypes.contains(number)) return dtypes.at(number);
  throw std::runtime_error("there is no dtype for " +
                           TensorProto::DataType_Name(static_cast<TensorProto::DataType>(number)));
}

}  // namespace conformance
