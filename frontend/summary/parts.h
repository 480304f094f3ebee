// A value as the plain tensors that a host op takes, and back.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dy2st/creation.h"
#include "dy2st/strings.h"
#include "dy2st/tensor.h"

namespace dy2st::summary {

inline constexpr size_t kStringParts = 3;

inline std::vector<Tensor> parts_of(const StringTensor& x) {
  using detail::StringParts;
  return {StringParts::begins(x), StringParts::lengths(x), StringParts::bytes(x)};
}

inline std::vector<Tensor> parts_of(const Operand& x) {
  return {x.tensor() != nullptr ? *x.tensor() : scalar(x.scalar())};
}

inline StringTensor strings_from(std::span<const Tensor> parts) {
  return detail::StringParts::make(parts[0], parts[1], parts[2]);
}

}  // namespace dy2st::summary
