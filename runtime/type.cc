#include "runtime/type.h"

#include <algorithm>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "dy2st/dtype.h"

namespace dy2st {

std::string_view to_string(DType dtype) {
  switch (dtype) {
    case bool_:
      return "bool";
    case int32:
      return "int32";
    case int64:
      return "int64";
    case float32:
      return "float32";
    case float64:
      return "float64";
  }
  return "invalid";
}

std::ostream& operator<<(std::ostream& out, DType dtype) { return out << to_string(dtype); }

namespace runtime {

bool is_addressable(const Type& type) {
  auto bytes = static_cast<int64_t>(size_of(type.dtype));
  for (const int64_t extent : type.extents) {
    if (!is_constant(extent)) continue;
    // An empty array still has strides, so an extent of 0 excuses nothing.
    if (extent < 0 || __builtin_mul_overflow(bytes, std::max<int64_t>(extent, 1), &bytes)) {
      return false;
    }
  }
  return true;
}

Type common_type(Type a, const Type& b) {
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a.extents[axis] != b.extents[axis]) a.extents[axis] = kDynamic;
  }
  return a;
}

std::string extent_text(int64_t extent) {
  if (is_constant(extent)) return absl::StrCat(extent);
  if (extent == kDynamic) return "?";
  const std::string name = absl::StrCat("$", argument_of(extent));
  return typical_value(extent) == 0 ? name : absl::StrCat(name, "~", typical_value(extent));
}

std::string to_string(const Type& type) {
  const auto append_extent = [](std::string* out, int64_t extent) { *out += extent_text(extent); };
  return absl::StrCat(std::string(dy2st::to_string(type.dtype)), "[",
                      absl::StrJoin(type.extents, ",", append_extent), "]");
}

}  // namespace runtime
}  // namespace dy2st
