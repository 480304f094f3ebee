// Extents, and facts about them, that may be known only when the graph runs. Known ones are plain
// arithmetic, so an op's shape logic is written once for both.
#pragma once

#include <algorithm>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "dy2st/shape.h"
#include "dy2st/staged/arithmetic.h"
#include "dy2st/tensor.h"
#include "runtime/type.h"

namespace dy2st::ops {

using runtime::Extents;
using staged::Number;

class Fact {
 public:
  Fact(bool holds) : number_(Number::of(holds)) {}
  explicit Fact(const Number& number) : number_(number) {}
  /// From a bool of one element.
  explicit Fact(const Tensor& holds);

  /// Whether it is known to be `value`.
  bool is(bool value) const { return number_.known() && (number_.bits() != 0) == value; }
  const Number& number() const { return number_; }

  friend Fact operator!(const Fact& a) {
    return a.number_.known() ? Fact(a.is(false)) : Fact(staged::invert(a.number_));
  }
  friend Fact operator&(const Fact& a, const Fact& b) {
    if (a.is(false) || b.is(true)) return a;
    if (a.is(true) || b.is(false)) return b;
    return Fact(staged::binary(staged::Operator::kAnd, a.number_, b.number_));
  }
  friend Fact operator|(const Fact& a, const Fact& b) {
    if (a.is(true) || b.is(false)) return a;
    if (a.is(false) || b.is(true)) return b;
    return Fact(staged::binary(staged::Operator::kOr, a.number_, b.number_));
  }

 private:
  Number number_;
};

/// An int64 that wraps.
class Dim {
  using Operator = staged::Operator;

 public:
  Dim(int64_t value = 0) : number_(Number::of(value)) {}
  explicit Dim(const Number& number) : number_(number) {}
  /// From an integer of one element.
  explicit Dim(const Tensor& value);

  bool known() const { return number_.known(); }
  /// Only for one that is known.
  int64_t value() const { return static_cast<int64_t>(number_.bits()); }
  /// Whether it is known to be `other`.
  bool is(int64_t other) const { return known() && value() == other; }
  const Number& number() const { return number_; }
  Operand operand() const { return Operand(number_); }

  friend Dim operator+(const Dim& a, const Dim& b) {
    if (a.known() && b.known()) return static_cast<int64_t>(a.number_.bits() + b.number_.bits());
    return a.is(0) ? b : b.is(0) ? a : Dim(a.record(Operator::kAdd, b));
  }
  friend Dim operator-(const Dim& a, const Dim& b) {
    if (a.known() && b.known()) return static_cast<int64_t>(a.number_.bits() - b.number_.bits());
    return b.is(0) ? a : Dim(a.record(Operator::kSub, b));
  }
  friend Dim operator*(const Dim& a, const Dim& b) {
    if (a.known() && b.known()) return static_cast<int64_t>(a.number_.bits() * b.number_.bits());
    return a.is(1) || b.is(0) ? b : b.is(1) || a.is(0) ? a : Dim(a.record(Operator::kMul, b));
  }
  /// `b` is positive.
  friend Dim operator/(const Dim& a, const Dim& b) {
    if (b.is(1)) return a;
    return a.known() && b.known() ? Dim(a.value() / b.value()) : Dim(a.record(Operator::kDiv, b));
  }
  friend Fact operator==(const Dim& a, const Dim& b) {
    return a.known() && b.known() ? Fact(a.value() == b.value()) : Fact(a.record(Operator::kEQ, b));
  }
  friend Fact operator<(const Dim& a, const Dim& b) {
    return a.known() && b.known() ? Fact(a.value() < b.value()) : Fact(a.record(Operator::kLT, b));
  }
  friend Fact operator!=(const Dim& a, const Dim& b) { return !(a == b); }
  friend Fact operator>(const Dim& a, const Dim& b) { return b < a; }
  friend Fact operator<=(const Dim& a, const Dim& b) { return !(b < a); }
  friend Fact operator>=(const Dim& a, const Dim& b) { return !(a < b); }

 private:
  Number record(Operator op, const Dim& other) const {
    return staged::binary(op, number_, other.number_);
  }

  Number number_;
};

/// `condition ? a : b`
inline Dim pick(const Fact& condition, const Dim& a, const Dim& b) {
  if (condition.is(true) || (a.known() && b.is(a.value()))) return a;
  return condition.is(false) ? b : Dim(staged::select(condition.number(), a.number(), b.number()));
}
inline Dim larger(const Dim& a, const Dim& b) { return pick(a < b, b, a); }
inline Dim smaller(const Dim& a, const Dim& b) { return pick(b < a, b, a); }

inline Fact can_broadcast(const Dim& a, const Dim& b) { return (a == b) | (a == 1) | (b == 1); }
/// What both broadcast to, if they can.
inline Dim common_dim(const Dim& a, const Dim& b) {
  return b.known() && !b.is(1) ? b : b.is(1) ? a : pick(a == 1, b, a);
}

using Dims = absl::InlinedVector<Dim, 4>;

/// Lists of extents or of axes, end to end.
template <class List>
List joined(List first, const List& second, const List& third = {}) {
  first.insert(first.end(), second.begin(), second.end());
  first.insert(first.end(), third.begin(), third.end());
  return first;
}

Dim dim_of(const Tensor& x, int axis);
Dims dims_of(const Tensor& x);
Dims dims_of(const Shape& shape);
Shape shape_of(const Dims& dims);
Dim count_of(const Dims& dims);
Dim count_of(const Tensor& x);
Fact are_equal(const Dims& a, const Dims& b);
/// Whether they are known to be the extents of `x`.
bool has_dims(const Tensor& x, const Dims& dims);
/// Runs the graph so far, if that is what it takes. `use` completes "... needs the host".
int64_t on_host(const Dim& dim, const char* use);

}  // namespace dy2st::ops
