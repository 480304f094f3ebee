#include "dy2st/shape.h"

#include <algorithm>
#include <ostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/dim.h"
#include "frontend/trace/dispatch.h"

namespace dy2st {

using ops::Dim;

detail::Integer::Integer(const staged::Number& number)
    : number_(staged::convert(number, staged::Kind::kI64)) {
  if (number.kind() == staged::Kind::kU64) {
    number_ = ops::pick(Dim(number_) < 0, INT64_MAX, Dim(number_)).number();
  }
  if (!number_.known()) trace::note_shaping(number_);
}

void detail::Integer::resolve() const { staged::need_value(number_, "an axis or a step", true); }

Shape::Shape(std::span<const detail::Integer> extents) {
  extents_.reserve(extents.size());
  bool is_known = true;
  for (const detail::Integer& extent : extents) {
    extents_.push_back(extent.number().as<int64_t>());
    is_known &= extent.number().known();
  }
  if (is_known) return;
  for (const detail::Integer& extent : extents) staged_.push_back(extent.number());
}

void Shape::resolve() const {
  for (size_t axis = 0; axis < size(); ++axis) {
    const int64_t extent = ops::on_host(Dim(staged_[axis]), "a shape");
    if (extents_[axis] != extent) extents_[axis] = extent;
  }
}

staged::Number Shape::staged_at(const detail::Integer& axis) const {
  const int position = ops::Call("Shape::operator[]").axis(axis, static_cast<int>(size()));
  return staged_.empty() ? staged::Number::of(extents_[position]) : staged_[position];
}

staged::Number Shape::staged_equals(const Shape& other) const {
  return ops::are_equal(ops::dims_of(*this), ops::dims_of(other)).number();
}

int64_t Shape::operator[](detail::Integer axis) const {
  return ops::on_host(Dim(staged_at(axis)), "an extent");
}

bool operator==(const Shape& a, const Shape& b) { return std::ranges::equal(a, b); }

std::string to_string(const Shape& shape) {
  return absl::StrCat("[", absl::StrJoin(shape, ","), "]");
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << to_string(shape); }

}  // namespace dy2st
