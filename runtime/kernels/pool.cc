// oneDNN's maximum drops NaN and its average knows no overhanging window, so these are our own
// reduction loops, run on each window.
#include <algorithm>
#include <cstdint>

#include "runtime/array.h"
#include "runtime/kernels/kernels.h"
#include "runtime/simd/kernel_set.h"
#include "runtime/threads.h"
#include "runtime/windows.h"

namespace dy2st::runtime::kernels {

void pool(const Array& result, Operands operands, const Attributes& attributes) {
  if (result.numel() == 0) return;
  const ArrayPtr x = contiguous(*operands[0]);
  const int64_t axis = attributes[kPooledAxis];
  const int64_t taps = attributes[kPoolTaps];
  const int64_t extent = x->type().extents[axis];
  const int64_t windows = result.type().extents[axis];
  const int64_t width = result.strides()[axis];
  const Sliding sliding = sliding_at(&attributes[kPoolSliding]).resolved(extent, windows, taps);
  const auto reduce = simd::kernel_set()
                          .reduction(static_cast<Op>(attributes[kPoolReduction]), x->type().dtype)
                          .down_columns;
  // With a stride of 1, the windows before this one that start in the input are one wide window.
  const int64_t whole_until =
      sliding.stride == 1 ? extent + sliding.padding - sliding.span(taps) + 1 : 0;

  constexpr int64_t kLeastCost = 16;
  const int64_t count = result.numel() / width;
  parallel_for(
      count, count * std::max(width, kLeastCost) * std::min(taps, kParallelWork),
      [&](int64_t begin, int64_t end) {
        int64_t line = begin / windows;
        int64_t window = begin % windows;
        while (begin < end) {
          const int64_t start = (window * sliding.stride) - sliding.padding;
          const bool is_whole = start >= 0 && start + sliding.span(taps) <= extent;
          const int64_t first =
              is_whole ? 0 : ceil_divide(std::max<int64_t>(-start, 0), sliding.dilation);
          const int64_t last =
              is_whole ? taps : std::min(taps, ceil_divide(extent - start, sliding.dilation));
          const int64_t together =
              is_whole
                  ? std::clamp<int64_t>(std::min(whole_until, windows) - window, 1, end - begin)
                  : 1;
          const int64_t offset =
              first < last ? ((line * extent) + start + (first * sliding.dilation)) * width : 0;
          reduce({.out = address(result, begin * width),
                  .in = address(*x, offset),
                  .results = together * width,
                  .terms = std::max<int64_t>(last - first, 0),
                  .stride = sliding.dilation * width});
          begin += together;
          window += together;
          if (window < windows) continue;
          window = 0;
          ++line;
        }
      });
}

}  // namespace dy2st::runtime::kernels
