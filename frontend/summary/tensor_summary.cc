#include <algorithm>
#include <utility>

#include "dy2st/summary.h"
#include "frontend/summary/label.h"
#include "frontend/summary/messages.h"
#include "frontend/summary/parts.h"
#include "frontend/trace/host_ops.h"
#include "runtime/array.h"

namespace dy2st {
namespace {

StringTensor summarise(std::string_view name, trace::Tensors value,
                       const summary::Options& options) {
  summary::Label label(ops::Call("tensor_summary"), name, options);
  return detail::StringParts::of_bytes(trace::compute_on_host(
      "tensor_summary()", value, {uint8, {runtime::kDynamic}},
      [label = std::move(label)](trace::Tensors parts) {
        summary::Encoder encoder;
        const std::string_view bytes = encoder.summary(label, parts);
        runtime::ArrayPtr array = runtime::Array::allocate({uint8, {std::ssize(bytes)}});
        std::ranges::copy(bytes, reinterpret_cast<char*>(array->data()));
        return Tensor(detail::Handle(std::move(array)));
      }));
}

}  // namespace

StringTensor tensor_summary(const detail::TextView& name, const Operand& value,
                            const summary::Options& options) {
  return summarise(name.text(), summary::parts_of(value), options);
}

StringTensor tensor_summary(const detail::TextView& name, const detail::StringOperand& value,
                            const summary::Options& options) {
  return summarise(name.text(), summary::parts_of(value.strings()), options);
}

summary::Value summary::parse(const detail::StringOperand& serialized) {
  return decode_summary(serialized.strings().item());
}

}  // namespace dy2st
