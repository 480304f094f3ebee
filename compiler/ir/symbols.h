// What compiled code may assume of the values of a graph's symbols.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/ir/graph.h"

namespace dy2st::ir {

/// A kSum or a kMatmul of floats.
bool is_float_sum(const Operation& operation);
/// The extents of its result that follow the summed axis. If all are 1, it is summed in lanes.
std::span<const int64_t> extents_after_sum(const Operation& sum);

/// A symbol is at most kLargestSymbol, so that positions fit in narrow lanes. One that follows the
/// summed axis of a float sum is not 1, so that the order of the sum is known.
class SymbolLimits {
 public:
  SymbolLimits() = default;
  explicit SymbolLimits(const Graph& graph);

  bool allows(size_t argument, int64_t value) const {
    return value == 1 ? !follows_sum_[argument] : value <= runtime::kLargestSymbol;
  }

 private:
  std::vector<bool> follows_sum_;
};

}  // namespace dy2st::ir
