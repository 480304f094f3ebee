#include "runtime/type.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "dy2st/dtype.h"

namespace dy2st {

namespace {

struct Description {
  std::string_view name;
  DTypeInfo info;
};

template <class T>
constexpr Description described(std::string_view name) {
  using Limits = std::numeric_limits<T>;
  return {name,
          {8 * sizeof(T), static_cast<double>(Limits::lowest()), static_cast<double>(Limits::max()),
           Limits::is_integer ? 1 : static_cast<double>(Limits::epsilon())}};
}

constexpr std::array kDescriptions = {
    described<bool>("bool"),
    described<uint8_t>("uint8"),
    described<int8_t>("int8"),
    described<int32_t>("int32"),
    described<int64_t>("int64"),
    Description{"float16", {16, -0x1.ffcp15, 0x1.ffcp15, 0x1p-10}},
    Description{"bfloat16", {16, -0x1.fep127, 0x1.fep127, 0x1p-7}},
    described<float>("float32"),
    described<double>("float64"),
};

}  // namespace

std::string_view to_string(DType dtype) {
  const auto index = static_cast<size_t>(dtype);
  return index < kDescriptions.size() ? kDescriptions[index].name : "invalid";
}

std::optional<DType> dtype_named(std::string_view name) {
  for (const DType dtype : kAllDTypes) {
    if (to_string(dtype) == name) return dtype;
  }
  return std::nullopt;
}

DTypeInfo dtype_info(DType dtype) { return kDescriptions.at(static_cast<size_t>(dtype)).info; }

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
