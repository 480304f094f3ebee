#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "runtime/kernels/convolution/convolution.h"
#include "runtime/kernels/kernels.h"
#include "runtime/threads.h"

namespace dy2st::runtime::kernels {
namespace {

constexpr int64_t kBlockElements = 1 << 18;

/// The input coordinate that a tap brings to an output coordinate, or -1.
int64_t source_of(const Convolution::Axis& axis, bool is_transposed, int64_t output, int64_t tap) {
  const auto& [stride, dilation, padding] = axis.sliding;
  int64_t source = (output * stride) + (tap * dilation) - padding;
  if (is_transposed) {
    const int64_t spread = output + padding - (tap * dilation);
    source = spread % stride == 0 ? spread / stride : -1;
  }
  return source >= 0 && source < axis.input ? source : -1;
}

/// Writes [groups, taps, channels of a group] for one place in the result. Groups are
/// `group_stride` bytes apart.
void gather_window(const Convolution& convolution, int64_t place, std::byte* to,
                   int64_t group_stride) {
  const auto& axes = convolution.axes;
  const int64_t bytes =
      convolution.in_channels() / convolution.groups * element_size(*convolution.x);
  std::array<int64_t, kMostSpaceAxes> output{};
  for (int i = kMostSpaceAxes; i-- > 0; place /= axes[i].output) output[i] = place % axes[i].output;
  // `pixel` numbers the input's places along the axes so far, or is -1 in the padding.
  const auto walk = [&](const auto& self, int axis, int64_t pixel) -> void {
    if (axis == convolution.space_axes()) {
      for (int64_t group = 0; group < convolution.groups; ++group) {
        if (pixel < 0) {
          std::memset(to + (group * group_stride), 0, bytes);
        } else {
          std::memcpy(to + (group * group_stride),
                      convolution.x->data() + (((pixel * convolution.groups) + group) * bytes),
                      bytes);
        }
      }
      to += bytes;
      return;
    }
    for (int64_t tap = 0; tap < axes[axis].taps; ++tap) {
      const int64_t source = source_of(axes[axis], convolution.is_transposed, output[axis], tap);
      self(self, axis + 1, pixel < 0 || source < 0 ? -1 : (pixel * axes[axis].input) + source);
    }
  };
  walk(walk, 0, place);
}

ArrayPtr apply(Op op, const ArrayPtr& x, const Attributes& attributes) {
  return evaluate(op, {{&x}}, attributes);
}

/// [groups, taps and in channels of a group, out channels of a group]
ArrayPtr weight_matrices(const Convolution& convolution) {
  const Extents& extents = convolution.weights->type().extents;
  const int64_t groups = convolution.groups;
  const ArrayPtr split = apply(Op::kReshape, convolution.weights,
                               {groups, extents[0] / groups, extents[1], convolution.taps()});
  const ArrayPtr turned =
      apply(Op::kPermute, split,
            convolution.is_transposed ? Attributes{0, 3, 1, 2} : Attributes{0, 3, 2, 1});
  return contiguous(apply(Op::kReshape, turned,
                          {groups, convolution.taps() * convolution.in_channels() / groups,
                           convolution.out_channels() / groups}));
}

}  // namespace

void convolve_by_products(const Convolution& convolution) {
  const Array& result = *convolution.result;
  const DType dtype = result.type().dtype;
  const ArrayPtr weights = weight_matrices(convolution);
  const int64_t groups = convolution.groups;
  const int64_t terms = weights->type().extents[1];
  const int64_t channels = convolution.out_channels();
  const int64_t places = result.numel() / channels;
  const int64_t block = std::max<int64_t>(kBlockElements / std::max(groups * terms, channels), 1);
  for (int64_t first = 0; first < places; first += block) {
    const int64_t count = std::min(block, places - first);
    const ArrayPtr windows = Array::allocate({dtype, {groups, count, terms}});
    parallel_for(terms == 0 ? 0 : count, 4 * windows->numel(), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        gather_window(convolution, first + i, address(*windows, i * terms),
                      count * terms * element_size(result));
      }
    });
    const ArrayPtr sums =
        apply(Op::kPermute, evaluate(Op::kMatmul, {{&windows, &weights}}, {}), {1, 0, 2});
    const ArrayPtr out = Array::borrow(sums->type(), address(result, first * channels));
    if (convolution.bias == nullptr) {
      copy_into(*out, *sums);
      continue;
    }
    const ArrayPtr bias =
        apply(Op::kBroadcast, apply(Op::kReshape, convolution.bias, {groups, channels / groups}),
              {count, groups, channels / groups});
    elementwise_into(*out, Op::kAdd, {{&sums, &bias}}, {});
  }
}

}  // namespace dy2st::runtime::kernels
