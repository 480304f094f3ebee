#include "frontend/trace/kind.h"
#include "dy2st/tensor.h"

#include <cstring>

namespace dy2st::trace {

Kind kind_of(DType dtype) {
  return detail::with_stored_type(dtype, []<class T>(T) { return staged::kind_of<T>(); });
}

Number convert_known(const Number& number, Kind kind) {
  return visit(kind, [&](auto zero) { return Number::of(number.as<decltype(zero)>()); });
}

Number load(const void* address, Kind kind) {
  // A bool that was never initialised may hold any byte.
  if (kind == Kind::kBool) return Number::of(*static_cast<const uint8_t*>(address) != 0);
  return visit(kind, [&](auto value) {
    std::memcpy(&value, address, sizeof(value));
    return Number::of(value);
  });
}

void store(void* address, const Number& number) {
  visit(number.kind(), [&](auto value) {
    value = number.as<decltype(value)>();
    std::memcpy(address, &value, sizeof(value));
  });
}

int64_t graph_bits(const Number& number) {
  return number.kind() == Kind::kU32 ? number.as<int32_t>() : static_cast<int64_t>(number.bits());
}

Number from_graph(const runtime::Array& scalar, Kind kind) {
  return convert_known(load(scalar.data(), kind_of(scalar.type().dtype)), kind);
}

runtime::ArrayPtr to_array(const Number& number) {
  const DType dtype = graph_dtype(number.kind());
  runtime::ArrayPtr array = runtime::Array::allocate({dtype, {}});
  store(array->data(), convert_known(number, kind_of(dtype)));
  return array;
}

}  // namespace dy2st::trace
