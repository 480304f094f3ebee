#include "dy2st/shape.h"

#include <cstdint>
#include <initializer_list>
#include <ostream>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "frontend/tensor/call.h"

namespace dy2st {

Shape::Shape(std::initializer_list<detail::Integer> extents) {
  extents_.reserve(extents.size());
  for (const detail::Integer extent : extents) extents_.push_back(extent.value());
}

int64_t Shape::operator[](detail::Integer axis) const {
  return extents_[ops::Call("Shape::operator[]").axis(axis, static_cast<int>(size()))];
}

std::string to_string(const Shape& shape) {
  return absl::StrCat("[", absl::StrJoin(shape, ","), "]");
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << to_string(shape); }

}  // namespace dy2st
