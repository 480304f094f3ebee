// The sizes of the tapes that one program serves: each a constant, or a symbol for any value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "compiler/ir/symbols.h"

namespace dy2st::trace {

/// The value of each symbol.
using Bindings = absl::InlinedVector<int64_t, 4>;

class Pattern {
 public:
  /// Matches these sizes alone.
  explicit Pattern(std::span<const int64_t> sizes) : sizes_(sizes.begin(), sizes.end()) {}

  /// The most exact pattern that matches all that either does. Extents that are equal in each stay
  /// one symbol, which tells the compiler that they are equal. A start is never shared, since that
  /// would gain nothing.
  Pattern join(const Pattern& other, std::span<const bool> is_start) const;
  /// Tunes the symbols for `sizes`, which match, and puts constants for those that `limits`
  /// forbids.
  Pattern fit(std::span<const int64_t> sizes, const ir::SymbolLimits* limits) const;

  bool matches(std::span<const int64_t> sizes, Bindings& bindings) const;

  std::span<const int64_t> sizes() const { return sizes_; }
  size_t symbols() const { return symbols_; }

 private:
  Pattern() = default;

  /// Symbols are numbered in the order in which they first appear.
  std::vector<int64_t> sizes_;
  size_t symbols_ = 0;
};

}  // namespace dy2st::trace
