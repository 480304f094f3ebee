// A tensor's queries, and reading it on the host.
#include "dy2st/tensor.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "dy2st/error.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/element.h"
#include "frontend/tensor/primitives.h"
#include "frontend/trace/dispatch.h"
#include "runtime/array.h"

namespace dy2st {
namespace {

using ops::type_of;

void require_one_element(const Tensor& x, std::string_view reader) {
  const ops::Dim count = ops::count_of(x);
  ops::Call("").require(count == 1, reader, " needs one element, but ", x, " has ", count);
}

}  // namespace

Tensor detail::only_element(const Tensor& x, std::string_view reader) {
  require_one_element(x, reader);
  return ops::reshaped(x, {});
}

bool Tensor::defined() const { return trace::is_defined(handle_); }
DType Tensor::dtype() const { return type_of(*this).dtype; }
Shape Tensor::shape() const { return ops::shape_of(ops::dims_of(*this)); }
int Tensor::ndim() const { return type_of(*this).rank(); }
int64_t Tensor::numel() const { return ops::on_host(ops::count_of(*this), "numel()"); }

int64_t Tensor::size(detail::Integer axis) const {
  return ops::on_host(ops::Dim(staged_size(axis)), "size()");
}

staged::Number Tensor::staged_numel() const { return ops::count_of(*this).number(); }

staged::Number Tensor::staged_size(const detail::Integer& axis) const {
  return ops::dim_of(*this, ops::Call("size", *this).axis(axis, ndim())).number();
}

Tensor Tensor::astype(DType dtype) const { return ops::cast(*this, dtype); }

Tensor Tensor::copy() const {
  // The caller's memory is never viewed, so any view of it is a copy.
  return ops::Sizes(ops::dims_of(*this)).apply(ops::Op::kReshape, {*this});
}

Tensor::operator bool() const {
  constexpr std::string_view kReader = "a condition";
  require_one_element(*this, kReader);
  trace::allow_host_condition();
  return ops::element_at(*trace::host_array(handle_, kReader), 0).as<bool>();
}

staged::Number Tensor::item_number() const {
  constexpr std::string_view kReader = "item()";
  require_one_element(*this, kReader);
  return ops::element_at(*trace::host_array(handle_, kReader), 0);
}

detail::HostElements Tensor::host_elements(std::string_view reader) const {
  const runtime::Array& array = *trace::host_array(handle_, reader);
  return {array.type().dtype, array.contiguous_data(), static_cast<size_t>(array.type().numel())};
}

detail::HostElements Tensor::host_elements_of(DType dtype) const {
  if (type_of(*this).dtype != dtype) {
    ops::Call("data", *this)
        .fail(absl::StrCat("the elements are not ", ops::text(dtype), "; use to_vector or astype"));
  }
  return host_elements("data()");
}

}  // namespace dy2st
