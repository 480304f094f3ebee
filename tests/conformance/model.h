// An ONNX case as plain data. A static call can read this under a tensor condition, where it could
// not call Protobuf.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "dy2st/tensor.h"

// Not inside `dy2st`, where the frontend would take this code for the library's and not stage it.
namespace conformance {

using namespace dy2st;

using Integers = std::vector<int64_t>;
using Tensors = std::vector<Tensor>;

/// A tensor or, if that is undefined, a sequence of them.
struct Value {
  Tensor tensor = {};
  Tensors sequence = {};
  /// False for an empty optional.
  bool present = true;
};
using Values = std::vector<Value>;

/// Each name in a model has a place in one vector of values, its scope.
using Places = std::vector<size_t>;
/// The place of the inputs that nodes leave out, whose tensor stays undefined.
inline constexpr size_t kLeftOut = 0;

struct Node;

/// Its Constant nodes are not here: their values are in the scope from the start.
struct Graph {
  Places inputs;
  std::vector<Node> nodes;
  Places outputs;
};

struct Node {
  std::string type;
  Places inputs;
  Places outputs;
  /// A body, or the branches for true and for false.
  std::vector<Graph> graphs;

  // The other attributes. A single integer is a list of one.
  std::map<std::string, Integers> integers;
  std::map<std::string, float> reals;
  std::map<std::string, std::string> texts;
  std::map<std::string, Tensor> tensors;
};

struct Case {
  Graph graph;
  Values scope;
  Values inputs;
  Values expected;
};

}  // namespace conformance
