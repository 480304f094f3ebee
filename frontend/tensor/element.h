#pragma once

#include <cstdint>

#include "dy2st/staged/number.h"
#include "dy2st/tensor.h"
#include "runtime/array.h"
#include "runtime/op.h"

namespace dy2st::ops {

/// The element that lies `offset` elements from the array's first, as its strides count them.
inline staged::Number element_at(const runtime::Array& array, int64_t offset) {
  if (const DType dtype = array.type().dtype; dtype == float16 || dtype == bfloat16) {
    const runtime::ArrayPtr half = runtime::Array::borrow(
        {dtype, {}}, reinterpret_cast<const uint16_t*>(array.data()) + offset);
    return element_at(
        *runtime::evaluate(runtime::Op::kCast, {{&half}}, {static_cast<int64_t>(float32)}), 0);
  }
  return detail::with_stored_type(array.type().dtype, [&]<class Stored>(Stored) {
    return staged::Number::of(reinterpret_cast<const Stored*>(array.data())[offset]);
  });
}

}  // namespace dy2st::ops
