#include "runtime/kernels/convolution/convolution.h"

#include <cstdint>

#include "runtime/kernels/kernels.h"

namespace dy2st::runtime::kernels {

namespace {

void rectify(const Array& result) {
  constexpr int64_t kZero = 0;  // Of any dtype.
  const ArrayPtr zero = Array::borrow({result.type().dtype, {}}, &kZero);
  const ArrayPtr values = Array::borrow(result.type(), result.data());
  elementwise_into(*values, Op::kMaximum, {{&values, &zero}}, {});
}

}  // namespace

void convolve(const Array& result, Operands operands, const Attributes& attributes) {
  if (result.numel() == 0) return;
  Convolution convolution{.x = contiguous(*operands[0]),
                          .weights = *operands[1],
                          .bias = operands.size() > 2 ? contiguous(*operands[2]) : nullptr,
                          .result = &result,
                          .groups = attributes[kGroups],
                          .is_transposed = attributes[kIsTransposed] != 0,
                          .is_rectified = attributes[kIsRectified] != 0,
                          .axes = {}};
  for (int i = 0; i < convolution.space_axes(); ++i) {
    auto& [input, output, taps, sliding] = convolution.axes[i];
    input = convolution.x->type().extents[i + 1];
    output = result.type().extents[i + 1];
    taps = convolution.weights->type().extents[i + 2];
    sliding = sliding_at(&attributes[kSlidings + (i * kSlidingAttributes)]);
    sliding = convolution.is_transposed ? sliding.resolved(output, input, taps)
                                        : sliding.resolved(input, output, taps);
  }
  if (convolve_by_winograd(convolution)) return;
  if (!convolve_by_onednn(convolution)) convolve_by_products(convolution);
  if (convolution.is_rectified) rectify(result);
}

}  // namespace dy2st::runtime::kernels
