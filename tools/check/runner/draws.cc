#include "tools/check/runner/draws.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "dy2st/creation.h"
#include "dy2st/index.h"
#include "dy2st/ops.h"
#include "dy2st/random.h"
#include "runtime/type.h"

namespace dy2st::checker {
namespace {

/// The first trials take these in order, for all the inputs. Later ones mix them.
enum class Style : uint8_t {
  kTypical,
  kZeros,
  kNegated,
  kSomeEdges,
  kLarge,
  kNearby,
  kOnes,
  kSmall,
  kOneEdge,
  kPositive,
  kGiven,
};
constexpr auto kStyles = static_cast<int64_t>(Style::kGiven) + 1;

constexpr int64_t kTrialsPerEdge = 3;
constexpr int64_t kEdgeTrials = 10;

using runtime::is_float;

/// The most telling come first.
Tensor edge_values(DType dtype) {
  const DTypeInfo info = dtype_info(dtype);
  if (is_float(dtype)) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const double subnormal = 1 / info.max;
    return tensor<double>({std::nan(""), kInfinity, -kInfinity, info.max, info.min, -0.0, subnormal,
                           info.eps, 0, -1})
        .astype(dtype);
  }
  const int64_t highest = std::numeric_limits<int64_t>::max() >> (64 - info.bits);
  return tensor<int64_t>({-1, highest, -highest - 1, 0, 1}).astype(dtype);
}

Tensor sample(const Tensor& values, const Shape& shape, RandomGenerator& random) {
  return take(reshape(values, {-1}), random.integers(0, values.numel(), shape));
}

Tensor with_one_edge(const Tensor& given, int64_t edge, RandomGenerator& random) {
  const Tensor edges = edge_values(given.dtype());
  Tensor flat = reshape(given, {-1});
  flat.at(random.integers(0, flat.numel())) = edges[edge % edges.numel()];
  return reshape(flat, given.shape());
}

/// Perhaps in another dtype.
Tensor draw(const Tensor& given, Style style, RandomGenerator& random) {
  const Shape shape = given.shape();
  const DType dtype = given.dtype();
  const auto typical = [&](double magnitude, int64_t low, int64_t high) {
    if (is_float(dtype)) return random.normal(shape, float64) * magnitude;
    return dtype == bool_ ? random.integers(0, 2, shape) : random.integers(low, high + 1, shape);
  };
  const double decades = 1 + (4 * random.uniform().item<double>());
  switch (style) {
    case Style::kTypical:
      return typical(1, 0, 9);
    case Style::kZeros:
      return zeros_like(given);
    case Style::kNegated:
      return dtype == bool_ ? ~given : -given;
    case Style::kSomeEdges: {
      const Tensor lots = random.uniform(shape);
      return where(lots <= maximum(min(lots), 0.125), sample(edge_values(dtype), shape, random),
                   given);
    }
    case Style::kLarge:
      return typical(std::pow(10, decades), -1000, 1000);
    case Style::kNearby:
      // Integers are often indices, which stay in range if they come from the given ones.
      return is_float(dtype) ? given * (1 + typical(0.1, 0, 0)) : sample(given, shape, random);
    case Style::kOnes:
      return ones_like(given);
    case Style::kSmall:
      return typical(std::pow(10, -2 * decades), -2, 2);
    case Style::kOneEdge:
      return broadcast_to(sample(edge_values(dtype), {}, random), shape);
    case Style::kPositive:
      return abs(typical(3, 1, 100));
    case Style::kGiven:
      break;
  }
  return given;
}

}  // namespace

std::vector<Tensor> draw_inputs(const std::vector<Tensor>& given, uint64_t seed, int64_t trial) {
  if (trial == 0) return given;
  RandomGenerator random(RandomGenerator(seed).integers(0, int64_t{1} << 62).item<int64_t>() +
                         trial);
  std::vector<Tensor> drawn;
  // Chance alone would take long to give a scalar each edge value.
  const int64_t edge_trials = std::min(trial / kTrialsPerEdge, kEdgeTrials);
  const bool is_for_edge = trial == edge_trials * kTrialsPerEdge;
  const int64_t turn = trial - edge_trials - 1;
  for (const Tensor& x : given) {
    const int64_t style = turn + 1 < kStyles ? turn : random.integers(0, kStyles).item<int64_t>();
    drawn.push_back(x.numel() == 0 ? x
                    : is_for_edge  ? with_one_edge(x, edge_trials - 1, random)
                                   : draw(x, static_cast<Style>(style), random).astype(x.dtype()));
  }
  return drawn;
}

}  // namespace dy2st::checker
