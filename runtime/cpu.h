#pragma once

#include <cstdint>

namespace dy2st::runtime {

/// Instruction sets, each of which includes those before it.
enum class Isa : uint8_t {
  kBaseline,  // 16-byte vectors: SSE2 or NEON.
  kAvx2,      // With FMA.
  kAvx512,    // F, BW, DQ and VL.
};

/// The best that this processor has.
Isa host_isa();

}  // namespace dy2st::runtime
