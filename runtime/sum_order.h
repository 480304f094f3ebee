// The order of every float sum. Eager kernels and generated code both follow it, so they agree bit
// for bit. It depends on logical shapes alone, never on layout, fusion, vector width or threads.
//
// A sum is cut into blocks. Each block is summed in the dtype, from +0. The blocks' sums are added
// in order in float64, from +0, and rounded to the dtype once.
//
//   Along the last axis (or where every later extent is 1), a block has kLaneBlock terms. Term i
//   goes to lane i % sum_lanes(dtype), each lane adds its terms in order, and the lanes are folded
//   in halves: lane j takes lane j + width / 2, until one is left.
//   Along any other axis, a block has kRowBlock terms, added in order.
//
// A matrix product sums over k with one FMA a term: in lanes, as above, where n is 1, and otherwise
// in order, in blocks of kProductBlock terms. Products that `uses_onednn` are oneDNN's to order.
#pragma once

#include <cstdint>

#include "dy2st/dtype.h"

namespace dy2st::runtime {

inline constexpr int64_t kLaneBlock = 4096;
inline constexpr int64_t kRowBlock = 128;
inline constexpr int64_t kProductBlock = 1024;

constexpr int64_t sum_lanes(DType dtype) { return dtype == float32 ? 32 : 16; }

constexpr bool uses_onednn(DType dtype, int64_t m, int64_t k, int64_t n) {
  return dtype == float32 && m >= 16 && k >= 16 && n >= 64 && m * k >= (int64_t{1} << 21) / n;
}

}  // namespace dy2st::runtime
