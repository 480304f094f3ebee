#include "frontend/summary/histogram.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "dy2st/creation.h"

namespace dy2st::summary {

Tensor bucket_table(const Tensor& values, int64_t buckets) {
  std::vector<double> finite = values.to_vector<double>();
  std::erase_if(finite, [](double value) { return !std::isfinite(value); });
  if (finite.empty()) return zeros({buckets, 3}, float64);
  const auto [low, high] = std::ranges::minmax(finite);
  const auto count = static_cast<double>(buckets);
  std::vector<double> table(3 * buckets);
  const auto left = [&](int64_t bucket) -> double& { return table[3 * bucket]; };
  const auto right = [&](int64_t bucket) -> double& { return table[(3 * bucket) + 1]; };
  for (int64_t i = 0; i < buckets; ++i) {
    left(i) = std::lerp(low, high, static_cast<double>(i) / count);
    right(i) = std::lerp(low, high, static_cast<double>(i + 1) / count);
  }
  // Halved, since the whole range may overflow.
  const double half_range = (high / 2) - (low / 2);
  for (const double value : finite) {
    const double share = half_range > 0 ? ((value / 2) - (low / 2)) / half_range : 1;
    int64_t bucket = std::min(static_cast<int64_t>(share * count), buckets - 1);
    // The edges are rounded, and have the last word.
    while (value < left(bucket)) --bucket;
    while (bucket + 1 < buckets && value >= right(bucket)) ++bucket;
    ++table[(3 * bucket) + 2];
  }
  return tensor(table, {buckets, 3});
}

}  // namespace dy2st::summary
