#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "runtime/array.h"
#include "runtime/buffer.h"
#include "runtime/element.h"
#include "runtime/kernels/kernels.h"
#include "runtime/kernels/loop_nest.h"
#include "runtime/op.h"
#include "runtime/sort.h"
#include "runtime/threads.h"
#include "runtime/type.h"

namespace dy2st::runtime::kernels {

ArrayPtr argsort(Op /*op*/, Operands operands, const Attributes& attributes, Type result) {
  constexpr int64_t kCost = 64;
  ArrayPtr out = Array::allocate(std::move(result));
  if (out->numel() == 0) return out;
  const Array& x = **operands[0];
  const int64_t axis = attributes[0];
  const int64_t length = x.type().extents[axis];
  const DType dtype = x.type().dtype;
  const Extents out_strides = without_axis(out->strides(), axis);
  const Extents x_strides = without_axis(x.strides(), axis);
  const LoopNest<2> lines(without_axis(x.type().extents, axis), {&out_strides, &x_strides});

  // Threads must not throw, so each one's memory is allocated here.
  const int64_t shares = std::min<int64_t>(lines.size(), thread_count());
  const int64_t share = ceil_divide(lines.size(), shares);
  const int64_t words = length * kSortScratch;
  const Buffer scratch(static_cast<size_t>(shares * words) * sizeof(int64_t));
  parallel_for(shares, out->numel() * kCost, [&](int64_t begin, int64_t end) {
    int64_t* mine = reinterpret_cast<int64_t*>(scratch.data()) + (words * begin);
    lines.for_each(begin * share, std::min(end * share, lines.size()), [&](const auto& at) {
      argsort_line(dtype, length, x.data(), at[1], x.strides()[axis],
                   elements<int64_t>(*out) + at[0], out->strides()[axis], mine);
    });
  });
  return out;
}

}  // namespace dy2st::runtime::kernels
