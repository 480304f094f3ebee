#pragma once

#include "runtime/simd/lanes.h"
#include "runtime/simd/prelude.h"

namespace dy2st::runtime::simd::winograd {

/// A vector runs along the channels. Each transform is done down the columns, then along the rows.
template <class Target>
class Loops {
  using L = Lanes<Target, float>;
  using Vec = L::Vec;
  using Line = std::array<Vec, kPoints>;

 public:
  [[gnu::flatten]] static void transform(const Tile& tile) {
    int64_t channel = 0;
    for (; channel + L::kCount <= tile.channels; channel += L::kCount)
      transform_lanes(tile, channel);
    if (channel < tile.channels) transform_lanes(tile, channel, tile.channels - channel);
  }

  [[gnu::flatten]] static bool restore(const Tile& tile, const float* bias, bool rectifies) {
    Vec zeros{};
    int64_t channel = 0;
    for (; channel + L::kCount <= tile.channels; channel += L::kCount) {
      zeros += restore_lanes(tile, bias, rectifies, channel);
    }
    if (channel < tile.channels)
      zeros += restore_lanes(tile, bias, rectifies, channel, tile.channels - channel);
    return L::template fold<L::add>(zeros) == 0;
  }

 private:
  static Vec plus(Vec sum, float factor, Vec term) { return L::fma(L::splat(factor), term, sum); }

  static Line at_points(const Line& d) {
    constexpr float kA = kNear * kNear;
    constexpr float kB = kFar * kFar;
    const Vec near_even = plus(d[4], -kB, d[2]);
    const Vec near_odd = plus(d[3], -kB, d[1]);
    const Vec far_even = plus(d[4], -kA, d[2]);
    const Vec far_odd = plus(d[3], -kA, d[1]);
    return {plus(plus(d[4], -(kA + kB), d[2]), kA * kB, d[0]),
            plus(near_even, kNear, near_odd),
            plus(near_even, -kNear, near_odd),
            plus(far_even, kFar, far_odd),
            plus(far_even, -kFar, far_odd),
            plus(plus(d[5], -(kA + kB), d[3]), kA * kB, d[1])};
  }

  static std::array<Vec, kOutputs> from_points(const Line& m) {
    const Vec near_even = m[1] + m[2];
    const Vec near_odd = (m[1] - m[2]) * kNear;
    const Vec far_even = m[3] + m[4];
    const Vec far_odd = (m[3] - m[4]) * kFar;
    return {m[0] + near_even + far_even, near_odd + far_odd,
            plus(near_even * (kNear * kNear), kFar * kFar, far_even),
            plus(plus(m[5], kNear * kNear, near_odd), kFar * kFar, far_odd)};
  }

  /// Null outside the image.
  static float* pixel(const Tile& tile, int row, int column, int64_t channel) {
    const int64_t y = tile.top + row;
    const int64_t x = tile.left + column;
    if (y < 0 || y >= tile.height || x < 0 || x >= tile.width) return nullptr;
    return tile.image + (((y * tile.width) + x) * tile.channels) + channel;
  }

  template <class... Count>
  static void transform_lanes(const Tile tile, int64_t channel, Count... count) {
    std::array<Line, kPoints> rows;
    for (int column = 0; column < kPoints; ++column) {
      Line line;
#pragma GCC unroll 6
      for (int row = 0; row < kPoints; ++row) {
        const float* from = pixel(tile, row, column, channel);
        line[row] = from == nullptr ? Vec{} : L::load(from, count...);
      }
      line = at_points(line);
#pragma GCC unroll 6
      for (int row = 0; row < kPoints; ++row) rows[row][column] = line[row];
    }
    float* to = tile.positions + channel;
    for (const Line& row : rows) {
      const Line line = at_points(row);
#pragma GCC unroll 6
      for (int i = 0; i < kPoints; ++i, to += tile.channels) L::store(to, line[i], count...);
    }
  }

  /// Gives 0 in the lanes whose results are all finite.
  template <class... Count>
  static Vec restore_lanes(const Tile tile, const float* bias, bool rectifies, int64_t channel,
                           Count... count) {
    std::array<Line, kOutputs> rows;
    for (int column = 0; column < kPoints; ++column) {
      Line line;
#pragma GCC unroll 6
      for (int row = 0; row < kPoints; ++row) {
        line[row] = L::load(tile.positions + (((row * kPoints) + column) * tile.channels) + channel,
                            count...);
      }
      const auto outputs = from_points(line);
#pragma GCC unroll 4
      for (int row = 0; row < kOutputs; ++row) rows[row][column] = outputs[row];
    }
    const Vec offset = bias == nullptr ? Vec{} : L::load(bias + channel, count...);
    Vec zeros{};
    for (int row = 0; row < kOutputs; ++row) {
      const auto outputs = from_points(rows[row]);
#pragma GCC unroll 4
      for (int column = 0; column < kOutputs; ++column) {
        float* to = pixel(tile, row, column, channel);
        if (to == nullptr) continue;
        const Vec value = outputs[column] + offset;
        zeros = plus(zeros, 0, value);
        L::store(to, rectifies ? L::select(L::less(Vec{}, value), value, Vec{}) : value, count...);
      }
    }
    return zeros;
  }
};

template <class Target>
Kernels kernels() {
  return {Loops<Target>::transform, Loops<Target>::restore,
          Target::kTileVectors * Lanes<Target, float>::kCount};
}

}  // namespace dy2st::runtime::simd::winograd
