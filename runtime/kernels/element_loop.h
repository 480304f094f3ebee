#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "dy2st/dtype.h"
#include "runtime/kernels/kernels.h"
#include "runtime/op.h"
#include "runtime/simd/kernel_set.h"

namespace dy2st::runtime::kernels {

/// The loop of an elementwise op. Where a narrow dtype has no loop of its own, this widens a tile
/// of each operand, and narrows that of the result.
class ElementLoop {
 public:
  ElementLoop(Op op, Operands operands, DType result);

  void operator()(const simd::Run& run) const { is_widened_ ? run_widened(run) : compute_(run); }

 private:
  struct Conversion {
    simd::RunKernel convert = nullptr;  // Null if the dtype is not narrow.
    int64_t size = 0;                   // Of an element in memory.
  };

  void run_widened(const simd::Run& run) const;

  simd::RunKernel compute_;
  bool is_widened_ = false;
  std::array<Conversion, simd::kMostOperands> inputs_;
  Conversion output_;
};

}  // namespace dy2st::runtime::kernels
