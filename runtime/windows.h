// The attributes of kConvolve and kPool, which slide a window along the axes between the
// first and the last.
#pragma once

#include <algorithm>
#include <cstdint>

namespace dy2st::runtime {

// As a `padding`, these stand for half of what the extents call for, rounded down and up.
inline constexpr int64_t kPadSame = -1;
inline constexpr int64_t kPadSameLower = -2;

/// Tap `t` of window `i` is at `i * stride + t * dilation - padding`. What is outside is left out.
struct Sliding {
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padding = 0;

  int64_t span(int64_t taps) const { return ((taps - 1) * dilation) + 1; }
  /// How far the last of `windows` reaches past `extent`, before any padding.
  int64_t overhang(int64_t extent, int64_t windows, int64_t taps) const {
    return ((windows - 1) * stride) + span(taps) - extent;
  }
  /// With a number for its padding.
  Sliding resolved(int64_t extent, int64_t windows, int64_t taps) const {
    if (padding >= 0) return *this;
    const int64_t total = std::max<int64_t>(overhang(extent, windows, taps), 0);
    return {stride, dilation, (total + (padding == kPadSameLower ? 1 : 0)) / 2};
  }
};

inline constexpr int kMostSpaceAxes = 3;
inline constexpr int kSlidingAttributes = 3;

inline Sliding sliding_at(const int64_t* attributes) {
  return {attributes[0], attributes[1], attributes[2]};
}

/// The weights are [out, in / groups, taps...]. If it is transposed, they are
/// [in, out / groups, taps...], and the windows lie in the result.
enum ConvolveAttribute : uint8_t {
  kGroups,
  kIsTransposed,
  /// kMaximum with +0 follows.
  kIsRectified,
  /// One for each space axis, and then unused ones.
  kSlidings,
  kConvolvedExtents = kSlidings + (kMostSpaceAxes * kSlidingAttributes),
};

/// A window with nothing in it gives what the reduction gives for no terms.
enum PoolAttribute : uint8_t {
  kPoolReduction,
  /// One for each space axis, and then unused ones; and the same for the slidings.
  kPoolTaps,
  kPoolSlidings = kPoolTaps + kMostSpaceAxes,
  kPooledExtents = kPoolSlidings + (kMostSpaceAxes * kSlidingAttributes),
};

}  // namespace dy2st::runtime
