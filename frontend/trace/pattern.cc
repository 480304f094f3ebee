#include "frontend/trace/pattern.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace dy2st::trace {
namespace {

/// An extent that is small today may well be large tomorrow, so code always gets full vectors.
constexpr int64_t kLeastTypical = 32;

}  // namespace

Pattern Pattern::join(const Pattern& other, std::span<const bool> is_start) const {
  Pattern joined;
  absl::flat_hash_map<std::pair<int64_t, int64_t>, size_t> extents;
  for (size_t i = 0; i < sizes_.size(); ++i) {
    const std::pair both(sizes_[i], other.sizes_[i]);
    if (both.first == both.second && runtime::is_constant(both.first)) {
      joined.sizes_.push_back(both.first);
      continue;
    }
    const size_t number =
        is_start[i] ? joined.symbols_ : extents.emplace(both, joined.symbols_).first->second;
    joined.symbols_ = std::max(joined.symbols_, number + 1);
    joined.sizes_.push_back(runtime::symbol(static_cast<int64_t>(number)));
  }
  return joined;
}

Pattern Pattern::fit(std::span<const int64_t> sizes, const ir::SymbolLimits* limits) const {
  Pattern fitted;
  std::vector<int64_t> replacements;
  for (size_t i = 0; i < sizes_.size(); ++i) {
    if (runtime::is_constant(sizes_[i])) {
      fitted.sizes_.push_back(sizes_[i]);
      continue;
    }
    const size_t number = runtime::argument_of(sizes_[i]);
    if (number == replacements.size()) {
      const int64_t typical = std::clamp(sizes[i], kLeastTypical, runtime::kLargestSymbol);
      replacements.push_back(limits == nullptr || limits->allows(number, sizes[i])
                                 ? runtime::symbol(static_cast<int64_t>(fitted.symbols_++), typical)
                                 : sizes[i]);
    }
    fitted.sizes_.push_back(replacements[number]);
  }
  return fitted;
}

bool Pattern::matches(std::span<const int64_t> sizes, Bindings& bindings) const {
  bindings.clear();
  for (size_t i = 0; i < sizes_.size(); ++i) {
    int64_t expected = sizes_[i];
    if (!runtime::is_constant(expected)) {
      const size_t number = runtime::argument_of(expected);
      if (number == bindings.size()) bindings.push_back(sizes[i]);
      expected = bindings[number];
    }
    if (sizes[i] != expected) return false;
  }
  return true;
}

}  // namespace dy2st::trace
