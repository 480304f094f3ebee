#include "dy2st/creation.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "dy2st/ops.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/primitives.h"
#include "runtime/array.h"

namespace dy2st {
namespace {

using ops::Call;

Tensor filled(const Call& call, const ops::Dims& dims, const Scalar& value, DType dtype) {
  return ops::broadcast(ops::from_number(call, value, dtype), dims);
}

/// For memory on the host, whose extents have to be known.
ops::Type valid_type(const Call& call, DType dtype, const Shape& shape) {
  ops::Type type{dtype, {shape.begin(), shape.end()}};
  call.valid_dims(shape);
  return type;
}

Tensor filled(std::string_view name, const Shape& shape, const Scalar& value, DType dtype) {
  const Call call(name);
  return filled(call, call.valid_dims(shape), value, dtype);
}

void require_count(const Call& call, const ops::Dim& count, const ops::Dims& dims) {
  call.require(count == ops::count_of(dims), count, " values do not make the shape ", dims);
}

/// The type of `count` values in `shape`.
ops::Type type_for(const Call& call, DType dtype, int64_t count, const Shape& shape) {
  ops::Type type = valid_type(call, dtype, shape);
  require_count(call, count, ops::dims_of(shape));
  return type;
}

}  // namespace

Tensor zeros(const Shape& shape, DType dtype) { return filled("zeros", shape, 0, dtype); }
Tensor ones(const Shape& shape, DType dtype) { return filled("ones", shape, 1, dtype); }
Tensor full(const Shape& shape, const Scalar& value, DType dtype) {
  return filled("full", shape, value, dtype);
}

Tensor zeros_like(const Tensor& x) { return full_like(x, 0); }
Tensor ones_like(const Tensor& x) { return full_like(x, 1); }
Tensor full_like(const Tensor& x, const Scalar& value) {
  return filled(Call("full_like", x), ops::dims_of(x), value, x.dtype());
}

Tensor scalar(const Scalar& value) { return scalar(value, value.dtype()); }
Tensor scalar(const Scalar& value, DType dtype) {
  return ops::from_number(Call("scalar"), value, dtype);
}

namespace detail {

void* Filler::allocate(DType dtype, const Shape* shape) {
  const Call call("tensor");
  const ops::Type nested = valid_type(call, dtype, nesting_);
  array_ = runtime::Array::allocate(
      shape == nullptr ? nested : type_for(call, dtype, nested.numel(), *shape));
  return array_->data();
}

void Filler::require_length(size_t depth, size_t length) const {
  if (length == nesting_[depth]) return;
  Call("tensor").fail(absl::StrCat("the lists along axis ", depth, " have different lengths, ",
                                   nesting_[depth], " and ", length));
}

Tensor with_shape(const Tensor& values, const Shape& shape) {
  const Call call("tensor");
  const ops::Dims dims = call.valid_dims(shape);
  require_count(call, ops::count_of(values), dims);
  return ops::reshaped(values, dims);
}

Tensor Filler::finish() { return Tensor(Handle(std::move(array_))); }

Tensor borrow(DType dtype, const void* data, const Shape& shape) {
  const Call call("from_memory");
  ops::Type type = valid_type(call, dtype, shape);
  if (data == nullptr && type.numel() > 0) call.fail("the pointer is null");
  if (reinterpret_cast<uintptr_t>(data) % runtime::size_of(dtype) != 0) {
    call.fail(absl::StrCat("the pointer is not aligned for ", ops::text(dtype)));
  }
  return Tensor(Handle(runtime::Array::borrow(std::move(type), data)));
}

Tensor borrow(const HostElements& elements, const Shape& shape) {
  type_for(Call("from_memory"), elements.dtype, static_cast<int64_t>(elements.count), shape);
  return borrow(elements.dtype, elements.data, shape);
}

}  // namespace detail
}  // namespace dy2st
