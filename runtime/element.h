// The C++ types of elements.
#pragma once

#include <cstdint>
#include <type_traits>

#include "dy2st/dtype.h"
#include "runtime/type.h"

namespace dy2st::runtime {

/// A bool in memory. Compilers vectorise bytes better than bools.
using Bool = uint8_t;

/// Returns `visit(T{})`, where T holds an element of `dtype`, which is not narrow.
template <class Visit>
auto visit_dtype(DType dtype, Visit visit) {
  if (dtype == float32) return visit(float{});
  if (dtype == float64) return visit(double{});
  if (dtype == int64) return visit(int64_t{});
  if (dtype == int32) return visit(int32_t{});
  return visit(Bool{});
}

/// Calls `visit` with a value of the unsigned type that is as wide as `dtype`: moving elements
/// needs to know no more.
template <class Visit>
void visit_width(DType dtype, Visit visit) {
  switch (size_of(dtype)) {
    case 1:
      return visit(uint8_t{});
    case 2:
      return visit(uint16_t{});
    case 4:
      return visit(uint32_t{});
    default:
      return visit(uint64_t{});
  }
}

/// The type in which arithmetic on T wraps, and is never undefined.
template <class T>
using Wrapping =
    std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>, std::type_identity<T>>::type;

}  // namespace dy2st::runtime
