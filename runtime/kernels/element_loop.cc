#include "runtime/kernels/element_loop.h"

#include <algorithm>

#include "runtime/kernels/scalar_loops.h"

namespace dy2st::runtime::kernels {
namespace {

simd::RunKernel find_loop(Op op, DType from, DType to) {
  const simd::RunKernel kernel = simd::kernel_set().elementwise(op, from, to);
  if (kernel != nullptr || is_narrow(from) || is_narrow(to)) return kernel;
  return find_scalar_loop(op, from, to);
}

}  // namespace

ElementLoop::ElementLoop(Op op, Operands operands, DType result)
    : compute_(find_loop(op, (*operands.back())->type().dtype, result)) {
  if (compute_ != nullptr) return;
  is_widened_ = true;
  compute_ = find_loop(op, widened((*operands.back())->type().dtype), widened(result));
  const auto conversion = [](DType stored, DType from, DType to) {
    return Conversion{from == to ? nullptr : find_loop(Op::kCast, from, to),
                      static_cast<int64_t>(size_of(stored))};
  };
  for (size_t i = 0; i < operands.size(); ++i) {
    const DType dtype = (*operands[i])->type().dtype;
    inputs_[i] = conversion(dtype, dtype, widened(dtype));
  }
  output_ = conversion(result, widened(result), result);
}

void ElementLoop::run_widened(const simd::Run& run) const {
  constexpr int64_t kTile = 256;  // So short that the prefetcher keeps ahead of each operand.
  alignas(64) std::array<std::array<float, kTile>, simd::kMostOperands + 1> tiles;
  simd::Run wide = run;
  for (int64_t first = 0; first < run.count; first += kTile) {
    wide.count = std::min(kTile, run.count - first);
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const auto& [convert, size] = inputs_[i];
      wide.in[i] = static_cast<const std::byte*>(run.in[i]) + (run.repeats[i] ? 0 : first * size);
      if (convert == nullptr) continue;
      convert({.out = &tiles[i], .in = {wide.in[i]}, .count = run.repeats[i] ? 1 : wide.count});
      wide.in[i] = &tiles[i];
    }
    void* out = static_cast<std::byte*>(run.out) + (first * output_.size);
    wide.out = output_.convert == nullptr ? out : &tiles.back();
    compute_(wide);
    if (wide.out != out) output_.convert({.out = out, .in = {wide.out}, .count = wide.count});
  }
}

}  // namespace dy2st::runtime::kernels
