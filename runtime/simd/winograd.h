// Winograd's F(4x4, 3x3): a 4 by 4 tile of a 3 by 3 convolution from 36 products instead of 144. It
// evaluates polynomials at 0, at two points and their negatives, and at infinity.
#pragma once

#include <cstdint>

namespace dy2st::runtime::simd::winograd {

inline constexpr int kOutputs = 4;
inline constexpr int kTaps = 3;
inline constexpr int kPoints = kOutputs + kTaps - 1;
inline constexpr int kPositions = kPoints * kPoints;
// These round about four times less than 1 and 2 do.
inline constexpr float kNear = 0.625F;
inline constexpr float kFar = 1.5F;

/// One tile of an image whose channels are adjacent, and its values at the 36 positions.
struct Tile {
  float* image;
  int64_t height;
  int64_t width;
  int64_t channels;
  /// Of the tile, which may overhang the image.
  int64_t top;
  int64_t left;
  /// [kPositions, channels]
  float* positions;
};

struct Kernels {
  /// From the image to the positions.
  void (*transform)(const Tile& tile);
  /// Back again, adding any `bias`. False if a result is not finite.
  bool (*restore)(const Tile& tile, const float* bias, bool rectifies);
  /// The columns that a product keeps in registers.
  int64_t panel_width;
};

}  // namespace dy2st::runtime::simd::winograd
