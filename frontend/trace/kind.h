// How each kind of C++ number is held: in memory, in a Number and in a graph.
#pragma once

#include <cstddef>
#include <cstdint>

#include "dy2st/dtype.h"
#include "dy2st/staged/number.h"
#include "runtime/array.h"

namespace dy2st::trace {

using staged::Kind;
using staged::Number;

/// Calls `visitor` with a zero of the kind's C++ type.
template <class Visitor>
auto visit(Kind kind, Visitor visitor) {
  switch (kind) {
    case Kind::kBool:
      return visitor(bool{});
    case Kind::kI8:
      return visitor(int8_t{});
    case Kind::kU8:
      return visitor(uint8_t{});
    case Kind::kI16:
      return visitor(int16_t{});
    case Kind::kU16:
      return visitor(uint16_t{});
    case Kind::kI32:
      return visitor(int32_t{});
    case Kind::kU32:
      return visitor(uint32_t{});
    case Kind::kI64:
      return visitor(int64_t{});
    case Kind::kU64:
      return visitor(uint64_t{});
    case Kind::kF32:
      return visitor(float{});
    default:
      return visitor(double{});
  }
}

inline bool is_float(Kind kind) { return kind >= Kind::kF32; }
inline bool is_unsigned(Kind kind) { return !is_float(kind) && static_cast<int>(kind) % 2 == 0; }
inline size_t size_of(Kind kind) {
  return visit(kind, [](auto zero) { return sizeof(zero); });
}
inline unsigned bit_of(Kind kind) { return 1U << static_cast<unsigned>(kind); }

/// Narrow integers are extended to int32, and unsigned ones keep their bits.
inline DType graph_dtype(Kind kind) {
  return kind == Kind::kU32
             ? int32
             : visit(kind, [](auto zero) { return runtime::widened(dtype_of<decltype(zero)>); });
}
/// Not for a 16-bit float.
Kind kind_of(DType dtype);

Number convert_known(const Number& number, Kind kind);
Number load(const void* address, Kind kind);
void store(void* address, const Number& number);

/// The bits of the graph constant that holds a known number.
int64_t graph_bits(const Number& number);
Number from_graph(const runtime::Array& scalar, Kind kind);
runtime::ArrayPtr to_array(const Number& number);

}  // namespace dy2st::trace
