// Rearranging a layer's weights can take as long as applying them, so it is done once.
#pragma once

#include <any>
#include <mutex>
#include <vector>

#include "runtime/array.h"

namespace dy2st::runtime::kernels {

struct PreparedWeights : Attachment {
  std::mutex mutex;
  std::vector<std::any> forms;
};

/// A `Form` of the weights that `fits`: one that is kept with them, or else what `make()` gives.
template <class Form, class Fits, class Make>
Form prepared(const Array& weights, const Fits& fits, const Make& make) {
  if (weights.is_borrowed()) return make();
  auto& kept = weights.attachment<PreparedWeights>();
  const std::scoped_lock lock(kept.mutex);
  for (const std::any& any : kept.forms) {
    if (const auto* form = std::any_cast<Form>(&any); form != nullptr && fits(*form)) return *form;
  }
  return std::any_cast<Form>(kept.forms.emplace_back(make()));
}

}  // namespace dy2st::runtime::kernels
