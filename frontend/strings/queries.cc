// A string tensor's queries, and reading it on the host.
#include <ostream>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "dy2st/staged/arithmetic.h"
#include "dy2st/strings.h"
#include "frontend/ragged/print.h"
#include "frontend/strings/parts.h"
#include "frontend/trace/dispatch.h"
#include "runtime/array.h"

namespace dy2st {
namespace {

using detail::HostStrings;
using ops::Call;

template <class T>
std::span<const T> on_host(const Tensor& x, std::string_view reader) {
  const runtime::Array& array = *trace::host_array(x.handle(), reader);
  return {reinterpret_cast<const T*>(array.contiguous_data()), static_cast<size_t>(array.numel())};
}

}  // namespace

HostStrings HostStrings::of(const StringTensor& x, std::string_view reader) {
  return {on_host<int64_t>(ops::begins_in(x), reader), on_host<int64_t>(ops::lengths_in(x), reader),
          on_host<char>(ops::bytes_in(x), reader).data()};
}

std::string detail::quoted_string(std::string_view text) {
  return absl::StrCat("\"", absl::CHexEscape({text.data(), text.size()}), "\"");
}

staged::Number StringTensor::staged_defined() const { return staged::is_defined(begins_); }

int64_t StringTensor::size(Integer axis) const {
  return ops::on_host(ops::Dim(staged_size(axis)), "size()");
}

staged::Number StringTensor::staged_size(const Integer& axis) const {
  return ops::dim_of(begins_, Call("size").axis(axis, ndim())).number();
}

std::string StringTensor::item() const {
  const StringTensor only = ops::only_string(Call("item"), *this, "the tensor");
  return std::string(HostStrings::of(only, "item()")[0]);
}

std::vector<std::string> StringTensor::to_vector() const {
  const HostStrings host = HostStrings::of(*this, "to_vector()");
  std::vector<std::string> all;
  all.reserve(host.size());
  for (size_t i = 0; i < host.size(); ++i) all.emplace_back(host[i]);
  return all;
}

Tensor length(const StringTensor& x) { return ops::lengths_in(x); }

std::ostream& operator<<(std::ostream& out, const RaggedStringTensor& x) {
  constexpr std::string_view kReader = "operator<<";
  const HostStrings host = HostStrings::of(x.values_, kReader);
  return out << ops::lists_text(detail::HostLists(length(x), kReader),
                                [&](int64_t i) { return detail::quoted_string(host[i]); });
}

std::ostream& operator<<(std::ostream& out, const StringTensor& x) {
  return out << RaggedStringTensor(x);
}

}  // namespace dy2st
