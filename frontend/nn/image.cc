#include "frontend/nn/image.h"

#include <algorithm>
#include <limits>

namespace dy2st::nn {
namespace {

using ops::Dim;

// So that the product of two cannot overflow.
constexpr int64_t kLargestOption = std::numeric_limits<int32_t>::max();

}  // namespace

int space_axes(const ops::Call& call, const Tensor& x) {
  const int axes = x.ndim() - 2;
  call.require(axes >= 1 && axes <= runtime::kMostSpaceAxes,
               "x must have a batch axis, a channel axis and one to three space axes");
  return axes;
}

Tensor to_channels_last(const Tensor& x, Channels from) {
  if (from == Channels::kLast) return x;
  ops::Extents axes = ops::first_axes(x.ndim());
  std::rotate(axes.begin() + 1, axes.begin() + 2, axes.end());
  return ops::permuted(x, axes);
}

Tensor from_channels_last(const Tensor& x, Channels to) {
  if (to == Channels::kLast) return x;
  ops::Extents axes = ops::first_axes(x.ndim());
  std::rotate(axes.begin() + 1, axes.end() - 1, axes.end());
  return ops::permuted(x, axes);
}

ops::Extents per_axis(const ops::Call& call, const char* name, std::span<const int64_t> values,
                      int axes, int64_t least) {
  call.require(values.size() == 1 || std::ssize(values) == axes, name, " has ", std::ssize(values),
               " values for ", axes, " space axes");
  for (const int64_t value : values) {
    call.require(value >= least, name, " must be at least ", least, ", not ", value);
    call.require(value <= kLargestOption, name, " must be at most ", kLargestOption, ", not ",
                 value);
  }
  return values.size() == 1 ? ops::Extents(axes, values[0])
                            : ops::Extents(values.begin(), values.end());
}

Slider::Slider(const ops::Call& call, int64_t stride, int64_t dilation, const Padding& padding,
               int axis, int axes)
    : call_(&call), sliding_{stride, dilation, 0} {
  if (padding.rule() != Padding::Rule::kExplicit) {
    sliding_.padding =
        padding.rule() == Padding::Rule::kSame ? runtime::kPadSame : runtime::kPadSameLower;
    return;
  }
  sliding_.padding = per_axis(call, "padding", padding.before(), axes, 0)[axis];
  after_ = per_axis(call, "padding", padding.after(), axes, 0)[axis];
}

Dim Slider::span(const Dim& taps) const {
  call_->require((taps >= 1) & (taps <= kLargestOption), "a window cannot have extent ", taps);
  return ((taps - 1) * sliding_.dilation) + 1;
}

Dim Slider::windows(const Dim& extent, const Dim& taps, bool ceil_mode) const {
  const Dim reach = span(taps);
  if (keeps_extent()) return (extent + (stride() - 1)) / stride();
  const Dim padded = extent + (before() + after());
  const Dim room = padded - reach + (ceil_mode ? stride() - 1 : 0);
  call_->require(room >= 0, "a window that spans ", reach, " does not fit a padded extent of ",
                 padded);
  const Dim steps = room / stride();
  if (!ceil_mode) return steps + 1;
  return ops::pick(steps * stride() < extent + before(), steps + 1, steps);
}

void add_geometry(ops::Sizes& attributes, std::span<const Slider> sliders,
                  const ops::Dims& result) {
  for (size_t i = 0; i < runtime::kMostSpaceAxes; ++i) {
    const auto [stride, dilation, padding] =
        i < sliders.size() ? sliders[i].sliding() : runtime::Sliding();
    for (const int64_t value : {stride, dilation, padding}) attributes.add(Dim(value));
  }
  for (const Dim& extent : result) attributes.add(extent);
}

}  // namespace dy2st::nn
