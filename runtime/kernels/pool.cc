// oneDNN's maximum drops NaN and its average knows no overhanging window, so this is our own.
#include <algorithm>
#include <array>
#include <cstdint>

#include "runtime/array.h"
#include "runtime/kernels/kernels.h"
#include "runtime/simd/kernel_set.h"
#include "runtime/threads.h"
#include "runtime/windows.h"

namespace dy2st::runtime::kernels {
namespace {

struct Axis {
  /// Narrows `job` to the taps of `window` that are in the input. Gives the offset of the first.
  int64_t place(int64_t window, simd::Windows::Axis& job) const {
    const int64_t start = (window * sliding.stride) - sliding.padding;
    const int64_t first = ceil_divide(std::max<int64_t>(-start, 0), sliding.dilation);
    const int64_t last = std::min(taps, ceil_divide(input - start, sliding.dilation));
    job = {std::max<int64_t>(last - first, 0), sliding.dilation * stride};
    return first < last ? (start + (first * sliding.dilation)) * stride : 0;
  }

  /// How many windows from this one on lie wholly in the input; at least 1.
  int64_t alike_from(int64_t window) const {
    const int64_t start = (window * sliding.stride) - sliding.padding;
    const int64_t room = input - start - sliding.span(taps);
    return start < 0 || room < 0 ? 1 : std::min((room / sliding.stride) + 1, output - window);
  }

  int64_t input = 1;
  int64_t output = 1;
  int64_t taps = 1;
  int64_t stride = 0;  // In the input's memory.
  Sliding sliding;
};

}  // namespace

void pool(const Array& result, Operands operands, const Attributes& attributes) {
  if (result.numel() == 0) return;
  const ArrayPtr x = contiguous(*operands[0]);
  const int used = x->type().rank() - 2;
  std::array<Axis, kMostSpaceAxes> axes;  // The unused ones are first.
  int64_t cost = 1;
  for (int i = 0; i < used; ++i) {
    Axis& axis = axes[kMostSpaceAxes - used + i];
    axis = {x->type().extents[i + 1],
            result.type().extents[i + 1],
            attributes[kPoolTaps + i],
            x->strides()[i + 1],
            {}};
    axis.sliding = sliding_at(&attributes[kPoolSlidings + (i * kSlidingAttributes)])
                       .resolved(axis.input, axis.output, axis.taps);
    cost = std::min(cost * axis.taps, kParallelWork);
  }
  const auto reduce = simd::kernel_set()
                          .reduction(static_cast<Op>(attributes[kPoolReduction]), x->type().dtype)
                          .over_windows;
  const int64_t channels = result.type().extents.back();
  const Axis& across = axes.back();
  const int64_t places = result.numel() / channels;
  parallel_for(places, result.numel() * cost, [&](int64_t place, int64_t end) {
    while (place < end) {
      simd::Windows job;
      int64_t offset = 0;
      int64_t rest = place;
      for (int i = kMostSpaceAxes; i-- > 0; rest /= axes[i].output)
        offset += axes[i].place(rest % axes[i].output, job.taps[i]);
      const int64_t count = std::min(across.alike_from(place % across.output), end - place);
      job.out = address(result, place * channels);
      job.in = address(*x, (rest * x->strides()[0]) + offset);
      // With a stride of 1, neighbouring windows are one wide one.
      const bool merges = across.sliding.stride == 1;
      job.width = merges ? count * channels : channels;
      job.windows = {merges ? 1 : count, across.sliding.stride * across.stride};
      reduce(job);
      place += count;
    }
  });
}

}  // namespace dy2st::runtime::kernels
