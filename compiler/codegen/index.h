// Index arithmetic in a normal form, which shows when two loads are the same and when the lanes of
// a vector are adjacent in memory.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "absl/container/inlined_vector.h"

namespace llvm {
class Value;
}

namespace dy2st::codegen {

/// A polynomial over LLVM values of type i64, or vectors of it, and the number of the lane.
class Index {
 public:
  struct Term {
    int64_t coefficient = 0;
    /// Sorted. Null stands for the number of the lane.
    absl::InlinedVector<llvm::Value*, 2> factors;
    bool operator==(const Term&) const = default;
  };

  Index(int64_t constant = 0) : constant_(constant) {}
  static Index of(llvm::Value* value);
  static Index lane();

  int64_t constant_term() const { return constant_; }
  std::span<const Term> terms() const { return terms_; }
  std::optional<int64_t> constant() const;
  /// The distance between neighbouring lanes, unless that differs from pair to pair.
  std::optional<Index> lane_stride() const;
  /// The same, if it is a constant.
  std::optional<int64_t> lane_step() const;

  friend Index operator+(Index a, const Index& b);
  friend Index operator*(const Index& a, const Index& b);
  friend Index operator-(const Index& a, const Index& b) { return a + (b * -1); }
  bool operator==(const Index& other) const;

 private:
  void add(Term term);

  int64_t constant_;
  absl::InlinedVector<Term, 3> terms_;
};

using Indices = absl::InlinedVector<Index, 4>;

Index product(std::span<const Index> factors);
/// The number of an element in row-major order.
Index linearize(std::span<const Index> coordinates, std::span<const Index> extents);

}  // namespace dy2st::codegen
