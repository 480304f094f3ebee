// Resizing, and the suppression of overlapping boxes.
#include "tests/conformance/operators/table.h"

namespace conformance {
namespace {

/// Where along an axis of the input each of `count` outputs lies.
Tensor coordinates(const Call& c, int64_t axis, int64_t count, double scale) {
  const std::string mode = c.text("coordinate_transformation_mode");
  const int64_t extent = c[0].size(axis);
  Tensor at = arange(count).astype(float64);
  if (mode == "asymmetric") return at / scale;
  if (mode == "align_corners") return at * (extent - 1) / ((scale * extent) - 1);
  if (mode == "tf_half_pixel_for_nn") return (at + 0.5) / scale;
  if (mode == "pytorch_half_pixel" && count == 1) return at;
  if (mode == "tf_crop_and_resize") {
    return linspace(c[1][axis], c[1][c[0].ndim() + axis], count, float64) * (extent - 1);
  }
  return (at + 0.5) / scale - 0.5;
}

Tensor nearest(const Call& c, const Tensor& at) {
  const std::string mode = c.text("nearest_mode");
  if (mode == "floor") return floor(at);
  if (mode == "ceil") return ceil(at);
  return mode == "round_prefer_ceil" ? floor(at + 0.5) : ceil(at - 0.5);
}

/// The weight of an input at distance `d` from an output.
Tensor weight(const Call& c, const Tensor& d) {
  if (c.text("mode") == "linear") return relu(1 - d);
  const float a = c.real("cubic_coeff_a", -0.75);
  return where(d <= 1, ((a + 2) * d - (a + 3)) * d * d + 1,
               where(d < 2, a * (((d - 5) * d + 8) * d - 4), 0));
}

Tensor sample(const Call& c, const Tensor& x, int64_t axis, const Tensor& at) {
  const int64_t extent = x.size(axis);
  const auto pick = [&](const Tensor& places) {
    return take(x, clip(places, 0, extent - 1).astype(int64), axis);
  };
  if (c.text("mode", "nearest") == "nearest") return pick(nearest(c, at));
  const int64_t margin = c.flag("exclude_outside") ? 0 : 2;
  const Tensor places = arange(-margin, extent + margin);
  const Tensor weights = weight(c, abs(expand_dims(at, 1) - places));
  const Tensor shares = (weights / sum(weights, 1, true)).astype(x.dtype());
  return moveaxis(tensordot(pick(places), shares, axis, 1), -1, axis);
}

Tensor resize(const Call& c) {
  const bool crops = c.text("coordinate_transformation_mode") == "tf_crop_and_resize";
  Tensor x = c[0];
  for (const int64_t axis : axes_from(0, x)) {
    const int64_t extent = x.size(axis);
    const double scale =
        c.has(3) ? c[3].to_vector<double>().at(axis) / extent : c[2].to_vector<double>().at(axis);
    const auto count = c.has(3) ? c.read(3).at(axis) : static_cast<int64_t>(scale * extent);
    if (scale == 1 && !crops) continue;
    const Tensor at = coordinates(c, axis, count, scale);
    x = sample(c, x, axis, at);
    if (!crops) continue;
    x = where(along((at < 0) | (at > extent - 1), axis, x), c.real("extrapolation_value", 0), x);
  }
  return x;
}

Tensor upsample(const Call& c) {
  Tensor x = c[0];
  for (const int64_t axis : axes_from(0, x)) x = repeat(x, c[1][axis].astype(int64), axis);
  return x;
}

/// The intersection over the union of each pair among boxes of shape [..., count, 4].
Tensor overlaps(const Tensor& boxes, bool are_centred) {
  const Tensors halves = split(boxes, 2, -1);
  const Tensor low = are_centred ? halves[0] - halves[1] / 2 : minimum(halves[0], halves[1]);
  const Tensor high = are_centred ? halves[0] + halves[1] / 2 : maximum(halves[0], halves[1]);
  const Tensor shared = prod(relu(minimum(expand_dims(high, -2), expand_dims(high, -3)) -
                                  maximum(expand_dims(low, -2), expand_dims(low, -3))),
                             -1);
  const Tensor areas = prod(high - low, -1, true);
  return shared / (areas + matrix_transpose(areas) - shared);
}

/// For all batches and classes at once, and with no value read on the host.
Tensor suppress(const Call& c) {
  const Tensor order = argsort(c[1], -1, SortOrder::kDescending);
  const Tensor boxes = take_along_axis(expand_dims(c[0], 1), expand_dims(order, -1), 2);
  const Tensors hidden_by = unstack(triu(overlaps(boxes, c.flag("center_point_box")) > c[3], 1), 2);
  Tensor kept = take_along_axis(c[1], order) > c[4];
  for (size_t i = 0; i < hidden_by.size(); ++i) {
    kept &= ~(hidden_by[i] & kept[{Slice(), Slice(), Slice(i, i + 1)}]);
  }
  kept &= cumulative_sum(kept, -1) <= c[2];
  const Tensor places = nonzero(kept);
  return stack({places[0], places[1], order[kept]}, 1);
}

}  // namespace

Operators image_operators() {
  return {{"Resize", resize}, {"Upsample", upsample}, {"NonMaxSuppression", suppress}};
}

}  // namespace conformance
