// The lines of an array along one axis, for the kernels that sort them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "runtime/array.h"
#include "runtime/buffer.h"
#include "runtime/kernels/kernels.h"
#include "runtime/kernels/loop_nest.h"
#include "runtime/threads.h"
#include "runtime/type.h"

namespace dy2st::runtime::kernels {

/// Those of an operand and of its result, which is not empty.
struct Lines {
  /// Where a line starts in the result, and in the operand.
  using Start = LoopNest<2>::Offsets;

  Lines(const Array& result, const Array& x, int64_t axis)
      : starts(starts_of(result, x, axis)),
        length(x.type().extents[axis]),
        out_stride(result.strides()[axis]),
        in_stride(x.strides()[axis]) {}

  /// Calls `visit(start, scratch)` for each line, on all threads. `cost` is that of an element, and
  /// `scratch` has room for `bytes` bytes an element.
  template <class Visit>
  void for_each(int64_t cost, size_t bytes, Visit visit) const {
    const int64_t work = starts.size() * length * cost;
    const int64_t shares =
        work < kParallelWork ? 1 : std::min<int64_t>(starts.size(), thread_count());
    const int64_t share = ceil_divide(starts.size(), shares);
    // Threads must not throw, so each one's memory is allocated here.
    constexpr int64_t kCacheLine = Buffer::kAlignment;
    const size_t room = ceil_divide(length, kCacheLine) * kCacheLine * bytes;
    const Buffer scratch(shares * room);
    parallel_for(shares, work, [&](int64_t begin, int64_t end) {
      starts.for_each(begin * share, std::min(end * share, starts.size()),
                      [&](const Start& start) { visit(start, scratch.data() + (begin * room)); });
    });
  }

  LoopNest<2> starts;
  int64_t length;
  int64_t out_stride;
  int64_t in_stride;

 private:
  static LoopNest<2> starts_of(const Array& result, const Array& x, int64_t axis) {
    const Extents out_strides = without_axis(result.strides(), axis);
    const Extents in_strides = without_axis(x.strides(), axis);
    return {without_axis(x.type().extents, axis), {&out_strides, &in_strides}};
  }
};

/// `to[i * to_stride] = convert(from[i * from_stride])`, in vectors where both strides are 1.
template <class To, class From, class Convert>
void convert_line(int64_t count, To* to, int64_t to_stride, const From* from, int64_t from_stride,
                  Convert convert) {
  if (to_stride == 1 && from_stride == 1) {
#pragma omp simd
    for (int64_t i = 0; i < count; ++i) to[i] = convert(from[i]);
  } else {
    for (int64_t i = 0; i < count; ++i) to[i * to_stride] = convert(from[i * from_stride]);
  }
}

}  // namespace dy2st::runtime::kernels
