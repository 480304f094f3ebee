#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "dy2st/ragged.h"
#include "frontend/tensor/call.h"

namespace dy2st::ops {

/// The operands of an elementwise op, lined up with the flat values of the first one that has the
/// highest ragged rank. The operands must outlive it.
class Alignment {
 public:
  Alignment(std::string_view name, std::initializer_list<const detail::RaggedOperand*> operands);

  Operand operator[](size_t index) const;
  /// The result, from its flat values.
  RaggedTensor partitioned(const Tensor& values) const;

 private:
  /// Nothing if it broadcasts with the flat values as it is.
  std::optional<Tensor> spread(const detail::RaggedOperand& operand) const;
  /// From an entry for each row of a partition to one for each item, which takes up axis 1.
  Tensor spread_along(const Tensor& entries, size_t level) const;

  Call call_;
  absl::InlinedVector<const detail::RaggedOperand*, 3> operands_;
  const detail::RaggedOperand* leader_;
  std::array<std::optional<Tensor>, 3> spread_;
};

}  // namespace dy2st::ops
